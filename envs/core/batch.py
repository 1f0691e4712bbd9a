"""The batch environment: many games stepped in one call, each restarting when it ends."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from commonground.envs.core.chance import checked_seed, game_seeds
from commonground.envs.core.drivers import FOLLOWED, PLAYED, SHARE, first_illegal
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array, blank
from commonground.envs.core.states import Games

MAX_GAMES = 1_000_000
MAX_THREADS = 256
_MOST_EMPTY_DEALS = 200


class BatchEnv:
    """`observe` gives each game's seat to act; `step` takes one action a game.

    Args:
        table: The game with its options and ruleset.
        games: How many.
        seed: Game `i` starts from `seeds[i]`, which `env.reset(seed=...)` also takes.
        threads: That share each step. The games are the same for any number.
        keep_endings: Whether `endings` holds each slot's last finished game.
    """

    def __init__(
        self, table: Table, games: int, seed: int | None = None, threads: int = 1, keep_endings: bool = False
    ) -> None:
        for name, value, most in (("games", games, MAX_GAMES), ("threads", threads, MAX_THREADS)):
            if not isinstance(value, int | np.integer) or not 1 <= value <= most:
                raise InputError(f"A batch takes 1 to {most:,} {name}, not {value!r}.")
        self.table = table
        self.num_games = int(games)
        self.players = table.players
        self.action_names = table.action_names
        self.observation_size = table.game.layout.size
        self.endings = Games(table, blank(table.game.engine.state, games if keep_endings else 0))
        self._helpers = min(int(threads) - 1, (self.num_games - 1) // SHARE)
        self._tally = np.zeros(3, np.int64)
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """Deal every game again.

        Args:
            seed: Makes the deals repeatable.
        """
        self.seeds = game_seeds(checked_seed(seed), self.num_games)
        self.games = Games.dealt(self.table, self.seeds)
        self._pass_over_empty_deals()
        self._ready: tuple[Array, Array, Array] | None = self._look()
        self._masks = self._ready[1].view(np.int8).copy()  # Callers may change theirs.

    def _pass_over_empty_deals(self) -> None:
        for _ in range(_MOST_EMPTY_DEALS):
            over = np.flatnonzero(self.games.to_act == NOBODY)
            if not len(over):
                return
            self.seeds[over] += np.uint64(self.num_games)
            self.games.states[over] = Games.dealt(self.table, self.seeds[over]).states
        raise InputError("With this ruleset the games end before any seat is asked for a move.")

    def observe(self) -> tuple[Array, Array, Array]:
        """int8 observations, boolean masks and seats, a row for each game. The arrays are yours to keep."""
        ready, self._ready = self._ready, None
        return ready or self._look()

    def _look(self) -> tuple[Array, Array, Array]:
        games, seats = self.games.waiting()
        return *self.games.look(games, seats), seats

    def step(self, actions: ArrayLike) -> tuple[Array, Array]:
        """Returns `rewards[game, seat]` and `done[game]`. One illegal action raises and moves no game.

        Args:
            actions: An action's number for each game.
        """
        moves = checked_actions(self.table, self._masks, actions)
        count, table = self.num_games, self.table
        rewards, done = np.zeros((count, self.players), np.float32), np.zeros(count, np.bool_)
        observations = np.empty((count, self.observation_size), np.int8)
        masks, seats = np.empty_like(self._masks), np.empty(count, np.int64)
        tally_before, self._tally = self._tally, np.zeros(3, np.int64)
        step = partial(
            table.game.drivers.step_batch,
            *(table.rules, self.games.states, table.setup, self.seeds, moves),
            *(rewards, done, self.endings.states, table.game.layout.named(observations), masks, self._masks),
            *(seats, self._tally, tally_before),
        )
        helpers = [_threads(self._helpers).submit(step, FOLLOWED) for _ in range(self._helpers)]
        if not step(PLAYED):
            for helper in helpers:
                helper.result()
        self._ready = observations, masks.view(np.bool_), seats
        return rewards, done


def checked_actions(table: Table, masks: Array, actions: ArrayLike) -> Array:
    """The actions as int64, if there is a legal one for each mask."""
    try:
        given = np.asarray(actions)
    except ValueError:
        raise IllegalMoveError(f"step takes {len(masks)} integers, one a game, not a ragged list.") from None
    if given.shape != (len(masks),) or given.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"step takes {len(masks)} integers, one a game, not {given.dtype} of shape {given.shape}."
        )
    moves = np.ascontiguousarray(given, np.int64)
    game = first_illegal(masks, moves)
    if game != NOBODY:
        legal = ", ".join(table.names_of(masks[game]))
        raise IllegalMoveError(f"Action {given[game]} is not legal in game {game}. Legal: {legal}.")
    return moves


@cache
def _threads(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_threads.cache_clear)
