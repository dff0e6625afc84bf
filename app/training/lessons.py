"""Pocket's training set: scenes, each painted by every painter on a known canvas."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.progress import track
from torch import Tensor

from app.arrays import Array, Pixels
from app.console import console
from app.errors import UserError
from app.models.pocket.canvas import make_canvas, to_blocks
from app.training.painters import paint_all
from app.training.scenes import compose, film

SIDE = 160
SCENES_PER_CANVAS = 40


@dataclass(frozen=True)
class Lessons:
    pixels: Tensor  # uint8 [scenes, SIDE, SIDE, 3]
    paintings: Tensor  # uint8 [scenes, looks, 3, 4, N], in the order of PAINTERS
    sheets: Tensor  # [canvases, sheets, 4, N]
    anchors: Tensor  # [canvases, layouts, 4, N]

    def batch(self, scenes: Tensor) -> "Lessons":
        """These scenes, each with its own canvas."""
        canvases = scenes // SCENES_PER_CANVAS
        return Lessons(
            self.pixels[scenes],
            self.paintings[scenes],
            self.sheets[canvases],
            self.anchors[canvases],
        )


def prepare(folder: Path, canvases: int) -> Lessons:
    """Paint SCENES_PER_CANVAS scenes on each of `canvases` canvases."""
    photos = list(_photos(folder))
    if not photos:
        raise UserError(f"{folder} holds no JPEG or PNG pictures to learn from.")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sittings = pool.map(partial(_sitting, photos), range(canvases))
        done = list(track(sittings, "Painting", total=canvases, console=console))
    return Lessons(*(torch.from_numpy(np.concatenate(part)) for part in zip(*done, strict=True)))


def _sitting(photos: list[Pixels], seed: int) -> tuple[Array, Array, Array, Array]:
    rng = np.random.default_rng(seed)
    canvas = make_canvas((SIDE, SIDE), seed)
    scenes = [compose(photos, SIDE, rng) for _ in range(SCENES_PER_CANVAS)]
    paintings = [
        [to_blocks(painting.transpose(2, 0, 1)) for painting in paint_all(scene, canvas).values()]
        for scene in scenes
    ]
    sheets, anchors = canvas.in_blocks()
    filmed = [film(scene, rng) for scene in scenes]
    return np.array(filmed), np.array(paintings), sheets[None], anchors[None]


def _photos(folder: Path) -> Iterator[Pixels]:
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() in {".jpg", ".jpeg", ".png"} and path.stat().st_size:
            photo = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
            if photo is None:
                raise UserError(f"{path} is not a picture that can be read.")
            yield photo
