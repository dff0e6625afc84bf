"""Pocket's network, set up to paint pictures of any one size."""

import numpy as np
import torch

from app import folders
from app.arrays import Array, Pixels
from app.media.sizes import Size, size_of
from app.models.pocket.graph import pocket_graph
from app.models.pocket.network import MULTIPLE
from app.models.pocket.weights import load_pocket
from engines import Engine, open_engine

WEIGHTS = folders.ASSETS / "pocket.safetensors"


def working_size(size: Size, area: int) -> Size:
    """Strokes are measured in pixels, so every picture is painted at about the same area."""
    near = 0.75 * area <= size.area <= 1.4 * area  # then resampling would only cost sharpness
    sides = size.with_area(size.area if near else area, MULTIPLE)
    return Size(*(min(max(side, 2 * MULTIPLE), 2048) for side in sides))


class Easel:
    def __init__(self, backend: str) -> None:
        self._backend = backend
        self._network, self.looks = load_pocket(WEIGHTS)
        self._engine: tuple[Size, Engine] | None = None

    def mix(self, names: tuple[str, ...]) -> Array:
        """Equal shares of these looks."""
        return np.array([(look in names) / len(names) for look in self.looks], np.float32)

    def paint(self, pixels: Pixels, mix: Array) -> Pixels:
        """`pixels` must be of a working size."""
        size = size_of(pixels)
        if self._engine is None or self._engine[0] != size:
            graph = pocket_graph(self._network, size)
            self._engine = size, open_engine(graph, self._backend, folders.engine_cache())
        outputs = self._engine[1](
            pixels=torch.from_numpy(pixels)[None], mix=torch.from_numpy(mix)[None]
        )
        return outputs["painting"][0].numpy().copy()
