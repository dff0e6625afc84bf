"""How steady a model's painting of a clip is, beside the same model painting each frame alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from app.arrays import Array, Pixels
from app.errors import UserError
from app.media.frame import Frame
from app.pipeline.controls import Controls
from app.pipeline.diffusion.watchers import Cuts, glance
from app.pipeline.stylizer import Stylizer, painted_through

STILL_FLOW, STILL_LEVELS = 0.25, 3


@dataclass(frozen=True)
class Step:
    """From one frame of the source to the next."""

    origin: Array
    """For each pixel, where it was."""
    seen: Array
    """Where that can be trusted."""
    still: Array


def steps_of(sources: list[Pixels]) -> Iterator[Step | None]:
    """None at a cut."""
    flow, cuts = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), Cuts()
    height, width, _ = sources[0].shape
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    cuts.see(glance(sources[0]), 0)
    for before, after in pairwise(sources):
        cuts.see(glance(after), 0)
        if cuts.is_new:
            yield None
            continue
        old, new = (cv2.cvtColor(x, cv2.COLOR_RGB2GRAY) for x in (before, after))
        back, forth = (flow.calc(*pair, None) for pair in ((new, old), (old, new)))  # type: ignore[call-overload]
        forth = _warped(forth, origin := grid + back)
        # The flow there and back must cancel, by the rule of Sundaram and others (2010).
        agrees = _square(back + forth) < 0.01 * (_square(back) + _square(forth)) + 0.5
        inside = ((origin >= 0) & (origin <= (width - 1, height - 1))).all(2)
        change = cv2.blur(cv2.absdiff(old, new), (9, 9))
        yield Step(
            origin, agrees & inside, (_square(back) < STILL_FLOW**2) & (change < STILL_LEVELS)
        )


def score(sources: list[Pixels], *paintings: list[Pixels]) -> list[dict[str, float]]:
    """For each list of paintings. All are mean absolute differences, in levels."""
    warps, flickers = ([list[float]() for _ in paintings] for _ in range(2))
    for index, step in enumerate(steps_of(sources)):
        for pictures, warp, flicker in zip(paintings, warps, flickers, strict=True):
            if step and step.seen.any():
                before, after = (x.astype(np.float32) for x in pictures[index : index + 2])
                warp.append(float(np.abs(after - _warped(before, step.origin))[step.seen].mean()))
                if step.still.any():
                    flicker.append(float(np.abs(after - before)[step.still].mean()))
    if not warps[0]:
        raise UserError("Steadiness needs a clip with at least two frames of one shot.")
    return [
        {
            "warp_error": _mean(warp),
            "flicker": _mean(flicker),
            "source_distance": _mean(
                cv2.absdiff(*x).mean() for x in zip(pictures, sources, strict=True)
            ),
        }
        for pictures, warp, flicker in zip(paintings, warps, flickers, strict=True)
    ]


def measure(stylizer: Stylizer, controls: Controls, frames: list[Frame]) -> dict[str, float]:
    streamed = list(painted_through(stylizer, frames, controls))
    alone = [done for frame in frames for done in painted_through(stylizer, [frame], controls)]
    sources = [frame.source for frame in streamed if frame.source is not None]
    ours, theirs, bare = score(
        sources, *([f.pixels for f in x] for x in (streamed, alone)), sources
    )
    found = ours | {f"per_frame_{name}": value for name, value in theirs.items()}
    found["source_warp_error"] = bare["warp_error"]
    # A frozen or smeared painting is steady too, but is far from what the frame alone would give.
    pairs = zip(streamed, alone, strict=True)
    return found | {"lag_error": _mean(cv2.absdiff(a.pixels, b.pixels).mean() for a, b in pairs)}


def _warped(picture: Array, origin: Array) -> Array:
    return cv2.remap(
        picture, origin[..., 0], origin[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def _square(flow: Array) -> Array:
    return flow[..., 0] ** 2 + flow[..., 1] ** 2


def _mean(values: Iterable[float]) -> float:
    return round(float(np.mean(list(values) or [0])), 4)
