"""A seat's view and a game's result, as plain JSON. Seats are numbered from 0 here, not relative."""

from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import places_after_offer
from commonground.envs.common_ground.rules import modifiers
from commonground.envs.common_ground.rules.players import EXPERT, SKILLS
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import MAX_SEATS, NOBODY

VIEW_VERSION = 1


def write_view(table: Table, public: Any, private: Any, seat: int | None, legal: list[str]) -> View:
    ruleset: CommonGroundRuleset = table.ruleset
    assets, over = ruleset.asset_keys, public.phase == c.OVER
    return {
        "version": VIEW_VERSION,
        "game": table.game.name,
        "options": table.options.model_dump(),
        "rules": table.rule_changes(),
        "seat": seat,
        **_secrets(private, ruleset),
        "round": int(public.round_number),
        "phase": c.PHASES[public.phase],
        "to_act": _number(public.to_act),
        "narrator": int(public.narrator),
        "ppm": int(public.ppm),
        "tipped": ruleset.dial.tipping_marks[: public.tipped],
        "card": None if public.card == NOBODY else ruleset.cards[public.card][1],
        "struck": _name(c.DISTRICTS, public.struck),
        "turn": _number(public.turn),
        "actions_left": int(public.actions_left),
        "seizure": _seizure(public, assets),
        **({"offer": _offer(table, public)} if public.phase == c.CHOOSE else {}),
        "confronted": _number(public.confronted),
        "seats": [_seat(each, ruleset) for each in public.seats[: table.players]],
        "unowned": _tiles(public.seats[c.BANK], assets),
        "community": [
            {
                "asset": assets[asset],
                "district": c.DISTRICTS[district],
                "round": seized_in,
                "seizers": [number for number in range(table.players) if seizers >> number & 1],
            }
            for asset, district, seized_in, seizers in public.community[: public.community_count].tolist()
        ],
        "supply": {
            key: left
            for key, left in zip(assets, public.supply.tolist(), strict=False)
            if key in ruleset.assets
        },
        "drawn": [
            key
            for (_, key, card), left in zip(ruleset.cards, public.undrawn.tolist(), strict=False)
            for _ in range(card.copies - left)
        ],
        **(_lasting_effects(table, public, seat) if public.modifier_count else {}),
        "legal": legal,
        "result": write_result(table, public) if over else None,
    }


def write_result(table: Table, public: Any) -> dict[str, Any]:
    ending, players = public.ending, table.players
    return {
        "outcome": c.OUTCOMES[ending.outcome],
        "ppm": int(public.ppm),
        "round": int(public.round_number),
        "champion": _number(ending.champion),
        "scores": ending.scores[:players].tolist(),
        "roles": [c.ROLES[seat.known_role] for seat in public.seats[:players]],
        "agendas": [_name(table.ruleset.agenda_keys, agenda) for agenda in ending.agendas[:players]],
        "agendas_completed": ending.completed[:players].astype(bool).tolist(),
    }


def _secrets(private: Any, ruleset: CommonGroundRuleset) -> dict[str, Any]:
    if private is None:
        return {"role": None, "agenda": None, "sealed": None}
    return {
        "role": c.ROLES[private.role],
        "agenda": _name(ruleset.agenda_keys, private.agenda),
        "sealed": _accusation(private.sealed_target, private.sealed_tokens),
        **({"type": _type(private)} if private.own_ambition or private.inexperience else {}),
    }


def _type(private: Any) -> dict[str, Any]:
    ambition = (int(private.own_ambition) - 1) / 100 if private.own_ambition else None
    return {"ambition": ambition, "skill": SKILLS[EXPERT - private.inexperience]}


def _offer(table: Table, public: Any) -> dict[str, Any]:
    picked, place = int(public.offer.picked), int(public.offer.effect)

    def befalling(effect: int) -> dict[str, Any]:
        seats = [number for number in range(table.players) if picked >> (effect * MAX_SEATS + number) & 1]
        return {"effect": effect, "seats": seats}

    later = places_after_offer(table.ruleset.cards[public.card][2].parsed_effects, place)
    return befalling(place) | {"later": list(map(befalling, later))}


def _lasting_effects(table: Table, public: Any, seat: int | None) -> dict[str, Any]:
    in_force = [
        {
            "card": table.ruleset.cards[card][1],
            "effect": effect,
            "round": first_round - int(table.rules["cards"]["effects"]["delay"][0, card, effect]),
            "seats": [number for number in range(table.players) if seats >> number & 1],
        }
        for card, effect, seats, first_round, _ in public.modifiers[: public.modifier_count].tolist()
    ]
    return {"modifiers": in_force, "terms": {} if seat is None else _terms(table, public, seat)}


def _terms(table: Table, public: Any, seat: int) -> dict[str, int]:
    ruleset, where = table.ruleset, (table.rules[0], public, seat)
    terms = {
        "actions.per_turn": (modifiers.actions_a_turn(*where), ruleset.actions.per_turn),
        "actions.defend_cost": (modifiers.defend_cost(*where), ruleset.actions.defend_cost),
        "actions.retire_cost": (modifiers.retire_cost(*where), ruleset.actions.retire_cost),
        "collective.cost": (modifiers.seize_cost(*where), ruleset.collective.cost),
    }
    for slot, key in enumerate(ruleset.asset_keys):
        if asset := ruleset.assets.get(key):
            terms[f"assets.{key}.cost"] = modifiers.cost_of(*where, slot), asset.cost
            terms[f"assets.{key}.yield"] = modifiers.yield_of(*where, slot), asset.income
            terms[f"assets.{key}.banned"] = modifiers.is_banned(*where, slot), 0
    return {key: int(now) for key, (now, printed) in terms.items() if now != printed}


def _seat(record: Any, ruleset: CommonGroundRuleset) -> dict[str, Any]:
    # One conversion of the whole record is many times faster than reading it field by field.
    seat = dict(zip(record.dtype.names, record.item(), strict=True))
    return {
        "capital": seat["capital"],
        "votes": seat["votes"],
        "legacy": seat["asset_legacy"] + seat["community_legacy"] + seat["awards"],
        "role": _name(c.ROLES, seat["known_role"]),
        "revealed": seat["revealed"],
        "assets": _tiles(record, ruleset.asset_keys),
        "pledge": _number(seat["pledge"]),
        "vote": _number(seat["vote"]),
        "suspect": _number(seat["suspect"]),
        "accusation": _accusation(seat["accused"], seat["accusation_tokens"]),
        "progress": {
            "dirty_income_rounds": seat["dirty_income_rounds"],
            "lost_to_weather": seat["lost_to_weather"],
            "seizures": seat["seizures"],
            "first_seizure_round": seat["first_seizure_round"] or None,
        },
        "conduct": dict(zip(c.CONDUCT, seat["conduct"].tolist(), strict=True)),
    }


def _tiles(seat: Any, assets: tuple[str, ...]) -> list[dict[str, Any]]:
    tiles, defended = seat["tiles"], seat["defended"]
    return [
        {
            "asset": assets[asset],
            "district": c.DISTRICTS[district],
            "count": int(tiles[asset, district]),
            "defended": int(defended[asset, district]),
        }
        for asset, district in zip(*tiles.nonzero(), strict=True)
    ]


def _seizure(public: Any, assets: tuple[str, ...]) -> dict[str, Any] | None:
    seizure = public.seizure
    if seizure.asset == NOBODY:
        return None
    return {
        "asset": assets[seizure.asset],
        "district": c.DISTRICTS[seizure.district],
        "owner": None if seizure.owner == c.BANK else int(seizure.owner),
        "attackers": np.flatnonzero(public.seats["attacking"]).tolist(),
        "defenders": np.flatnonzero(public.seats["defending"]).tolist(),
    }


def _accusation(target: int, tokens: int) -> dict[str, int] | None:
    return None if target == NOBODY else {"target": int(target), "tokens": int(tokens)}


def _number(value: int) -> int | None:
    return None if value == NOBODY else int(value)


def _name(names: tuple[str, ...], index: int) -> str | None:
    return None if index == NOBODY else names[index]
