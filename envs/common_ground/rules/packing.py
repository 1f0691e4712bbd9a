"""Turns a checked ruleset into the record that kernels read, so that changing a value never recompiles."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import ANY_ASSET, ONE_DISTRICT, Condition, Quantity
from commonground.envs.common_ground.language.effects import ParsedEffect, delay_of, parse_place
from commonground.envs.common_ground.records import Rules
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.envs.common_ground.rules.digest import digest
from commonground.envs.common_ground.rules.values import RuleValues
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank, fields_of

_DIRECTIONS = {">=": 1, ">": 1, "=": 0, "<": -1, "<=": -1}
_DISTRICTS = {"": NOBODY, ONE_DISTRICT: c.ONE_DISTRICT, **{name: at for at, name in enumerate(c.DISTRICTS)}}


def pack(ruleset: RuleValues) -> Array:
    packed = blank(Rules)
    rules, fields = packed[0], fields_of(Rules)
    for key, value in ruleset.flat().items():
        if key.replace(".", "_") in fields:
            rules[key.replace(".", "_")] = value
    capital = np.atleast_1d(ruleset.setup.capital)
    rules.capital_by_place[:] = np.pad(capital, (0, MAX_SEATS - len(capital)), "edge")
    dial, baselines = ruleset.dial, ruleset.baselines
    eras = np.searchsorted([dial.second_era_round, dial.third_era_round], range(c.MAX_ROUNDS + 1), "right")
    rules.baselines[:] = np.array([baselines.baron_off, baselines.baron_on, baselines.unmasking])[:, eras]
    rules.tipping_count = len(dial.tipping_marks)
    rules.tipping_marks[: rules.tipping_count] = dial.tipping_marks
    rules.reckoning_after[ruleset.reckoning.after_rounds] = True
    rules.weather_die[:] = [
        NOBODY if face == "narrator" else c.DISTRICTS.index(face) for face in ruleset.story.die
    ]
    for key, district in map(parse_place, ruleset.setup.unowned):
        rules.unowned[ruleset.asset_keys.index(key), c.DISTRICTS.index(district)] += 1
    for key, asset in ruleset.assets.items():
        kind, heat = c.KINDS.index(asset.kind), c.HEATS.index(asset.heat)
        values = (kind, heat, asset.cost, asset.income, asset.legacy, asset.supply)
        rules.assets[ruleset.asset_keys.index(key)] = values
    rules.asset_count, rules.agenda_count = len(ruleset.asset_keys), len(ruleset.agenda_cards)
    rules.dirty_count = 1 + np.flatnonzero(rules.assets["supply"] * (rules.assets["heat"] == c.DIRTY)).max(
        initial=-1
    )
    for slot, agenda in zip(rules.agendas, ruleset.agenda_cards, strict=False):
        slot.legacy = agenda.legacy
        _pack_conditions(ruleset, agenda.goals, slot.goals)
    rules.card_count = len(ruleset.cards)
    for slot, (deck, _, card) in zip(rules.cards, ruleset.cards, strict=False):
        slot.deck, slot.copies = c.DECKS.index(deck), card.copies
        if isinstance(card, WeatherCard):
            slot.assets, slot.severe = _asset_bits(ruleset, card.kinds), card.severe
        else:
            slot.effect_count = len(card.parsed_effects)
            for record, effect in zip(slot.effects, card.parsed_effects, strict=False):
                _pack_effect(ruleset, effect, deck, record)
    digest(ruleset, rules)
    return packed


def _pack_effect(ruleset: RuleValues, effect: ParsedEffect, deck: str, packed: Any) -> None:
    packed.operation = c.OPERATIONS.index(effect.operation)
    packed.amount = int(effect.rounds > 0) if effect.amount is None else effect.amount  # A ban is a count too.
    packed.on_fail, packed.otherwise, packed.multiplies = effect.on_fail, effect.otherwise, effect.multiplies
    packed.rounds, packed.delay = effect.rounds, delay_of(effect, deck)
    packed.option, packed.may_decline, packed.not_self = effect.option, effect.may_decline, effect.not_self
    if effect.options:
        packed.amount = len(effect.options)
    elif effect.operation == "spawn":
        packed.asset, packed.subject.district = (
            ruleset.asset_keys.index(effect.subject),
            _DISTRICTS[effect.district],
        )
    elif effect.subject:
        # What befalls every asset in a place befalls the unowned ones too.
        unowned_too = effect.amount is None and not (effect.picks_seats or effect.otherwise or effect.option)
        tiles = Quantity(effect.subject, effect.cover, effect.district, unowned_too)
        _pack_quantity(ruleset, tiles, packed.subject)
    if effect.per:
        packed.step, packed.limit = effect.step, effect.limit or c.MAX_CHANGE
        _pack_quantity(ruleset, effect.per, packed.subject)
    elif effect.operation == "per_asset":
        packed.step, packed.limit = 1, np.iinfo(np.int16).max
    _pack_conditions(ruleset, effect.all_conditions, packed.conditions)
    _pack_conditions(ruleset, effect.taker.conditions if effect.taker else [], packed.taker)


def _pack_conditions(ruleset: RuleValues, conditions: Sequence[Condition], packed: Any) -> None:
    packed.count = len(conditions)
    for record, condition in zip(packed.each, conditions, strict=False):
        _pack_quantity(ruleset, condition.quantity, record.quantity)
        record.direction, record.against_others = _DIRECTIONS[condition.comparison], condition.against_others
        record.number = int(condition.number) + int(record.direction) * (condition.comparison in ("<", ">"))


def _pack_quantity(ruleset: RuleValues, quantity: Quantity, packed: Any) -> None:
    packed.cover, packed.district = c.COVERS.index(quantity.cover), _DISTRICTS[quantity.district]
    packed.on_the_board = quantity.on_the_board
    if quantity.counts_assets:
        packed.measure = c.OF_NATURE if quantity == Quantity("nature") else c.OF_ASSETS
        packed.assets = c.ALL_ASSETS if quantity.name == ANY_ASSET else _asset_bits(ruleset, [quantity.name])
    elif quantity.name in c.CONDUCT:
        packed.measure, packed.tally = c.OF_CONDUCT, list(c.CONDUCT).index(quantity.name)
    else:
        packed.measure = c.MEASURES.index(quantity.name)


def _asset_bits(ruleset: RuleValues, groups: Collection[str]) -> int:
    """A word that is a kind or a heat means that, even if an asset has it as its key."""
    members = (
        key
        for key, asset in ruleset.assets.items()
        if asset.kind in groups or asset.heat in groups or (key in groups and key not in (*c.KINDS, *c.HEATS))
    )
    return sum(1 << ruleset.asset_keys.index(key) for key in members)
