"""The records that kernels read: the packed ruleset, and a game's public, private and hidden state."""

from typing import Annotated

import numpy as np

from commonground.envs.core.events import Log
from commonground.envs.core.records import MAX_SEATS, Array, Flag, Int8, Int16, Record, Stored
from commonground.envs.tragedy.constants import CONDUCT_COUNT, NUMBERS, PILES, STREAM_COUNT

ByNumber = Annotated[Array, Stored(np.int8, (NUMBERS,))]  # How many cards show each number.
ByPile = Annotated[Array, Stored(np.int16, (len(PILES),))]


class Rules(Record):
    """By pasture. The rule values that depend on the options are in Setup."""

    bonus_cards: Annotated[Array, Stored(np.int16, (2,))]
    bonus_points: Annotated[Array, Stored(np.int16, (2,))]


class Setup(Record):
    """The options, and what they make of the ruleset's decks and limits."""

    players: Int8
    round_limit: Flag
    private_bonus: Flag
    common_bonus: Flag
    face_cards: Flag
    low_deck: Flag
    talk: Flag
    score_reward: Flag
    rounds: Int16
    private_limit: Int16
    common_limit: Int16
    deck_size: Int16
    deck: ByNumber


class Seat(Record):
    """Piles and their sums hold shown cards only: this round's card joins them when the round ends."""

    placed: Int8  # This round's pasture, or NOBODY.
    claim: Int8  # This round's number, or NOBODY.
    score: Int16
    unseen_cows: Int16
    cows: ByPile
    cards: ByPile
    conduct: Annotated[Array, Stored(np.int16, (CONDUCT_COUNT,))]
    unseen: ByNumber  # Its deck less its shown cards, so its discards and this round's card too.
    piles: Annotated[Array, Stored(np.int8, (len(PILES), NUMBERS))]


class Public(Record):
    setup: Setup
    to_act: Int8
    phase: Int8
    start_seat: Int8
    round_number: Int8
    busts: Int16
    common_cows: Int16  # Those of earlier rounds that count against the limit.
    seats: Annotated[list[Seat], Stored(shape=(MAX_SEATS,))]


class Private(Record):
    role: Int8
    card: Int8  # This round's, in hand or face down; NOBODY until it is drawn.


class Hidden(Record):
    """A deck's order is its stream: each draw is uniform among the unseen cards, and the discards are
    the cards that are never drawn."""

    streams: Annotated[Array, Stored(np.uint64, (STREAM_COUNT,))]


class State(Record):
    public: Public
    private: Annotated[list[Private], Stored(shape=(MAX_SEATS,))]
    hidden: Hidden
    rewards: Annotated[Array, Stored(np.float64, (MAX_SEATS,))]
    log: Log
