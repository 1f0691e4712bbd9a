"""When the common busts, who uses it, and what becomes of each card."""

from typing import Any

import numpy as np

from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.listing import Piece, estimates_of, figure_list, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import contrast, shares
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.games.tragedy.balance.finished import Finished
from commonground.evaluation.report import Block, interval_chart, line_chart
from commonground.evaluation.report.english import PLACES

_LEAN = 0.05


def sums(games: Finished) -> dict[str, Any]:
    by_place = games.in_common.sum(axis=1)
    piles = games.seats["piles"].astype(np.int64)  # [game, seat, pile, number]
    drew, in_common = piles.sum(axis=2), piles[:, :, c.COMMON :].sum(axis=2)
    return {
        "bust_by_round": shares(games.bust),
        "common_by_round": shares(games.in_common.sum(axis=2), games.players),
        "common_by_place": shares(by_place, games.rounds),
        "early_lean": contrast(by_place[:, 0], games.rounds, by_place[:, -1], games.rounds),
        "card_to_common": shares(in_common.sum(axis=1), drew.sum(axis=1)),
        "card_lost": shares(piles[:, :, c.LOST].sum(axis=1), in_common.sum(axis=1)),
        "card_wins": games.wins_of(drew > 0, drew == 0),
        "card_common_wins": games.wins_of(in_common > 0, (drew > 0) & (in_common == 0)),
    }


def part(match: MatchResult) -> Part:
    players, deck = match.table.players, match.table.setup["deck"][0]
    cards = [Piece(number, str(number), str(number)) for number in np.flatnonzero(deck).tolist()]
    by_card, card_grid = listing(
        "Each card",
        "Cows",
        cards,
        {
            "to_common": ("Goes to the common", match["card_to_common"]),
            "lost": ("Is lost, when it goes there", match["card_lost"]),
            "wins": ("Wins: points more for a seat that draws it", match["card_wins"]),
            "common_wins": ("Wins: points more in the common than kept private", match["card_common_wins"]),
        },
        "Draws are random, so their effect is the card's doing. The last column is a correlation: a seat's "
        "choice of pasture depends on how its game is going.",
    )
    meanings = {
        "any_bust": "Games with a bust",
        "tense_rounds": "Rounds in which one card decides whether the common holds",
    }
    figures, grid = figure_list("Tension", match, meanings)
    by_round = {
        "Rounds that bust": match["bust_by_round"].estimates(),
        "Cards to the common": match["common_by_round"].estimates(),
    }
    blocks: list[Block] = [
        line_chart("Round by round", range(1, len(match["bust_by_round"]) + 1), by_round, "Round", "%"),
        line_chart(
            "Where each card goes",
            [card.slot for card in cards],
            {
                "To the common": estimates_of(match["card_to_common"], cards),
                "Lost, when there": estimates_of(match["card_lost"], cards),
            },
            "Cows on the card",
            "%",
        ),
    ]
    checks, lean = [], match["early_lean"]
    if players > 1:
        evidence = (
            f"A round's first seat puts {lean.first} of its cards in the common, and its last seat "
            f"{lean.second}."
        )
        by_place = {"": match["common_by_place"].estimates()}
        blocks = [
            f"The designer expected early seats to use the common more than late ones. {evidence}",
            *blocks,
            interval_chart(
                "Use of the common, by place in the round", PLACES[:players], by_place, "% of cards"
            ),
        ]
        advice = (
            "The start player moves round, so this is unfair only if the section on seat order says so. "
            "The option limit is the one to try."
        )
        below = Flag(
            -_LEAN, "Late seats use the common more than early ones, against the designer's forecast.", advice
        )
        above = Flag(_LEAN, "Early seats use the common more than late ones, as the designer forecast.", advice)
        checks.append(Check("early_lean", lean, evidence, below, above, gap=True, outcome="early_lean"))
    figures |= {key: match[key].estimates() for key in ("bust_by_round", "common_by_round", "common_by_place")}
    figures |= {"early_lean": lean.estimate(), "by_card": by_card}
    return Part("common", "The common", figures, [*blocks, grid, card_grid], checks)
