"""From view to observation: a game's `Reader` fills in the records, and its `observe` is traced on them."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.export import scalars as s
from commonground.agents.export.inputs import Inputs, counts, given, values_of
from commonground.agents.export.places import Place, fields_in, place_of
from commonground.agents.export.scalars import Untraceable, Value
from commonground.agents.export.tracing import Tracer
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import MAX_SEATS, blank

_MOST_CHOICES = 20_000


class Reader(NamedTuple):
    """What a game brings to the export. Its observation needs nothing here: `tracing` runs its kernels.

    The game needs a `view_model` with `seat`, `seats`, `options` and `legal`. Options, and fields that have one
    name in the view and in a record, are read already. agents/games/tragedy/export.py is a short example.
    """

    # Fills in `public` and `private` from `view`, as the game's `read_view` does but with no checks.
    read: Callable[["TracedPosition"], None]
    names: Callable[[Table], Mapping[str, Sequence[str]]] = lambda table: {}  # As `Inputs` takes them.
    lengths: Callable[[Sequence[Table]], Mapping[str, int]] = lambda tables: {}
    # (observation) -> `hints.suspects` of it.
    suspects: Callable[[Any], list[Value]] | None = None


class TracedPosition:
    """A `Position` whose records depend on the view. `run(kernel, ...)` traces a kernel on them."""

    def __init__(self, tables: Sequence[Table], reader: Reader) -> None:
        """`tables` has one for each of the game's sizes."""
        table, game = tables[0], tables[0].game
        names = {"legal": table.action_names, **reader.names(table)}
        lengths = {"legal": game.action_count, **reader.lengths(tables)}
        self.tables, self.run = tables, Tracer()
        self.view: Any = Inputs(game.require("view_model"), names, lengths).view
        self.seat = self.view.seat(0)
        self.players = s.within(self.view.seats(), game.seat_counts[0], game.seat_counts[-1])
        self.size = self.players - game.seat_counts[0]  # An index into `tables`.
        self.rules = place_of(np.concatenate([each.rules for each in tables]))[self.size]
        self.state = place_of(blank(game.engine.state))[0]
        self.public, self.private = self.state.public, self.state.private[0]
        self._read_the_options()
        reader.read(self)
        self.mask = [s.least(count, 1) for count in counts(self.view.legal, game.action_count)]

    def _read_the_options(self) -> None:
        """Every choice of options is packed by the game itself, and the view picks one."""
        model, choices, picks = self.tables[0].game.options, {}, []
        for name, field in model.model_fields.items():
            entry = getattr(self.view.options, name)
            if name == "players":
                continue
            if not (values := values_of(entry)):
                setattr(self.public.setup, name, entry())
                continue
            choices[name] = list(values) if field.default in values else [*values, field.default]
            first = values[0] if isinstance(values, range) else 0
            picks.append(s.where(given(entry), entry(first) - first, choices[name].index(field.default)))
        if math.prod(map(len, choices.values())) > _MOST_CHOICES:
            raise Untraceable(f"The game's options go together in more than {_MOST_CHOICES:,} ways.")
        setups = []
        for table, *chosen in product(self.tables, *choices.values()):
            setups.append(table.setup)
            with suppress(ValueError):  # These options do not go together, so no view has them.
                options = model(players=table.players, **dict(zip(choices, chosen, strict=True)))
                setups[-1] = options.pack(table.ruleset)
        packed = np.frombuffer(b"".join(each.tobytes() for each in setups), setups[0].dtype)
        setup = place_of(packed.reshape(len(self.tables), *map(len, choices.values())))[self.size, *picks]
        for name in fields_in(setup):
            if type(value := getattr(setup, name)) is Place:
                for index in range(len(value)):
                    getattr(self.public.setup, name)[index] = value[index]
            elif name in choices or name == "players" or name not in model.model_fields:
                setattr(self.public.setup, name, value)

    def observation(self, game: Game) -> Any:
        """The record that a version of the game shows the seat."""
        obs = place_of(blank(game.layout.record))[0]
        self.run(game.engine.observe, self.rules, self.public, self.private, self.seat, obs)
        return obs

    def places_from_the_seat(self) -> list[Value]:
        """For each seat, how far clockwise it sits from the observer. Empty seats keep their own numbers."""
        places = [number - self.seat for number in range(MAX_SEATS)]
        places = [s.where(each < 0, each + self.players, each) for each in places]
        return [
            s.within(s.where(self.players > number, each, number), 0, MAX_SEATS - 1)
            for number, each in enumerate(places)
        ]
