"""A flat rollout buffer of whole games, in which each trajectory follows one seat."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from commonground.envs.core.records import MAX_SEATS, Array
from commonground.training.decisions import seat_advantages
from commonground.training.policy import Minibatch
from commonground.training.self_play import Batch

_FEWEST_TO_THIN = 64
_HIDDEN_ROLE_PASSES = 4  # Beside the first role, which makes most of the decisions.


class SeatBuffer:
    """What SB3's `train` needs of a buffer: `get`, `values` and `returns`."""

    def __init__(
        self, _steps: int, _observations: Any, _actions: Any, device: torch.device, **settings: Any
    ) -> None:
        self.device = device
        self.gae_lambda = settings["gae_lambda"]
        self.kept_share = settings.get("kept_share", 1.0)
        self.whole_trajectories = False  # For a recurrent network.

    def fill(self, batch: Batch, seed: int) -> None:
        self.batch, self.decisions, self.values = batch, batch.decisions, batch.decisions.values
        advantages = seat_advantages(self.decisions, self.values, batch.rewards, self.gae_lambda)
        self.returns, self.advantages = self.values + advantages, advantages - batch.penalties
        self._random = np.random.default_rng(seed)

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """Minibatches of near-equal size, each for one network, with its advantages normalised."""
        towers = np.flatnonzero(np.bincount(self.batch.towers)).tolist()
        for tower in towers:
            own = np.flatnonzero(self.batch.towers == tower)
            advantages = self.advantages[own]
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            for _ in range(_HIDDEN_ROLE_PASSES if tower and 0 in towers else 1):
                share = 1.0 if 0 not in towers or self.whole_trajectories else self.kept_share
                order, weights = self._draw(own, advantages, share)
                count = max(1, round(len(order) / batch_size))
                minibatches = (
                    self._trajectories(own, count)
                    if self.whole_trajectories
                    else zip(map(np.sort, np.array_split(order, count)), repeat(None))
                )
                for places, steps in minibatches:
                    yield self._samples(own[places], advantages[places], weights[places], tower, steps)

    def _samples(
        self, rows: Array, advantages: Array, weights: Array, tower: int, steps: list[int] | None
    ) -> MaskableRolloutBufferSamples:
        batch, decisions = self.batch, self.decisions
        seats = decisions.games[rows], decisions.seats[rows]
        answers = batch.forecasts[seats], batch.culprits[seats]
        seen = Minibatch(
            decisions.observations.take(rows, 0), *answers, batch.looseness[rows], weights, tower, steps
        )
        columns = decisions.actions[rows], self.values[rows], decisions.log_chances[rows], advantages
        tensors = [torch.as_tensor(each, device=self.device) for each in (*columns, self.returns[rows])]
        samples: list[Any] = [seen, *tensors, decisions.masks_of(rows)]
        return MaskableRolloutBufferSamples(*samples)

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
