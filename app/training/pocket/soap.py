"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight's gradient covariance.

A step costs little at Pocket's size, and far fewer are needed than with Adam alone.
"""

from typing import Any

import torch
from torch import Tensor, nn

BETA = 0.95
REFRESH = 20  # steps between updates of the eigenbases


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: list[nn.Parameter]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                slot = self.state[parameter] = self.state[parameter] or _slots(parameter)
                move = _move(slot, _matrices(parameter.grad))
                parameter.sub_(group["lr"] * move.reshape(parameter.shape))


def _move(slot: dict[str, Any], gradient: Tensor) -> Tensor:
    slot["step"] += 1
    slot["rows"].lerp_(gradient @ gradient.mT, 0.01)
    slot["columns"].lerp_(gradient.mT @ gradient, 0.01)
    if slot["step"] % REFRESH == 1:
        slot["left"], slot["right"] = _eigenbasis(slot["rows"]), _eigenbasis(slot["columns"])
    left, right = slot["left"], slot["right"]
    slot["mean"].lerp_(gradient, 1 - BETA)
    slot["square"].lerp_((left.mT @ gradient @ right).square(), 0.01)
    spread = (slot["square"] / (1 - 0.99 ** slot["step"])).sqrt() + 1e-9
    return left @ (left.mT @ slot["mean"] @ right / spread).clamp(-2, 2) @ right.mT


def _matrices(tensor: Tensor) -> Tensor:
    """[groups, rows, columns]: a convolution is one matrix, and a head has one for each look."""
    if tensor.ndim == 4:
        return tensor.flatten(1)[None]
    return tensor if tensor.ndim == 3 else tensor.reshape(-1, 1, tensor.shape[-1])


def _slots(parameter: Tensor) -> dict[str, Any]:
    groups, rows, columns = shape = _matrices(parameter).shape
    return {
        "step": 0,
        "mean": parameter.new_zeros(shape),
        "square": parameter.new_zeros(shape),
        "rows": parameter.new_zeros(groups, rows, rows),
        "columns": parameter.new_zeros(groups, columns, columns),
    }


def _eigenbasis(covariance: Tensor) -> Tensor:
    jitter = 1e-20 * torch.eye(covariance.shape[-1], dtype=torch.float64, device=covariance.device)
    vectors: Tensor = torch.linalg.eigh(covariance.double() + jitter).eigenvectors
    return vectors.float()
