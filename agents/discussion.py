"""A discussion: a few times round the table, each seat that can speak has its say. It is outside the rules."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Bot, ByRole
from commonground.agents.guide import guide_of
from commonground.agents.memory import Memory, Place, SeenEvent
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games

POLLED = "polled"  # The kind of the secret event in which a seat states its suspicions.


class Floor(NamedTuple):
    """Whose turn it is. Turn 0, and the one after the last, are polls, which no other seat hears."""

    seat: int
    turn: int
    rounds: int

    @property
    def is_poll(self) -> bool:
        return not 1 <= self.turn <= self.rounds


class Speaker(Bot):
    """A bot that can take part."""

    discussion = 0  # The rounds that it would have in a match.
    can_speak = True

    def speak(
        self, table: Table, memory: Memory, place: Place, view: View, floor: Floor, seed: int
    ) -> Future[list[SeenEvent]]:
        """The events to add to the memory. One of them has the floor's "seat" and "turn"."""
        raise NotImplementedError


def speaks(bot: Bot) -> bool:
    """In every role. If it spoke in only one, its silence would give a seat's role away."""
    return all(map(speaks, bot.bots)) if isinstance(bot, ByRole) else isinstance(bot, Speaker) and bot.can_speak


def check_room_to_discuss(table: Table) -> None:
    if guide_of(table).debate is None:
        raise InputError(f"discussion: {table.game.name} has no place for one.")


def next_floor(
    games: Games, game: int, memory: Memory, speakers: Collection[int], rounds: int, polled: bool = False
) -> Floor | None:
    """It follows from what has been said, so a game that is resumed goes on in the middle of a discussion."""
    debate, public = guide_of(games.table).debate, games.states["public"][game : game + 1]
    if not rounds or len(speakers) < 2 or debate is None or not debate.is_due(public)[0]:
        return None
    now, first = games.states["log"]["round_number"][game], debate.opener(public[0])
    done = {(each["seat"], each.get("turn")) for _, each in memory.added(game) if each["round"] == now}
    order = sorted(speakers, key=lambda seat: (seat - first) % games.table.players)
    turns = range(1 - polled, rounds + 1 + polled)
    return next(
        (Floor(seat, turn, rounds) for turn in turns for seat in order if (seat, turn) not in done), None
    )


class Discussions:
    """Those of a match, in which every bot is a speaker. Suspicions are polled where two of them meet."""

    def __init__(self, games: Games, bots: Sequence[Speaker], memory: Memory) -> None:
        self._games, self._bots, self._memory = games, bots, memory
        self._rounds = max(bot.discussion for bot in bots)
        self._speaking: dict[int, Future[list[SeenEvent]]] = {}

    @classmethod
    def among(cls, games: Games, bots: Sequence[Bot], memory: Memory) -> "Discussions | None":
        speakers = [bot for bot in bots if isinstance(bot, Speaker) and bot.discussion]
        if speakers:
            check_room_to_discuss(games.table)
        return cls(games, speakers, memory) if speakers and len(speakers) == len(bots) else None

    def go_on(self, waiting: Array, seating: Array, seeds: Array) -> dict[int, Future[list[SeenEvent]]]:
        """The games that must not move yet, each with what it waits for."""
        debate = guide_of(self._games.table).debate
        for game in waiting[debate.is_due(self._games.states["public"][waiting])].tolist() if debate else ():
            while game not in self._speaking or self._speaking[game].done():
                for event in self._speaking.pop(game).result() if game in self._speaking else ():
                    self._memory.add(game, event)
                if not self._give_the_floor(game, seating[game], seeds[game]):
                    break
        return dict(self._speaking)

    def _give_the_floor(self, game: int, sitters: Array, seeds: Array) -> bool:
        table, state = self._games.table, self._games.states[game]
        seats = np.flatnonzero(sitters != NOBODY).tolist()
        floor = next_floor(self._games, game, self._memory, seats, self._rounds, len(set(sitters[seats])) > 1)
        if floor is not None:
            view = table.game.write_view(table, state.public, state.private[floor.seat], floor.seat, [])
            self._speaking[game] = self._bots[sitters[floor.seat]].speak(
                table, self._memory, (game, floor.seat), view, floor, int(seeds[floor.seat])
            )
        return floor is not None
