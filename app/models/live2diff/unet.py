"""The streaming depth UNet: Stable Diffusion's stock blocks, with motion modules between them."""

from itertools import accumulate, pairwise
from typing import Any

import torch
import torch.nn.functional as F
from diffusers import UNet2DConditionModel
from torch import Tensor, nn

from app.models.live2diff.control import Signal
from app.models.live2diff.motion import HEADS, MotionModule, TemporalAttention, Timeline
from app.models.live2diff.signals import CHANNELS
from app.models.live2diff.window import WINDOW


class DepthEncoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        widths = pairwise((4, 16, 16, 32, 32, 96, 96, 256, width))
        first, *middle, last = (nn.Conv2d(i, o, 3, padding=1) for i, o in widths)
        self.conv_in, self.blocks, self.conv_out = first, nn.ModuleList(middle), last

    def forward(self, x: Tensor) -> Tensor:
        for conv in (self.conv_in, *self.blocks):
            x = F.silu(conv(x))
        return self.conv_out(x)


class PromptReader:
    """A diffusers attention processor that finds its keys and values already projected."""

    def __init__(self, start: int, stop: int) -> None:
        self._share = slice(start, stop)

    def __call__(
        self, attn: Any, x: Tensor, encoder_hidden_states: Tensor, attention_mask: None = None
    ) -> Tensor:
        k, v = encoder_hidden_states[..., self._share].expand(len(x), -1, -1).chunk(2, -1)
        q, k, v = (t.unflatten(2, (attn.heads, -1)).transpose(1, 2) for t in (attn.to_q(x), k, v))
        return attn.to_out[0](F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))


class StreamingUNet(nn.Module):
    """Its state-dict keys are the published ones. `config` is that of a diffusers UNet."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        stock = UNet2DConditionModel.from_config(config)
        self.config = stock.config
        self.signal: Signal | None = None
        self.time_proj, self.time_embedding = stock.time_proj, stock.time_embedding
        self.conv_in, self.flow_conv_in = stock.conv_in, DepthEncoder(stock.conv_in.out_channels)
        self.down_blocks, self.mid_block = stock.down_blocks, stock.mid_block
        self.up_blocks = stock.up_blocks
        self.conv_norm_out, self.conv_out = stock.conv_norm_out, stock.conv_out
        for block in (*self.down_blocks, *self.up_blocks):
            widths = (resnet.out_channels for resnet in block.resnets)
            block.motion_modules = nn.ModuleList(map(MotionModule, widths))

        temporal = (m for m in self.modules() if isinstance(m, TemporalAttention))
        for index, attention in enumerate(temporal):
            attention.index = index
        self._readers: list[Any] = [m for name, m in self.named_modules() if name.endswith("attn2")]
        edges = [0, *accumulate(2 * reader.inner_dim for reader in self._readers)]
        for reader, share in zip(self._readers, pairwise(edges), strict=True):
            reader.set_processor(PromptReader(*share))
        self.prompt_width = edges[-1]

    def widen(self, signal: Signal | None) -> None:
        """Gives the input layer columns of zeros for a signal, or takes them away."""
        plain = self.conv_in.weight.detach()[:, :4]
        weight = F.pad(plain, (0, 0, 0, 0, 0, CHANNELS if signal else 0))
        self.conv_in.weight = nn.Parameter(weight, requires_grad=False)
        self.signal, self.conv_in.in_channels = signal, weight.shape[1]

    def project(self, embedding: Tensor) -> Tensor:
        """[1, tokens, text width] -> the keys and values of every cross-attention, side by side."""
        return torch.cat([to(embedding) for r in self._readers for to in (r.to_k, r.to_v)], -1)

    def cache_shapes(self, rows: int, height: int, width: int) -> list[tuple[int, int, int, int]]:
        """Keys then values for each temporal attention, for latents of this size."""
        levels = range(len(self.down_blocks))
        blocks = zip((*levels, *levels[::-1]), (*self.down_blocks, *self.up_blocks), strict=True)
        return [
            (
                rows,
                HEADS * (height >> level) * (width >> level),
                WINDOW,
                resnet.out_channels // HEADS,
            )
            for level, block in blocks
            for resnet in block.resnets
            for _ in range(4)  # two attentions in each module
        ]

    def forward(
        self, sample: Tensor, timesteps: Tensor, depth: Tensor, prompt: Tensor, timeline: Timeline
    ) -> Tensor:
        """Latents and depth latents [B, 4, h, w], timesteps [B], a projected prompt -> noise.

        The channels of any signal follow those of the depth.
        """
        time = self.time_embedding(self.time_proj(timesteps).to(sample.dtype))

        def layer(block: Any, index: int, x: Tensor) -> Tensor:
            x = block.resnets[index](x, time)
            if hasattr(block, "attentions"):
                x = block.attentions[index](x, prompt, return_dict=False)[0]
            return block.motion_modules[index](x, timeline)

        if self.signal:
            sample, depth = torch.cat([sample, depth[:, 4:]], 1), depth[:, :4]
        x = self.conv_in(sample) + self.flow_conv_in(depth)
        skips = [x]
        for block in self.down_blocks:
            for index in range(len(block.resnets)):
                skips.append(x := layer(block, index, x))
            for halve in block.downsamplers or ():
                skips.append(x := halve(x))
        x = self.mid_block(x, time, prompt)
        for block in self.up_blocks:
            for index in range(len(block.resnets)):
                x = layer(block, index, torch.cat([x, skips.pop()], 1))
            for double in block.upsamplers or ():
                x = double(x)
        return self.conv_out(F.silu(self.conv_norm_out(x)))
