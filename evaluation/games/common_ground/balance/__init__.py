"""What the reports say of Common Ground. Each topic has a file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.options import BARON_RECOMMENDED_FROM
from commonground.envs.common_ground.rules.players import GROUP_TYPES, SKILLS
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.core.probes import Control
from commonground.evaluation.games.common_ground.balance.actions import ACTIONS
from commonground.evaluation.games.common_ground.balance.agendas import AGENDAS
from commonground.evaluation.games.common_ground.balance.assets import ASSETS
from commonground.evaluation.games.common_ground.balance.cards import CARDS
from commonground.evaluation.games.common_ground.balance.dial import DIAL
from commonground.evaluation.games.common_ground.balance.offers import OFFERS
from commonground.evaluation.games.common_ground.balance.outcomes import AMBITION, OUTCOMES
from commonground.evaluation.games.common_ground.balance.plans import IDLE_TURNS, PLANS
from commonground.evaluation.games.common_ground.balance.story import story
from commonground.evaluation.games.common_ground.balance.votes import VOTES
from commonground.evaluation.games.common_ground.balance.wording import wording
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.lab.topics import Analysis

_AMBITION = "where 0 cares only that the table wins and 1 only about being champion"


def _labels(table: Table) -> list[str]:
    options = table.options
    provisional = options.baron and options.players < BARON_RECOMMENDED_FROM
    return ["provisional"] * provisional + ["variant"] * (options.unmasking or options.open_roles)


def _about_the_group(options: Any) -> str:
    if options.group == "expert":
        return f"The group is expert. Citizens play with ambition {options.ambition:g}, {_AMBITION}."
    ambitions, skills = GROUP_TYPES[options.group]
    least, most = (SKILLS[skill].replace("_", " ") for skill in (min(skills), max(skills)))
    return (
        f"The group is {options.group}. Each seat is dealt a skill from {least} to {most}, and an ambition "
        f"from {min(ambitions) / 100:g} to {max(ambitions) / 100:g}, {_AMBITION}. Random and scripted bots "
        "take no notice of either."
    )


def _caveats(tables: Sequence[Table]) -> list[str]:
    options = tables[0].options
    caveats = [_about_the_group(options)]
    if any(table.players < BARON_RECOMMENDED_FROM for table in tables):
        caveats.append("The Baron option at 2 or 3 seats is provisional: the rulebook never measured it.")
    if options.unmasking:
        caveats.append("With unmasking this is a variant, not the printed game.")
    if options.open_roles:
        caveats.append("With open roles this is a variant for research, not the printed game.")
    if any(value.origin == "house" and not value.changed for value in tables[0].ruleset.origins()):
        caveats.append("Some numbers are house values, which `commonground rules common-ground` lists.")
    return caveats


def _capitals(table: Table) -> Array:
    capitals: Array = table.rules["capital_by_place"][0, : table.players].astype(np.int64)
    return capitals


def _seat_knobs(table: Table, shares: Sequence[float]) -> list[Knob]:
    """Even out an uneven start, or pay each place by how far it falls short of an even share."""
    now, behind = _capitals(table), np.clip(1 - np.array(shares) * len(shares), -1, 1)
    steps = [share * (int(np.median(now)) - now) for share in (0.5, 0.75, 1)]
    steps += [size * behind for size in (1, 2, 3, 5, 8)]
    starts = {tuple((now + step.round()).clip(1, 100).astype(int).tolist()) for step in steps} - {tuple(now)}
    nearest = sorted(starts, key=lambda start: (np.abs(start - now).sum(), start))
    return [Knob("setup.capital", [list(start) if len(set(start)) > 1 else start[0] for start in nearest])]


def _seat_control(table: Table) -> Control | None:
    even = Control(
        {"setup.capital": int(np.median(_capitals(table)))}, "With the same starting Capital for all"
    )
    return even if np.ptp(_capitals(table)) else None


def _columns(played: Played) -> dict[str, Array]:
    public, ending = finished(played).public, finished(played).ending
    return {
        "outcome": ending["outcome"],
        "ppm": public["ppm"],
        "rounds": public["round_number"],
        "champion": ending["champion"],
        "legacy": ending["scores"],
        "agenda": ending["agendas"],
        "agenda_completed": ending["completed"],
    }


def _names(table: Table) -> Mapping[str, Sequence[Any]]:
    return {"outcome": c.OUTCOMES, "agenda": table.ruleset.agenda_keys, "champion": range(MAX_SEATS)}


ANALYSIS = Analysis(
    OUTCOMES,
    [DIAL, VOTES, ASSETS, ACTIONS, AGENDAS, CARDS, OFFERS, AMBITION],
    measures={
        "table_wins": "The table wins",
        "baron_wins": "A seated Baron wins",
        "collapse": "The world collapses",
        "final_ppm": "Final Dial, ppm",
    },
    scripted={"citizen": "cooperator", "baron": "sleeper"},
    labels=_labels,
    notes=lambda table: ["no Baron"] * (not table.options.baron),
    caveats=_caveats,
    seat_knobs=_seat_knobs,
    seat_control=_seat_control,
    wording=wording,
    play=[PLANS, IDLE_TURNS],
    story=story,
    aims={"baron wins": "baron_wins", "table wins": "table_wins", "agendas": "holder", "seats": "seat"},
    sizes=range(BARON_RECOMMENDED_FROM, 7),
    rewards_are_shares=lambda table: True,
    columns=_columns,
    names=_names,
)
