"""The fast style network of Johnson, Alahi and Fei-Fei (2016): the benchmark's yardstick."""

import torch
from torch import Tensor, nn

from engines import Graph


def conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, padding_mode="reflect")


def normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layers = conv(inputs, outputs, size, stride), nn.InstanceNorm2d(outputs, affine=True)
    return nn.Sequential(*layers)


class Classic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        relu, double = nn.ReLU(), nn.Upsample(scale_factor=2)
        self.down = nn.Sequential(
            normed(3, 32, 9), relu, normed(32, 64, stride=2), relu, normed(64, 128, stride=2), relu
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(normed(128, 128), relu, normed(128, 128)) for _ in range(5)
        )
        self.up = nn.Sequential(
            double, normed(128, 64), relu, double, normed(64, 32), relu, conv(32, 3, 9)
        )

    def forward(self, image: Tensor) -> Tensor:
        x = self.down(image)
        for block in self.blocks:
            x = x + block(x)
        styled: Tensor = self.up(x)
        return styled


def classic_graph(size: tuple[int, int]) -> Graph:
    """Random weights, which cost the same as trained ones. Sides are rounded down to fours."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = Classic().eval()
        image = torch.rand(1, 3, size[1] // 4 * 4, size[0] // 4 * 4)
    return Graph("classic", network, {"image": image}, {"styled": torch.zeros_like(image)})
