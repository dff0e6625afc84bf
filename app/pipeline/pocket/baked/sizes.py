"""The size that the network paints at."""

from app.media.sizes import Size
from app.models.pocket.canvas import MULTIPLE

AREA = 640 * 360


def working_size(size: Size, area: float = AREA) -> Size:
    """Strokes are measured in pixels, so every picture is painted at about the same area."""
    near = 0.75 * area <= size.area <= 1.4 * area  # then resampling would only cost sharpness
    sides = size.with_area(size.area if near else area, MULTIPLE)
    return Size(*(min(max(side, 2 * MULTIPLE), 2048) for side in sides))
