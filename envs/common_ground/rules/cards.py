"""Cards and Agendas as a ruleset writes them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer

from commonground.envs.common_ground.constants import KINDS, MAX_CONDITIONS, MAX_EFFECTS
from commonground.envs.common_ground.language.conditions import Condition, normalised
from commonground.envs.common_ground.language.effects import (
    MAX_LENGTH,
    ParsedEffect,
    parse_checked,
    parse_effect,
)
from commonground.envs.core.errors import suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.ruleset import Section

# Values of the agendas section that a goal may name in place of a number.
AGENDA_NUMBERS = (
    *("sanctuary_assets", "heartland_lead", "smokestack_rounds"),
    *("bulwark_assets", "commons_seizures", "commons_first_by"),
)


def one_of(*words: str) -> Any:
    """Validates a word that may be typed in any case."""

    def check(word: Any) -> Any:
        word = plain_name(word)
        if word not in words:
            raise ValueError(f"{word!r:.40} is not one of {', '.join(words)}.{suggestion(str(word), words)}")
        return word

    return BeforeValidator(check)


def _in_order(effects: list[str]) -> list[str]:
    parsed, antecedent = list(map(parse_checked, effects)), None
    if any(effect.operation == "draw" for effect in parsed[:-1]):
        raise ValueError("draw may only be a card's last effect.")
    if sum(len(effect.unfolded) for effect in parsed) > MAX_EFFECTS:
        raise ValueError(
            f"a card has {MAX_EFFECTS} effects at most, counting each offer and all that is in it."
        )
    for effect in parsed:
        if not effect.otherwise:
            antecedent = effect
        elif antecedent is None or not antecedent.all_conditions:
            raise ValueError("else must follow an effect with a condition or a target.")
        elif effect.of_the_table and antecedent.picks_seats:
            raise ValueError(f"{effect.operation} befalls the table, so it cannot be for the seats left out.")
        elif effect.on_fail != antecedent.on_fail:
            raise ValueError("an else and the effect before it are both on fail, or neither is.")
    return effects


def parse_goal(text: str) -> Condition:
    return Condition.parse(normalised(text), AGENDA_NUMBERS)


def _split_goals(goals: list[str]) -> list[str]:
    each = [str(parse_goal(part)) for goal in goals for part in normalised(goal).split(" and ")]
    if not 1 <= len(each) <= MAX_CONDITIONS:
        raise ValueError(f"an Agenda has 1 to {MAX_CONDITIONS} goals.")
    return each


Wording = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f\x7f]*$")]
Copies = Annotated[int, Field(ge=0, le=12)]
EffectText = Annotated[str, AfterValidator(lambda text: str(parse_effect(text)))]


class WeatherCard(Section):
    title: Wording
    copies: Copies = 1
    kinds: list[Annotated[str, one_of(*KINDS)]]
    severe: bool = False


class EffectCard(Section):
    title: Wording
    copies: Copies = 1
    effects: Annotated[list[EffectText], Field(max_length=MAX_EFFECTS), AfterValidator(_in_order)]

    @property
    def parsed_effects(self) -> list[ParsedEffect]:
        """As kernels number them: an offer is followed by the effects of its options."""
        return [effect for text in self.effects for effect in parse_checked(text).unfolded]


class AgendaCard(Section):
    title: Wording
    goals: Annotated[
        list[Annotated[str, Field(max_length=MAX_LENGTH)]],
        Field(max_length=MAX_CONDITIONS),
        AfterValidator(_split_goals),
    ]
    legacy: Annotated[int, Field(ge=0, le=30)] | None = None  # By default, agendas.legacy.

    @model_serializer(mode="wrap")
    def _without_null(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """TOML has none."""
        return {key: value for key, value in dump(self).items() if value is not None}
