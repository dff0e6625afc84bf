"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight's gradient covariance.

A step costs little at Pocket's size, and far fewer are needed than with Adam alone.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

BETA = 0.95
REFRESH = 20  # steps between updates of the eigenbases


class Soap:
    def __init__(self, parameters: Iterable[nn.Parameter]) -> None:
        self.parameters = list(parameters)
        self.state: dict[str, Any] = {"steps": 0, "slots": [_slots(p) for p in self.parameters]}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients and clear them."""
        self.state["steps"] += 1
        steps = self.state["steps"]
        for parameter, slot in zip(self.parameters, self.state["slots"], strict=True):
            assert parameter.grad is not None
            gradient, parameter.grad = _matrices(parameter.grad), None
            slot["rows"].lerp_(gradient @ gradient.mT, 0.01)
            slot["columns"].lerp_(gradient.mT @ gradient, 0.01)
            if steps % REFRESH == 1:
                slot["left"], slot["right"] = (
                    _eigenbasis(slot["rows"]),
                    _eigenbasis(slot["columns"]),
                )
            left, right = slot["left"], slot["right"]
            slot["mean"].lerp_(gradient, 1 - BETA)
            slot["square"].lerp_((left.mT @ gradient @ right).square(), 0.01)
            spread = (slot["square"] / (1 - 0.99**steps)).sqrt() + 1e-9
            move = (left.mT @ slot["mean"] @ right / spread).clamp(-2, 2)
            parameter.sub_(rate * (left @ move @ right.mT).reshape(parameter.shape))


def _matrices(tensor: Tensor) -> Tensor:
    """[groups, rows, columns]: a convolution is one matrix, and a head has one for each look."""
    if tensor.ndim == 4:
        return tensor.flatten(1)[None]
    return tensor if tensor.ndim == 3 else tensor.reshape(-1, 1, tensor.shape[-1])


def _slots(parameter: Tensor) -> dict[str, Tensor]:
    groups, rows, columns = shape = _matrices(parameter).shape
    return {
        "mean": torch.zeros(shape),
        "square": torch.zeros(shape),
        "rows": torch.zeros(groups, rows, rows),
        "columns": torch.zeros(groups, columns, columns),
    }


def _eigenbasis(covariance: Tensor) -> Tensor:
    jitter = 1e-20 * torch.eye(covariance.shape[-1], dtype=torch.float64)
    vectors: Tensor = torch.linalg.eigh(covariance.double() + jitter).eigenvectors
    return vectors.float()
