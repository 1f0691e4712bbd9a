"""Lays out the records from a view's form: the inverse of `writing.py`. What needs them is checked here."""

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, Seat
from commonground.envs.common_ground.rules.board import (
    add_community_asset,
    add_defences,
    add_tiles,
    has_bit,
    recount_community,
)
from commonground.envs.common_ground.rules.choices import has_choice, legal
from commonground.envs.common_ground.rules.collective import may_be_claimed
from commonground.envs.common_ground.rules.dealing import clear_the_table
from commonground.envs.common_ground.rules.effects import pick_seats
from commonground.envs.common_ground.rules.modifiers import add_modifier
from commonground.envs.common_ground.view.checks import check_view, offer_bits, seat_bits
from commonground.envs.common_ground.view.form import Facts
from commonground.envs.common_ground.view.guesses import guess_tally
from commonground.envs.common_ground.view.model import SEEN_PHASES
from commonground.envs.core.forms import Filled
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array
from commonground.envs.core.scanning import LEFT_OUT, UNKNOWN, look_up
from commonground.envs.core.view_reader import Fault, lists_these_moves, note, quote

_PHASES = np.array([c.PHASES.index(phase) for phase in SEEN_PHASES])


@kernel
def lay_out(
    text: Array,
    views: Array,
    all_rules: Array,
    all_facts: Array,
    assets: Array,
    cards: Array,
    agendas: Array,
    actions: Array,
    publics: Array,
    privates: Array,
    mask: Array,
    notes: Array,
) -> bool:
    """Given blank records and a blank mask. False if `legal` is given and is not ours."""
    view, rules, facts, public, private = views[0], all_rules[0], all_facts[0], publics[0], privates[0]
    _look_up_the_names(text, view, assets, cards, agendas)
    _fill_in_the_obvious(rules, facts, view)
    check_view(rules, facts, view, public.supply, notes)

    public.setup = facts.setup
    clear_the_table(rules, public)
    _read_progress_of_play(rules, view, public)
    _read_tiles(rules, view, public)
    _read_cards(rules, facts, view, public, notes)
    for number in range(view.seats.length):
        _read_seat(view.seats.each[number], public.seats[number])
        _read_awards(rules, facts, view, number, public.seats[number], notes)
        _read_progress(view, number, public.seats[number], notes)
    _read_conduct(view, public)
    if view.seizure.given:
        _read_seizure(view, public)
    if view.offer.given:
        _read_offer(rules, view.offer, public)
    if view.result.given:
        _read_result(view.result, public)
    private.role, private.agenda = view.role, view.agenda.index
    private.sealed_target, private.sealed_tokens = view.sealed.target, max(0, view.sealed.tokens)

    if view.phase == c.CLAIM and not may_be_claimed(rules, public):
        raise Fault("phase", "a claim needs a fossil asset, options.baron, and no Baron revealed.")
    if view.to_act != NOBODY and not has_choice(rules, public, view.to_act):
        raise Fault(
            "to_act", "seat {view.to_act} has no choice to make in this {phase} phase, so it is not asked."
        )
    if view.legal.length == NOBODY:
        return True
    if view.to_act == view.seat:
        legal(rules, public, private, view.seat, mask)
    return lists_these_moves(text, view.legal, mask, actions)


@kernel
def _look_up_the_names(text: Array, view: Filled, assets: Array, cards: Array, agendas: Array) -> None:
    for number in range(view.seats.length + 1):
        stacks = view.seats.each[number].assets if number < view.seats.length else view.unowned
        for index in range(stacks.length):
            look_up(text, stacks.each[index].asset, assets)
    for index in range(view.community.length):
        look_up(text, view.community.each[index].asset, assets)
    for index in range(view.supply.length):
        look_up(text, view.supply.each[index].key, assets)
    look_up(text, view.seizure.asset, assets)
    look_up(text, view.card, cards)
    for index in range(view.drawn.length):
        look_up(text, view.drawn.each[index], cards)
    for index in range(view.modifiers.length):
        look_up(text, view.modifiers.each[index].card, cards)
    look_up(text, view.agenda, agendas)
    for index in range(view.result.agendas.length):
        look_up(text, view.result.agendas.each[index], agendas)


@kernel
def _fill_in_the_obvious(rules: Rules, facts: Facts, view: Filled) -> None:
    view.phase = _PHASES[view.phase]
    if view.to_act == LEFT_OUT:
        view.to_act = NOBODY if view.phase == c.OVER else view.seat
    if view.turn == NOBODY and view.phase == c.ACTION:
        view.turn = view.to_act
    if view.confronted == NOBODY and view.phase == c.CONFRONT:
        view.confronted = view.to_act
    if not view.offer.given and view.phase == c.CHOOSE and view.card.index >= 0:
        for place in range(c.MAX_EFFECTS):
            if offer_bits(rules.cards[view.card.index]) == 1 << place:
                view.offer.given, view.offer.effect = 1, place
    for number in range(view.seats.length):
        seat = view.seats.each[number]
        if seat.revealed == NOBODY:
            seat.revealed = seat.role != NOBODY and not facts.setup.open_roles and view.phase != c.OVER


@kernel
def _read_progress_of_play(rules: Rules, view: Filled, public: Public) -> None:
    public.phase, public.round_number, public.ppm = view.phase, view.round_, view.ppm
    public.rounds_done = view.round_ - int(view.phase != c.OVER or view.ppm >= rules.dial_collapse)
    public.to_act, public.narrator, public.turn = view.to_act, view.narrator, view.turn
    public.actions_left, public.confronted, public.struck = view.actions_left, view.confronted, view.struck
    public.tipped = max(0, view.tipped.length)
    for mark in range(rules.tipping_count if view.tipped.length == NOBODY else 0):
        public.tipped += int(rules.tipping_marks[mark] <= view.ppm)


@kernel
def _read_tiles(rules: Rules, view: Filled, public: Public) -> None:
    for number in range(view.seats.length + 1):
        owner = number if number < view.seats.length else c.BANK
        stacks = view.unowned if owner == c.BANK else view.seats.each[number].assets
        for index in range(stacks.length):
            stack = stacks.each[index]
            public.supply[stack.asset.index] -= stack.count
            add_tiles(rules, public, owner, stack.asset.index, stack.district, stack.count)
            add_defences(public.seats[owner], stack.asset.index, stack.district, stack.defended)
    for seized_in in range(1, view.round_ + 1):  # Oldest first, however they are listed.
        for index in range(view.community.length):
            held = view.community.each[index]
            if held.round_ == seized_in:
                public.supply[held.asset.index] -= 1
                add_community_asset(public, held.asset.index, held.district, seized_in, seat_bits(held.seizers))
    recount_community(rules, public)


@kernel
def _read_cards(rules: Rules, facts: Facts, view: Filled, public: Public, notes: Array) -> None:
    public.card, guessed = view.card.index, view.drawn.length == NOBODY
    for place in range(view.round_ if guessed else view.drawn.length):
        card = facts.guessed_cards[place] if guessed else view.drawn.each[place].index
        if card == NOBODY:
            break
        if card == UNKNOWN or public.undrawn[card] == 0:
            note(notes, place, 0, 0)
            quote(notes, view.drawn.each[place])
            if card == UNKNOWN:
                raise Fault("drawn.{0}", "the ruleset has no card {text!r}.{near_card}")
            raise Fault("drawn.{0}", "{text} is listed more often than the deck holds it.")
        public.undrawn[card] -= 1
        public.deck_left[rules.cards[card].deck] -= 1
    for index in range(view.modifiers.length):
        each = view.modifiers.each[index]
        add_modifier(rules, public, each.card.index, each.effect, seat_bits(each.seats), each.round_)


@kernel
def _read_seat(given: Filled, seat: Seat) -> None:
    seat.capital, seat.votes = given.capital, given.votes
    seat.revealed, seat.known_role = given.revealed > 0, given.role
    seat.pledge, seat.vote, seat.suspect = given.pledge, given.vote, given.suspect
    seat.accused, seat.accusation_tokens = given.accusation.target, max(0, given.accusation.tokens)


@kernel
def _read_awards(rules: Rules, facts: Facts, view: Filled, number: int, seat: Seat, notes: Array) -> None:
    legacy, least = view.seats.each[number].legacy, int(seat.asset_legacy) + int(seat.community_legacy)
    if legacy == LEFT_OUT:
        return
    low, most = least, least + int(view.round_) * int(rules.vote_legacy + rules.reckoning_legacy)
    if facts.cards_award_legacy:
        low, most = least - c.MAX_AWARDS, least + c.MAX_AWARDS
    if not low <= legacy <= most:
        note(notes, number, low, most)
        notes[3] = legacy
        raise Fault("seats.{0}.legacy", "its assets, Community shares and any awards make {1} to {2}, not {3}.")
    seat.awards = legacy - least


@kernel
def _read_progress(view: Filled, number: int, seat: Seat, notes: Array) -> None:
    given, latest = view.seats.each[number].progress, view.round_
    for index in range(view.community.length):
        if has_bit(seat_bits(view.community.each[index].seizers), number):
            latest = min(latest, view.community.each[index].round_)
    seizures = seat.shares if given.seizures == LEFT_OUT else given.seizures
    first = given.first_seizure_round
    if first == LEFT_OUT:
        first = latest if seizures else NOBODY
    note(notes, number, seat.shares, 0)
    if given.dirty_income_rounds > view.round_:
        raise Fault("seats.{0}.progress.dirty_income_rounds", "this is only round {view.round_}.")
    if seizures < seat.shares:
        raise Fault("seats.{0}.progress.seizures", "the seat shares in {1} Community assets.")
    if (first == NOBODY) != (seizures == 0) or first > latest:
        raise Fault(
            "seats.{0}.progress.first_seizure_round",
            "it is the round of the first seizure, and null before that.",
        )
    seat.dirty_income_rounds, seat.lost_to_weather = given.dirty_income_rounds, given.lost_to_weather > 0
    seat.seizures, seat.first_seizure_round = seizures, max(0, first)


@kernel
def _read_conduct(view: Filled, public: Public) -> None:
    for number in range(view.seats.length):
        for tally in range(c.CONDUCT_COUNT):
            given = view.seats.each[number].conduct.each[tally]
            public.seats[number].conduct[tally] = (
                guess_tally(public, number, tally) if given == LEFT_OUT else given
            )


@kernel
def _read_seizure(view: Filled, public: Public) -> None:
    given, seizure = view.seizure, public.seizure
    seizure.asset, seizure.district = given.asset.index, given.district
    seizure.owner = c.BANK if given.owner == NOBODY else given.owner
    seizure.attackers, seizure.defenders = given.attackers.length, 1 + given.defenders.length
    seizure.recruiting = view.phase == c.SUPPORT or given.defenders.length > 0
    for number in range(view.seats.length):
        public.seats[number].attacking = has_bit(seat_bits(given.attackers), number)
        public.seats[number].defending = has_bit(seat_bits(given.defenders), number)


@kernel
def _read_offer(rules: Rules, given: Filled, public: Public) -> None:
    card, place, picked = rules.cards[public.card], int(given.effect), 0
    if given.seats.length == NOBODY or given.later.length == NOBODY:
        picked = pick_seats(rules, public, card)
    if given.seats.length != NOBODY:
        picked &= ~(((1 << MAX_SEATS) - 1) << place * MAX_SEATS)
        picked |= seat_bits(given.seats) << place * MAX_SEATS
    if given.later.length != NOBODY:
        picked &= (1 << (place + 1) * MAX_SEATS) - 1
    for index in range(given.later.length):
        later = given.later.each[index]
        picked |= seat_bits(later.seats) << int(later.effect) * MAX_SEATS
    public.offer.picked, public.offer.effect, public.offer.failed = picked, place, card.effects[place].on_fail


@kernel
def _read_result(result: Filled, public: Public) -> None:
    ending = public.ending
    ending.outcome, ending.champion = result.outcome, result.champion
    for number in range(result.scores.length):
        ending.scores[number], ending.agendas[number] = (
            result.scores.each[number],
            result.agendas.each[number].index,
        )
        ending.completed[number] = result.agendas_completed.each[number]
