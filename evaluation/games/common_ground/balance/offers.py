"""How the seats answer each card that offers a choice."""

from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import ParsedEffect
from commonground.envs.common_ground.rules.wording import describe_option
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import noted
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.lab.listing import listing
from commonground.evaluation.lab.topics import Survey, Told, Topic

OFFERS = Topic("offers", "Choices on cards", where=lambda table: bool(answers_in(table.ruleset)))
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


class _Answers:
    """Counts, by game and answer, the times that it was open beside another, and that it was then given."""

    def __init__(self, table: Table, games: int) -> None:
        self._answers = answers_in(table.ruleset)
        self.open, self.given = np.zeros((2, games, len(self._answers)), np.int64)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        public = games.states["public"]
        asked = np.flatnonzero(public["phase"][turns.games] == c.CHOOSE)
        if not len(asked):
            return
        rows, masks, actions = turns.games[asked], turns.masks[asked], actions[asked]
        cards, places = public["card"][rows], public["offer"]["effect"][rows]
        for slot, answer in enumerate(self._answers):
            free = (masks & answer.moves).any(axis=1) & (masks & ~answer.moves).any(axis=1)
            free &= (cards == answer.card) & (places == answer.place)
            self.open[rows, slot] += free
            self.given[rows, slot] += free & answer.moves[actions]


def answers(table: Table) -> list[Piece]:
    cards = table.ruleset.cards
    return [
        Piece(slot, each.key, cards[each.card][2].title) for slot, each in enumerate(answers_in(table.ruleset))
    ]


@OFFERS.add("An answer to {} is given, when another is open", over=answers, entry="{}.given", watcher=_Answers)
def answer_given(played: Played) -> Counts:
    return noted(played, _Answers, "given"), noted(played, _Answers, "open")


@OFFERS.checks
def checks(survey: Survey) -> list[Check]:
    figures, words = survey.focus, [each.words for each in answers_in(survey.table.ruleset)]
    return [
        Check(
            figures,
            f"{key}.given",
            f"The answer is to {words[slot]} in {figures[f'{key}.given']} of the times that another is open.",
            above=Flag(
                _NEARLY_ALWAYS,
                f"The card {title} is hardly a choice.",
                "Bring its answers closer in worth.",
                weight=0.5,
            ),
            subject="offers",
        )
        for slot, key, title in answers(survey.table)
        if not key.endswith(".another")  # Whom to pick is still a choice.
    ]


@OFFERS.section
def section(survey: Survey) -> Told:
    words = [each.words for each in answers_in(survey.table.ruleset)]
    by_answer, grid = listing(
        "Each answer",
        "Card",
        answers(survey.table),
        {"answer": ("Answer", words), "given": ("Given, when open", survey.focus["answer_given"])},
        "Of the times that a seat could give this answer or another. A dash means that no seat could.",
    )
    return Told({"by_answer": by_answer}, [grid])
