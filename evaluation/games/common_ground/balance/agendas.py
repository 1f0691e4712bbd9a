"""How often each Agenda is completed, and what holding it is worth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.findings import SMALL, Check, Flag, findings_of
from commonground.evaluation.core.knobs import Knob, ladder, lowered
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.core.probes import Control, Pursuit
from commonground.evaluation.games.common_ground.balance.wording import numbers_of
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.games.common_ground.metrics import agendas, holders
from commonground.evaluation.lab.listing import listing
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Headline, Survey, Told, Topic
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import seats

AGENDAS = Topic("agendas", "Agendas")
_RARELY, _NEARLY_ALWAYS = 0.1, 0.9
_LURE, _MOST_HARDER = 12, 5  # Legacy that pays a holder to try; the most that is added to a goal.


@AGENDAS.add("{}'s holder is champion", over=agendas, entry="agendas.{}.champion")
def agenda_champion(played: Played) -> Counts:
    """Against the other Citizens."""
    games, holds = finished(played), holders(played)
    crowned, contending = games.champions, games.contenders[..., None]
    return *over_seats(crowned, holds & contending), *over_seats(crowned, ~holds & contending)


@AGENDAS.add("The table wins when {} is dealt", over=agendas, entry="agendas.{}.table_wins")
def agenda_table_wins(played: Played) -> Counts:
    return finished(played).table_won[:, None], holders(played).sum(axis=1)


@AGENDAS.add("A seated Baron is champion")
def baron_is_champion(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.champions, games.barons & games.champions.any(axis=1, keepdims=True))


@AGENDAS.summary
def summary(figures: Figures) -> dict[str, Any]:
    keys = figures.table.ruleset.agenda_keys
    return {
        "champion_by_agenda": dict(zip(keys, figures["holder"].estimates(), strict=True)),
        "baron_is_champion": figures["baron_is_champion"].estimate(),
        "agenda_completed": dict(zip(keys, figures["agenda"].estimates(), strict=True)),
    }


@AGENDAS.checks
def checks(survey: Survey) -> list[Check]:
    """Nobody need complete an Agenda that is worth nothing."""
    figures, rules = survey.focus, survey.table.ruleset
    return [
        check(figures, each)
        for each in agendas(survey.table)
        for check in (*[_completion] * bool(rules.agenda(each.key).legacy), _worth)
    ]


def _completion(figures: Figures, agenda: Piece) -> Check:
    table, name = figures.table, f"agenda.{agenda.key}"
    lure = {f"agendas.{agenda.key}.legacy": min(30, table.ruleset.agenda(agenda.key).legacy + _LURE)}
    return Check(
        figures,
        name,
        f"{figures[name]} of those who hold {agenda.name} complete it.",
        below=Flag(
            _RARELY,
            f"The {agenda.name} Agenda is almost never completed.",
            knobs=_knobs(table, agenda, -1),
            probe=Pursuit(f"to complete {agenda.name}", partial(_completed, agenda.slot), lure),
        ),
        above=Flag(
            _NEARLY_ALWAYS,
            f"The {agenda.name} Agenda is nearly always completed.",
            knobs=_knobs(table, agenda, 1),
            weight=0.3,
        ),
        key=f"agendas.{agenda.key}.completed",
        subject=f"agendas.{agenda.key}",
    )


def _completed(slot: int, played: Played) -> tuple[Array, Array]:
    return finished(played).ending["completed"], holders(played)[..., slot]


def _worth(figures: Figures, agenda: Piece) -> Check:
    table, name = figures.table, f"agendas.{agenda.key}.champion"
    worths = [
        key for key in table.ruleset.flat_values if key.startswith("agendas.") and key.endswith(".legacy")
    ]
    control = Control(dict.fromkeys(worths, 0), "With every Agenda worth nothing")
    return Check(
        figures,
        name,
        f"A Citizen dealt {agenda.name} is champion in {figures[name].first} of games, "
        f"against {figures[name].second} for the other Citizens.",
        below=Flag(
            -SMALL, f"Being dealt {agenda.name} is a handicap.", "", "", _knobs(table, agenda, -1), control
        ),
        above=Flag(
            SMALL, f"Being dealt {agenda.name} is a head start.", "", "", _knobs(table, agenda, 1), control
        ),
        outcome=f"holder.{agenda.key}",
        subject=f"agendas.{agenda.key}",
    )


def _knobs(table: Table, agenda: Piece, harder: int) -> list[Knob]:
    """Its goals, its own worth, and the worth of them all, which scales every gap."""
    rules, own = table.ruleset, f"agendas.{agenda.key}.legacy"
    worth = rules.agenda(agenda.key).legacy
    knobs = [
        *_goal_knobs(table, agenda.key, harder),
        Knob(own, ladder(worth, min(worth, 1) if harder > 0 else 30)),
    ]
    counts_income = any(goal.quantity.name == "dirty_income_rounds" for goal in rules.agenda(agenda.key).goals)
    if harder < 0 and counts_income and not rules.rulings.smokestack_counts_community:
        knobs.append(Knob("rulings.smokestack_counts_community", [True]))
    return knobs + [lowered(table, "agendas.legacy")] * (own not in rules.flat_values)


def _goal_knobs(table: Table, agenda: str, harder: int) -> list[Knob]:
    rules, key = table.ruleset, f"agendas.{agenda}.goals"
    texts, knobs, retyped = rules.flat_values[key], [], []
    for place, (goal, named) in enumerate(
        zip(rules.agenda(agenda).goals, numbers_of(rules, agenda), strict=True)
    ):
        if goal.comparison == "=":
            continue
        now, least = int(goal.number), int(not goal.against_others and ">" in goal.comparison)
        rises = (">" in goal.comparison) == (harder > 0)
        numbers = ladder(now, now + max(_MOST_HARDER, now // 2) if rises else min(now, least))
        if isinstance(named, str):
            knobs.append(Knob(f"agendas.{named}", numbers))
        else:
            retyped += [[*texts[:place], str(goal._replace(number=n)), *texts[place + 1 :]] for n in numbers]
    return knobs + [Knob(key, retyped)] * bool(retyped)


@AGENDAS.headline
def headline(sizes: Sequence[Figures]) -> Headline:
    pieces = agendas(sizes[0].table)
    verdict = (
        f"No Agenda is shown to move its holder's chance of being champion by more than {100 * SMALL:.0f} "
        "points."
    )
    checks = [
        replace(_worth(each, agenda), key=seats(each.table.players)) for each in sizes for agenda in pieces
    ]
    if findings := findings_of(checks):
        verdict = f"The Agendas are not worth the same at {findings[0].key}. {findings[0].evidence}"
    rows = [[agenda.name, *(each["holder"][agenda.slot] for each in sizes)] for agenda in pieces]
    rows.append(["None: the Baron", *(each["baron_is_champion"] for each in sizes)])
    header = ["Agenda", *(seats(each.table.players) for each in sizes)]
    title = "How often an Agenda's holder is champion, in games that have a champion"
    return Headline([verdict], [Grid(title, header, rows)])


@AGENDAS.section
def section(survey: Survey) -> Told:
    figures, pieces = survey.focus, agendas(survey.table)
    completed, champion, names = figures["agenda"], figures["agenda_champion"], [each.name for each in pieces]
    by_agenda, grid = listing(
        "Each Agenda",
        "Agenda",
        pieces,
        {
            "completed": ("Completed", completed),
            "champion": ("Its holder is champion", champion.first),
            "edge": ("Points more than other Citizens", champion),
            "table_wins": ("The table wins when it is dealt", figures["agenda_table_wins"]),
        },
    )
    blocks: list[Block] = [
        "Agendas are dealt at random, so a difference between their holders is the card's doing.",
        interval_chart("How often it is completed", names, {"": completed.estimates()}, "% of holders"),
        interval_chart(
            "What holding it is worth",
            names,
            {"": champion.estimates()},
            "Chance of being champion: points more than other Citizens",
            reference=0,
        ),
        grid,
    ]
    return Told(by_agenda, blocks)
