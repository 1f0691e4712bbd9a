"""Setup and drawing, and dealing the secrets again around what one seat knows."""

import numpy as np

from commonground.envs.core.chance import below, seed_streams
from commonground.envs.core.events import announce, confide
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.pastures import (
    clear_the_table,
    deck_count,
    lay_face_up,
    private_room,
    unseen_above,
    unseen_cards,
)
from commonground.envs.tragedy.records import Rules, State
from commonground.envs.tragedy.scoring import update_scores


@kernel
def deal(rules: Rules, state: State, seed: np.uint64) -> None:
    public = state.public
    seed_streams(state.hidden.streams, seed)
    clear_the_table(public)
    for number in range(deck_count(public)):
        state.private[number].card = NOBODY
    begin_round(state, below(state.hidden.streams, c.START_STREAM, public.setup.players))


@kernel
def begin_round(state: State, start_seat: int) -> None:
    public = state.public
    public.round_number += 1
    state.log.round_number = public.round_number
    public.start_seat = start_seat
    announce(state.log, c.ROUND_BEGAN, start_seat, public.common_cows, public.setup.common_limit)
    if public.setup.players == 1:
        draw(state, c.DUMMY, unseen_cards(public))
    begin_turn(state, start_seat)


@kernel
def begin_turn(state: State, number: int) -> None:
    state.public.to_act = number
    state.public.phase = c.PLACE
    draw(state, number, unseen_cards(state.public))
    confide(state.log, c.DREW, number, state.private[number].card, 0)


@kernel
def draw(state: State, number: int, among: int) -> None:
    """Give the seat one of its `among` lowest unseen cards."""
    unseen = state.public.seats[number].unseen
    depth, card = below(state.hidden.streams, number, among), -1
    while depth >= 0:
        card += 1
        depth -= int(unseen[card])
    state.private[number].card = card


@kernel
def lay_the_table(rules: Array, publics: Array, piles: Array) -> None:
    """Lay out a game under way from its shown cards, counted by [deck, pile, number]."""
    public = publics[0]
    clear_the_table(public)
    for number in range(len(piles)):
        for pile in range(piles.shape[1]):
            for card in range(c.NUMBERS):
                for _ in range(piles[number, pile, card]):
                    lay_face_up(public.seats[number], pile, card)
    update_scores(rules[0], public)


@kernel
def imagine(rules: Rules, state: State, observer: int, culprit: int, seed: np.uint64) -> None:
    """Fill in, at random, the cards that `observer` has not seen. Claims are not taken as evidence."""
    public = state.public
    seed_streams(state.hidden.streams, seed)
    state.log.round_number = public.round_number
    for number in range(deck_count(public)):
        if number == observer:
            continue
        seat = public.seats[number]
        state.private[number].card = NOBODY
        dummy_waits = number == public.setup.players and public.phase != c.OVER
        if seat.placed == c.PRIVATE:
            draw(state, number, unseen_cards(public) - unseen_above(seat, private_room(public, seat)))
        elif seat.placed == c.COMMON or number == public.to_act or dummy_waits:
            draw(state, number, unseen_cards(public))
