"""The policy in training, seated as a bot that remembers its decisions."""

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.network import Network
from commonground.agents.restricted import without
from commonground.envs.core.records import Array
from commonground.training.buffer import Decisions


class Learner(Bot):
    def __init__(self, network: Network, studied: Array, forbidden: Array | None) -> None:
        """`studied[game, seat]` marks the seats whose decisions are kept."""
        super().__init__(network.game, "learner", 0)
        self.network = network
        self.studied = studied
        self.forbidden = forbidden
        self._steps: list[tuple[Array, ...]] = []

    def choose(self, turns: Turns) -> Array:
        masks = turns.masks if self.forbidden is None else without(turns.masks, self.forbidden)
        outputs = self.network.outputs(turns.observations)
        actions, log_chances = self.network.sample(outputs, masks, turns.luck)
        values = self.network.values(outputs).copy()
        step = (turns.games, turns.seats, turns.observations, masks, actions, log_chances, values)
        kept = self.studied[turns.games, turns.seats]
        self._steps.append(step if kept.all() else tuple(column[kept] for column in step))
        return actions

    def decisions(self) -> Decisions | None:
        """Forced moves stay in: they carry no policy gradient, and their values are still worth learning."""
        if not self._steps:
            return None
        return Decisions(*(np.concatenate(column) for column in zip(*self._steps, strict=True)))
