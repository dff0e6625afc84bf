"""Fits a picture of any shape to a canvas that the UNet accepts, and back, without stretching."""

from dataclasses import dataclass

import cv2
import torch
from torch import Tensor

from app.arrays import Pixels
from app.media.sizes import Size, resize
from app.models.live2diff.graphs import MULTIPLE

NATIVE = Size(512, 512)  # what Stable Diffusion 1.5 learnt at
LONGEST = 1024


@dataclass(frozen=True)
class Framing:
    outer: Size
    """The size of frames as they come and go."""
    inner: Size
    """Their size on the canvas. What they leave bare is filled with their reflection."""

    @classmethod
    def native(cls, size: Size) -> "Framing":
        """Near the native area, with the longer side filling the canvas."""
        longer = min(max(size) * (NATIVE.area / size.area) ** 0.5, LONGEST) + 1e-6
        scale = longer // MULTIPLE * MULTIPLE / max(size)
        return cls(size, Size(*(max(round(side * scale), 1) for side in size)))

    @property
    def canvas(self) -> Size:
        return Size(*(side + -side % MULTIPLE for side in self.inner))

    def to_image(self, pixels: Pixels, device: torch.device) -> Tensor:
        right, below = (-side % MULTIPLE for side in self.inner)
        padded = cv2.copyMakeBorder(
            resize(pixels, self.inner), 0, below, 0, right, cv2.BORDER_REFLECT
        )
        return torch.from_numpy(padded).to(device).permute(2, 0, 1)[None] / 127.5 - 1

    def to_pixels(self, image: Tensor) -> Pixels:
        picture = image[0, :, : self.inner.height, : self.inner.width].permute(1, 2, 0)
        levels = (picture * 127.5 + 128).clamp(0, 255).to(torch.uint8)
        return resize(levels.contiguous().cpu().numpy(), self.outer)
