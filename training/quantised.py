"""A network whose hidden layers multiply in int8, four times as fast as float32 on a CPU with VNNI.

Only frozen bots in training use it. Never give it to the learner: its values would differ from the update's
by a steady error, which bootstrapping adds up and the policy then chases.
"""

import numpy as np
import torch

from commonground.agents.network import Network
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array

_ROW_STEP = 16  # torch compiles a product for each shape, so rows are padded to few.
_FEWEST_ROWS = 24
# A flag is 1 and the Dial up to 100. Small inputs are stretched first, so that all weights round alike.
_STEPS_A_UNIT = 12
_ZERO = -128  # Rectified values have no sign, so they take all 256 steps.


class Int8Network(Network):
    def __init__(self, network: Network) -> None:
        vars(self).update(vars(network))
        self._stretch = np.maximum(1, _STEPS_A_UNIT * self.game.layout.scale).astype(np.int16)
        self._rounded = [
            [
                _rounded(matrix, _ZERO) if depth else _rounded(matrix / self._stretch[:, None], 0)
                for depth, (matrix, _) in enumerate(layers[:-1])
            ]
            for layers in self.towers
        ]

    def through(self, tower: int, observations: Array) -> Array:
        if (count := len(observations)) < _FEWEST_ROWS:
            return super().through(tower, observations)
        rows, (*hidden, (head, head_bias)) = count + -count % _ROW_STEP, self.towers[tower]
        steps: Array = np.zeros((rows, observations.shape[1]), np.int8)
        row_scales = np.ones(count, np.float32)
        _stretch(np.ascontiguousarray(observations), self._stretch, steps)
        for (matrix, scales, offsets), (_, bias) in zip(self._rounded[tower], hidden, strict=True):
            sums: Array = torch._int_mm(torch.from_numpy(steps), matrix).numpy()
            values, steps = sums.view(np.float32), np.zeros(sums.shape, np.int8)
            _rectify_and_round(sums, offsets, scales, bias, row_scales, steps)
        return torch.addmm(*map(torch.from_numpy, (head_bias, values[:count], head))).numpy()


def _rounded(matrix: Array, zero: int) -> tuple[torch.Tensor, Array, Array]:
    """The matrix in int8, each column's scale, and its sum for inputs that stand for 0."""
    scales = (np.abs(matrix).max(axis=0) / 127 + 1e-30).astype(np.float32)
    steps = np.rint(matrix / scales).astype(np.int8)
    return torch.from_numpy(steps), scales, zero * steps.sum(axis=0, dtype=np.int32)


@kernel
def _stretch(observations: Array, factors: Array, steps: Array) -> None:
    for row in range(len(observations)):
        seen, stretched = observations[row], steps[row]
        for column in range(len(factors)):
            value = np.int16(seen[column] * factors[column])
            stretched[column] = min(max(value, np.int16(-127)), np.int16(127))


@kernel
def _rectify_and_round(
    sums: Array, offsets: Array, scales: Array, bias: Array, row_scales: Array, steps: Array
) -> None:
    """Overwrites `sums` with the float32 values, and `row_scales` with what a step of `steps` is worth."""
    for row in range(len(row_scales)):
        bits, rounded, scale, top = sums[row], steps[row], row_scales[row], np.int32(1 << 23)
        for column in range(len(bias)):
            value = np.float32(np.int32(bits[column] - offsets[column])) * scales[column] * scale + bias[column]
            # A float's bits order as it does, and only a maximum of integers is vectorised.
            bits[column] = max(np.float32(value).view(np.int32), np.int32(0))
            top = max(top, bits[column])
        largest = max(np.int32(top).view(np.float32), np.float32(1e-20))
        row_scales[row], factor = largest / np.float32(255), np.float32(255) / largest
        for column in range(len(bias)):
            value = np.int32(bits[column]).view(np.float32)
            rounded[column] = np.int32(value * factor + np.float32(0.5)) + _ZERO
