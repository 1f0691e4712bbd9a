"""Who sits with the learner in a turn of training."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.bot import Bot, Turns
from commonground.agents.games.common_ground.disguise import whole_game_seed
from commonground.agents.neural import NeuralBot
from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import NOBODY, Array
from commonground.training.league import LEARNER
from commonground.training.ppo import SelfPlayPPO

STRANGERS = 0.18  # The share of seats in another style. It is the same in both roles, so style proves nothing.
_STYLES_A_BATCH = 3  # Each further bot slows the loop.
_LOTS = 10_000

Seated = tuple[list[Bot], Array]


class Mixture(Bot):
    """One of the bots, drawn by weight for each seat of each game."""

    def __init__(self, name: str, weights: Mapping[Bot, float]) -> None:
        self.bots = list(weights)
        super().__init__(self.bots[0].game, name, 0)
        self.ends = _LOTS * np.cumsum(list(weights.values())) / sum(weights.values())

    def choose(self, turns: Turns) -> Array:
        actions = np.zeros(len(turns), np.int64)
        drawn = np.searchsorted(self.ends, whole_game_seed(turns, self.name) % _LOTS)
        for index in np.unique(drawn):
            rows = np.flatnonzero(drawn == index)
            actions[rows] = self.bots[index].choose(turns.only(rows))
        return actions


class _Company(BaseCallback):
    """Takes the place of the run's league."""

    model: SelfPlayPPO

    def _on_training_start(self) -> None:
        self.model.self_play.league.seat = self.seat

    def _on_step(self) -> bool:
        return True

    def seat(
        self, learner: NeuralBot, roles: Array, seeds: Array, random: np.random.Generator, _: int
    ) -> Seated:
        raise NotImplementedError


class AmongStrangers(_Company):
    """For learning Citizens. `barons` is given the learner's latest self and the strangers, to pose as."""

    def __init__(self, styles: Sequence[Bot], barons: Callable[[Bot, Bot], Bot]) -> None:
        super().__init__()
        self.styles, self.barons = styles, barons

    def seat(
        self, learner: NeuralBot, roles: Array, seeds: Array, random: np.random.Generator, _: int
    ) -> Seated:
        styles = [self.styles[index] for index in random.permutation(len(self.styles))[:_STYLES_A_BATCH]]
        strangers = Mixture("strangers", dict.fromkeys(styles, 1.0))
        baron = self.barons(NeuralBot("twin", learner.network, seed=0), strangers)
        cases = roles == NOBODY, roles == c.BARON, random.random(roles.shape) < STRANGERS
        return [learner, strangers, baron], np.select(cases, [NOBODY, 2, 1], LEARNER)


class AsPartOfABaron(_Company):
    """For a network that makes only some of a Baron's moves. `baron` builds the whole around it."""

    def __init__(self, citizens: Bot, baron: Callable[[Bot], Bot]) -> None:
        super().__init__()
        self.citizens, self.baron = citizens, baron

    def seat(
        self, learner: NeuralBot, roles: Array, seeds: Array, random: np.random.Generator, _: int
    ) -> Seated:
        is_played = (roles != NOBODY) & (roles == c.BARON).any(axis=1, keepdims=True)
        return [self.baron(learner), self.citizens], np.where(is_played, roles != c.BARON, NOBODY)
