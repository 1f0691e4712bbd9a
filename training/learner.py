"""The policy in training, seated as a bot that remembers its decisions."""

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.network import Network
from commonground.agents.restricted import without
from commonground.envs.core.game import LyingLow
from commonground.envs.core.records import Array
from commonground.training.buffer import Decisions


def held_back(lying_low: LyingLow, until: Array, observations: Array) -> Array:
    """The rows whose seat must still lie low. `until` is a share of the game for each row."""
    rows = np.flatnonzero(until > 0)
    return rows[lying_low.elapsed(observations[rows]) < until[rows]] if len(rows) else rows


class Learner(Bot):
    def __init__(
        self, network: Network, studied: Array, forbidden: Array | None, sleepers: Array | None = None
    ) -> None:
        """By game and seat, `studied` marks whose decisions are kept, and `sleepers` how long each lies low."""
        super().__init__(network.game, "learner", 0)
        self.network = network
        self.studied = studied
        self.forbidden = forbidden
        self.sleepers = sleepers
        self._overt: Array | None = None
        self._steps: list[tuple[Array, ...]] = []

    def choose(self, turns: Turns) -> Array:
        observations = turns.observations
        masks = turns.masks if self.forbidden is None else without(turns.masks, self.forbidden)
        if self.sleepers is not None and (lying_low := self.game.hints.lying_low):
            self._overt = lying_low.overt_actions(turns.table) if self._overt is None else self._overt
            rows = held_back(lying_low, self.sleepers[turns.games, turns.seats], observations)
            masks[rows] = without(masks[rows], self._overt)
        outputs = self.network.step(turns)
        actions, log_chances = self.network.sample(outputs, masks, turns.luck)
        values = self.network.values(outputs).copy()
        step = (turns.games, turns.seats, observations, masks, actions, log_chances, values)
        kept = self.studied[turns.games, turns.seats]
        self._steps.append(step if kept.all() else tuple(column[kept] for column in step))
        return actions

    def decisions(self) -> Decisions | None:
        """Forced moves stay in: they carry no policy gradient, and their values are still worth learning."""
        if not self._steps:
            return None
        return Decisions(*(np.concatenate(column) for column in zip(*self._steps, strict=True)))
