"""The Muon optimiser in full precision.

PyTorch's own works in half precision, which is fifty times slower on a processor that lacks it.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
ITERATIONS = 5
QUINTIC = (3.4445, -4.775, 2.0315)  # Jordan et al., 2024


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """Steps are orthogonal matrices, scaled so that AdamW's learning rate suits them."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(mean, MOMENTUM))
            matrix.data.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.data.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    first, third, fifth = QUINTIC
    matrix = matrix / (torch.linalg.norm(matrix) + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, gram.addmm(gram, gram, beta=third, alpha=fifth), matrix, beta=first
        )
    return matrix
