"""What the metrics read from finished Tragedy games."""

from typing import NamedTuple

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.counting import events_of, once, over_seats
from commonground.evaluation.core.metrics import Counts


class Finished(NamedTuple):
    """Arrays [game, seat], and of the cards [game, round, place in that round's order]. No dummy is in them."""

    seats: Array
    wins: Array
    shown: Array  # The events.
    in_common: Array
    round_ends: Array  # [game, round]: the event that says whether the common held.
    rounds: int
    has_rivals: bool


def rounds_at(table: Table) -> int:
    return int(table.setup["rounds"][0])


def limit_key(table: Table) -> str:
    """Of the common's limit that is in play."""
    return f"common.{'low_deck_' * table.options.low_deck}{table.options.limit}_limit"


@once
def finished(played: Played) -> Finished:
    assert played.events is not None
    players, shape = played.games.table.players, (len(played.games), rounds_at(played.games.table))
    shown = events_of(played, c.SHOWN)[0].reshape(*shape, max(players, c.DUMMY + 1))[..., :players]
    return Finished(
        seats=played.games.states["public"]["seats"][:, :players],
        wins=played.games.wins[:, :players],
        shown=shown,
        in_common=shown["amount"] == c.COMMON,
        round_ends=played.events[np.isin(played.events["kind"], (c.HELD, c.BUST))].reshape(shape),
        rounds=shape[1],
        has_rivals=players > 1,
    )


def wins_of(played: Played, these: Array, others: Array) -> Counts:
    """The wins of the seats marked in one way, less those of the seats marked in another. Solo has none."""
    games = finished(played)
    own, rest = (over_seats(games.wins, each & games.has_rivals) for each in (these, others))
    return *own, *rest


def enough_for_a_bonus(played: Played) -> Array:
    """[game, seat, pasture], whether or not the bonus is on, so that the two can be compared."""
    cards = finished(played).seats["cards"]
    placed = np.stack([cards[..., c.PRIVATE], cards[..., c.COMMON :].sum(axis=2)], axis=2)
    enough: Array = placed >= played.games.table.rules["bonus_cards"][0]
    return enough
