"""Many games, each played once to its end: what matches, training and search run on."""

from typing import Any

import numpy as np

from commonground.envs.core.drivers import gather_events
from commonground.envs.core.events import Event
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank, taken


class Games:
    """An array of game states under one ruleset. It trusts its callers to play only legal actions."""

    def __init__(self, table: Table, states: Array) -> None:
        self.table = table
        self.states = states

    @classmethod
    def dealt(cls, table: Table, seeds: Array, setups: Array | None = None) -> "Games":
        """One game a seed. `setups` gives each its own options in place of the table's."""
        states = blank(table.game.engine.state, len(seeds))
        setups = np.repeat(table.setup, len(seeds)) if setups is None else setups
        table.game.drivers.start(table.rules, states, setups, np.asarray(seeds, np.uint64))
        return cls(table, states)

    @classmethod
    def imagined(
        cls, table: Table, public: Array, private: Array, seats: Array, culprits: Array, seeds: Array
    ) -> "Games":
        """Games that agree with what each seat knows, with the other secrets drawn from `seeds`."""
        states = blank(table.game.engine.state, len(seeds))
        table.game.drivers.fill_in(table.rules, states, public, private, seats, culprits, seeds)
        return cls(table, states)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def to_act(self) -> Array:
        seats: Array = self.states["public"]["to_act"]
        return seats

    @property
    def roles(self) -> Array:
        """[game, seat]: an index into the game's roles, or NOBODY at an empty seat."""
        seated = np.arange(MAX_SEATS) < self.states["public"]["setup"]["players"][:, None]
        return np.where(seated, self.states["private"]["role"], NOBODY)

    @property
    def culprits(self) -> Array:
        """[game, seat]: how far clockwise the hidden role sits from that seat, or MAX_SEATS for nobody."""
        holds, players = self.roles == 1, self.states["public"]["setup"]["players"][:, None]
        places = (holds.argmax(axis=1)[:, None] - np.arange(MAX_SEATS)) % players
        return np.where(holds.any(axis=1, keepdims=True), places, MAX_SEATS)

    @property
    def rewards(self) -> Array:
        """[game, seat], with zeros at empty seats and until a game ends."""
        rewards: Array = self.states["rewards"]
        return rewards

    @property
    def wins(self) -> Array:
        """[game, seat]: 1 for a win, a share for a tie."""
        return self.table.game.hints.wins(self.table.rules, self.states)

    def waiting(self) -> tuple[Array, Array]:
        """The unfinished games, and the seat to act in each."""
        games = np.flatnonzero(self.to_act != NOBODY)
        return games, self.to_act[games].astype(np.int64)

    def look(self, games: Array, seats: Array) -> tuple[Array, Array]:
        """Observations and boolean masks of one seat in each of `games`."""
        game = self.table.game
        observations = np.empty((len(games), game.layout.size), np.int8)
        masks = np.empty((len(games), game.action_count), np.int8)
        # Numba would compile the whole observation again for a column or a strided slice.
        games, seats = np.ascontiguousarray(games, np.int64), np.ascontiguousarray(seats, np.int64)
        game.drivers.show(self.table.rules, self.states, games, seats, game.layout.named(observations), masks)
        return observations, masks.view(np.bool_)

    def known(self, games: Array, seats: Array) -> tuple[Array, Array]:
        """Copies of the public and private records of one seat in each of `games`."""
        return taken(self.states["public"], games), self.states["private"][games, seats]

    def play(self, games: Array, actions: Array) -> None:
        self.table.game.drivers.advance(self.table.rules, self.states, games, actions)

    def events(self, games: Array) -> tuple[Array, Array]:
        """The events of the latest step of `games`, and the game of each event."""
        count = int(self.states["log"]["count"][games].sum())
        events, owners = blank(Event, count), np.empty(count, np.int64)
        gather_events(self.states, games, events, owners)
        return events, owners

    def result(self, game: int) -> dict[str, Any]:
        return self.table.game.write_result(self.table, self.states[game].public)
