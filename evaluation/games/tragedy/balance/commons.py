"""When the common busts, who uses it, and what becomes of each card."""

from collections.abc import Iterator

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.games.tragedy.finished import finished, rounds_at, wins_of
from commonground.evaluation.lab.listing import estimates_of, figure_list, listing, places
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, interval_chart, line_chart
from commonground.evaluation.report.english import PLACES

COMMON = Topic("common", "The common")
_LEAN = 0.05


def rounds(table: Table) -> list[str]:
    return [str(number + 1) for number in range(rounds_at(table))]


def cards(table: Table) -> list[Piece]:
    return [
        Piece(number, str(number), str(number)) for number in np.flatnonzero(table.setup["deck"][0]).tolist()
    ]


def _in_piles(played: Played, first: int) -> Array:
    """[game, seat, number]: the cards in this pile and the later ones."""
    found: Array = finished(played).seats["piles"][:, :, first:].sum(axis=2, dtype=np.int64)
    return found


@COMMON.add("Games in which round {} busts", over=rounds)
def bust_by_round(played: Played) -> Counts:
    return finished(played).round_ends["kind"] == c.BUST, 1


@COMMON.add("Cards to the common in round {}", over=rounds)
def common_by_round(played: Played) -> Counts:
    return finished(played).in_common.sum(axis=2), played.games.table.players


@COMMON.add("Cards to the common from a round's {} seat", over=places)
def common_by_place(played: Played) -> Counts:
    return finished(played).in_common.sum(axis=1), finished(played).rounds


@COMMON.add("Cards to the common from a round's first seat")
def first_against_last(played: Played) -> Counts:
    games = finished(played)
    return games.in_common[..., 0].sum(axis=1), games.rounds, games.in_common[..., -1].sum(axis=1), games.rounds


@COMMON.add("Cards of {} cows that go to the common", over=cards)
def card_to_common(played: Played) -> Counts:
    return _in_piles(played, c.COMMON).sum(axis=1), _in_piles(played, c.PRIVATE).sum(axis=1)


@COMMON.add("Cards of {} cows that are lost, of those in the common", over=cards)
def card_lost(played: Played) -> Counts:
    return _in_piles(played, c.LOST).sum(axis=1), _in_piles(played, c.COMMON).sum(axis=1)


@COMMON.add("Wins of a seat that draws a {}", over=cards)
def card_wins(played: Played) -> Counts:
    drew = _in_piles(played, c.PRIVATE) > 0
    return wins_of(played, drew, ~drew)


@COMMON.add("Wins of a seat that puts a {} in the common", over=cards)
def card_common_wins(played: Played) -> Counts:
    drew, risked = (_in_piles(played, first) > 0 for first in (c.PRIVATE, c.COMMON))
    return wins_of(played, risked, drew & ~risked)


def _lean(survey: Survey) -> str:
    lean = survey.focus["first_against_last"]
    return (
        f"A round's first seat puts {lean.first} of its cards in the common, and its last seat {lean.second}."
    )


@COMMON.checks
def checks(survey: Survey) -> Iterator[Check]:
    advice = (
        "The start player moves round, so this is unfair only if the section on seat order says so. "
        "The other kind of limit is the thing to try."
    )
    if survey.table.players > 1:
        yield Check(
            survey.focus,
            "first_against_last",
            _lean(survey),
            Flag(
                -_LEAN,
                "Late seats use the common more than early ones, against the designer's forecast.",
                advice,
                weight=0,
            ),
            Flag(
                _LEAN,
                "Early seats use the common more than late ones, as the designer forecast.",
                advice,
                weight=0,
            ),
            key="early_lean",
            outcome="early_lean",
        )


@COMMON.section
def section(survey: Survey) -> Told:
    figures, players, deck = survey.focus, survey.table.players, cards(survey.table)
    by_card, card_grid = listing(
        "Each card",
        "Cows",
        deck,
        {
            "to_common": ("Goes to the common", figures["card_to_common"]),
            "lost": ("Is lost, when it goes there", figures["card_lost"]),
            "wins": ("Wins: points more for a seat that draws it", figures["card_wins"]),
            "common_wins": ("Wins: points more in the common than kept private", figures["card_common_wins"]),
        },
        "Draws are random, so their effect is the card's doing. The last column is a correlation: a seat's "
        "choice of pasture depends on how its game is going.",
    )
    told, grid = figure_list("Tension", figures, ["any_bust", "tense_rounds"])
    told |= {key: figures[key].estimates() for key in ("bust_by_round", "common_by_round", "common_by_place")}
    by_round = {"Rounds that bust": told["bust_by_round"], "Cards to the common": told["common_by_round"]}
    blocks: list[Block] = [
        line_chart("Round by round", range(1, rounds_at(survey.table) + 1), by_round, "Round", "%"),
        line_chart(
            "Where each card goes",
            [card.slot for card in deck],
            {
                "To the common": estimates_of(figures["card_to_common"], deck),
                "Lost, when there": estimates_of(figures["card_lost"], deck),
            },
            "Cows on the card",
            "%",
        ),
    ]
    if players > 1:
        title, series = "Use of the common, by place in the round", {"": told["common_by_place"]}
        opening = f"The designer expected early seats to use the common more than late ones. {_lean(survey)}"
        blocks = [opening, *blocks, interval_chart(title, PLACES[:players], series, "% of cards")]
    told |= {"early_lean": figures["first_against_last"].estimate(), "by_card": by_card}
    return Told(told, [*blocks, grid, card_grid])
