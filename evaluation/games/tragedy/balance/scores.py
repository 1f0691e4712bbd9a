"""Scores, the luck of the deal, comebacks and the two bonuses."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.standings import add_leads, comeback_checks, lead_chart, lead_figures
from commonground.evaluation.core.estimates import Tally, share_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import lowered, raised
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.core.probes import Pursuit
from commonground.evaluation.games.tragedy.finished import (
    enough_for_a_bonus,
    finished,
    limit_key,
    rounds_at,
    wins_of,
)
from commonground.evaluation.lab.listing import figure_list, listing
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, chart
from commonground.evaluation.report.english import on_or_off

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCORES, BONUSES = Topic("scores", "Scores and comebacks"), Topic("bonuses", "Bonuses")
_BONUSES = [Piece(pile, c.PILES[pile], f"{c.PILES[pile].title()} bonus") for pile in (c.PRIVATE, c.COMMON)]
_RARELY, _NEARLY_ALWAYS = 0.05, 0.95
_MOST_LUCK = 0.6  # Of the way from an even share of wins to all of them.


def _shares(counts: Array) -> Tally:
    return share_of(np.moveaxis(counts, 0, -1), counts.sum(axis=2).T[:, None])


@SCORES.add("By score: all seats, and the winners", read=_shares)
def by_score(played: Played) -> Counts:
    scores, table = finished(played).seats["score"], played.games.table
    most = c.MAX_NUMBER * rounds_at(table) + int(table.rules["bonus_points"].sum())
    return np.stack([np.bincount(each, minlength=most + 1) for each in (scores.ravel(), scores.max(axis=1))])


@SCORES.add("The winner's score", share=False, tolerance=0.5)
def best_score(played: Played) -> Counts:
    return finished(played).seats["score"].max(axis=1), 1


@SCORES.add("Games won by the seat that drew the most cows")
def best_deal_wins(played: Played) -> Counts:
    games = finished(played)
    dealt = games.seats["cows"].sum(axis=2)
    best = dealt == dealt.max(axis=1, keepdims=True)
    return (best * games.wins).sum(axis=1) / best.sum(axis=1), games.has_rivals


add_leads(SCORES, rounds_at, lambda seats, rows: seats["score"][rows])


@SCORES.checks
def checks(survey: Survey) -> Iterator[Check]:
    figures, players = survey.focus, survey.table.players
    if players > 1:
        yield Check(
            figures,
            "best_deal_wins",
            f"The seat that drew the most cows wins {figures['best_deal_wins']} of games, "
            f"where an even share is {1 / players:.0%}.",
            above=Flag(
                (1 + _MOST_LUCK * (players - 1)) / players,
                "The deal decides most games.",
                knobs=[lowered(survey.table, limit_key(survey.table)), lowered(survey.table, "deck.discards")],
            ),
        )
        yield from comeback_checks(figures, [lowered(survey.table, limit_key(survey.table))])


@SCORES.section
def section(survey: Survey) -> Told:
    figures, players = survey.focus, survey.table.players
    names = ["score", *["best_score", "margin", "ties", "best_deal_wins", "late_turn"] * (players > 1)]
    counts = np.rint(figures["by_score"].values() * figures.games * [[players], [1]]).astype(np.int64)
    blocks: list[Block] = [
        chart("Final scores", partial(_draw_scores, counts, players), counts.ravel().tolist())
    ]
    told, grid = figure_list("Scores and luck", figures, names)
    told |= {
        "seats_by_score": counts[0].tolist(),
        "winners_by_score": counts[1].tolist(),
        **lead_figures(figures),
    }
    return Told(told, [*blocks, *[lead_chart(figures, "points")] * (players > 1), grid])


def _draw_scores(counts: Array, players: int, axes: "Axes") -> None:
    edges = np.arange(counts.shape[1] + 1) - 0.5
    for name, row in zip(["Every seat", "The winner"][:players], counts, strict=False):
        axes.stairs(100 * row / max(row.sum(), 1), edges, fill=True, alpha=0.55, label=name)
    seen = np.flatnonzero(counts[0])
    axes.set(xlabel="Score", ylabel="%", xlim=(seen.min(initial=len(edges)) - 1, seen.max(initial=0) + 1))
    axes.legend()


@BONUSES.add("Seats with enough cards for the {}", over=lambda table: _BONUSES)
def bonus(played: Played) -> Counts:
    return enough_for_a_bonus(played).sum(axis=1), played.games.table.players


@BONUSES.add("Wins of a seat with enough cards for the {}", over=lambda table: _BONUSES)
def bonus_wins(played: Played) -> Counts:
    return wins_of(played, enough := enough_for_a_bonus(played), ~enough)


@BONUSES.checks
def bonus_checks(survey: Survey) -> list[Check]:
    table = survey.table
    return [
        Check(
            survey.focus,
            f"bonus.{key}",
            f"{survey.focus[f'bonus.{key}']} of seats earn it.",
            below=Flag(
                _RARELY,
                f"The {key} bonus is hardly ever earned.",
                knobs=[lowered(table, f"bonus.{key}_cards"), raised(table, f"bonus.{key}_points", 100)],
                probe=Pursuit(f"to earn the {key} bonus", partial(_earns, pile), {f"bonus.{key}_points": 100}),
            ),
            above=Flag(
                _NEARLY_ALWAYS,
                f"Nearly everyone earns the {key} bonus.",
                knobs=[raised(table, f"bonus.{key}_cards", rounds_at(table))],
            ),
        )
        for pile, key, _ in _BONUSES
        if getattr(survey.table.options, f"{key}_bonus")
    ]


def _earns(pile: int, played: Played) -> tuple[Array, Array]:
    return (earned := enough_for_a_bonus(played)[..., pile]), np.ones_like(earned)


@BONUSES.section
def bonus_section(survey: Survey) -> Told:
    table = survey.table
    by_bonus, grid = listing(
        "Each bonus",
        "Bonus",
        _BONUSES,
        {
            "option": ("Option", [on_or_off(getattr(table.options, f"{each.key}_bonus")) for each in _BONUSES]),
            "cards": ("Cards needed", table.rules["bonus_cards"][0].tolist()),
            "earned": ("Seats with enough cards", survey.focus["bonus"]),
            "wins": ("Wins: points more for those seats (correlation)", survey.focus["bonus_wins"]),
        },
        "Where a bonus is off, this is how many seats would have earned it without trying.",
    )
    return Told(by_bonus, [grid])
