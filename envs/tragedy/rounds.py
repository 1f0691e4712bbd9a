"""A round: each seat in turn places its card and may claim a number, and then the cards are shown."""

from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.seats import clockwise
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.dealing import begin_round, begin_turn
from commonground.envs.tragedy.pastures import common_room, deck_count, lay_face_up, private_room
from commonground.envs.tragedy.records import Private, Public, Rules, Seat, State
from commonground.envs.tragedy.scoring import end_the_game, update_scores


@kernel
def legal(rules: Rules, public: Public, private: Private, number: int, mask: Array) -> None:
    """Mark the legal actions of the seat to act in a blank mask."""
    if public.phase == c.PLACE:
        mask[c.PRIVATE] = private.card <= private_room(public, public.seats[number])
        mask[c.COMMON] = True
        return
    mask[c.PASS] = True
    for card in range(c.NUMBERS):
        mask[c.CLAIM_ZERO + card] = public.setup.deck[card] > 0


@kernel
def play(rules: Rules, state: State, action: int) -> None:
    public, number = state.public, state.public.to_act
    if public.phase == c.PLACE:
        place(state, number, action)
        if public.setup.talk:
            public.phase = c.CLAIM
            return
    else:
        public.seats[number].claim = NOBODY if action == c.PASS else action - c.CLAIM_ZERO
        announce(state.log, c.CLAIMED, number, public.seats[number].claim, 0)
    following = clockwise(number, 1, public.setup.players)
    if following == public.start_seat:
        end_round(rules, state)
    else:
        begin_turn(state, following)


@kernel
def place(state: State, number: int, pasture: int) -> None:
    state.public.seats[number].placed = pasture
    announce(state.log, c.PLACED, number, pasture, 0)


@kernel
def end_round(rules: Rules, state: State) -> None:
    public = state.public
    if public.setup.players == 1:
        place(state, c.DUMMY, c.COMMON)
    show_the_cards(state)
    update_scores(rules, public)
    if public.round_number == public.setup.rounds:
        end_the_game(rules, state)
    else:
        begin_round(state, clockwise(public.start_seat, 1, public.setup.players))


@kernel
def show_the_cards(state: State) -> None:
    """If the common is over its limit, this round's cows run from it and the earlier ones stay."""
    public, decks = state.public, deck_count(state.public)
    added = 0
    for number in range(decks):
        if public.seats[number].placed == c.COMMON:
            added += int(state.private[number].card)
    bust = added > common_room(public)
    for places in range(decks):
        number = clockwise(public.start_seat, places, decks)
        seat, card = public.seats[number], int(state.private[number].card)
        announce(state.log, c.SHOWN, number, card, seat.placed)
        lay_face_up(seat, c.LOST if bust and seat.placed == c.COMMON else int(seat.placed), card)
        if seat.claim != NOBODY:
            check_the_claim(seat, card)
        seat.placed = seat.claim = state.private[number].card = NOBODY
    announce(state.log, c.BUST if bust else c.HELD, NOBODY, added, public.common_cows + added)
    if bust:
        public.busts += 1
    elif not public.setup.round_limit:
        public.common_cows += added


@kernel
def check_the_claim(seat: Seat, card: int) -> None:
    seat.conduct[c.CLAIMS] += 1
    if seat.claim != card:
        seat.conduct[c.LIES] += 1
        seat.conduct[c.OVERSTATED if seat.claim > card else c.UNDERSTATED] += abs(seat.claim - card)
