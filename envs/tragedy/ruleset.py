"""What a Tragedy ruleset may hold. `default.toml` explains each value."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from commonground.envs.core.records import MAX_SEATS, Array, blank
from commonground.envs.core.ruleset import Ruleset, Section
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.records import Rules

Cards = Annotated[
    list[Annotated[int, Field(ge=0, le=c.MAX_NUMBER)]], Field(min_length=1, max_length=c.MAX_DECK)
]
CardCount = Annotated[int, Field(ge=0, le=c.MAX_DECK)]
Limit = Annotated[int, Field(ge=0, le=1000)]
Points = Annotated[int, Field(ge=0, le=100)]


class DeckValues(Section):
    cards: Cards
    low_cards: Cards
    face_cards: CardCount
    discards: CardCount


class PrivateValues(Section):
    limit: Limit
    low_deck_limit: Limit


class CommonValues(Section):
    game_limit: Limit
    round_limit: Limit
    low_deck_game_limit: Limit
    low_deck_round_limit: Limit
    solo_seats: int = Field(ge=1, le=MAX_SEATS)


class BonusValues(Section):
    private_cards: int = Field(ge=1, le=c.MAX_DECK)
    private_points: Points
    common_cards: int = Field(ge=1, le=c.MAX_DECK)
    common_points: Points


class TragedyRuleset(Ruleset):
    default_file: ClassVar[Path] = Path(__file__).with_name("default.toml")
    often_by_seats: ClassVar[Sequence[str]] = ("private.limit", "common.game_limit", "common.round_limit")

    game: Literal["tragedy"]
    deck: DeckValues
    private: PrivateValues
    common: CommonValues
    bonus: BonusValues

    def pack(self) -> Array:
        rules, bonus = blank(Rules), self.bonus
        rules["bonus_cards"] = bonus.private_cards, bonus.common_cards
        rules["bonus_points"] = bonus.private_points, bonus.common_points
        return rules

    def name_actions(self) -> tuple[str, ...]:
        return c.ACTIONS

    @model_validator(mode="after")
    def _check_decks(self) -> Self:
        for key, cards in (("cards", self.deck.cards), ("low_cards", self.deck.low_cards)):
            if len(cards) <= self.deck.discards:
                raise ValueError(f"deck.discards must leave at least one of the {len(cards)} in deck.{key}.")
            if len(cards) + self.deck.face_cards > c.MAX_DECK:
                raise ValueError(f"deck.{key} and deck.face_cards may total {c.MAX_DECK} cards at most.")
        return self
