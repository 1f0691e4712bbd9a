"""Scores, the luck of the deal, comebacks and the two bonuses."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.listing import Piece, figure_list, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.balance.standings import comeback_checks, lead_chart, lead_figures, lead_sums
from commonground.evaluation.core.estimates import means, shares
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.games.tragedy.balance.finished import Finished
from commonground.evaluation.report import Block, chart
from commonground.evaluation.report.english import on_or_off

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BONUSES = [Piece(pile, c.PILES[pile], f"{c.PILES[pile].title()} bonus") for pile in (c.PRIVATE, c.COMMON)]
_RARELY, _NEARLY_ALWAYS = 0.05, 0.95
_MOST_LUCK = 0.6  # Of the way from an even share of wins to all of them.


def sums(games: Finished, standings: Array) -> dict[str, Any]:
    rules, scores, cards = games.table.rules[0], games.seats["score"], games.seats["cards"]
    most = c.MAX_NUMBER * games.rounds + int(rules["bonus_points"].sum())
    placed = np.stack([cards[..., c.PRIVATE], cards[..., c.COMMON :].sum(axis=2)], axis=2)
    enough = placed >= rules["bonus_cards"]
    dealt = games.seats["cows"].sum(axis=2)
    best_deal = dealt == dealt.max(axis=1, keepdims=True)
    return {
        "score_counts": np.stack(
            [np.bincount(each, minlength=most + 1) for each in (scores.ravel(), scores.max(axis=1))]
        ),
        "best_score": means(scores.max(axis=1)),
        "best_deal_wins": shares(
            (best_deal * games.wins).sum(axis=1) / best_deal.sum(axis=1), games.players > 1
        ),
        "bonus_earned": shares(enough.sum(axis=1), games.players),
        "bonus_wins": games.wins_of(enough, ~enough),
        **lead_sums(standings, games.wins),
    }


def part(match: MatchResult) -> Part:
    players, meanings = match.table.players, {"score": "A seat's score"}
    blocks: list[Block] = [chart("Final scores", partial(_draw_scores, match["score_counts"], players))]
    checks = []
    if players > 1:
        meanings |= {
            "best_score": "The winner's score",
            "margin": "The winner's lead over the next seat",
            "ties": "Games that end in a tie",
            "best_deal_wins": "Games won by the seat that drew the most cows",
            "late_turn": "Games in which the last round changes who leads in cows",
        }
        luck = match["best_deal_wins"]
        flag = Flag(
            (1 + _MOST_LUCK * (players - 1)) / players,
            "The deal decides most games.",
            "Discard fewer cards (deck.discards), so that every seat draws more nearly the same cows.",
        )
        evidence = (
            f"The seat that drew the most cows wins {luck} of games, where an even share is {1 / players:.0%}."
        )
        checks = [
            Check("best_deal_wins", luck, evidence, above=flag),
            *comeback_checks(match, "winner", "Lower common.game_limit, so that more late cows are lost."),
        ]
        blocks.append(lead_chart(match, "winner", "points"))
    figures, grid = figure_list("Scores and luck", match, meanings)
    figures |= {"seats_by_score": match["score_counts"][0].tolist(), **lead_figures(match)}
    return Part("scores", "Scores and comebacks", figures, [*blocks, grid], checks)


def bonus_part(match: MatchResult) -> Part:
    offered = [getattr(match.table.options, f"{bonus.key}_bonus") for bonus in _BONUSES]
    figures, grid = listing(
        "Each bonus",
        "Bonus",
        _BONUSES,
        {
            "option": ("Option", [on_or_off(each) for each in offered]),
            "cards": ("Cards needed", match.table.rules["bonus_cards"][0].tolist()),
            "earned": ("Seats with enough cards", match["bonus_earned"]),
            "wins": ("Wins: points more for those seats (correlation)", match["bonus_wins"]),
        },
        "Where a bonus is off, this is how many seats would have earned it without trying.",
    )
    checks = [
        Check(
            f"bonus.{key}",
            match["bonus_earned"][slot],
            f"{match['bonus_earned'][slot]} of seats earn it.",
            below=Flag(_RARELY, f"The {key} bonus is hardly ever earned.", f"Lower bonus.{key}_cards."),
            above=Flag(_NEARLY_ALWAYS, f"Nearly everyone earns the {key} bonus.", f"Raise bonus.{key}_cards."),
        )
        for slot, key, _ in _BONUSES
        if offered[slot]
    ]
    return Part("bonuses", "Bonuses", figures, [grid], checks)


def _draw_scores(counts: Array, players: int, axes: "Axes") -> None:
    edges = np.arange(counts.shape[1] + 1) - 0.5
    for name, row in zip(["Every seat", "The winner"][:players], counts, strict=False):
        axes.stairs(100 * row / max(row.sum(), 1), edges, fill=True, alpha=0.55, label=name)
    seen = np.flatnonzero(counts[0])
    axes.set(xlabel="Score", ylabel="%", xlim=(seen.min(initial=len(edges)) - 1, seen.max(initial=0) + 1))
    axes.legend()
