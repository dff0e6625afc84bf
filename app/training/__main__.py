"""Train Pocket from nothing: python -m app.training PHOTOS RUN"""

from pathlib import Path
from statistics import fmean
from typing import Annotated

import torch
import typer

from app.console import console
from app.files import replacing
from app.models.pocket.network import Pocket
from app.models.pocket.weights import save_pocket
from app.training.lessons import Lessons, prepare
from app.training.loop import CHECKPOINT_EVERY, train
from app.training.painters import PAINTERS


def main(
    photos: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Photographs.")],
    run: Annotated[Path, typer.Argument(help="A folder for the work. Name it again to resume.")],
    steps: Annotated[int, typer.Option(min=1)] = 6000,
    canvases: Annotated[int, typer.Option(min=1, help="Each holds 40 scenes, 28 MB.")] = 75,
    fuse: Annotated[bool, typer.Option(help="Twice as fast; needs a C++ compiler.")] = False,
) -> None:
    """Train Pocket, and write RUN/pocket.safetensors."""
    run.mkdir(parents=True, exist_ok=True)
    painted = run / "lessons.pt"
    if not painted.exists():
        with replacing(painted) as draft:
            torch.save(vars(prepare(photos, canvases)), draft)
    lessons = Lessons(**torch.load(painted, weights_only=True, mmap=True))

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Pocket(len(PAINTERS))
    losses = []
    for step, loss in train(network, lessons, steps, run / "checkpoint.pt", fuse=fuse):
        losses.append(loss)
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            console.print(f"step {step} of {steps}: loss {fmean(losses[-CHECKPOINT_EVERY:]):.4f}")
            save_pocket(network, list(PAINTERS), run / "pocket.safetensors")


if __name__ == "__main__":
    typer.run(main)
