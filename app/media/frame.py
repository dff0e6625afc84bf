"""A picture and the moment that it was taken."""

from dataclasses import dataclass

from app.arrays import Pixels
from app.media.sizes import Size, size_of


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Pixels
    """uint8 RGB, [height, width, 3]. Nobody writes to it once it is in a frame."""
    time: float = 0.0
    """Seconds: `time.perf_counter()` at capture, or the position in a file."""
    source: Pixels | None = None
    """For a painted frame, what it was painted from, at the same size."""

    @property
    def size(self) -> Size:
        return size_of(self.pixels)
