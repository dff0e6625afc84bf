"""Small paintings of the user's own picture, one for each look."""

import time
from collections.abc import Iterator
from itertools import cycle

from app.arrays import Pixels
from app.media.sizes import Size, fill
from app.pipeline.easel import Easel
from app.pipeline.levels import Levels

SIZE = Size(256, 160)
INTERVAL = 0.4  # seconds between repaints, of one look at a time


class Thumbnails:
    def __init__(self, backend: str) -> None:
        self._easel = Easel(backend)
        self._turns = cycle(self._easel.looks)
        self.reset()

    def reset(self) -> None:
        """Repaint them all with the next picture."""
        self._painted_at: float | None = None

    def update(self, pixels: Pixels) -> Iterator[tuple[str, Pixels]]:
        now = time.perf_counter()
        if self._painted_at is not None and now - self._painted_at < INTERVAL:
            return
        looks = self._easel.looks if self._painted_at is None else [next(self._turns)]
        self._painted_at = now
        small = Levels()(fill(pixels, SIZE))
        for look in looks:
            yield look, self._easel.paint(small, self._easel.mix((look,)))
