"""A flat rollout buffer of whole games, in which each trajectory follows one seat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array
from commonground.training.policy import Lesson


@dataclass
class Decisions:
    """The learner's decisions in one batch of games, a row each, in the order in which they were made."""

    games: Array
    seats: Array
    observations: Array
    masks: Array
    actions: Array
    log_chances: Array
    values: Array

    def __len__(self) -> int:
        return len(self.games)


class SeatBuffer:
    """What SB3's `train` needs of a buffer: `get`, `values` and `returns`."""

    def __init__(
        self, _steps: int, _observations: Any, _actions: Any, device: torch.device, **settings: Any
    ) -> None:
        self.device = device
        self.gae_lambda = settings["gae_lambda"]

    def fill(self, decisions: Decisions, rewards: Array, forecasts: Array, culprits: Array, seed: int) -> None:
        """`rewards`, `forecasts` and `culprits` are by game and seat."""
        self.decisions = decisions
        self.values = decisions.values
        self.advantages = seat_advantages(decisions, rewards, self.gae_lambda)
        self.returns = self.values + self.advantages
        self._forecasts = forecasts[decisions.games, decisions.seats].astype(np.float32)
        self._culprits = culprits[decisions.games, decisions.seats]
        self._random = np.random.default_rng(seed)

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """Minibatches of near-equal size: a last one of a single sample would turn the weights to NaN."""
        decisions = self.decisions
        order = self._random.permutation(len(decisions))
        for rows in np.array_split(order, max(1, len(order) // batch_size)):
            columns = (decisions.observations, self._forecasts, self._culprits, decisions.actions)
            columns += (self.values, decisions.log_chances, self.advantages, self.returns)  # type: ignore[assignment]
            tensors: list[Any] = [
                torch.as_tensor(column.take(rows, 0), device=self.device) for column in columns
            ]
            samples: list[Any] = [Lesson(*tensors[:3]), *tensors[3:], decisions.masks.take(rows, 0)]
            yield MaskableRolloutBufferSamples(*samples)


def seat_advantages(decisions: Decisions, rewards: Array, gae_lambda: float) -> Array:
    """Generalised advantages without discount, where a seat's next state is its own next decision."""
    advantages = np.empty(len(decisions), np.float32)
    later_value, later_advantage = rewards.astype(np.float64), np.zeros(rewards.shape)
    _walk_back(
        decisions.games, decisions.seats, decisions.values, gae_lambda, later_value, later_advantage, advantages
    )
    return advantages


@kernel
def _walk_back(
    games: Array,
    seats: Array,
    values: Array,
    gae_lambda: float,
    later_value: Array,
    later_advantage: Array,
    advantages: Array,
) -> None:
    for row in range(len(games) - 1, -1, -1):
        game, seat = games[row], seats[row]
        advantages[row] = later_value[game, seat] - values[row] + gae_lambda * later_advantage[game, seat]
        later_value[game, seat], later_advantage[game, seat] = values[row], advantages[row]
