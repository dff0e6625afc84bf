"""Takes sensor noise out of a stream before a model can turn it into flicker."""

import cv2
import numpy as np

from app.arrays import Array, Pixels

CELL = 4  # motion is judged on cells of this many pixels a side
SLOWEST = 0.04  # how much of each new frame a still area takes
NOISE_RANGE = (0.5, 3.2)  # in levels; more than this is taken for motion
# In multiples of the noise: where a change starts to count as motion, and over what span.
SUDDEN, SUDDEN_RAMP = 2.4, 2.0
STEADY, STEADY_RAMP = 1.1, 2.0
CUT_LEVELS, CUT_SHARE = 28, 0.4


class Stabiliser:
    """A running average where the picture is still, and the newest frame where it is not.

    It works on a model's input, so it needs no optical flow and cannot smear. A change is motion
    if it stands out from the noise at once, or if it is slight but keeps its sign.
    """

    _rate: Array  # for each cell, how much of the new frame it takes

    def __init__(self) -> None:
        self._held: Pixels | None = None
        self.cut = False
        """Whether the last frame began a new shot."""

    def reset(self) -> None:
        self._held = None

    def __call__(self, pixels: Pixels) -> Pixels:
        if self._held is None or self._held.shape != pixels.shape:
            return self._restart(pixels)
        change = _mean_of_channels(_cells(cv2.absdiff(pixels, self._held)))
        if np.count_nonzero(change > CUT_LEVELS) > CUT_SHARE * change.size:
            return self._restart(pixels)
        self.cut = False

        noise = self._measure_noise(pixels)
        offset = cv2.blur(_cells(pixels) - _cells(self._held), (3, 3))
        cv2.accumulateWeighted(offset, self._drift, 0.3)
        sudden = (cv2.blur(change, (2, 2)) / noise - SUDDEN) / SUDDEN_RAMP
        drift = _mean_of_channels(np.abs(self._drift))
        steady = (drift / self._measure_blotches(offset, noise) - STEADY) / STEADY_RAMP
        motion = cv2.dilate(np.maximum(sudden, steady), np.ones((3, 3), np.uint8))
        # Letting the rate fall over a few frames wipes the trail behind a moving edge.
        self._rate = np.maximum(motion, 0.5 * self._rate).clip(SLOWEST, 1)
        self._drift *= (1 - self._rate)[..., None]

        rate = cv2.resize(cv2.merge([self._rate] * 3), pixels.shape[1::-1])
        cv2.accumulateProduct(cv2.subtract(pixels, self._mean, dtype=cv2.CV_32F), rate, self._mean)
        self._held = cv2.convertScaleAbs(self._mean)
        return self._held

    def _restart(self, pixels: Pixels) -> Pixels:
        self.cut = True
        self._held = pixels.copy()
        self._mean = pixels.astype(np.float32)
        self._drift = np.zeros_like(_cells(pixels))
        self._rate = np.zeros(self._drift.shape[:2], np.float32)
        self._probe = _probe(pixels)
        self._noise: float | None = None
        return self._held

    def _measure_noise(self, pixels: Pixels) -> float:
        """The typical change between frames in the quieter parts of the picture, in levels."""
        before, self._probe = self._probe, _probe(pixels)
        exposed = (self._probe > 4) & (self._probe < 251)  # black bars and burnt lights are silent
        changes = np.abs(self._probe - before)[exposed]
        if changes.size:
            # The lower half of |a - b| averages 0.46 of the deviation of normal noise in a and b.
            now = float(np.sort(changes)[: changes.size // 2 + 1].mean()) / 0.46
            now = min(max(now, NOISE_RANGE[0]), NOISE_RANGE[1])
            last = now if self._noise is None else self._noise
            self._noise = last + (0.3 if now < last else 0.05) * (now - last)
        return self._noise or NOISE_RANGE[0]

    def _measure_blotches(self, offset: Array, noise: float) -> float:
        """How much noise outlasts averaging over cells. Of fine grain, little does."""
        typical = float(np.median(np.abs(offset[::3, ::3])))
        return min(1.5 * typical, noise) + 0.25


def _cells(pixels: Pixels) -> Array:
    size = max(pixels.shape[1] // CELL, 1), max(pixels.shape[0] // CELL, 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def _probe(pixels: Pixels) -> Array:
    return pixels[::7, ::7].astype(np.int16)


def _mean_of_channels(cells: Array) -> Array:
    return cv2.transform(cells, np.full((1, 3), 1 / 3, np.float32))
