"""A named figure of many games: what happened, over the chances that it had to happen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from commonground.agents.match import Played
from commonground.envs.core.records import Array

# Each game's count and its chances. One number stands for every game.
Counts = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class Outcome:
    name: str
    meaning: str
    count: Callable[[Played], Counts]
    share: bool = True  # Shown in per cent.
    tolerance: float = 0.03  # The least difference that a designer would care about.
    headline: bool = True

    def column(self, played: Played) -> Array:
        """[game, 2]: counts and chances. A game with no chance counts for nothing."""
        column = np.empty((len(played.games), 2), np.float32)
        column[:, 0], column[:, 1] = self.count(played)
        column[column[:, 1] == 0] = 0
        return column


def events_of(played: Played, kind: int) -> tuple[Array, Array]:
    """The events of one kind, in order, and the row of the game that each is from."""
    assert played.events is not None
    assert played.event_rows is not None
    chosen = played.events["kind"] == kind
    return played.events[chosen], played.event_rows[chosen]


def by_game(played: Played, rows: Array, amounts: Array | None = None) -> Array:
    """For each game, how often it is among `rows`, or the sum of its `amounts`."""
    return np.bincount(rows, amounts, len(played.games))
