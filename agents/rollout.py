"""The one loop that asks bots for moves: matches, training and search all use it."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Bot, Turns, with_inner_bots
from commonground.agents.discussion import Discussions
from commonground.agents.memory import Memory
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
        self._seeds = np.empty((len(games), MAX_SEATS), np.uint64)
        self.failed_moves: list[FailedMove] = []
        self.memory = Memory()
        self._discussions = Discussions.among(games, self.bots, self.memory)
        self._keeps_events = any(each.reads_events for bot in self.bots for each in with_inner_bots(bot))
        self._foreign = [index for index, bot in enumerate(self.bots) if not _is_ours(bot)]
        self.seat(np.arange(len(games)), seating, seeds)

    def seat(self, games: Array, seating: Array, seeds: Array) -> None:
        """Seat the bots at newly dealt games. Each seat's seed is its own, and unrelated to the deal."""
        self._seating[games] = self._merged[seating]
        self._seeds[games] = scrambled(
            scrambled(seeds, "luck")[:, None] + np.arange(MAX_SEATS, dtype=np.uint64), ""
        )
        # That scrambling can be undone, back to the deal. So code that is not ours gets a hash of it.
        for game, seat in np.argwhere(np.isin(self._seating[games], self._foreign)) if self._foreign else ():
            digest = hashlib.blake2b(self._seeds[games[game], seat].tobytes(), digest_size=8).digest()
            self._seeds[games[game], seat] = int.from_bytes(digest)
        self.memory.forget(games)
        self._remember(games)

    def play(self, games: Array, actions: Array) -> None:
        """Also for the moves of seats that no bot holds, so that bots hear of them."""
        self.games.play(games, actions)
        self._remember(games)

    def _remember(self, games: Array) -> None:
        if not self._keeps_events:
            return
        events, owners = self.games.events(games)
        self.memory.note(events, owners.tolist())
        table = self.games.table
        for game, seat in product(games[self.games.to_act[games] == NOBODY].tolist(), range(table.players)):
            if (game, seat) in self.memory.players:
                state = self.games.states[game]
                view = table.game.write_view(table, state.public, state.private[seat], seat, [])
                try:
                    self.memory.end(table, (game, seat), view)
                except Exception as error:  # The game is over, so a bot cannot drop a loss by failing now.
                    warnings.warn(f"A bot raised {type(error).__name__} at a game's end: {error}", stacklevel=2)

    def stop(self, games: Array | int) -> None:
        self._seating[games] = NOBODY

    def step(self, watch: Watcher | None = None) -> Array:
        """Play one move in every game that waits for a bot that is ready, and return those games."""
        waiting, seats = self.games.waiting()
        while True:
            sitters = self._seating[waiting, seats]
            talking = self._discussions.go_on(waiting, self._seating, self._seeds) if self._discussions else {}
            if talking:
                sitters[np.isin(waiting, list(talking))] = NOBODY
            asked = {
                bot: rows
                for index, bot in enumerate(self.bots)
                if len(rows := np.flatnonzero(sitters == index))
            }
            quick = {bot: rows for bot, rows in asked.items() if not bot.takes_time}
            ready = quick or self._first_ready(asked, waiting, seats, talking.values())
            if ready or not talking:
                break
        moved = [self._ask(bot, waiting[rows], seats[rows], watch) for bot, rows in ready.items()]
        return np.concatenate([waiting[:0], *moved])

    def _first_ready(
        self, asked: dict[Bot, Array], games: Array, seats: Array, talk: Iterable[Future[Any]]
    ) -> dict[Bot, Array]:
        """Begins on every row, so that one slow answer holds up only its own game."""
        begun = {bot: bot.begin(self._turns(bot, games[rows], seats[rows])) for bot, rows in asked.items()}
        if all(len(begun[bot]) == len(rows) for bot, rows in asked.items()):
            wait(
                [*talk, *(each for own in begun.values() for each in own.values())], return_when=FIRST_COMPLETED
            )
        busy = {bot: [row for row, each in own.items() if not each.done()] for bot, own in begun.items()}
        return {bot: np.delete(rows, busy[bot]) for bot, rows in asked.items() if len(busy[bot]) < len(rows)}

    def play_out(self, watch: Watcher | None = None) -> None:
        while len(self.step(watch)):
            pass

    def raise_any_failure(self) -> None:
        """For callers that cannot go on without the game."""
        if self.failed_moves:
            raise InputError(f"The bot '{self.failed_moves[0].bot}' {self.failed_moves[0].reason}.")

    def _turns(self, bot: Bot, games: Array, seats: Array) -> Turns:
        table = bot.sees(self.games.table)
        return Turns(
            table,
            games,
            seats,
            *Games(table, self.games.states).look(games, seats),
            self._seeds[games, seats] + np.uint64(1),
            lambda: self.games.known(games, seats),
            memory=self.memory,
        )

    def _ask(self, bot: Bot, games: Array, seats: Array, watch: Watcher | None) -> Array:
        turns = self._turns(bot, games, seats)
        self._seeds[games, seats] += np.uint64(1)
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
        self.play(turns.games, actions)
        return turns.games


def _is_ours(bot: Bot) -> bool:
    return all(type(each).__module__.startswith("commonground.") for each in with_inner_bots(bot))


def note_illegal(turns: Turns, actions: Array) -> None:
    """Kernels trust their input, so no bot's answer reaches them unchecked."""
    start = 0
    while (row := first_illegal(turns.masks[start:], actions[start:])) != NOBODY:
        start += row + 1
        turns.failures.setdefault(start - 1, f"chose action {actions[start - 1]}, which is not legal")
