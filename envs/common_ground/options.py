"""The options of a Common Ground table."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from commonground.envs.common_ground.records import Setup
from commonground.envs.common_ground.rules.players import GROUPS
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Options
from commonground.envs.core.records import Array, blank

BARON_RECOMMENDED_FROM = 4


class CommonGroundOptions(Options):
    players: int = Field(5, ge=2, le=6, description="Seats at the table.")
    baron: bool | None = Field(None, description="Shuffle the Baron card in. On from four seats unless given.")
    difficulty: Annotated[Literal["easy", "standard", "hard"], BeforeValidator(plain_name)] = Field(
        "standard", description="How fast the Dial rises: easy, standard or hard."
    )
    talk: bool = Field(False, description="Seats make public, unbinding statements.")
    open_roles: bool = Field(False, description="Research control: every role is public from the start.")
    unmasking: bool = Field(False, description="Variant: being revealed ends the Baron's game.")
    ambition: float = Field(
        0.5, ge=0, le=1, description="Citizens' reward, from pure cooperation (0) to pure rivalry (1)."
    )
    group: Annotated[Literal["family", "hobby", "expert", "cutthroat"], BeforeValidator(plain_name)] = Field(
        "expert",
        description="Who plays: family, hobby, expert or cutthroat. Each seat is dealt a type from it.",
    )

    @model_validator(mode="after")
    def _one_source_of_ambition(self) -> Self:
        if self.group != "expert" and self.ambition != type(self).model_fields["ambition"].default:
            raise ValueError(f"the {self.group} group deals each seat its own ambition, so leave ambition out.")
        return self

    @model_serializer(mode="wrap")
    def _group_or_ambition(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored files with no group are of experts, and equal new ones. Other groups have no one ambition."""
        unsaid = "group" if self.group == "expert" else "ambition"
        return {name: value for name, value in dump(self).items() if name != unsaid}

    @model_validator(mode="after")
    def _settle_the_baron(self) -> Self:
        if self.baron is None:
            object.__setattr__(self, "baron", self.players >= BARON_RECOMMENDED_FROM)
        return self

    def pack(self, ruleset: CommonGroundRuleset) -> Array:
        setup = blank(Setup)
        numbers = {
            "difficulty": getattr(ruleset.difficulty, self.difficulty),
            "group": GROUPS.index(self.group),
        }
        for name, value in (dict(self) | numbers).items():
            setup[name] = value
        return setup
