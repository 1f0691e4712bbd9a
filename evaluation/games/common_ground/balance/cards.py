"""How often each Story card and Wildcard comes up or passes, and how the table fares with it."""

from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.evaluation.balance.listing import Piece, estimates_of, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import shares, with_and_without
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import counts_by, events_of
from commonground.evaluation.games.common_ground.balance.finished import Finished
from commonground.evaluation.report import Block, Details, interval_chart

_SWING, _RARELY = 0.2, 0.1


def sums(games: Finished) -> dict[str, Any]:
    shape = games.count, len(games.table.ruleset.cards)
    draws, draw_rows = events_of(games.played, c.CARD_DRAWN)
    drawn = counts_by(shape, draw_rows, draws["what"]) > 0

    # A vote is on its round's one Initiative.
    initiative = games.table.rules["cards"]["deck"][0, draws["what"]] == c.INITIATIVE
    voted_on = np.zeros((games.count, c.MAX_ROUNDS + 1), np.int64)
    voted_on[draw_rows[initiative], draws["round_number"][initiative]] = draws["what"][initiative]
    votes, rows = events_of(games.played, c.VOTE_COUNTED)
    cards, passed = voted_on[rows, votes["round_number"]], votes["what"] >= votes["amount"]
    return {
        "card_drawn": shares(drawn),
        "card_passed": shares(counts_by(shape, rows[passed], cards[passed]), counts_by(shape, rows, cards)),
        "card_table_wins": with_and_without(games.table_won[:, None], drawn),
    }


def part(match: MatchResult) -> Part:
    cards = match.table.ruleset.cards
    effects = [_effects(card) for _, _, card in cards]
    figures, charts, grids, checks = {}, [], [], []
    for deck in c.DECKS:
        pieces = [
            Piece(slot, key, card.title)
            for slot, (its, key, card) in enumerate(cards)
            if its == deck and card.copies
        ]
        if not pieces:
            continue
        columns = {
            "effects": ("Strikes" if deck == "weather" else "Effects", effects),
            "drawn": ("Games in which it is played", match["card_drawn"]),
            **({"passed": ("Passes", match["card_passed"])} if deck == "initiatives" else {}),
            "table_wins": ("Table wins: points more in those games", match["card_table_wins"]),
        }
        figures[deck], grid = listing(deck.title(), "Card", pieces, columns)
        grids.append(grid)
        charts.append(
            interval_chart(
                deck.title(),
                [piece.name for piece in pieces],
                {"": estimates_of(match["card_table_wins"], pieces)},
                "Table wins: points more in games with the card",
                reference=0,
            )
        )
        checks += [check for piece in pieces for check in _checks(match, deck, piece)]
    blocks: list[Block] = [
        "How the table fares in games where a card comes up, against games where it does not. The decks are "
        "shuffled, so this is mostly the card's doing, set against whatever card would have come instead. It "
        "is still only a correlation, since a game that collapses early draws fewer cards.",
        *charts,
        Details("Each card: its effects, how often it comes up and passes", grids),
    ]
    return Part("cards", "Cards", figures, blocks, checks)


def _effects(card: Any) -> str:
    if isinstance(card, WeatherCard):
        return ", ".join(card.kinds) + " (severe)" * card.severe
    return ", ".join(card.effects) or "none"


def _checks(match: MatchResult, deck: str, piece: Piece) -> list[Check]:
    subject, swing = f"{deck}.{piece.key}", match["card_table_wins"][piece.slot]
    lever = "kinds" if deck == "weather" else "effects"
    advice = f"If one card should not decide so much, soften {subject}.{lever}."
    checks = [
        Check(
            f"{subject}.table_wins",
            swing,
            f"The table wins {swing.first} of games with it, and {swing.second} of games without.",
            below=Flag(-_SWING, f"The card {piece.name} goes with the table losing.", advice),
            above=Flag(_SWING, f"The card {piece.name} goes with the table winning.", advice),
            subject="cards",
            gap=True,
            correlation=True,
        )
    ]
    if deck == "initiatives":
        passed = match["card_passed"][piece.slot]
        flag = Flag(_RARELY, f"The Initiative {piece.name} hardly ever passes.", f"Sweeten {subject}.effects.")
        evidence = f"It passes in {passed} of the votes on it."
        checks.append(Check(f"{subject}.passed", passed, evidence, below=flag, subject="initiatives"))
    return checks
