"""The options of a Tragedy table."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Options
from commonground.envs.core.records import Array, blank
from commonground.envs.tragedy.constants import NUMBERS
from commonground.envs.tragedy.records import Setup
from commonground.envs.tragedy.ruleset import TragedyRuleset

PRINTED_SEATS = 4  # The ruleset states the common's limits for this many.
# By seat, a trained bot's temperature: from 1 for an expert to 12 for a first game. The start seat is by lot.
_TEMPERATURES = {
    "family": (7, 12, 4, 12, 7, 4),
    "hobby": (4, 1, 7, 2, 2, 4),
    "expert": (),
    "cutthroat": (2, 1, 1, 2, 1, 1),
}


class TragedyOptions(Options):
    players: int = Field(4, ge=1, le=6, description="Seats at the table. One seat plays beside a dummy.")
    limit: Annotated[Literal["game", "round"], BeforeValidator(plain_name)] = Field(
        "game", description="The common's limit: game (it fills up) or round (it is emptied every round)."
    )
    private_bonus: bool = Field(False, description="Points for placing enough cards in the private pasture.")
    common_bonus: bool = Field(False, description="Points for placing enough cards in the common.")
    face_cards: bool = Field(False, description="Add cards worth 0 cows, and a round for each.")
    low_deck: bool = Field(False, description="Two each of 1 to 5, with lower limits.")
    talk: bool = Field(False, description="After placing, a seat may claim a number for its card.")
    reward: Annotated[Literal["win", "score"] | None, BeforeValidator(plain_name)] = Field(
        None, description="win (a share of the win; the default) or score (always, with one seat)."
    )
    group: Annotated[Literal["family", "hobby", "expert", "cutthroat"], BeforeValidator(plain_name)] = Field(
        "expert", description="Who plays: family, hobby, expert or cutthroat. They differ in skill."
    )

    @model_serializer(mode="wrap")
    def _experts_go_without_saying(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored files with no group are of experts, and equal new ones."""
        return {name: value for name, value in dump(self).items() if (name, value) != ("group", "expert")}

    def temperatures(self) -> Sequence[float]:
        return _TEMPERATURES[self.group]

    @model_validator(mode="after")
    def _settle_the_reward(self) -> Self:
        object.__setattr__(self, "reward", "score" if self.players == 1 else self.reward or "win")
        return self

    def pack(self, ruleset: TragedyRuleset) -> Array:
        deck, low = ruleset.deck, "low_deck_" * self.low_deck
        cards = (deck.low_cards if self.low_deck else deck.cards) + [0] * deck.face_cards * self.face_cards
        grazers = ruleset.common.solo_seats if self.players == 1 else self.players
        setup = blank(Setup)
        for name, value in self.model_dump(exclude={"limit", "reward", "group"}).items():
            setup[name] = value
        setup["round_limit"] = self.limit == "round"
        setup["score_reward"] = self.reward == "score"
        setup["deck"] = np.bincount(cards, minlength=NUMBERS)
        setup["deck_size"] = len(cards)
        setup["rounds"] = len(cards) - deck.discards
        setup["private_limit"] = getattr(ruleset.private, f"{low}limit")
        setup["common_limit"] = getattr(ruleset.common, f"{low}{self.limit}_limit") * grazers // PRINTED_SEATS
        return setup
