"""Muon for the hidden matrices and Adam for the rest. torch's own Muon needs bfloat16, which most CPUs lack."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_STEPS = 4
_ADAM_RMS = 0.2  # The size of a typical Adam step, so that one learning rate serves both.


class Muon(torch.optim.Adam):
    def __init__(
        self, parameters: Iterable[Tensor], matrices: Sequence[Tensor], rate: float, dtype: torch.dtype
    ) -> None:
        super().__init__(parameters, rate, eps=1e-5, fused=True)
        self.matrices = list(matrices)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for matrix in self.matrices:
            if matrix.grad is None:
                continue
            state = self.state[matrix]
            if "momentum" not in state:  # Adam wants a step count in every state that it loads.
                state.clear()
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
            momentum = state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
            size = self.param_groups[0]["lr"] * _ADAM_RMS * max(matrix.shape) ** 0.5
            matrix.add_(orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM).to(self.dtype)), alpha=-size)
            matrix.grad = None  # So that Adam passes it over.
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its larger singular values all brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
