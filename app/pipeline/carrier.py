"""Carries paint along with whatever moves, so that it does not boil on a moving face."""

import cv2
import numpy as np

from app.arrays import Array, Pixels
from app.media.sizes import size_of
from app.pipeline.motion import Motion, flow_finder, warped

KEEP = 0.9  # of the last painting, where the motion explains all of the change
DOUBT = (3.0, 10.0)  # levels of unexplained change, over which that falls to nothing
SMEAR = 1.5  # pixels that paint may travel. Any farther, and moving strokes would be wiped out
FARTHEST = 8  # levels from the new painting, so that no ghost can be seen


class Carrier:
    """A running average of paintings that follows the motion of their sources."""

    _paint: Array

    def __init__(self) -> None:
        self._finder = flow_finder(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._grey: Pixels | None = None

    def reset(self) -> None:
        self._grey = None

    def __call__(self, source: Pixels, painting: Pixels) -> Pixels:
        half = cv2.resize(source, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        before, grey = self._grey, cv2.cvtColor(half, cv2.COLOR_RGB2GRAY)
        self._grey, new, size = grey, painting.astype(np.float32), size_of(painting)
        if before is None or self._paint.shape != new.shape:
            self._paint = new
            return painting
        motion = Motion.between(before, grey, self._finder(grey, before))
        keep = ((DOUBT[1] - motion.unexplained) * (KEEP / (DOUBT[1] - DOUBT[0]))).clip(0, KEEP)
        speed = cv2.magnitude(*cv2.split(flow := 2 * motion.flow))
        keep = np.minimum(keep, SMEAR / (SMEAR + speed))
        lag = warped(self._paint, cv2.resize(flow, size), cv2.INTER_CUBIC)
        lag -= new
        cv2.accumulateProduct(
            lag.clip(-FARTHEST, FARTHEST, lag), cv2.resize(cv2.merge([keep] * 3), size), new
        )
        self._paint = new
        return cv2.convertScaleAbs(new)
