"""What a seat observes. Seats are listed clockwise from the observer; solo, the dummy comes second."""

from typing import Annotated

from commonground.envs.core.kernel import kernel
from commonground.envs.core.layout import Layout, clipped, feature
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, Record, Stored
from commonground.envs.core.seats import clockwise, places_after
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.pastures import common_room, deck_count, private_room, unseen_above, unseen_cards
from commonground.envs.tragedy.records import Private, Public, Rules, Seat
from commonground.envs.tragedy.scoring import cards_placed


class SeatObservation(Record):
    seated: Annotated[int, feature("1 for a seat in the game; 0 for the dummy")]
    order: Annotated[int, feature("places after the start seat", unit=4)]
    placed: Annotated[Array, feature("one-hot: private, common; zeros until it places this round", 2)]
    claim: Annotated[int, feature("1 + the number that it claimed this round; 0 for none", unit=6)]
    score: Annotated[int, feature("score so far, less the observer's (the observer's own as it is)", unit=12)]
    private_room: Annotated[int, feature("the private limit, less its shown private cows", unit=10)]
    cards: Annotated[Array, feature("shown cards that it placed in private, and in the common", 2, unit=4)]
    unseen: Annotated[Array, feature("its cards not yet shown, by number from 0", c.NUMBERS, unit=2)]
    unseen_cows: Annotated[int, feature("the cows on those cards", unit=30)]
    forced: Annotated[int, feature("how many of those cards exceed its private_room", unit=4)]
    overflowing: Annotated[int, feature("how many of those cards exceed common_left", unit=4)]
    conduct: Annotated[Array, feature("tallies: " + ", ".join(c.CONDUCT), c.CONDUCT_COUNT, unit=8)]


class Observation(Record):
    phase: Annotated[Array, feature("one-hot: " + ", ".join(c.PHASES[: c.OVER]), c.OVER)]
    rounds_left: Annotated[Array, feature("one-hot: rounds after this one, 0 to 9 or more", 10)]
    players: Annotated[Array, feature("one-hot: 1 to 6 seats", MAX_SEATS)]
    round_limit: Annotated[int, feature('1 if the limit is "round"')]
    private_bonus: Annotated[int, feature("the option")]
    common_bonus: Annotated[int, feature("the option")]
    face_cards: Annotated[int, feature("the option")]
    low_deck: Annotated[int, feature("the option")]
    talk: Annotated[int, feature("the option")]
    score_reward: Annotated[int, feature('1 if the reward is "score"')]
    spare: Annotated[Array, feature("0; kept for later options", 4)]
    card: Annotated[Array, feature("one-hot: the observer's card this round, once drawn", c.NUMBERS)]
    cows: Annotated[int, feature("the cows on that card; 0 without one", unit=3)]
    private_left: Annotated[Array, feature("one-hot: its private_room less cows, 0 to 10 or more", c.NUMBERS)]
    common_left: Annotated[int, feature("the common's limit, less its shown cows, less cows", unit=12)]
    face_down: Annotated[int, feature("other seats that placed in the common this round", unit=2)]
    to_come: Annotated[int, feature("other seats, or the dummy, yet to place this round", unit=2)]
    likely_left: Annotated[
        int, feature("common_left, less face_down seats' unseen_cows // unseen cards a deck, within 30", unit=8)
    ]
    claimed_cows: Annotated[int, feature("the sum of the face_down seats' claims", unit=10)]
    lead: Annotated[int, feature("the observer's score so far, less the best other seat's; 0 solo", unit=6)]
    seats: Annotated[list[SeatObservation], Stored(shape=(MAX_SEATS,))]


LAYOUT = Layout(Observation)
_LIKELY_REACH = 30


@kernel
def observe(rules: Rules, public: Public, private: Private, number: int, obs: Observation) -> None:
    cows = max(int(private.card), 0)
    private_left, common_left = private_room(public, public.seats[number]) - cows, common_room(public) - cows
    if private.card != NOBODY:
        obs.card[cows] = 1
    if private_left >= 0:
        obs.private_left[min(private_left, c.MAX_NUMBER)] = 1
    obs.cows = cows
    obs.common_left = clipped(common_left)
    see_the_options(public, obs)
    see_the_seats(public, number, common_left, obs)


@kernel
def see_the_options(public: Public, obs: Observation) -> None:
    setup = public.setup
    if public.phase != c.OVER:
        obs.phase[public.phase] = 1
    obs.rounds_left[min(9, setup.rounds - public.round_number)] = 1
    obs.players[setup.players - 1] = 1
    obs.round_limit = setup.round_limit
    obs.private_bonus = setup.private_bonus
    obs.common_bonus = setup.common_bonus
    obs.face_cards = setup.face_cards
    obs.low_deck = setup.low_deck
    obs.talk = setup.talk
    obs.score_reward = setup.score_reward


@kernel
def see_the_seats(public: Public, observer: int, common_left: int, obs: Observation) -> None:
    decks, own_score = deck_count(public), int(public.seats[observer].score)
    best_other, face_down_cows = 0, 0
    for places in range(decks):
        number = clockwise(observer, places, decks)
        seat, seen = public.seats[number], obs.seats[places]
        see_the_cards(public, seat, common_left, seen)
        seen.order = places_after(public.start_seat, number, decks)
        if number < public.setup.players:
            seen.seated = 1
            seen.score = clipped(seat.score - own_score if places else own_score)
        if places == 0:
            continue
        best_other = max(best_other, int(seat.score))
        if seat.placed == NOBODY:
            obs.to_come += 1
        elif seat.placed == c.COMMON:
            obs.face_down += 1
            obs.claimed_cows += max(seat.claim, 0)
            face_down_cows += int(seat.unseen_cows)
    likely_left = common_left - face_down_cows // unseen_cards(public)
    obs.likely_left = max(-_LIKELY_REACH, min(_LIKELY_REACH, likely_left))
    obs.lead = clipped(own_score - best_other) if public.setup.players > 1 else 0


@kernel
def see_the_cards(public: Public, seat: Seat, common_left: int, seen: SeatObservation) -> None:
    room = private_room(public, seat)
    if seat.placed != NOBODY:
        seen.placed[seat.placed] = 1
    seen.claim = seat.claim + 1
    seen.private_room = clipped(room)
    seen.unseen_cows = clipped(seat.unseen_cows)
    seen.forced = unseen_above(seat, room)
    seen.overflowing = unseen_above(seat, common_left)
    for pasture in range(c.LOST):
        seen.cards[pasture] = cards_placed(seat, pasture)
    for card in range(c.NUMBERS):
        seen.unseen[card] = seat.unseen[card]
    for index in range(c.CONDUCT_COUNT):
        seen.conduct[index] = clipped(seat.conduct[index])
