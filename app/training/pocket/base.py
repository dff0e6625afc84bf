"""What Pocket's two recipes share."""

import torch
from torch import Tensor, nn

from app.training.config import Config
from app.training.pocket.soap import Soap
from app.training.recipe import Recipe

RAMP = 1 / 60  # of the steps, over which the rate rises. Then it falls to nothing.


class PocketRecipe(Recipe):
    config: Config

    def optimiser(self, weights: list[nn.Parameter]) -> torch.optim.Optimizer:
        torch.set_flush_denormal(True)
        return Soap(weights)

    def rate(self, step: int) -> float:
        done = step / self.config.steps
        return self.config.rate * min(done / RAMP, 1.005 - done)


def clipped_like(found: Tensor, target: Tensor) -> Tensor:
    """Past black or white the teacher's picture was clipped, and Pocket's will be."""
    beyond = ((target > 0.999) & (found > target)) | ((target < 0.001) & (found < target))
    return torch.where(beyond, target, found)
