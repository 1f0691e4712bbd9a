"""Ways to count in finished games, which metrics share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.evaluation.core.metrics import Counts

Found = TypeVar("Found")


def once(find: Callable[[Played], Found]) -> Callable[[Played], Found]:
    """For what several metrics read from the same games."""
    found: WeakKeyDictionary[Played, Found] = WeakKeyDictionary()

    @wraps(find)
    def remembered(played: Played) -> Found:
        if played not in found:
            found[played] = find(played)
        return found[played]

    return remembered


def noted(played: Played, watcher: Any, name: str) -> Array:
    """One of the arrays that a metric's watcher keeps by game, for the games that were finished."""
    watchers, rows = played.watched
    notes: Array = getattr(watchers[watcher], name)[rows]
    return notes


def events_of(played: Played, kind: int) -> tuple[Array, Array]:
    """The events of one kind, in order, and the row of the game that each is from."""
    assert played.events is not None
    assert played.event_rows is not None
    chosen = played.events["kind"] == kind
    return played.events[chosen], played.event_rows[chosen]


def by_game(played: Played, rows: Array, amounts: Array | None = None) -> Array:
    """For each game, how often it is among `rows`, or the sum of its `amounts`."""
    return np.bincount(rows, amounts, len(played.games))


def over_seats(values: Array, seats: Array) -> tuple[Array, Array]:
    """The total of the values over the marked seats, and how many those are.

    Each is by [game, seat], or by [game, seat, piece].
    """
    if values.ndim != seats.ndim:
        values, seats = np.atleast_3d(values, seats)
    return (values[:, : seats.shape[1]] * seats).sum(axis=1), seats.sum(axis=1)


def with_and_without(happened: Array, present: Array, counted: Any = True) -> Counts:
    """How often something happened in the counted games where each piece was present, less in the rest."""
    return happened, present & counted, happened, ~present & counted


def counts_by(shape: tuple[int, ...], *indices: Array) -> Array:
    """How often each combination of the indices occurs."""
    cells = np.ravel(np.ravel_multi_index(indices, shape))
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)
