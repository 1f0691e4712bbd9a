"""Setup, and dealing the secrets again around what one seat knows."""

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.board import has_bit, place_from_supply
from commonground.envs.common_ground.rules.choices import has_choice
from commonground.envs.common_ground.rules.players import deal_types
from commonground.envs.common_ground.rules.reckoning import may_accuse
from commonground.envs.common_ground.rules.rounds import advance
from commonground.envs.common_ground.rules.story import shuffle
from commonground.envs.core.chance import below, seed_streams
from commonground.envs.core.events import announce, confide
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY
from commonground.envs.core.seats import clockwise, places_after


@kernel
def clear_the_table(rules: Rules, public: Public) -> None:
    """Make a blank record an empty table: a full supply, full decks and nothing under way."""
    public.card = public.struck = public.turn = public.confronted = public.seizure.asset = NOBODY
    for asset in range(rules.asset_count):
        public.supply[asset] = rules.assets[asset].supply
    for number in range(MAX_SEATS):
        seat = public.seats[number]
        seat.known_role = seat.pledge = seat.vote = seat.suspect = seat.accused = NOBODY
    shuffle(rules, public, False)
    shuffle(rules, public, True)


@kernel
def deal(rules: Rules, state: State, seed: np.uint64) -> None:
    public, streams, players = state.public, state.hidden.streams, state.public.setup.players
    seed_streams(streams, seed)
    clear_the_table(rules, public)
    public.ppm = rules.setup_ppm
    for asset in range(rules.asset_count):
        for district in range(c.DISTRICT_COUNT):
            for _ in range(rules.unowned[asset, district]):
                place_from_supply(rules, public, c.BANK, asset, district)
    public.narrator = below(streams, c.DEAL_STREAM, players)
    # One more role card than seats, so the Baron's may be the one returned unseen.
    baron = below(streams, c.DEAL_STREAM, players + 1)
    deal_secrets(rules, state, baron if public.setup.baron else NOBODY, NOBODY)
    deal_types(state, seed, NOBODY)
    for number in range(players):
        seat, private = public.seats[number], state.private[number]
        seat.capital = rules.capital_by_place[places_after(public.narrator, number, players)]
        seat.votes = rules.setup_votes
        confide(state.log, c.DEALT, number, private.role, private.agenda)
        announce(state.log, c.STARTED, number, 0, seat.capital)
        if public.setup.open_roles:
            seat.known_role = private.role
            announce(state.log, c.ROLE_SHOWN, number, private.role, NOBODY)
    public.phase = c.WORLD
    advance(rules, state, 0)


@kernel
def deal_secrets(rules: Rules, state: State, baron: int, observer: int) -> None:
    """A role and an Agenda for every seat but `observer`, who has theirs already."""
    taken = 0
    if observer != NOBODY and state.private[observer].agenda != NOBODY:
        taken = 1 << int(state.private[observer].agenda)
    for number in range(state.public.setup.players):
        if number == observer:
            continue
        if taken == (1 << int(rules.agenda_count)) - 1:  # A box with fewer Agendas than seats deals them again.
            taken = 0
        # The Baron's card is drawn and put aside, so a seed deals the same Agendas with the option off.
        agenda = below(state.hidden.streams, c.DEAL_STREAM, rules.agenda_count)
        while has_bit(taken, agenda):
            agenda = below(state.hidden.streams, c.DEAL_STREAM, rules.agenda_count)
        taken |= 1 << agenda
        private = state.private[number]
        private.role = c.BARON if number == baron else c.CITIZEN
        private.agenda = NOBODY if number == baron else agenda
        private.sealed_target = NOBODY


@kernel
def imagine(rules: Rules, state: State, number: int, baron: int, seed: np.uint64) -> None:
    """Fill in, at random, what seat `number` does not know, given who is the Baron."""
    public, streams, players = state.public, state.hidden.streams, state.public.setup.players
    seed_streams(streams, seed)
    deal_secrets(rules, state, baron, number)
    deal_types(state, seed, number)
    state.log.round_number = public.round_number
    if public.phase != c.ACCUSE:
        return
    for places in range(places_after(public.narrator, public.to_act, players)):
        accuser = clockwise(public.narrator, places, players)
        target = below(streams, c.DEAL_STREAM, players)
        asked = accuser != number and has_choice(rules, public, accuser)
        if asked and may_accuse(rules, public, accuser, target):
            tokens = min(public.seats[accuser].votes, rules.reckoning_max_tokens)
            state.private[accuser].sealed_target = target
            state.private[accuser].sealed_tokens = 1 + below(streams, c.DEAL_STREAM, tokens)
