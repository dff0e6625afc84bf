"""Timed crossfades: between controls where one model can paint both, else between pictures."""

from dataclasses import dataclass, replace

import cv2

from app.media.frame import Frame
from app.media.sizes import letterbox
from app.pipeline.controls import Controls

LONGEST_FADE = 60.0
FAINT = 0.01


@dataclass(frozen=True)
class Fade:
    before: Controls
    """As they were when it began, which may have been in the middle of another."""
    start: float
    seconds: float

    def at(self, time: float, controls: Controls) -> Controls:
        """On the way to `controls`."""
        if not (left := _left(time - self.start, self.seconds)):
            return controls
        leaving = [(part, left * share) for part, share in self.before.parts()]
        return replace(controls, leaving=tuple(each for each in leaving if each[1] > FAINT))


class Dissolve:
    """When the painter changes, its last picture melts into the new one's."""

    def __init__(self) -> None:
        self._painter: object = None
        self._last: Frame | None = None
        self._leaving: Frame | None = None
        self._start = 0.0

    def __call__(self, frame: Frame, painter: object, seconds: float) -> Frame:
        if painter != self._painter:
            self._painter, self._leaving, self._start = painter, self._last, frame.time
        if self._leaving and (left := _left(frame.time - self._start, seconds)):
            old = letterbox(self._leaving.pixels, frame.size)
            frame = replace(frame, pixels=cv2.addWeighted(old, left, frame.pixels, 1 - left, 0))
        else:
            self._leaving = None
        self._last = frame
        return frame


def _left(passed: float, seconds: float) -> float:
    """The share of the old that remains. It eases in and out."""
    done = min(max(passed, 0) / seconds, 1) if seconds else 1
    return 1 - done * done * (3 - 2 * done)
