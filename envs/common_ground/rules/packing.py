"""Turns a checked ruleset into the record that kernels read, so that changing a value never recompiles."""

from collections.abc import Collection
from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Rules
from commonground.envs.common_ground.rules.cards import EffectCard, WeatherCard, parse_place
from commonground.envs.common_ground.rules.values import RuleValues
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank, fields_of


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
    rules.card_count = len(ruleset.cards)
    for slot, (deck, _, card) in zip(rules.cards, ruleset.cards, strict=False):
        slot.deck, slot.copies = c.DECKS.index(deck), card.copies
        if isinstance(card, WeatherCard):
            slot.assets, slot.severe = _asset_bits(ruleset, card.kinds), card.severe
        else:
            _pack_effects(ruleset, card, slot)
    return packed


def _pack_effects(ruleset: RuleValues, card: EffectCard, slot: Any) -> None:
    slot.effect_count = len(card.effects)
    for packed, effect in zip(slot.effects, card.parsed_effects, strict=False):
        packed.operation = c.EFFECTS.index(effect.operation)
        packed.amount = effect.amount or 0
        if effect.operation == "per_asset":
            packed.assets = _asset_bits(ruleset, [effect.subject])
        elif effect.operation == "spawn":
            packed.asset = ruleset.asset_keys.index(effect.subject)
            packed.district = c.DISTRICTS.index(effect.district)


def _asset_bits(ruleset: RuleValues, groups: Collection[str]) -> int:
    members = (key for key, asset in ruleset.assets.items() if asset.kind in groups or asset.heat in groups)
    return sum(1 << ruleset.asset_keys.index(key) for key in members)
