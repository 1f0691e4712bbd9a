"""The batch environment: many games stepped in one call, each restarting when it ends."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from commonground.envs.core.chance import checked_seed, game_seeds
from commonground.envs.core.drivers import first_illegal
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Table
from commonground.envs.core.games import Games
from commonground.envs.core.records import NOBODY, Array, blank

MAX_GAMES = 1_000_000
MAX_THREADS = 256


class BatchEnv:
    """`observe` gives each game's seat to act; `step` takes one action a game.

    Game `i` of the batch starts from `seeds[i]`, which `env.reset(seed=...)` also takes. The games are
    the same whatever `threads` is. With `keep_endings`, `endings` holds each slot's last finished game.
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
        edges = np.linspace(0, games, min(threads, games) + 1).astype(int)
        self._shares = [slice(start, stop) for start, stop in pairwise(edges.tolist())]
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        self.seeds = game_seeds(checked_seed(seed), self.num_games)
        self.games = Games.dealt(self.table, self.seeds)
        self._masks = self.games.look(*self.games.waiting())[1].view(np.int8)
        self._ready: tuple[Array, Array] | None = None

    def observe(self) -> tuple[Array, Array, Array]:
        """int8 observations, boolean masks and seats, a row for each game. The arrays are yours to keep."""
        if self._ready is None:
            games, seats = self.games.waiting()
            return *self.games.look(games, seats), seats
        (observations, seats), self._ready = self._ready, None
        return observations, self._masks.view(np.bool_).copy(), seats

    def step(self, actions: ArrayLike) -> tuple[Array, Array]:
        """Returns `rewards[game, seat]` and `done[game]`. One illegal action raises and moves no game."""
        moves = checked_actions(self.table, self._masks, actions)
        count, table = self.num_games, self.table
        rewards = np.zeros((count, self.players), np.float32)
        done = np.zeros(count, np.bool_)
        observations = np.empty((count, self.observation_size), np.int8)
        seats = np.empty(count, np.int64)
        outputs = (
            rewards,
            done,
            self.endings.states,
            table.game.layout.named(observations),
            self._masks,
            seats,
        )

        def step_share(share: slice) -> None:
            table.game.drivers.step_batch(
                table.rules,
                self.games.states[share],
                table.setup,
                self.seeds[share],
                np.uint64(count),
                moves[share],
                *(output[share] for output in outputs),
            )

        others = [_threads(len(self._shares) - 1).submit(step_share, share) for share in self._shares[1:]]
        step_share(self._shares[0])
        for other in others:
            other.result()
        self._ready = observations, seats
        return rewards, done


def checked_actions(table: Table, masks: Array, actions: ArrayLike) -> Array:
    """The actions as int64, if there is a legal one for each mask."""
    given = np.asarray(actions)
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
