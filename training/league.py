"""Who the learner sits with: itself, its past, scripted styles and frozen bots."""

from collections.abc import Mapping

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.lineup import shuffled_places
from commonground.agents.loading import load_bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.game import Game
from commonground.envs.core.records import NOBODY, Array
from commonground.training.config import TrainConfig

LEARNER = 0
SNAPSHOTS = 12  # Taken at even intervals.


class League:
    def __init__(self, config: TrainConfig, game: Game, frozen: Mapping[str, Bot]) -> None:
        self.config, self.game, self.frozen = config, game, dict(frozen)
        self.styles = {
            role: [load_bot(game, name, bots_seed(config.seed)) for name in names]
            for role, names in config.league.styles.items()
            if names and role not in frozen
        }
        self.snapshots: list[Network] = []

    def remember(self, network: Network, progress: float) -> None:
        """Keep a snapshot if one is due."""
        is_due = len(self.snapshots) + 1 <= progress * (SNAPSHOTS + 1) and progress < 1
        if is_due and self.config.league.snapshot_share:
            self.snapshots.append(network)

    def seat(
        self, learner: Bot, roles: Array, seeds: Array, random: np.random.Generator, tables: int = 1
    ) -> tuple[list[Bot], Array]:
        """The bots at one of a batch's `tables`, the learner first, and each seat's index into them."""
        bots, seating = [learner], np.where(roles == NOBODY, NOBODY, LEARNER)

        def give(seats: Array, bot: Bot) -> None:
            seating[seats & (roles != NOBODY)] = len(bots)
            bots.append(bot)

        if self.config.lone_role is None:
            for seats, guest in self._guests(roles, random, tables):
                give(seats, guest)
        for role, bot in self.frozen.items():
            holds = roles == self.game.roles.index(role)
            give(holds & (shuffled_places(holds, seeds) > 0) if role == self.config.lone_role else holds, bot)
        seating[~(seating == LEARNER).any(axis=1)] = NOBODY  # Not worth playing.
        return bots, seating

    def _guests(self, roles: Array, random: np.random.Generator, tables: int) -> list[tuple[Array, Bot]]:
        """Every further bot slows the loop, so one snapshot and one style a role crowd at a few tables."""
        league, games = self.config.league, len(roles)
        crowding = min(tables, 1 / max(league.snapshot_share + league.style_share, 1e-9))
        if random.random() * crowding >= 1:
            return []
        lot = random.random((games, 1))
        some_seats = random.random(roles.shape) < random.uniform(0.2, 1, (games, 1))
        guests: list[tuple[Array, Bot]] = []
        if self.snapshots:
            # The larger of two draws favours recent snapshots, which are the stronger opponents.
            past = self.snapshots[random.integers(len(self.snapshots), size=2).max()]
            chosen = lot >= 1 - league.snapshot_share * crowding
            guests.append((chosen & some_seats, _Snapshot("snapshot", past, seed=0)))
        styled_role = random.integers(max(1, len(self.styles)), size=(games, 1))
        for index, (role, styles) in enumerate(self.styles.items()):
            holds = roles == self.game.roles.index(role)
            seats = holds & (some_seats | (role != self.game.roles[0]))
            chosen = (lot < league.style_share * crowding) & (styled_role == index)
            guests.append((chosen & seats, styles[random.integers(len(styles))]))
        return guests


class _Snapshot(NeuralBot):
    def network_at(self, table: object) -> Network:
        """It learned at this run's tables, whatever their box."""
        return self.network
