"""python -m tests.pocket_report OUT CLIP...

Measures Pocket on the middle frame of each clip, and writes OUT/<clip>.png: a row of the painters'
pictures above a row of Pocket's, at 1:1.
"""

import sys
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np

from allaprima import Frame, load_stylizer
from app.media.reader import Reader
from app.media.sizes import resize, size_of
from app.models.pocket.canvas import make_canvas
from app.pipeline.easel import working_size
from app.pipeline.levels import Levels
from app.pipeline.pocket import AREA
from app.training.pocket.painters import PAINTERS, paint_all
from tests.pictures import colour_matched, distance, flicker, noisy, paint
from tests.streams import pushed


def middle_of(clip):
    with Reader(clip) as reader:
        frames = list(reader.frames())
    frame = frames[len(frames) // 2]
    return resize(frame.pixels, working_size(frame.size, AREA))


def measure(pocket, source, sheet):
    """For each look: dB from its painter, levels from the nearest look, and flicker."""
    taught = paint_all(Levels()(source), make_canvas(size_of(source)))
    learnt = {name: paint(pocket, source, prompt=name) for name in PAINTERS}
    rows = [np.hstack([source, *pictures.values()]) for pictures in (taught, learnt)]
    cv2.imwrite(sheet, np.vstack(rows)[..., ::-1])
    apart = {
        (a, b): distance(colour_matched(learnt[a], learnt[b]), learnt[b])
        for a, b in permutations(learnt, 2)
    }
    rng = np.random.default_rng(0)
    filmed = [noisy(source, rng) for _ in range(30)]
    for name in PAINTERS:
        pocket.reset()
        steady = [frame.pixels for frame in pushed(pocket, map(Frame, filmed), prompt=name)]
        nearest = min(levels for pair, levels in apart.items() if name in pair)
        yield cv2.PSNR(taught[name], learnt[name]), nearest, flicker(steady) / flicker(filmed)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    out, *clips = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    pocket = load_stylizer("pocket")
    found = np.array([[*measure(pocket, middle_of(c), out / f"{c.stem}.png")] for c in clips])
    print("look, mean dB from the painter, least levels from another look, most flicker")
    for name, figures in zip(PAINTERS, found.transpose(1, 2, 0), strict=True):
        print(f"{name}, {figures[0].mean():.1f}, {figures[1].min():.1f}, {figures[2].max():.2f}")
