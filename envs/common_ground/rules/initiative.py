"""Initiative: the vote."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, Seat, State
from commonground.envs.common_ground.rules.board import tally
from commonground.envs.common_ground.rules.dial import move_needle
from commonground.envs.common_ground.rules.effects import apply_effects, pick_seats
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def open_initiative(public: Public) -> None:
    for number in range(public.setup.players):
        public.seats[number].pledge = NOBODY
        public.seats[number].vote = NOBODY
    public.phase = c.PLEDGE


@kernel
def commit_votes(rules: Rules, seat: Seat, tokens: int) -> None:
    """The tokens are spent whether the Initiative passes or fails."""
    tally(seat, c.VOTES_GIVEN, tokens)
    tally(seat, c.VOTES_WITHHELD, min(seat.votes, rules.vote_max_tokens) - tokens)
    if seat.pledge != NOBODY and seat.pledge != tokens:
        tally(seat, c.PLEDGES_BROKEN, 1)
    seat.votes -= tokens
    seat.vote = tokens


@kernel
def votes_needed(rules: Rules, public: Public) -> int:
    return public.setup.players + rules.vote_margin


@kernel
def votes_committed(public: Public) -> int:
    total = 0
    for number in range(public.setup.players):
        total += max(0, int(public.seats[number].vote))
    return total


@kernel
def resolve_vote(rules: Rules, state: State) -> None:
    public = state.public
    largest, most = NOBODY, 0
    for number in range(public.setup.players):
        seat = public.seats[number]
        if seat.vote == NOBODY:  # Not asked, for want of tokens or because it is unmasked.
            commit_votes(rules, seat, 0)
        if seat.vote >= most:
            largest, most = number if seat.vote > most else NOBODY, seat.vote
    total, needed = votes_committed(public), votes_needed(rules, public)
    announce(state.log, c.VOTE_COUNTED, largest if total >= needed else NOBODY, total, needed)
    picked = pick_seats(rules, public, rules.cards[public.card])
    if total >= needed:
        if largest != NOBODY:
            public.seats[largest].awards += rules.vote_legacy
        move_needle(rules, state, rules.vote_dial, c.DIAL_MOVED)
    apply_effects(rules, state, picked, total < needed, 0)
