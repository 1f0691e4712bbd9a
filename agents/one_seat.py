"""Games seen from one seat, with bots in the others: the core of the Gymnasium and SB3 environments."""

import numpy as np
from numpy.typing import ArrayLike

from commonground.agents.lineup import Lineup, shuffled_places
from commonground.agents.rollout import Rollout
from commonground.envs.core.batch import checked_actions
from commonground.envs.core.chance import bots_seed, checked_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import NOBODY, Array, blank
from commonground.envs.core.states import Games

_MOST_EMPTY_DEALS = 200


class OneSeatGames:
    """`count` games that each wait for the learner's seat, or have ended. `role=None` takes any seat."""

    def __init__(self, table: Table, lineup: Lineup, count: int, role: str | None = None) -> None:
        if role is not None and role not in table.game.roles:
            raise InputError(f"role is one of {', '.join(table.game.roles)}, not {role!r}.")
        if count < 1:
            raise InputError(f"There must be at least one game, not {count}.")
        self.table = table
        self.lineup = lineup
        self.role = role
        self.games = Games(table, blank(table.game.engine.state, count))
        self.seats = np.zeros(count, np.int64)
        self._rows = np.arange(count)

    def reset(self, seed: int | None) -> None:
        self._seed, self._dealt = checked_seed(seed), 0
        unseated = np.full(self.games.roles.shape, NOBODY)
        self._rollout = Rollout(
            self.games, self.lineup.load(bots_seed(self._seed)), unseated, np.zeros(len(unseated), np.uint64)
        )
        self.redeal(self._rows)

    def redeal(self, rows: Array, seed: int | None = None) -> None:
        """Start new games, passing over deals that lack the role or that end before the seat is asked.

        They come from the series of `seed`, or else go on with the last reset's.
        """
        dealt = 0
        for _ in range(_MOST_EMPTY_DEALS):
            if seed is None:
                seeds, self._dealt = game_seeds(self._seed, len(rows), self._dealt), self._dealt + len(rows)
            else:
                seeds, dealt = game_seeds(seed, len(rows), dealt), dealt + len(rows)
            fresh = Games.dealt(self.table, seeds)
            roles = fresh.roles
            wanted = roles != NOBODY if self.role is None else roles == self.table.game.roles.index(self.role)
            mine = wanted & (shuffled_places(wanted, seeds) == 0)
            seated = mine.any(axis=1)
            self.games.states[rows], self.seats[rows] = fresh.states, mine.argmax(axis=1)
            bots = np.where(mine | ~seated[:, None], NOBODY, self.lineup.seating(roles, seeds))
            self._rollout.seat(rows, bots, seeds)
            self._play_the_bots()
            rows = rows[~seated | (self.games.to_act[rows] == NOBODY)]
            if not len(rows):
                return
        raise InputError(f"With these options no {self.role or 'seat'} is ever asked for a move.")

    def look(self, rows: Array | None = None) -> tuple[Array, Array]:
        rows = self._rows if rows is None else rows
        return self.games.look(rows, self.seats[rows])

    def step(self, actions: ArrayLike, masks: Array) -> tuple[Array, Array]:
        """Play the seat's actions and then the bots'. Returns its rewards and which games ended."""
        self._rollout.play(self._rows, checked_actions(self.table, masks, actions))
        self._play_the_bots()
        return self.games.rewards[self._rows, self.seats], self.games.to_act == NOBODY

    def view(self, row: int) -> View:
        state, seat = self.games.states[row], int(self.seats[row])
        legal = self.table.names_of(self.look(np.array([row]))[1][0])
        return self.table.game.write_view(self.table, state.public, state.private[seat], seat, legal)

    def _play_the_bots(self) -> None:
        self._rollout.play_out()
        self._rollout.raise_any_failure()
