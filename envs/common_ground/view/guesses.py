"""Stand-ins for the history that a client may leave out of a view."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public
from commonground.envs.core.game import Table
from commonground.envs.core.kernel import kernel
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import Array

# Tenths of a tally for each of a seat's dirty assets, clean assets, Community shares, shares fewer than the
# seat with most, and for each round. benchmarks/fit_tallies.py fits them. Zeros would show a bot a
# table unlike any that it trained at. A seat that lacks shares has mostly had its own dirty assets seized.
_TENTHS = {
    "votes_given": (1, 0, 1, 0, 3),
    "votes_withheld": (1, 1, 0, 1, 1),
    "dirty_acquired": (11, 0, 0, 9, 0),
    "clean_acquired": (0, 10, 0, 0, 0),
    "proposals": (0, 1, 3, 0, 0),
    "joins": (1, 0, 8, 1, 0),
    "refusals": (0, 0, 0, 1, 0),
    "recruitments": (0, 3, 0, 1, 0),
    "accusations_made": (1, 1, 0, 0, 4),
    "accusations_received": (4, 0, 0, 3, 3),
    "payoffs": (0, 0, 0, 1, 0),
}
CONDUCT_TENTHS = np.array([_TENTHS.get(name, (0,) * 5) for name in c.CONDUCT]).T


def guess_conduct(dirty: Array, clean: Array, shares: Array, round_number: ArrayLike) -> Array:
    """Seats run along the last axis; a new one after it holds the tallies."""
    missed = shares.max(axis=-1, keepdims=True) - shares
    hints = np.stack(np.broadcast_arrays(dirty, clean, shares, missed, round_number), axis=-1)
    tallies: Array = np.minimum((hints @ CONDUCT_TENTHS + 5) // 10, LIMIT)
    return tallies


@kernel
def guess_tally(public: Public, number: int, tally: int) -> int:
    """One of those."""
    seat, missed = public.seats[number], 0
    for other in range(public.setup.players):
        missed = max(missed, public.seats[other].shares - seat.shares)
    hints, tenths = (seat.dirty, seat.clean, seat.shares, np.int16(missed), public.round_number), 5
    for row in range(len(hints)):
        tenths += hints[row] * CONDUCT_TENTHS[row, tally]
    return min(tenths // 10, LIMIT)


@lru_cache(maxsize=1024)
def guess_drawn(table: Table, round_number: int) -> tuple[str, ...]:
    """A Story card a round, from the kind with most left. Bots see only how many of each kind remain."""
    decks = [
        [key for deck, key, card in table.ruleset.cards if deck == kind for _ in range(card.copies)]
        for kind in c.DECKS[: c.WILDCARD]
    ]
    return tuple(max(decks, key=len).pop() for _ in range(min(round_number, sum(map(len, decks)))))
