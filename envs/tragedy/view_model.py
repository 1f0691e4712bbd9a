"""The shape of a view: what the JSON Schema is generated from. Descriptions here are its documentation."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from commonground.envs.core.records import MAX_SEATS
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.options import TragedyOptions

Card = Annotated[int, Field(ge=0, le=c.MAX_NUMBER)]
Cards = Annotated[list[Card], Field(max_length=c.MAX_DECK)]
SeatNumber = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
RoundCount = Annotated[int, Field(ge=0, le=c.MAX_DECK)]
Cows = Annotated[int, Field(ge=0, le=c.MAX_DECK * c.MAX_NUMBER)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ConductModel(Part):
    """A seat's words against its cards in earlier rounds."""

    claims: RoundCount = Field(description=c.CONDUCT["claims"])
    lies: RoundCount = Field(description=c.CONDUCT["lies"])
    overstated: Cows = Field(description=c.CONDUCT["overstated"])
    understated: Cows = Field(description=c.CONDUCT["understated"])


class DummyModel(Part):
    """The shown cards of the solo game's dummy, in any order."""

    common: Cards = Field(description="Shown cards that stayed in the common, or were banked from it.")
    lost: Cards = Field(description="Shown cards that ran from a full common.")
    unseen: Cards | None = Field(None, description="The deck less its shown cards. Computed if left out.")


class SeatModel(DummyModel):
    """One seat's shown cards, in any order, and what it has done this round."""

    private: Cards = Field(description="Shown cards in its private pasture.")
    placed: Literal["private", "common"] | None = Field(description="Where this round's card lies face down.")
    claim: Card | None = Field(description="The number that it claimed this round, if any.")
    score: int | None = Field(None, description="Of shown cards, with bonuses earned. Computed if left out.")
    conduct: ConductModel | None = Field(None, description="Zeros if left out.")


class ViewModel(Part):
    """All that one seat knows in The Tragedy of the Commons. Seats are numbered clockwise from 0."""

    model_config = ConfigDict(title="Tragedy view")

    version: Literal[1]
    game: Literal["tragedy"]
    options: TragedyOptions
    rules: dict[str, JsonValue] = Field({}, description="Rule values that differ from the default ruleset.")
    seat: SeatNumber = Field(description="Whose view this is.")
    card: Card | None = Field(description="Its card this round, in hand or face down; null until drawn.")
    round: int = Field(ge=1, le=c.MAX_DECK, description="From 1; the last round once the game is over.")
    rounds: int | None = Field(None, description="The length of the game. Computed if left out.")
    phase: Literal["place", "claim", "over"]
    to_act: SeatNumber | None = Field(description="Null once the game is over.")
    start_seat: SeatNumber = Field(description="Who places first this round.")
    private_limit: int | None = Field(None, description="Computed if left out.")
    common_limit: int | None = Field(None, description="At this table. Computed if left out.")
    common_cows: int | None = Field(
        None, description="Shown cows that count against the common's limit. Computed if left out."
    )
    busts: RoundCount | None = Field(
        None, description="Rounds in which the common overflowed. If left out, the fewest possible."
    )
    seats: list[SeatModel] = Field(min_length=1, max_length=MAX_SEATS, description="In seat order.")
    dummy: DummyModel | None = Field(None, description="With one seat only.")
    legal: list[Annotated[str, Field(max_length=20)]] | None = Field(
        None, max_length=len(c.ACTIONS), description="This seat's moves now. Computed if left out."
    )
    result: dict[str, JsonValue] | None = Field(None, description="Once the game is over.")
