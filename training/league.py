"""Who the learner sits with: itself, its past, its exploiters, scripted styles and frozen bots."""

from collections.abc import Mapping

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.lineup import shuffled_places
from commonground.agents.loading import load_bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.records import NOBODY, Array
from commonground.training.acceleration import accelerated_bot
from commonground.training.config import TrainConfig

LEARNER = 0
_SLEEPS_UNTIL = (0.2, 0.7)


class League:
    def __init__(self, config: TrainConfig, frozen: Mapping[str, Bot]) -> None:
        self.config = config
        self.game = (table := config.table()).game
        self.frozen = {role: accelerated_bot(bot, table, config) for role, bot in frozen.items()}
        self.styles = {
            role: [load_bot(self.game, name, bots_seed(config.seed)) for name in names]
            for role, names in config.league.styles.items()
            if names and role not in frozen
        }
        first = self.frozen.get(self.game.roles[0])
        self.ordinary = first.network if isinstance(first, NeuralBot) else None  # Whom a sleeper must resemble.
        self.snapshots: list[Network] = []
        self.exploiters: list[Network] = []

    def remember(self, network: Network, progress: float) -> None:
        """Keep a snapshot if one is due."""
        if len(self.snapshots) + 1 <= progress * (self.config.league.snapshots + 1) and progress < 1:
            self.snapshots.append(network)

    def rival_plays(self, batch: int) -> bool:
        """Whether the hidden role's second network has this batch. Its batches are evenly spaced.

        One network holds one plan. The others then forget how to meet any other, and the run circles.
        """
        share = self.config.league.rival_share
        return int((batch + 1) * share) > int(batch * share)

    def sleepers(self, roles: Array, seed: int, rival: bool = False) -> Array | None:
        """[game, seat]: the share of the game for which the learner must lie low there.

        Self-play cannot find a sleeper by small steps, since one overt move gives the role away. Held back,
        the hidden role learns what turning late is worth, and the others meet one who does.
        """
        share = 1.0 if rival else self.config.league.sleeper_share
        if self.game.hints.lying_low is None or not share:
            return None
        lot, until = np.random.default_rng([seed, 2]).random((2, len(roles), 1))
        held = (roles > 0) & (lot < share)
        return np.where(held, np.interp(until, (0, 1), _SLEEPS_UNTIL), -1.0)

    def seat(
        self, learner: Bot, roles: Array, seeds: Array, random: np.random.Generator
    ) -> tuple[list[Bot], Array]:
        """The bots of one batch, the learner first, and each seat's index into them."""
        bots, seating = [learner], np.where(roles == NOBODY, NOBODY, LEARNER)

        def give(seats: Array, bot: Bot) -> None:
            seating[seats & (roles != NOBODY)] = len(bots)
            bots.append(bot)

        if self.config.lone_role is None:
            for seats, guest in self._guests(roles, random):
                give(seats, guest)
        for role, bot in self.frozen.items():
            holds = roles == self.game.roles.index(role)
            give(holds & (shuffled_places(holds, seeds) > 0) if role == self.config.lone_role else holds, bot)
        seating[~(seating == LEARNER).any(axis=1)] = NOBODY  # Not worth playing.
        return bots, seating

    def _guests(self, roles: Array, random: np.random.Generator) -> list[tuple[Array, Bot]]:
        """One snapshot and one style a role for each batch, since every further bot slows the loop."""
        league, games = self.config.league, len(roles)
        lot = random.random((games, 1))
        some_seats = random.random(roles.shape) < random.uniform(0.2, 1, (games, 1))
        guests: list[tuple[Array, Bot]] = []
        if self.snapshots and league.snapshot_share:
            # The larger of two draws favours recent snapshots, which are the stronger opponents.
            past = self.snapshots[random.integers(len(self.snapshots), size=2).max()]
            guests.append(
                ((lot >= 1 - league.snapshot_share) & some_seats, NeuralBot("snapshot", past, seed=0))
            )
        styled_role = random.integers(max(1, len(self.styles)), size=(games, 1))
        for index, (role, styles) in enumerate(self.styles.items()):
            holds = roles == self.game.roles.index(role)
            seats = holds & (some_seats | (role != self.game.roles[0]))
            chosen = (lot < league.style_share) & (styled_role == index)
            guests.append((chosen & seats, styles[random.integers(len(styles))]))
        if self.exploiters:
            exploiter = self.exploiters[random.integers(len(self.exploiters), size=2).max()]
            attacked = random.random((games, 1)) < league.exploiter_share
            guests.append((attacked & (roles > 0), NeuralBot("exploiter", exploiter, seed=0)))
        return guests
