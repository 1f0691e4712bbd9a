"""A flat rollout buffer of whole games, in which each trajectory follows one seat."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.training.policy import Lesson

_FEWEST_TO_THIN = 64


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
        self.kept_share = settings.get("kept_share", 1.0)
        self.hidden_role_passes = settings.get("hidden_role_passes", 1)
        self.whole_trajectories = False  # For a recurrent network.

    def fill(
        self,
        decisions: Decisions,
        rewards: Array,
        forecasts: Array,
        culprits: Array,
        seed: int,
        towers: Array | None = None,
    ) -> None:
        """`rewards`, `forecasts` and `culprits` are by game and seat; `towers` is each decision's network."""
        self.decisions = decisions
        self.values = decisions.values
        self.advantages = seat_advantages(decisions, rewards, self.gae_lambda)
        self.returns = self.values + self.advantages
        self._forecasts = forecasts[decisions.games, decisions.seats].astype(np.float32)
        self._culprits = culprits[decisions.games, decisions.seats]
        self._towers = np.zeros(len(decisions), np.int8) if towers is None else towers
        self._random = np.random.default_rng(seed)

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """Minibatches of near-equal size, each for one network, with its advantages normalised."""
        decisions = self.decisions
        for tower in np.unique(self._towers).tolist():
            own = np.flatnonzero(self._towers == tower)
            advantages = (self.advantages[own] - self.advantages[own].mean()) / (
                self.advantages[own].std() + 1e-8
            )
            for _ in range(self.hidden_role_passes if tower else 1):
                share = 1.0 if tower or self.whole_trajectories else self.kept_share
                order, weights = self._draw(own, advantages, share)
                count = max(1, round(len(order) / batch_size))
                minibatches = (
                    self._trajectories(own, count)
                    if self.whole_trajectories
                    else zip(np.array_split(order, count), repeat(None))
                )
                for places, steps in minibatches:
                    rows = own[places]
                    observations, *columns = (
                        torch.as_tensor(column.take(rows, 0), device=self.device)
                        for column in (
                            *(decisions.observations, decisions.actions, self.values),
                            *(decisions.log_chances, self.returns),
                        )
                    )
                    lesson = Lesson(
                        observations, self._forecasts[rows], self._culprits[rows], weights[places], tower, steps
                    )
                    columns.insert(3, torch.as_tensor(advantages[places], device=self.device))
                    samples: list[Any] = [lesson, *columns, decisions.masks.take(rows, 0)]
                    yield MaskableRolloutBufferSamples(*samples)

    def _trajectories(self, rows: Array, count: int) -> Iterator[tuple[Array, list[int]]]:
        """Places in `rows`, time by time with the longest trajectory first, and how many are at each time."""
        seats = self.decisions.games[rows] * MAX_SEATS + self.decisions.seats[rows]
        _, owners, lengths = np.unique(seats, return_inverse=True, return_counts=True)
        times = np.empty(len(rows), np.int64)
        times[np.argsort(owners, kind="stable")] = np.arange(len(rows)) - np.repeat(
            lengths.cumsum() - lengths, lengths
        )
        packed = np.lexsort((owners, -lengths[owners], times))
        minibatch_of = self._random.permutation(len(lengths))[owners[packed]] % min(count, len(lengths))
        for minibatch in range(min(count, len(lengths))):
            places = packed[minibatch_of == minibatch]
            yield places, np.bincount(times[places]).tolist()

    def _draw(self, rows: Array, advantages: Array, share: float) -> tuple[Array, Array]:
        """About a share of the places in `rows`, shuffled, and for every place the weight that undoes the bias.

        A move that was nearly certain, or that turned out as expected, has almost no gradient.
        """
        order = self._random.permutation(len(rows))
        if share == 1 or len(rows) * share < _FEWEST_TO_THIN:
            return order, np.ones(len(rows), np.float32)
        worth = (np.abs(advantages) + 0.25) * (1.2 - np.exp(self.decisions.log_chances[rows]))
        chances = np.minimum(1, worth * (share / worth.mean()))
        return order[self._random.random(len(rows)) < chances[order]], chances.mean() / chances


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
