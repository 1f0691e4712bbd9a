"""How often each Agenda is completed, and what holding it is worth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from commonground.envs.common_ground.rules.cards import AGENDA_NUMBERS
from commonground.evaluation.balance.listing import Piece, estimates_of, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import contrast, shares
from commonground.evaluation.core.findings import SMALL, Check, Flag, findings_of
from commonground.evaluation.games.common_ground.balance.finished import Finished, over_seats
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import seats

_RARELY, _NEARLY_ALWAYS = 0.1, 0.9


def sums(games: Finished) -> dict[str, Any]:
    holds = games.ending["agendas"][:, : games.players, None] == np.arange(len(games.table.ruleset.agenda_keys))
    completed = games.ending["completed"][:, : games.players] > 0
    crowned = games.contenders & games.champions
    held = over_seats(holds, games.contenders)
    return {
        "agenda_completed": shares(over_seats(holds, completed), holds.sum(axis=1)),
        "agenda_champion": contrast(
            over_seats(holds, crowned), held, over_seats(~holds, crowned), over_seats(~holds, games.contenders)
        ),
        "agenda_table_wins": shares(games.table_won[:, None], holds.sum(axis=1)),
        "baron_champion": shares(
            (games.barons & games.champions).any(axis=1), games.barons.any(axis=1) & games.champions.any(axis=1)
        ),
    }


def headline_figures(match: MatchResult) -> dict[str, Any]:
    keys = match.table.ruleset.agenda_keys
    return {
        "champion_by_agenda": dict(zip(keys, match["agenda_champion"].first.estimates(), strict=True)),
        "baron_is_champion": match["baron_champion"].estimate(),
        "agenda_completed": dict(zip(keys, match["agenda_completed"].estimates(), strict=True)),
    }


def grid_by_size(sizes: Sequence[MatchResult]) -> Grid:
    rows = [
        [agenda.name, *(match["agenda_champion"].first[agenda.slot] for match in sizes)]
        for agenda in _agendas(sizes[0])
    ]
    rows.append(["None: the Baron", *(match["baron_champion"] for match in sizes)])
    header = ["Agenda", *(seats(match.table.players) for match in sizes)]
    return Grid("How often an Agenda's holder is champion, in games that have a champion", header, rows)


def verdict(sizes: Sequence[MatchResult]) -> list[str]:
    findings = findings_of([_worth_check(match, agenda) for match in sizes for agenda in _agendas(match)])
    if findings:
        return [f"The Agendas are not worth the same. {findings[0].evidence}"]
    return [
        f"No Agenda is shown to move its holder's chance of being champion by more than {100 * SMALL:.0f} "
        "points."
    ]


def part(match: MatchResult) -> Part:
    completed, champion, agendas = match["agenda_completed"], match["agenda_champion"], _agendas(match)
    figures, grid = listing(
        "Each Agenda",
        "Agenda",
        agendas,
        {
            "completed": ("Completed", completed),
            "champion": ("Its holder is champion", champion.first),
            "edge": ("Points more than other Citizens", champion),
            "table_wins": ("The table wins when it is dealt", match["agenda_table_wins"]),
        },
    )
    names = [agenda.name for agenda in agendas]
    blocks: list[Block] = [
        "Agendas are dealt at random, so a difference between their holders is the card's doing.",
        interval_chart(
            "How often it is completed", names, {"": estimates_of(completed, agendas)}, "% of holders"
        ),
        interval_chart(
            "What holding it is worth",
            names,
            {"": estimates_of(champion, agendas)},
            "Chance of being champion: points more than other Citizens",
            reference=0,
        ),
        grid,
    ]
    checks = [check(match, agenda) for agenda in agendas for check in (_completion_check, _worth_check)]
    return Part("agendas", "Agendas", figures, blocks, checks)


def _agendas(match: MatchResult) -> list[Piece]:
    return [Piece(slot, each.key, each.title) for slot, each in enumerate(match.table.ruleset.agenda_cards)]


def _values(match: MatchResult, agenda: Piece) -> str:
    """The keys that a designer would change."""
    goals = match.table.ruleset.flat()[f"agendas.{agenda.key}.goals"]
    if goals == ["lost_to_weather = 0"] and (weather := match.table.ruleset.weather):
        storm = max(weather, key=lambda key: weather[key].severe)
        return f"a Weather card's severe or copies, such as weather.{storm}.copies"
    named = [f"agendas.{word}" for goal in goals for word in goal.split() if word in AGENDA_NUMBERS]
    return " or ".join(named) or f"agendas.{agenda.key}.goals"


def _completion_check(match: MatchResult, agenda: Piece) -> Check:
    completed, values = match["agenda_completed"][agenda.slot], _values(match, agenda)
    return Check(
        f"agendas.{agenda.key}.completed",
        completed,
        f"{completed} of those who hold {agenda.name} complete it.",
        below=Flag(
            _RARELY, f"The {agenda.name} Agenda is almost never completed.", f"To ease it, change {values}."
        ),
        above=Flag(
            _NEARLY_ALWAYS,
            f"The {agenda.name} Agenda is nearly always completed.",
            f"To make it harder, change {values}.",
        ),
        outcome=f"agenda.{agenda.key}",
        subject=f"agendas.{agenda.key}",
    )


def _worth_check(match: MatchResult, agenda: Piece) -> Check:
    champion, values = match["agenda_champion"][agenda.slot], _values(match, agenda)
    return Check(
        f"agendas.{agenda.key}.champion",
        champion,
        f"At {seats(match.table.players)} a Citizen dealt {agenda.name} is champion in {champion.first} of "
        f"games, against {champion.second} for the other Citizens.",
        below=Flag(-SMALL, f"Being dealt {agenda.name} is a handicap.", f"To ease it, change {values}."),
        above=Flag(
            SMALL, f"Being dealt {agenda.name} is a head start.", f"To make it harder, change {values}."
        ),
        gap=True,
        outcome=f"holder.{agenda.key}",
        subject=f"agendas.{agenda.key}",
    )
