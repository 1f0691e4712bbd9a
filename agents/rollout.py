"""The one loop that asks bots for moves: matches, training and search all use it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.chance import scrambled
from commonground.envs.core.drivers import first_illegal
from commonground.envs.core.errors import InputError
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array
from commonground.envs.core.states import Games

# Called with the games, the decisions and the actions chosen, just before these are played.
Watcher = Callable[[Games, Turns, Array], None]


class FailedMove(NamedTuple):
    game: int
    bot: str
    reason: str
    view: dict[str, object]


class Rollout:
    """`seating[game, seat]` indexes `bots`. A game waits at a seat marked NOBODY, or once a bot has failed."""

    def __init__(self, games: Games, bots: Sequence[Bot], seating: Array, seeds: Array) -> None:
        self.games = games
        self.bots = list(dict.fromkeys(bots))
        self._merged = np.array([*(self.bots.index(bot) for bot in bots), NOBODY])
        self._seating = np.empty((len(games), MAX_SEATS), np.int64)
        self._luck = np.empty((len(games), MAX_SEATS), np.uint64)
        self.failed_moves: list[FailedMove] = []
        self.seat(np.arange(len(games)), seating, seeds)

    def seat(self, games: Array, seating: Array, seeds: Array) -> None:
        """Seat the bots at newly dealt games. Each seat's luck is its own, and unrelated to the deal."""
        self._seating[games] = self._merged[seating]
        self._luck[games] = scrambled(
            scrambled(seeds, "luck")[:, None] + np.arange(MAX_SEATS, dtype=np.uint64), ""
        )

    def stop(self, games: Array | int) -> None:
        self._seating[games] = NOBODY

    def step(self, watch: Watcher | None = None) -> Array:
        """Play one move in every game that waits for a bot, and return those games."""
        waiting, seats = self.games.waiting()
        sitters = self._seating[waiting, seats]
        moved = [waiting[:0]]
        for index, bot in enumerate(self.bots):
            rows = np.flatnonzero(sitters == index)
            if len(rows):
                moved.append(self._ask(bot, waiting[rows], seats[rows], watch))
        return np.concatenate(moved)

    def play_out(self, watch: Watcher | None = None) -> None:
        while len(self.step(watch)):
            pass

    def raise_any_failure(self) -> None:
        """For callers that cannot go on without the game."""
        if self.failed_moves:
            raise InputError(f"The bot '{self.failed_moves[0].bot}' {self.failed_moves[0].reason}.")

    def _ask(self, bot: Bot, games: Array, seats: Array, watch: Watcher | None) -> Array:
        self._luck[games, seats] += np.uint64(1)
        turns = Turns(
            self.games.table,
            games,
            seats,
            *self.games.look(games, seats),
            self._luck[games, seats],
            lambda: self.games.known(games, seats),
        )
        actions = np.ascontiguousarray(bot.choose(turns), np.int64)
        note_illegal(turns, actions)
        if turns.failures:
            for row, reason in turns.failures.items():
                self.failed_moves.append(FailedMove(int(games[row]), bot.name, reason, turns.view(row)))
                self.stop(games[row])
            sound = np.setdiff1d(np.arange(len(games)), list(turns.failures))
            turns, actions = turns.only(sound), actions[sound]
        if watch is not None:
            watch(self.games, turns, actions)
        self.games.play(turns.games, actions)
        return turns.games


def note_illegal(turns: Turns, actions: Array) -> None:
    """Kernels trust their input, so no bot's answer reaches them unchecked."""
    start = 0
    while (row := first_illegal(turns.masks[start:], actions[start:])) != NOBODY:
        start += row + 1
        turns.failures.setdefault(start - 1, f"chose action {actions[start - 1]}, which is not legal")
