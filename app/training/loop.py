"""Teaches Pocket to paint as the painters do."""

from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from app.files import replacing
from app.models.pocket.network import Pocket
from app.training.lessons import SIDE, Lessons
from app.training.soap import Soap

BATCH = 6
PURE_LOOKS = 3  # each scene is painted in this many looks, and in one mixture
RATE = 2.5e-3
WARM_UP = 100
CHECKPOINT_EVERY = 500


def train(
    network: Pocket, lessons: Lessons, steps: int, checkpoint: Path, *, fuse: bool = False
) -> Iterator[tuple[int, float]]:
    """Yield (step, loss). Carries on from `checkpoint`, if there is one, as if never stopped.

    `fuse` compiles the heads, which halves a step's time and needs a C++ compiler.
    """
    optimiser = Soap(network.parameters())
    if checkpoint.exists():
        weights, optimiser.state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
    measure = torch.compile(head_loss) if fuse else head_loss
    looks = lessons.paintings.shape[1]
    for step in range(optimiser.state["steps"] + 1, steps + 1):
        dice = torch.Generator().manual_seed(step)
        batch = lessons.batch(torch.randint(len(lessons.pixels), (BATCH,), generator=dice))
        features = network.read(batch.pixels)
        # The heads share one trunk pass, but run one at a time to stay in the CPU's cache.
        shared = features.detach().contiguous().requires_grad_()
        total = 0.0
        for chosen, shares in _mixtures(looks, dice):
            mix = torch.zeros(BATCH, looks).scatter(1, chosen, shares)
            paintings = batch.paintings[torch.arange(BATCH)[:, None], chosen]
            target = (shares[:, None] / 255 @ paintings.flatten(2).float()).view_as(paintings[:, 0])
            loss = measure(network, shared, mix, batch.sheets, batch.anchors, target)
            loss.backward()
            total += loss.item() / (PURE_LOOKS + 1)
        features.backward(shared.grad)
        optimiser.step(RATE * min(step / WARM_UP, 1.005 - step / steps))
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            with replacing(checkpoint) as draft:
                torch.save((network.state_dict(), optimiser.state), draft)
        yield step, total


def head_loss(
    network: Pocket, features: Tensor, mix: Tensor, sheets: Tensor, anchors: Tensor, target: Tensor
) -> Tensor:
    """L1 on the pixels and on their slopes. The slopes keep lines sharp and fills flat."""
    error = network.paint(features, mix, sheets, anchors) - target
    # Past black or white the painter's picture was clipped, and Pocket's will be.
    error = torch.where(
        ((target > 0.999) & (error > 0)) | ((target < 0.001) & (error < 0)), 0, error
    )
    error = error.view(-1, 2, 2, SIDE // 2, SIDE // 2)
    (upper, lower), (left, right) = error.unbind(1), error.unbind(2)
    slopes = (
        F.l1_loss(upper, lower)
        + F.l1_loss(left, right)
        + F.l1_loss(lower[:, :, :-1], upper[:, :, 1:])
        + F.l1_loss(right[..., :-1], left[..., 1:])
    )
    return error.abs().mean() + 0.5 * slopes


def _mixtures(looks: int, dice: torch.Generator) -> Iterator[tuple[Tensor, Tensor]]:
    """For each head: which looks each scene mixes [BATCH, n], and their shares."""
    order = torch.rand(BATCH, looks, generator=dice).argsort(1)
    for index in range(PURE_LOOKS):
        yield order[:, index, None], torch.ones(BATCH, 1)
    shares = torch.rand(BATCH, 4, generator=dice)
    shares[:, 2:] *= torch.rand(BATCH, 2, generator=dice) < 0.2
    yield order[:, -4:], shares / shares.sum(1, keepdim=True)
