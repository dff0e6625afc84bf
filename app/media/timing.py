"""Turns the timestamps that a file states into times that rise."""

import math

SHORTEST_GAP = 0.001  # between frames, in seconds: Matroska counts no finer
SLIP = 0.5  # seconds; a step further back than this is a clock that has started again
LEAP = 10.0  # and so is a step further on than this, in a format whose clock may jump


class Timing:
    """For one track, of pictures or of sound. Stamps that already rise are kept."""

    def __init__(
        self, start: float = 0, *, may_leap: bool = False, gap: float = SHORTEST_GAP
    ) -> None:
        self.end = 0.0
        """When the last frame placed so far is over."""
        self._shift = self._old_shift = -start
        self._gap = gap
        self._leap = LEAP if may_leap else math.inf
        self._last: float | None = None

    def place(self, stamp: float | None, duration: float) -> float:
        time = self.end if stamp is None else self._shifted(stamp)
        self._last = time if self._last is None else max(time, self._last + self._gap)
        self.end = self._last + duration
        return self._last

    def _shifted(self, stamp: float) -> float:
        if self._last is not None:
            if self._old_shift != self._shift and abs(stamp + self._old_shift - self.end) < SLIP:
                self._shift = self._old_shift  # it was only a stray stamp
            elif not -SLIP < stamp + self._shift - self._last < self._leap:
                self._old_shift, self._shift = self._shift, self.end - stamp
        return stamp + self._shift
