"""At another box, a trained bot takes each asset and Agenda for the most alike of those that it knows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from commonground.agents.carry_over import CarryOver
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.description import GAME_V1, GAME_V2
from commonground.envs.common_ground.rules.values import Agenda, AssetValues, RuleValues
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array

_SUMMED = ("owned", "target_asset")
_AVERAGED = ("supply", "banned")
_PRINTED = ("costs", "yields", "legacies", "heats")  # The same in every game of a box, but for modifiers.
_FAMILIES = ("own", "retire", "seize")


def carry_over(home: Table, table: Table) -> CarryOver | None:
    if players := home.game.cannot_seat(table.options):
        raise InputError(
            f"A bot that was trained in {home.game.env_name} has one level of skill, so it cannot play "
            f"{players}. Leave out the group, or seat bots that were trained in {GAME_V2.env_name}."
        )
    # v2's observation begins with v1's, and the rest of it is about what no slot can stand for.
    game = GAME_V1 if table.game is GAME_V2 else table.game
    assets, agendas = _like_assets(home.ruleset, table.ruleset), _like_agendas(home.ruleset, table.ruleset)
    if home.game is game and all(new == old for new, old in (*assets.items(), *agendas.items())):
        return None
    old, new = home.game.layout, game.layout
    inputs, sharing = np.zeros((old.size, new.size), np.float32), Counter(assets.values())
    moved = {"agenda": agendas, **dict.fromkeys((*_SUMMED, *_AVERAGED, *_PRINTED), assets)}
    for name in old.slices.keys() & new.slices.keys():
        places = moved.get(name, {place: place for place in range(new.slices[name].size)})
        for place, known in places.items():
            if place < new.slices[name].size and known < old.slices[name].size:
                weight = 1 / sharing[known] if name in (*_AVERAGED, *_PRINTED) else 1
                inputs[old.slices[name].start + known, new.slices[name].start + place] = weight
    # It goes on seeing the terms that it knows, and a modifier as a change of them.
    constant = _printed_terms(home) - inputs @ _printed_terms(table)[: new.size]
    parts = {
        f"{family} asset {slot}": f"{family} asset {known}"
        for family in _FAMILIES
        for slot, known in assets.items()
    }
    return CarryOver(game, inputs, constant, parts)


def _printed_terms(table: Table) -> Array:
    terms, assets = np.zeros(table.game.layout.size, np.float32), table.rules["assets"][0]
    heats = np.select([assets["heat"] == c.DIRTY, assets["heat"] == c.CLEAN], [1, -1])
    for name, values in zip(_PRINTED, (assets["cost"], assets["income"], assets["legacy"], heats), strict=True):
        if piece := table.game.layout.slices.get(name):
            terms[piece.start : piece.start + piece.size] = values * (assets["supply"] > 0)
    return terms


def _like_assets(home: RuleValues, box: RuleValues) -> dict[int, int]:
    """By slot. An asset with a known key is that asset."""
    known = {key: asset for key, asset in home.assets.items() if asset.supply}
    old, new = _traits(known), _traits(box.assets)
    like = {}
    for key, asset in box.assets.items():
        same = [
            other for other in home.assets if other == key and _is_dirty(home.assets[key]) == _is_dirty(asset)
        ]
        rivals = [other for other in known if _is_dirty(known[other]) == _is_dirty(asset)]
        distances = {
            other: abs(old[other] - new[key]).sum()
            + (known[other].kind != asset.kind)
            + 9 * (known[other].heat != asset.heat)
            for other in rivals
        }
        if nearest := same or sorted(rivals, key=distances.__getitem__):
            like[box.asset_keys.index(key)] = home.asset_keys.index(nearest[0])
    return like


def _is_dirty(asset: AssetValues) -> bool:
    return asset.heat == "dirty"


def _traits(assets: dict[str, AssetValues]) -> dict[str, Array]:
    """Cost, yield and Legacy, each standardised within its own box and group: economies differ in scale."""
    traits: dict[str, Array] = {}
    for dirty in (True, False):
        group = {
            key: (each.cost, each.income, each.legacy)
            for key, each in assets.items()
            if _is_dirty(each) == dirty
        }
        if group:
            values = np.array(list(group.values()), np.float64)
            traits |= dict(zip(group, (values - values.mean(axis=0)) / (values.std(axis=0) + 0.5), strict=True))
    return traits


def _like_agendas(home: RuleValues, box: RuleValues) -> dict[int, int]:
    return {place: _most_alike(agenda, home.agenda_cards) for place, agenda in enumerate(box.agenda_cards)}


def _most_alike(agenda: Agenda, known: Sequence[Agenda]) -> int:
    """With none alike it is Commons, which a bot meets without going out of its way."""

    def likeness(other: Agenda) -> tuple[bool, int, bool]:
        shared = {goal.quantity for goal in agenda.goals} & {goal.quantity for goal in other.goals}
        return other.key == agenda.key, len(shared), other.key == "commons"

    return known.index(max(known, key=likeness))
