"""Advantage by seat order. The first seat is drawn by lot, so a difference here is caused by the order."""

from collections.abc import Sequence
from typing import Any

from commonground.agents.match import Played
from commonground.evaluation.core.findings import SMALL, Check, Flag, findings_of
from commonground.evaluation.core.game_metrics import by_place, game_metrics
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.lab.listing import places
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Headline, Survey, Told, Topic, analysis_of
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import PLACES, seats

SEAT_ORDER = Topic("seat_order", "Seat order")


@SEAT_ORDER.add("The reward of the {} seat", share=False, tolerance=0.02, over=places)
def reward_by_place(played: Played) -> Counts:
    return by_place(played, played.games.rewards)


@SEAT_ORDER.summary
def summary(figures: Figures) -> dict[str, Any]:
    winner = game_metrics(figures.table.game).prize.winner
    return {
        f"{winner}_by_place": figures["seat"].estimates(),
        "reward_by_place": figures["reward_by_place"].estimates(),
    }


@SEAT_ORDER.checks
def checks(survey: Survey) -> list[Check]:
    return _checks(survey.sizes)


def _checks(sizes: Sequence[Figures]) -> list[Check]:
    return [_check(each, place.key, PLACES[place.slot]) for each in sizes for place in each.pieces("seat")]


def _check(figures: Figures, number: str, place: str) -> Check:
    table, even = figures.table, 1 / figures.table.players
    analysis = analysis_of(table.game)
    mend: dict[str, Any] = {
        "knobs": analysis.seat_knobs(table, figures["seat"].values().tolist()),
        "probe": analysis.seat_control(table),
    }
    seat, winning = f"At {seats(table.players)} the {place} seat", game_metrics(table.game).prize.winning
    return Check(
        figures,
        f"seat.{number}",
        f"{seat} {winning} in {figures[f'seat.{number}']} of games, where an even share is {even:.1%}.",
        below=Flag(even - SMALL, f"{seat} is at a disadvantage.", **mend),
        above=Flag(even + SMALL, f"{seat} has an advantage.", **mend),
        key=f"seats.{table.players}.{number}",
        subject="seats",
    )


@SEAT_ORDER.headline
def headline(sizes: Sequence[Figures]) -> Headline:
    return Headline(_verdict(sizes), [_grid(sizes)])


def _verdict(sizes: Sequence[Figures]) -> list[str]:
    if findings := findings_of(checks := _checks(sizes)):
        return [f"Seat order matters. {findings[0].evidence}"]
    estimates = [check.figure.estimate() for check in checks]
    if not (widths := [each.width for each in estimates if each.games]):
        return []
    return [
        f"No seat is shown to be more than {100 * SMALL:.0f} percentage points from an even share. These games "
        f"measure each to within about {50 * max(widths):.1f}."
    ]


def _grid(sizes: Sequence[Figures]) -> Grid:
    prize, most = game_metrics(sizes[0].table.game).prize, max(each.table.players for each in sizes)
    rows = [
        [players, f"{1 / players:.1%}", *each["seat"], *[""] * (most - players)]
        for each in sizes
        if (players := each.table.players) > 1
    ]
    title = f"Which seat {prize.winning}, clockwise from {prize.first_seat}"
    return Grid(title, ["Seats", "Even share", *PLACES[:most]], rows)


@SEAT_ORDER.section
def section(survey: Survey) -> Told:
    prize, players, sizes = game_metrics(survey.table.game).prize, survey.table.players, survey.every_size
    rewards = survey.focus["reward_by_place"].estimates()
    blocks: list[Block] = [
        f"Seats are counted clockwise from {prize.first_seat}, who is drawn by lot. So a difference between "
        "them is caused by the order, and not by who sat there."
    ]
    if players > 1:
        blocks += [
            *_verdict(survey.sizes),
            interval_chart(
                f"Which seat {prize.winning}, at {seats(players)}",
                PLACES[:players],
                {"": survey.focus["seat"].estimates()},
                "% of games",
                reference=1 / players,
                note="The dashed line is an even share.",
            ),
            interval_chart(
                f"What each seat gets out of a game, at {seats(players)}",
                PLACES[:players],
                {"": rewards},
                "Mean reward",
                scale=1,
                note="The reward is what the bots play for.",
            ),
        ]
    figures = {str(each.table.players): each["seat"].estimates() for each in sizes or survey.sizes}
    return Told(figures if sizes else summary(survey.focus), [*blocks, _grid(sizes or survey.sizes)])
