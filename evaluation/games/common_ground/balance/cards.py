"""How often each Story card and Wildcard comes up or passes, and how the table fares with it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.counting import counts_by, events_of, with_and_without
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import Knob, ladder
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.lab.listing import estimates_of, listing
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, Details, interval_chart

CARDS = Topic("cards", "Cards")
_SWING, _RARELY = 0.2, 0.1


def cards(table: Table, only: str = "") -> list[Piece]:
    """A key is the deck's and the card's, as in the ruleset."""
    every = enumerate(table.ruleset.cards)
    return [Piece(slot, f"{deck}.{key}", card.title) for slot, (deck, key, card) in every if only in ("", deck)]


def _drawn(played: Played) -> Array:
    draws, rows = events_of(played, c.CARD_DRAWN)
    return counts_by((len(played.games), len(played.games.table.ruleset.cards)), rows, draws["what"]) > 0


@CARDS.add("Games in which {} is played", over=cards, entry="{}.drawn")
def card_drawn(played: Played) -> Counts:
    return _drawn(played)


@CARDS.add("Votes on {} that pass", over=lambda table: cards(table, "initiatives"), entry="{}.passed")
def card_passed(played: Played) -> Counts:
    table, (draws, draw_rows) = played.games.table, events_of(played, c.CARD_DRAWN)
    # A vote is on its round's one Initiative.
    initiative = table.rules["cards"]["deck"][0, draws["what"]] == c.INITIATIVE
    voted_on = np.zeros((len(played.games), c.MAX_ROUNDS + 1), np.int64)
    voted_on[draw_rows[initiative], draws["round_number"][initiative]] = draws["what"][initiative]
    (votes, rows), shape = events_of(played, c.VOTE_COUNTED), (len(played.games), len(table.ruleset.cards))
    which, passed = voted_on[rows, votes["round_number"]], votes["what"] >= votes["amount"]
    return counts_by(shape, rows[passed], which[passed]), counts_by(shape, rows, which)


@CARDS.add("The table wins in games with {}", over=cards, entry="{}.table_wins")
def card_table_wins(played: Played) -> Counts:
    return with_and_without(finished(played).table_won[:, None], _drawn(played))


def _in_the_deck(table: Table, deck: str) -> list[Piece]:
    return [piece for piece in cards(table, deck) if table.ruleset.cards[piece.slot][2].copies]


@CARDS.checks
def checks(survey: Survey) -> list[Check]:
    pieces = [(deck, piece) for deck in c.DECKS for piece in _in_the_deck(survey.table, deck)]
    return [check for deck, piece in pieces for check in _checks(survey.focus, deck, piece)]


def _checks(figures: Figures, deck: str, piece: Piece) -> Iterator[Check]:
    swing, passed = f"{piece.key}.table_wins", f"{piece.key}.passed"
    advice = "If one card should not decide so much, soften it."
    yield Check(
        figures,
        swing,
        f"The table wins {figures[swing].first} of games with it, "
        f"and {figures[swing].second} of games without.",
        below=Flag(-_SWING, f"The card {piece.name} goes with the table losing.", advice),
        above=Flag(_SWING, f"The card {piece.name} goes with the table winning.", advice),
        subject="cards",
        correlation=True,
    )
    if deck == "initiatives":
        claim, knobs = f"The Initiative {piece.name} hardly ever passes.", _sweeteners(figures.table, piece.key)
        flag = Flag(_RARELY, claim, "" if knobs else "Sweeten it.", knobs=knobs, weight=0.3)
        evidence = f"It passes in {figures[passed]} of the votes on it."
        yield Check(figures, passed, evidence, below=flag, subject="initiatives")


def _sweeteners(table: Table, card: str) -> list[Knob]:
    """Less of the first thing on it that warms or costs."""
    effects = table.ruleset.flat_values[key := f"{card}.effects"]
    for place, effect in enumerate(effects):
        if harm := re.fullmatch(r"(dial \+|capital -|votes -|legacy -)(\d+)", effect):
            less = [f"{harm[1]}{amount}" for amount in ladder(int(harm[2]), 1)]
            return [Knob(key, [[*effects[:place], each, *effects[place + 1 :]] for each in less])]
    return []


@CARDS.section
def section(survey: Survey) -> Told:
    figures, effects = survey.focus, [_effects(card) for _, _, card in survey.table.ruleset.cards]
    by_deck, charts, grids = {}, [], []
    for deck in c.DECKS:
        pieces = [
            each._replace(key=each.key.removeprefix(f"{deck}.")) for each in _in_the_deck(survey.table, deck)
        ]
        if not pieces:
            continue
        columns = {
            "effects": ("Strikes" if deck == "weather" else "Effects", effects),
            "drawn": ("Games in which it is played", figures["card_drawn"]),
            **({"passed": ("Passes", figures["card_passed"])} if deck == "initiatives" else {}),
            "table_wins": ("Table wins: points more in those games", figures["card_table_wins"]),
        }
        by_deck[deck], grid = listing(deck.title(), "Card", pieces, columns)
        grids.append(grid)
        charts.append(
            interval_chart(
                deck.title(),
                [piece.name for piece in pieces],
                {"": estimates_of(figures["card_table_wins"], pieces)},
                "Table wins: points more in games with the card",
                reference=0,
            )
        )
    blocks: list[Block] = [
        "How the table fares in games where a card comes up, against games where it does not. The decks are "
        "shuffled, so this is mostly the card's doing, set against whatever card would have come instead. It "
        "is still only a correlation, since a game that collapses early draws fewer cards.",
        *charts,
        Details("Each card: its effects, how often it comes up and passes", grids),
    ]
    return Told(by_deck, blocks)


def _effects(card: Any) -> str:
    if isinstance(card, WeatherCard):
        return ", ".join(card.kinds) + " (severe)" * card.severe
    return ", ".join(card.effects) or "none"
