"""What bots remember of the games under way. Each seat of each game has its own, gone when the game is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from commonground.envs.core.game import Table, View
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array

SeenEvent = dict[str, Any]
Place = tuple[int, int]  # Game and seat.


Player = Any  # One seat's instance of a bot, which may have any of these hooks.
HOOKS = ("on_start", "on_events", "on_end")


class Memory:
    def __init__(self) -> None:
        self.players: dict[Place, Player] = {}
        self.missed: set[Place] = set()  # Where a bot named no move, and one was made for it.
        self._events: defaultdict[int, list[Any]] = defaultdict(list)  # Records, or what a client sent.
        self._added: defaultdict[int, list[tuple[int, SeenEvent]]] = defaultdict(list)
        self._read: Counter[Place] = Counter()
        self._states: dict[object, Array] = {}

    def states(self, owner: object, games: int, width: int) -> Array:
        """[game, seat, width]: a recurrent network's own, zero at the start of each game."""
        held = self._states.get(owner, np.zeros((0, MAX_SEATS, width), np.float32))
        if len(held) < games:
            held = self._states[owner] = np.pad(held, ((0, games - len(held)), (0, 0), (0, 0)))
        return held

    def forget(self, games: Array) -> None:
        for held in self._states.values():
            held[games[games < len(held)]] = 0
        for game in games.tolist() if self._events or self.players else ():
            self._events.pop(game, None)
            self._added.pop(game, None)
            for seat in range(MAX_SEATS):
                self.players.pop((game, seat), None)
                self._read.pop((game, seat), None)
                self.missed.discard((game, seat))

    def note(self, events: Iterable[Any], games: Iterable[int]) -> None:
        for event, game in zip(events, games, strict=False):
            self._events[game].append(event)

    def noted(self, game: int) -> int:
        return len(self._events[game]) - len(self._added[game])

    def add(self, game: int, event: SeenEvent) -> None:
        """What the rules know nothing of, such as speech. With "secret", only its own seat is told."""
        self._added[game].append((self.noted(game), event))
        self._events[game].append(event)

    def added(self, game: int) -> list[tuple[int, SeenEvent]]:
        """Each with the number of the game's own events that came before it."""
        return self._added[game]

    def events(self, table: Table, game: int, seat: int | None, first: int = 0) -> list[SeenEvent]:
        """Those that a seat has seen, or with None all of them."""
        seen = [each for each in self._events[game][first:] if seat is None or _sees(seat, each)]
        return [each if isinstance(each, dict) else seen_event(table, each) for each in seen]

    def player(self, table: Table, place: Place, view: View, make: Callable[[], Player]) -> Player:
        """Started if it is new, and told of all that its seat has seen since it was last asked."""
        if place not in self.players:
            self.players[place] = make()
            _tell(self.players[place], "on_start", view)
        game, seat = place
        seen, self._read[place] = self.events(table, game, seat, self._read[place]), len(self._events[game])
        if seen:
            _tell(self.players[place], "on_events", seen)
        return self.players[place]

    def end(self, table: Table, place: Place, view: View) -> None:
        """Only a seat that was asked for a move has a player to tell."""
        if (player := self.players.get(place)) is not None:
            _tell(self.player(table, place, view, lambda: player), "on_end", view)
            del self.players[place]


def seen_event(table: Table, event: Any) -> SeenEvent:
    kinds = table.game.event_kinds
    seen = {
        "round": int(event.round_number),
        "kind": kinds[event.kind] if kinds else str(event.kind),
        "seat": None if event.seat == NOBODY else int(event.seat),
        "what": int(event.what),
        "amount": int(event.amount),
        "text": table.game.describe_event(table, event),
    }
    return seen | ({"move": table.action_names[event.what]} if seen["kind"] == "moved" else {})


def _sees(seat: int, event: Any) -> bool:
    secret, owner = (
        (event.get("secret"), event.get("seat")) if isinstance(event, dict) else (event.secret, event.seat)
    )
    return not secret or owner == seat


def _tell(player: Player, hook: str, news: Any) -> None:
    if (listen := getattr(player, hook, None)) is not None:
        listen(news)
