"""Sums up a box once, when it is packed, for the observation that tells a policy what box it is playing."""

from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import ParsedEffect
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.envs.common_ground.rules.values import RuleValues
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import NOBODY, Array

# Rough sizes, for a card whose effect depends on a table that is yet to come.
_USUAL_COUNT, _USUAL_SEATS, _USUAL_ROUNDS = 2, 4, 4
_IF_PICKED, _IF_TRUE = 0.3, 0.5
_COLUMN_OF = {"dial": c.CARD_DIAL, "drift": c.CARD_DIAL, "legacy": c.CARD_LEGACY, "votes": c.CARD_VOTES}
_COLUMN_OF |= dict.fromkeys(("capital", "per_asset", "sell"), c.CARD_CAPITAL)
_COLUMN_OF |= {"destroy": c.CARD_WRECKS}


def digest(ruleset: RuleValues, rules: Any) -> None:
    """Fills in `rules.digest`, once all else is packed."""
    summary, assets, cards = rules.digest, rules.assets, rules.cards[: rules.card_count]
    summary.coins = _coins(ruleset)
    summary.terms[:] = _rounded(_terms(ruleset) - _terms(ruleset.default()))
    summary.agenda_legacy = round(np.mean([agenda.legacy for agenda in ruleset.agenda_cards]))
    die = np.asarray(rules.weather_die)
    summary.storm_faces[:] = [4 * np.sum(die == district) + np.sum(die == NOBODY) for district in range(4)]
    summary.cards[: len(cards)] = _rounded([_card(ruleset, deck, card) for deck, _, card in ruleset.cards])

    chances = cards["copies"] / np.sum(cards["copies"] * (cards["deck"] != c.WILDCARD))
    named, effects = _bits(cards["assets"]), cards["effects"]
    summary.storms[:] = _rounded(100 * chances @ named)
    summary.wrecks[:] = _rounded(100 * (chances * cards["severe"]) @ named)
    counts = (effects["step"] > 0) & np.isin(effects["operation"], (c.CAPITAL, c.PER_ASSET))
    paid = counts * effects["amount"] / np.maximum(effects["step"], 1)
    paid += (effects["operation"] == c.YIELD) * effects["amount"] * np.minimum(effects["rounds"], _USUAL_ROUNDS)
    by_asset = np.einsum("c,ce,cea->a", chances, paid, _bits(effects["subject"]["assets"]))
    summary.card_capital[:] = _rounded(10 * by_asset * summary.coins)
    alike = (assets["kind"] == assets["kind"][:, None]) & (assets["heat"] == assets["heat"][:, None])
    summary.twins[:] = (alike & (assets["supply"] > 0) & ~np.eye(len(assets), dtype=bool)) @ _powers()
    summary.dirty = (assets["heat"] == c.DIRTY) @ _powers()
    heats = np.where(assets["supply"] > 0, assets["heat"], len(c.HEATS))
    summary.by_heat[:] = np.argsort(heats, kind="stable")
    summary.heat_starts[:] = np.searchsorted(np.sort(heats), range(len(c.HEATS) + 1))
    summary.deck_starts[:] = np.searchsorted(cards["deck"], range(len(c.DECKS)))
    for agenda, leads in zip(rules.agendas[: rules.agenda_count], summary.leads, strict=False):
        _find_leads(agenda.goals, leads, summary.dirty, (summary.wrecks > 0) @ _powers())


def _coins(ruleset: RuleValues) -> float:
    """In one Capital. The lasting assets cost 16 coins on average, so boxes of any price scale look alike."""
    assets = [asset for asset in ruleset.assets.values() if asset.supply]
    costs = [asset.cost for asset in assets if asset.heat != "dirty"] or [asset.cost for asset in assets]
    return 16 / max(2.0, float(np.mean(costs or [16])))


def _terms(ruleset: RuleValues) -> Array:
    values = []
    for key, unit in c.TERMS.items():
        section, name = key.split(".")
        value = getattr(getattr(ruleset, section), name)
        value -= ruleset.dial.danger if key == "dial.collapse" else 0
        values.append(value * (_coins(ruleset) if unit == "coins" else 1) / (4 if key in c.LARGE_TERMS else 1))
    return np.array(values)


def _card(ruleset: RuleValues, deck: str, card: Any) -> Array:
    row = np.zeros(len(c.CARD_SUMS))
    if isinstance(card, WeatherCard):
        row[c.CARD_WRECKS] = 4 * card.severe
        return row
    effects = [effect for effect in card.parsed_effects if not effect.option]
    row, if_it_fails = (
        sum((_effect(effect) for effect in effects if effect.on_fail == failed), np.zeros(len(row)))
        for failed in (False, True)
    )
    if deck == "initiatives":  # The Dial's part is what happens if it fails, and the rest what passing adds.
        saved = row[c.CARD_DIAL] + ruleset.vote.dial - if_it_fails[c.CARD_DIAL]
        row[c.CARD_DIAL], row[c.CARD_COOLING] = if_it_fails[c.CARD_DIAL], min(0, saved)
    row[c.CARD_SWING] = abs(row[c.CARD_DIAL])
    row[c.CARD_CAPITAL] *= _coins(ruleset)
    return row


def _effect(effect: ParsedEffect) -> Array:
    row = np.zeros(len(c.CARD_SUMS))
    if effect.options:
        row = sum(map(_effect, effect.unfolded[1:]), row) / (len(effect.options) + effect.may_decline)
        row[c.CARD_DIAL] *= _USUAL_SEATS
    elif effect.operation in _COLUMN_OF:
        counted = effect.per is not None or effect.operation == "per_asset"
        amount = (effect.amount or 1) * (_USUAL_COUNT if counted else min(max(1, effect.rounds), _USUAL_ROUNDS))
        row[_COLUMN_OF[effect.operation]] = np.clip(amount, -(effect.limit or LIMIT), effect.limit or LIMIT)
        row[c.CARD_WRECKS] = 4 * (effect.operation == "destroy")
    row[c.CARD_LASTS] += 4 * (effect.rounds > 0)
    return row * (
        _IF_PICKED if effect.picks_seats else _IF_TRUE if effect.conditions or effect.otherwise else 1
    )


def _find_leads(goals: Any, leads: Any, dirty: int, fragile: int) -> None:
    """Some goals are met only by way of another: a tile must be owned before it is defended."""
    for goal in goals.each[: goals.count]:
        lead, measure = leads.each[leads.count], goal.quantity.measure
        if measure == c.OF_ASSETS and goal.quantity.cover == c.DEFENDED and goal.direction >= 0:
            leads.each[leads.count] = goal
            lead.quantity.cover = c.ANY_COVER
        elif measure == c.OF_DIRTY_ROUNDS:
            lead.quantity.assets, lead.quantity.district = dirty, NOBODY
            lead.direction, lead.number = (1, 1) if goal.direction >= 0 and goal.number else (-1, 0)
        elif measure == c.OF_LOSSES and goal.direction <= 0:
            lead.quantity.assets, lead.quantity.district, lead.quantity.cover = fragile, NOBODY, c.UNDEFENDED
            lead.direction = -1
        else:
            continue
        leads.count += 1


def _powers() -> Array:
    return 1 << np.arange(c.MAX_ASSETS)


def _bits(assets: Array) -> Array:
    """A new last axis, with the bit of each asset."""
    return np.asarray(assets[..., None] & _powers() > 0)


def _rounded(values: Any) -> Array:
    return np.asarray(np.clip(np.rint(values), -LIMIT, LIMIT), np.int8)
