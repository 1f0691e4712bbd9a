"""Finds Agendas that no seat can meet, however the game goes."""

import math
from collections.abc import Iterator

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import ANY_ASSET, Condition, Quantity
from commonground.envs.common_ground.rules.values import Agenda, RuleValues


def hopeless_agendas(ruleset: RuleValues) -> Iterator[str]:
    """A sentence for each."""
    for agenda in ruleset.agenda_cards:
        if cause := next(_causes(ruleset, agenda), None):
            yield f"The Agenda {agenda.title} cannot be met: {cause}."


def _causes(ruleset: RuleValues, agenda: Agenda) -> Iterator[str]:
    needs: dict[Quantity, float] = {}
    limits: dict[Quantity, float] = {}
    for goal in agenda.goals:
        least, most = _range(goal)
        needs[goal.quantity] = max(needs.get(goal.quantity, -math.inf), least)
        limits[goal.quantity] = min(limits.get(goal.quantity, math.inf), most)
        floor = -math.inf if goal.quantity.name == "legacy" else 0
        if max(floor, needs[goal.quantity]) > limits[goal.quantity]:
            yield f"no number of {goal.quantity} meets its goals"
    for quantity, least in needs.items():
        most, cause = _most(ruleset, quantity)
        if quantity.district in c.DISTRICTS:  # A tile stands in one of them only.
            least = sum(max(0, needs.get(quantity._replace(district=district), 0)) for district in c.DISTRICTS)
        if least > most:
            yield f"it needs {quantity._replace(district='')} >= {least}, and {cause}"


def _range(goal: Condition) -> tuple[float, float]:
    """Of the quantity. Against others, it is at its widest when they have none."""
    number = int(goal.number) + {">": 1, "<": -1}.get(goal.comparison, 0)
    if goal.against_others and (goal.quantity.name == "legacy" or "<" in goal.comparison):
        return -math.inf, math.inf
    return -math.inf if "<" in goal.comparison else number, math.inf if ">" in goal.comparison else number


def _most(ruleset: RuleValues, quantity: Quantity) -> tuple[float, str]:
    def supply(group: str) -> int:
        return sum(
            asset.supply
            for key, asset in ruleset.assets.items()
            if group in (ANY_ASSET, key, asset.kind, asset.heat)
        )

    name = quantity.name
    if quantity.counts_assets:
        return supply(name), f"the supply has {supply(name)}"
    if name in (
        "shares",
        "seizures",
        "dirty_income_rounds",
        "dirty_acquired",
        "dirty_retired",
        "clean_acquired",
    ):
        heat = "clean" if name == "clean_acquired" else "dirty"
        if not supply(heat):
            return 0, f"the supply has no {heat} asset"
    if quantity.on_the_board:
        return math.inf, ""
    if name == "shares" or (name == "seizures" and not ruleset.has_effect("privatise")):
        return supply("dirty"), f"the supply has {supply('dirty')} dirty assets to seize"
    if name in ("dirty_income_rounds", "round"):
        return ruleset.setup.rounds, f"the game has {ruleset.setup.rounds} rounds"
    return math.inf, ""
