"""How often each Agenda is completed, and what holding it is worth."""

from collections.abc import Sequence
from typing import Any

from commonground.agents.match import Played
from commonground.envs.common_ground.rules.cards import AGENDA_NUMBERS
from commonground.envs.core.game import Table
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.findings import SMALL, Check, Flag, findings_of
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.games.common_ground.metrics import agendas, holders
from commonground.evaluation.lab.listing import listing
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Headline, Survey, Told, Topic
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import seats

AGENDAS = Topic("agendas", "Agendas")
_RARELY, _NEARLY_ALWAYS = 0.1, 0.9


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
    return [check(survey.focus, each) for each in agendas(survey.table) for check in (_completion, _worth)]


def _completion(figures: Figures, agenda: Piece) -> Check:
    name, (easier, harder) = f"agenda.{agenda.key}", _remedies(figures.table, agenda)
    return Check(
        figures,
        name,
        f"{figures[name]} of those who hold {agenda.name} complete it.",
        below=Flag(_RARELY, f"The {agenda.name} Agenda is almost never completed.", easier),
        above=Flag(_NEARLY_ALWAYS, f"The {agenda.name} Agenda is nearly always completed.", harder),
        key=f"agendas.{agenda.key}.completed",
        subject=f"agendas.{agenda.key}",
    )


def _worth(figures: Figures, agenda: Piece) -> Check:
    name, (easier, harder) = f"agendas.{agenda.key}.champion", _remedies(figures.table, agenda)
    return Check(
        figures,
        name,
        f"At {seats(figures.table.players)} a Citizen dealt {agenda.name} is champion in {figures[name].first} "
        f"of games, against {figures[name].second} for the other Citizens.",
        below=Flag(-SMALL, f"Being dealt {agenda.name} is a handicap.", easier),
        above=Flag(SMALL, f"Being dealt {agenda.name} is a head start.", harder),
        outcome=f"holder.{agenda.key}",
        subject=f"agendas.{agenda.key}",
    )


def _remedies(table: Table, agenda: Piece) -> tuple[str, str]:
    goals = table.ruleset.flat()[f"agendas.{agenda.key}.goals"]
    named = [f"agendas.{word}" for goal in goals for word in goal.split() if word in AGENDA_NUMBERS]
    values = " or ".join(named) or f"agendas.{agenda.key}.goals"
    if goals == ["lost_to_weather = 0"] and (weather := table.ruleset.weather):
        storm = max(weather, key=lambda key: weather[key].severe)
        values = f"a Weather card's severe or copies, such as weather.{storm}.copies"
    return f"To ease it, change {values}.", f"To make it harder, change {values}."


@AGENDAS.headline
def headline(sizes: Sequence[Figures]) -> Headline:
    pieces = agendas(sizes[0].table)
    verdict = (
        f"No Agenda is shown to move its holder's chance of being champion by more than {100 * SMALL:.0f} "
        "points."
    )
    if findings := findings_of([_worth(each, agenda) for each in sizes for agenda in pieces]):
        verdict = f"The Agendas are not worth the same. {findings[0].evidence}"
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
