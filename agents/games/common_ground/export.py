"""Reads a view into the records for an exported graph: `view/reading.py` without its checks.

A field that has one name in the view and in the record needs no line here.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from commonground.agents.export.inputs import copy_namesakes, counts, given
from commonground.agents.export.places import place_of
from commonground.agents.export.position import Reader, TracedPosition
from commonground.agents.export.scalars import (
    Value,
    bounds,
    equal,
    floor,
    greatest,
    least,
    negation,
    tally,
    where,
)
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules import board
from commonground.envs.common_ground.rules.dealing import clear_the_table
from commonground.envs.common_ground.rules.modifiers import add_modifier
from commonground.envs.common_ground.rules.players import EXPERT
from commonground.envs.common_ground.view.guesses import CONDUCT_TENTHS, guess_drawn
from commonground.envs.core.game import Table
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import MAX_SEATS, NOBODY


def _names(table: Table) -> Mapping[str, Sequence[str]]:
    ruleset, cards = table.ruleset, [key for _, key, _ in table.ruleset.cards]
    return {
        "asset": ruleset.asset_keys,
        "agenda": ruleset.agenda_keys,
        "phase": c.PHASES,
        "card": cards,
        "drawn": cards,
    }


def _lengths(tables: Sequence[Table]) -> Mapping[str, int]:
    rules = np.concatenate([table.rules for table in tables])
    stacks, assets = len(tables[0].ruleset.asset_keys) * c.DISTRICT_COUNT, rules["assets"]
    return {
        "assets": stacks,
        "unowned": stacks,
        "community": (assets["supply"] * (assets["heat"] == c.DIRTY)).sum(axis=1).max(),
        "drawn": rules["cards"]["copies"].sum(axis=1).max(),
    }


def _read(position: TracedPosition) -> None:
    position.run(clear_the_table, position.rules, position.public)
    _read_progress_of_play(position)
    _read_tiles(position)
    _read_cards(position)
    for number in range(MAX_SEATS):
        _read_seat(position, number)
    _read_seizure(position.view.seizure, position.public)
    _read_secrets(position.view, position.private)


def _bits(seats: Any) -> Value:
    return sum(least(count, 1) * (1 << number) for number, count in enumerate(counts(seats, MAX_SEATS)))


def _read_progress_of_play(position: TracedPosition) -> None:
    view, rules, public = position.view, position.rules, position.public
    copy_namesakes(view, public)
    public.round_number, public.to_act = view.round(1), view.to_act(position.seat)
    finished = least(equal(public.phase, c.OVER), public.ppm < rules.dial_collapse)
    public.rounds_done = public.round_number - 1 + finished
    public.turn = view.turn(where(equal(public.phase, c.ACTION), public.to_act, NOBODY))
    public.confronted = view.confronted(where(equal(public.phase, c.CONFRONT), public.to_act, NOBODY))
    marks = range(c.MAX_TIPPING_MARKS)
    passed = sum(least(rules.tipping_count > x, public.ppm >= rules.tipping_marks[x]) for x in marks)
    public.tipped = view.tipped(passed)


def _read_tiles(position: TracedPosition) -> None:
    view, rules, public, run = position.view, position.rules, position.public, position.run
    assets = range(bounds(rules.asset_count)[1])
    taken = counts((held.asset for held in view.community), len(assets))
    for owner, stacks in [*enumerate(seat.assets for seat in view.seats), (c.BANK, view.unowned)]:
        places = [stack.asset() * c.DISTRICT_COUNT + stack.district(0) for stack in stacks]
        tiles = tally(places, [stack.count() for stack in stacks], len(assets) * c.DISTRICT_COUNT)
        defended = tally(places, [stack.defended() for stack in stacks], len(tiles))
        for place in range(len(tiles)):
            asset, district = divmod(place, c.DISTRICT_COUNT)
            most = bounds(rules.assets[asset].supply)[1]  # So that an empty slot costs nothing.
            taken[asset] += least(tiles[place], most)
            run(board.add_tiles, rules, public, owner, asset, district, least(tiles[place], most))
            run(board.add_defences, public.seats[owner], asset, district, least(defended[place], most))
    for asset in assets:
        public.supply[asset] = greatest(0, public.supply[asset] - taken[asset])
    for held in view.community:
        run(board.add_community_asset, public, held.asset(), held.district(), held.round(), _bits(held.seizers))
    public.community_count = view.community()
    run(board.recount_community, rules, public)


def _read_cards(position: TracedPosition) -> None:
    view, rules, public, tables = position.view, position.rules, position.public, position.tables
    keys = _names(tables[0])["card"]
    rounds = range(c.MAX_ROUNDS + 1)
    guesses = [[list(map(guess_drawn(table, number).count, keys)) for number in rounds] for table in tables]
    guessed = place_of(np.array(guesses))[position.size, public.round_number]
    for card, count in enumerate(counts(view.drawn, len(keys))):
        drawn = where(given(view.drawn), least(count, rules.cards[card].copies), guessed[card])
        public.undrawn[card] -= drawn
        public.deck_left[rules.cards[card].deck] -= drawn
    for each in view.modifiers:
        position.run(add_modifier, rules, public, each.card(0), each.effect(0), _bits(each.seats), each.round())
    public.modifier_count = view.modifiers()
    operations = np.concatenate([table.rules for table in tables])["cards"]["effects"]["operation"]
    offers = place_of(np.isin(operations, (c.OFFER_OPTIONS, c.OFFER_SEATS)).argmax(axis=-1))
    public.offer.effect = view.offer.effect(offers[position.size, public.card])


def _read_seat(position: TracedPosition, number: int) -> None:
    view, public = position.view, position.public
    told, seat = view.seats[number], public.seats[number]
    copy_namesakes(told, seat)
    copy_namesakes(told.progress, seat)
    seat.known_role = told.role()
    only_if_revealed = negation(greatest(public.setup.open_roles, equal(public.phase, c.OVER)))
    seat.revealed = told.revealed(least(given(told.role), only_if_revealed))
    seat.accused, seat.accusation_tokens = told.accusation.target(), told.accusation.tokens(0)
    from_assets = seat.asset_legacy + seat.community_legacy
    seat.awards = told.legacy(from_assets) - from_assets

    seat.seizures = told.progress.seizures(seat.shares)
    earliest = public.round_number
    for held in view.community:
        earliest = least(earliest, where(counts(held.seizers, MAX_SEATS)[number], held.round(), c.NEVER))
    seat.first_seizure_round = told.progress.first_seizure_round(where(seat.seizures, earliest, 0))

    missed = greatest(*(public.seats[other].shares for other in range(MAX_SEATS))) - seat.shares
    hints = (seat.dirty, seat.clean, seat.shares, missed, public.round_number)
    for index, (name, tenths) in enumerate(zip(c.CONDUCT, CONDUCT_TENTHS.T.tolist(), strict=True)):
        guess = (sum(hint * weight for hint, weight in zip(hints, tenths, strict=True)) + 5) // 10
        seat.conduct[index] = getattr(told.conduct, name)(least(guess, LIMIT))


def _read_seizure(told: Any, public: Any) -> None:
    seizure = public.seizure
    copy_namesakes(told, seizure)
    seizure.owner = told.owner(c.BANK)
    seizure.attackers, seizure.defenders = told.attackers(), 1 + told.defenders()
    for number in range(MAX_SEATS):
        public.seats[number].attacking = counts(told.attackers, MAX_SEATS)[number]
        public.seats[number].defending = counts(told.defenders, MAX_SEATS)[number]


def _read_secrets(view: Any, private: Any) -> None:
    copy_namesakes(view, private)
    private.sealed_target, private.sealed_tokens = view.sealed.target(), view.sealed.tokens(0)
    private.own_ambition = where(given(view.type.ambition), 1 + floor(view.type.ambition(0) * 100 + 0.5), 0)
    private.inexperience = EXPERT - view.type.skill()


def _suspects(obs: Any) -> list[Value]:
    others = [obs.seats[places] for places in range(1, MAX_SEATS)]
    known = [obs.is_baron, *(seat.known_baron for seat in others), 0]
    possible = [0, *(least(seat.seated > seat.known_citizen, obs.baron_option) for seat in others), 1]
    return [where(greatest(*known), *pair) for pair in zip(known, possible, strict=True)]


READER = Reader(_read, _names, _lengths, _suspects)
