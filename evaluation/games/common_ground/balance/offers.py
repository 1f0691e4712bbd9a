"""How the seats answer each card that offers a choice."""

from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Turns
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import ParsedEffect
from commonground.envs.common_ground.rules.wording import describe_option
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.listing import Piece, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import shares
from commonground.evaluation.core.findings import Check, Flag

_NEARLY_ALWAYS = 0.95


class Answer(NamedTuple):
    card: int
    place: int  # Of its offer on the card.
    key: str
    words: str
    moves: Array  # Marks the actions that give it.


def answers_in(ruleset: CommonGroundRuleset) -> list[Answer]:
    return [
        Answer(index, place, f"{deck}.{key}.{place}.{name}", words, moves)
        for index, (deck, key, card) in enumerate(ruleset.cards)
        for place, effect in enumerate(getattr(card, "parsed_effects", ()))
        if card.copies and effect.options
        for name, (words, moves) in _answers_to(ruleset, effect, deck).items()
    ]


def _answers_to(ruleset: CommonGroundRuleset, offer: ParsedEffect, deck: str) -> dict[str, tuple[str, Array]]:
    answers, picks = {}, a.VERBS == a.DO_PICK
    if offer.operation == "pick":
        answers["another"] = "pick another seat", picks & (a.TARGETS > 0)
        answers |= {} if offer.not_self else {"self": ("pick itself", picks & (a.TARGETS == 0))}
    for number, option in enumerate(offer.options if offer.operation == "choose" else (), 1):
        by_number = (a.VERBS == a.DO_CHOOSE) & (number == a.TOKENS)
        moves = a.VERBS == a.DO_SELL if option[0].operation == "sell" else by_number
        answers[str(number)] = describe_option(ruleset, option, deck), moves
    return answers | ({"decline": ("decline", a.VERBS == a.PASS)} if offer.may_decline else {})


class Answers:
    """Counts, by game and answer, the times that it was open beside another, and that it was then given."""

    def __init__(self, table: Table, games: int) -> None:
        self._answers = answers_in(table.ruleset)
        self.open, self.given = np.zeros((2, games, len(self._answers)), np.int64)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        public = games.states["public"]
        asked = np.flatnonzero(public["phase"][turns.games] == c.CHOOSE) if self._answers else ()
        if not len(asked):
            return
        rows, masks, actions = turns.games[asked], turns.masks[asked], actions[asked]
        cards, places = public["card"][rows], public["offer"]["effect"][rows]
        for slot, answer in enumerate(self._answers):
            free = (masks & answer.moves).any(axis=1) & (masks & ~answer.moves).any(axis=1)
            free &= (cards == answer.card) & (places == answer.place)
            self.open[rows, slot] += free
            self.given[rows, slot] += free & answer.moves[actions]


def sums(answers: Answers, kept: Array) -> dict[str, Any]:
    return {"answer_given": shares(answers.given[kept], answers.open[kept])} if answers.open.shape[1] else {}


def part(match: MatchResult) -> Part:
    cards, answers, given = match.table.ruleset.cards, answers_in(match.table.ruleset), match["answer_given"]
    pieces = [Piece(slot, answer.key, cards[answer.card][2].title) for slot, answer in enumerate(answers)]
    figures, grid = listing(
        "Each answer",
        "Card",
        pieces,
        {"answer": ("Answer", [answer.words for answer in answers]), "given": ("Given, when open", given)},
        "Of the times that a seat could give this answer or another. A dash means that no seat could.",
    )
    checks = [
        Check(
            f"{key}.given",
            given[slot],
            f"The answer is to {answers[slot].words} in {given[slot]} of the times that another is open.",
            above=Flag(
                _NEARLY_ALWAYS,
                f"The card {title} is hardly a choice.",
                f"Bring its answers closer in worth, in {key.rsplit('.', 2)[0]}.effects.",
            ),
            subject="offers",
        )
        for slot, key, title in pieces
        if not key.endswith(".another")  # Whom to pick is still a choice.
    ]
    return Part("offers", "Choices on cards", {"by_answer": figures}, [grid], checks)
