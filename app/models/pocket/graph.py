"""Pocket as a graph for the engines."""

import torch

from app.models.pocket.canvas import make_canvas
from app.models.pocket.network import Pocket
from engines import Graph


def pocket_graph(network: Pocket, size: tuple[int, int]) -> Graph:
    """The canvas is filled in here. Callers give `pixels` and `mix`, and read `painting`."""
    width, height = size
    sheets, anchors = (torch.from_numpy(part)[None] for part in make_canvas(size).in_blocks())
    inputs = {
        "pixels": torch.zeros(1, height, width, 3, dtype=torch.uint8),
        "mix": torch.zeros(1, len(network.tints)),
        "sheets": sheets.contiguous(),
        "anchors": anchors.contiguous(),
    }
    outputs = {"painting": torch.zeros(1, height, width, 3, dtype=torch.uint8)}
    return Graph(
        "pocket",
        network,
        inputs,
        outputs,
        free_axes={"pixels": (1, 2), "sheets": (3,), "anchors": (3,)},
    )
