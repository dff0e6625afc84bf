"""Pocket's networks, set up to paint pictures of any one size."""

import cv2
import numpy as np
import torch

from app import folders
from app.arrays import Array, Pixels
from app.media.sizes import Size, size_of
from app.models.pocket.baked import all_looks
from app.models.pocket.graph import pocket_graph
from app.models.pocket.looks import Look
from app.models.pocket.network import MULTIPLE
from app.models.pocket.weights import load_look, load_pocket
from engines import Engine, open_engine

WEIGHTS = folders.ASSETS / "pocket.safetensors"
Mix = dict[str, float]
"""Looks by name, with shares that add up to 1."""


def working_size(size: Size, area: int) -> Size:
    """Strokes are measured in pixels, so every picture is painted at about the same area."""
    near = 0.75 * area <= size.area <= 1.4 * area  # then resampling would only cost sharpness
    sides = size.with_area(size.area if near else area, MULTIPLE)
    return Size(*(min(max(side, 2 * MULTIPLE), 2048) for side in sides))


class Easel:
    """The built-in looks mix inside one network. A baked look is a network of its own."""

    def __init__(self, backend: str, room: int = 4) -> None:
        """It keeps the engines of `room` networks ready."""
        self._backend, self._room = backend, room
        self._network, self._built_in = load_pocket(WEIGHTS)
        self._size: Size | None = None
        self._engines: dict[Look | None, Engine] = {}

    def paint(self, pixels: Pixels, mix: Mix) -> Pixels:
        """`pixels` must be of a working size."""
        shares = np.array([mix.get(name, 0) for name in self._built_in], np.float32)
        layers = [(look, mix[look.name]) for look in all_looks() if look.file and look.name in mix]
        painting, covered = np.zeros_like(pixels), float(shares.sum())
        if covered:
            painting = self._run(None, pixels, shares / covered)
        for look, share in layers:
            layer = self._run(look, pixels, np.eye(len(shares), dtype=np.float32)[0])
            covered += share
            painting = cv2.addWeighted(layer, share / covered, painting, 1 - share / covered, 0)
        return painting

    def _run(self, look: Look | None, pixels: Pixels, shares: Array) -> Pixels:
        if self._size != (size := size_of(pixels)):
            self._size, self._engines = size, {}
        engine = self._engines.pop(look) if look in self._engines else self._open(look, size)
        self._engines[look] = engine  # last, as the most recently used
        if len(self._engines) > self._room:
            del self._engines[next(iter(self._engines))]
        outputs = engine(pixels=torch.from_numpy(pixels)[None], mix=torch.from_numpy(shares)[None])
        return outputs["painting"][0].numpy().copy()

    def _open(self, look: Look | None, size: Size) -> Engine:
        """A baked look takes the built-in network's shape, so that it needs no new export."""
        baked = load_look(look.file, len(self._built_in)) if look and look.file else None
        graph = pocket_graph(self._network, size)
        return open_engine(graph, self._backend, folders.engine_cache(), refit=baked)
