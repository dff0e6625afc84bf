"""Small paintings of the user's own picture, one for each look."""

import time
from collections.abc import Iterator
from contextlib import suppress

from app.arrays import Pixels
from app.errors import UserError
from app.media.sizes import Size, fill
from app.models.pocket.baked import MOST_LOOKS, all_looks
from app.models.pocket.looks import Look
from app.pipeline.easel import Easel
from app.pipeline.levels import Levels

SIZE = Size(256, 160)
INTERVAL = 0.4  # seconds between repaints, of one look at a time


class Thumbnails:
    def __init__(self, backend: str) -> None:
        self._easel = Easel(backend, room=MOST_LOOKS + 1)
        self._turn, self._painted_at = 0, 0.0
        self.reset()

    def reset(self) -> None:
        """Repaint them all with the next picture."""
        self._painted = set[Look]()

    def update(self, pixels: Pixels) -> Iterator[tuple[str, Pixels]]:
        now, looks = time.perf_counter(), all_looks()
        due = [look for look in looks if look not in self._painted]
        if not due and now - self._painted_at < INTERVAL:
            return
        self._turn, self._painted_at, self._painted = self._turn + 1, now, set(looks)
        small = Levels()(fill(pixels, SIZE))
        for look in due or [looks[self._turn % len(looks)]]:
            with suppress(UserError):  # a damaged look is named when it is chosen
                yield look.name, self._easel.paint(small, {look.name: 1})
