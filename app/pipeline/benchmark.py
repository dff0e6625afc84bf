"""Times a stylizer from frame to frame, taking turns with a baseline so both meet the same load."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
import torch

from app import folders
from app.media.demo import Harbour
from app.media.frame import Frame
from app.media.sizes import Size
from app.models.classic import classic_graph
from app.pipeline.controls import Controls
from app.pipeline.stylizer import Stylizer
from engines import open_engine

WARM_UP = 20
TURN = 25  # frames painted for each run of the baseline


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


def measure(stylizer: Stylizer, controls: Controls, size: Size, frames: int) -> Result:
    moving = footage(size)
    for frame in islice(moving, WARM_UP):
        stylizer.push(frame, controls)
    peak = peak_memory()  # the baseline needs far more, so it loads only now
    baseline = open_engine(classic_graph(size), stylizer.backend, folders.engine_cache())
    baseline()

    ours, theirs = [], []
    for index, frame in enumerate(islice(moving, frames)):
        if index % TURN == 0:
            theirs.append(_seconds(baseline))
        ours.append(_seconds(stylizer.push, frame, controls))
    fps, baseline_fps = len(ours) / sum(ours), len(theirs) / sum(theirs)
    median, slow = np.percentile(ours, [50, 95]).tolist()
    return Result(
        model=stylizer.model,
        backend=stylizer.backend,
        size=str(size),
        threads=torch.get_num_threads(),
        frames=frames,
        fps=round(fps, 2),
        latency_ms=round(1000 * median, 2),
        latency_p95_ms=round(1000 * slow, 2),
        peak_memory_mb=round(peak / 1e6),
        baseline_fps=round(baseline_fps, 3),
        speedup=round(fps / baseline_fps, 2),
    )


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


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
