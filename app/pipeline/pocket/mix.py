"""From prompts to the looks that are to be painted, and how much of each."""

from collections import defaultdict

from app.models.pocket.baked import all_looks
from app.models.pocket.prompts import looks_in
from app.pipeline.controls import DEFAULT_PROMPT, Controls

Mix = dict[str, float]
"""Looks by name, each with its weight."""


def opacities(mix: Mix, strength: float = 1.0) -> list[float]:
    """What each look needs, if they are laid in turn over the source."""
    total = sum(mix.values())
    covered = 1 - strength
    found = []
    for weight in mix.values():
        share = strength * weight / total
        covered += share
        found.append(share / covered if share else 0.0)
    return found


class Mixer:
    """A prompt that names no look keeps the looks before it, so typing never flashes."""

    def __init__(self) -> None:
        self._first: tuple[str, ...] = ()
        self._second: tuple[str, ...] = ()

    def mix_for(self, controls: Controls) -> Mix:
        """In the order of `all_looks`."""
        names = [look.name for look in all_looks()]  # a baked one may have been removed
        last_first = tuple(name for name in self._first if name in names)
        last_second = tuple(name for name in self._second if name in names)
        mix = defaultdict[str, float](float)
        for part, share in controls.parts():
            first = looks_in(part.prompt) or looks_in(part.fallback_look)
            self._first = first or last_first or looks_in(DEFAULT_PROMPT)
            self._second = ()
            if part.second_prompt.strip():
                second = looks_in(part.second_prompt) or looks_in(part.second_fallback_look)
                self._second = second or last_second
            sides = (self._first, 1 - part.blend), (self._second or self._first, part.blend)
            for looks, side in sides:
                for name in looks:
                    mix[name] += share * side / len(looks)
        return {name: mix[name] for name in names if mix[name] > 0}
