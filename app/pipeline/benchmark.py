"""What the benchmarks of every model share."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from app.media.demo import Harbour
from app.media.frame import Frame
from app.media.sizes import Size


@dataclass(frozen=True)
class Result:
    model: str
    backend: str
    size: str
    threads: int
    frames: int
    fps: float
    latency_ms: float
    latency_p95_ms: float
    peak_memory_mb: float
    baseline_fps: float
    speedup: float


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    if sys.platform == "linux":  # whose getrusage would count the parent's peak as ours
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def footage(size: Size) -> Iterator[Frame]:
    """The demo scene through a noisy camera that pans, so no part of a frame repeats."""
    harbour, rng = Harbour(size), np.random.default_rng(0)
    for index in count():
        pixels = np.roll(harbour.at(index / 30), 2 * index, axis=1)
        yield Frame(cv2.add(pixels, rng.integers(0, 6, pixels.shape, np.uint8)), index / 30)
