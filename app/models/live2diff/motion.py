"""Motion modules: the layers through which a frame sees other frames."""

from collections.abc import Callable

import torch
from diffusers.models.attention import FeedForward
from torch import Tensor, nn

HEADS = 8
POSITIONS = 24

Timeline = Callable[["TemporalAttention", Tensor], Tensor]
"""Decides which frames those are, and attends to them: [B, P, C] -> [B, P, C], for P pixels."""


def sinusoids(width: int) -> Tensor:
    """[1, POSITIONS, width], with sines in the even channels and cosines in the odd."""
    rates = 10000 ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)
    angles = torch.arange(POSITIONS)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[None].float()


class Positions(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pe = nn.Buffer(sinusoids(width))


class TemporalAttention(nn.Module):
    """The weights of an attention along time, which runs at each pixel separately."""

    index: int
    """Its place among the UNet's, in the order that they run."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_q, self.to_k, self.to_v = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.to_out = nn.Sequential(nn.Linear(width, width))
        self.pos_encoder = Positions(width)

    def forward(self, z: Tensor, timeline: Timeline) -> Tensor:
        return self.to_out(timeline(self, z))


class TemporalBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_blocks = nn.ModuleList(TemporalAttention(width) for _ in range(2))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.ff = FeedForward(width, activation_fn="geglu")
        self.ff_norm = nn.LayerNorm(width)

    def forward(self, y: Tensor, timeline: Timeline) -> Tensor:
        for attention, norm in zip(self.attention_blocks, self.norms, strict=True):
            y = y + attention(norm(y), timeline)
        return y + self.ff(self.ff_norm(y))


class TemporalTransformer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.GroupNorm(32, width, eps=1e-6)
        self.proj_in = nn.Linear(width, width)
        self.transformer_blocks = nn.ModuleList([TemporalBlock(width)])
        self.proj_out = nn.Linear(width, width)

    def forward(self, x: Tensor, timeline: Timeline) -> Tensor:
        y = self.proj_in(self.norm(x).flatten(2).mT)
        y = self.proj_out(self.transformer_blocks[0](y, timeline))
        return x + y.mT.reshape(x.shape)


class MotionModule(nn.Module):
    """A level that the published key names have."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.temporal_transformer = TemporalTransformer(width)

    def forward(self, x: Tensor, timeline: Timeline) -> Tensor:
        return self.temporal_transformer(x, timeline)
