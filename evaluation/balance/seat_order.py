"""Advantage by seat order. The first seat is drawn by lot, so a difference here is caused by the order."""

from collections.abc import Sequence

from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.findings import SMALL, Check, Flag, findings_of
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import PLACES, seats


def seat_grid(sizes: Sequence[MatchResult]) -> Grid:
    analysis, most = analysis_for(sizes[0].table), max(match.table.players for match in sizes)
    rows = [
        [players, f"{1 / players:.1%}", *(match["winner_by_place"][place] for place in range(players))]
        + [""] * (most - players)
        for match in sizes
        if (players := match.table.players) > 1
    ]
    title = f"Which seat {analysis.winning}, clockwise from {analysis.first_seat}"
    return Grid(title, ["Seats", "Even share", *PLACES[:most]], rows)


def seat_checks(match: MatchResult) -> list[Check]:
    players, analysis = match.table.players, analysis_for(match.table)
    advice = analysis.seat_remedy([each.value or 0 for each in match["winner_by_place"].estimates()])
    return [
        Check(
            f"seats.{players}.{place + 1}",
            match["winner_by_place"][place],
            f"At {seats(players)} the {name} seat {analysis.winning} in {match['winner_by_place'][place]} "
            f"of games, where an even share is {1 / players:.1%}.",
            below=Flag(
                1 / players - SMALL, f"At {seats(players)} the {name} seat is at a disadvantage.", advice
            ),
            above=Flag(1 / players + SMALL, f"At {seats(players)} the {name} seat has an advantage.", advice),
            subject="seats",
            outcome=f"seat.{place + 1}" if f"seat.{place + 1}" in match.metrics else "",
        )
        for place, name in enumerate(PLACES[:players])
        if players > 1
    ]


def seat_verdict(sizes: Sequence[MatchResult]) -> list[str]:
    if findings := findings_of([check for match in sizes for check in seat_checks(match)]):
        return [f"Seat order matters. {findings[0].evidence}"]
    widths = [
        estimate["high"] - estimate["low"]
        for match in sizes
        for estimate in match["winner_by_place"].estimates()
        if estimate["games"] and match.table.players > 1
    ]
    if not widths:
        return []
    return [
        f"No seat is shown to be more than {100 * SMALL:.0f} percentage points from an even share. These games "
        f"measure each to within about {50 * max(widths):.1f}."
    ]


def seat_part(focus: MatchResult, sizes: Sequence[MatchResult], every_size: Sequence[MatchResult]) -> Part:
    """`sizes` are checked, and `every_size` is listed."""
    analysis, players = analysis_for(focus.table), focus.table.players
    blocks: list[Block] = [
        f"Seats are counted clockwise from {analysis.first_seat}, who is drawn by lot. So a difference between "
        "them is caused by the order, and not by who sat there."
    ]
    if players > 1:
        winning, rewards = focus["winner_by_place"].estimates(), focus["reward_by_place"].estimates()
        blocks += [
            *seat_verdict(sizes),
            interval_chart(
                f"Which seat {analysis.winning}, at {seats(players)}",
                PLACES[:players],
                {"": winning},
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
    figures = {str(match.table.players): match["winner_by_place"].estimates() for match in every_size}
    checks = [check for match in sizes for check in seat_checks(match)]
    return Part("seat_order", "Seat order", figures, [*blocks, seat_grid(every_size)], checks)
