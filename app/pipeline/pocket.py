"""Pocket as a stylizer: steady the picture, paint it, steady the paint, and mix in the source."""

from collections import defaultdict

import cv2

from app.media.frame import Frame
from app.media.sizes import Size, enlarge_crisply, resize, size_of
from app.models.pocket.baked import all_looks
from app.models.pocket.prompts import looks_in
from app.pipeline.carrier import Carrier
from app.pipeline.controls import DEFAULT_PROMPT, Controls
from app.pipeline.easel import Easel, Mix, working_size
from app.pipeline.levels import Levels
from app.pipeline.stabiliser import Stabiliser
from app.pipeline.stylizer import Stylizer

AREA = 640 * 360


class PocketStylizer(Stylizer):
    model, default_strength = "Pocket", 1.0

    def __init__(self, backend: str, size: Size | None = None) -> None:
        super().__init__(size)
        self.backend = backend
        self._area = AREA
        self._easel = Easel(backend)
        self._stabiliser, self._source_stabiliser = Stabiliser(), Stabiliser()
        self._levels, self._carrier = Levels(), Carrier()
        self._last_mix: Mix = {}
        self._first: tuple[str, ...] = looks_in(DEFAULT_PROMPT)
        self._second: tuple[str, ...] = ()

    def push(self, frame: Frame, controls: Controls) -> list[Frame]:
        source, mix, strength = self._framed(frame), self._mix(controls), self._strength(controls)
        if strength == 0:
            self.reset()
            return [Frame(source, frame.time, source)]
        size = size_of(source)
        steady = self._stabiliser(resize(source, working_size(size, self._area)))
        if self._stabiliser.cut:
            self._levels.reset()
        if self._stabiliser.cut or mix != self._last_mix:
            self._carrier.reset()
        self._last_mix, painting = mix, self._easel.paint(self._levels(steady), mix)
        painting = enlarge_crisply(self._carrier(steady, painting), size)
        if strength < 1:
            under = steady if size_of(steady) == size else self._source_stabiliser(source)
            painting = cv2.addWeighted(painting, strength, under, 1 - strength, 0)
        else:
            self._source_stabiliser.reset()
        return [Frame(painting, frame.time, source)]

    def flush(self) -> list[Frame]:
        self.reset()
        return []

    def reset(self) -> None:
        self._stabiliser.reset()
        self._source_stabiliser.reset()

    def lighten(self, share: float) -> bool:
        self._area = round(share * AREA)
        return True

    def _mix(self, controls: Controls) -> Mix:
        """A prompt that names no look keeps the looks before it, so typing never flashes."""
        there = {look.name for look in all_looks()}  # a baked one may have been removed
        first, second = (tuple(filter(there.__contains__, x)) for x in (self._first, self._second))
        mix = defaultdict[str, float](float)
        for part, share in controls.parts():
            self._first = looks_in(part.prompt) or first or looks_in(DEFAULT_PROMPT)
            self._second = (
                (looks_in(part.second_prompt) or second) if part.second_prompt.strip() else ()
            )
            for names, side in (
                (self._first, 1 - part.blend),
                (self._second or self._first, part.blend),
            ):
                for name in names:
                    mix[name] += share * side / len(names)
        return {name: share for name, share in mix.items() if share}
