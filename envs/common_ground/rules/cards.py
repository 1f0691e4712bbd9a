"""Cards as a ruleset writes them, and the small language of their effects."""

from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from commonground.envs.common_ground.constants import DISTRICTS, EFFECTS, KINDS, MAX_EFFECTS
from commonground.envs.core.errors import suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.ruleset import Section

GROUPS = (*KINDS, "dirty", "clean")
MAX_AMOUNT = 30
EFFECT_FORMS = "dial K, capital K, votes K, per_asset GROUP K, spawn ASSET DISTRICT, close, privatise or draw"


def one_of(*words: str) -> Any:
    """Validates a word that may be typed in any case."""

    def check(word: Any) -> Any:
        word = plain_name(word)
        if word not in words:
            raise ValueError(f"{word!r:.40} is not one of {', '.join(words)}.{suggestion(str(word), words)}")
        return word

    return BeforeValidator(check)


class ParsedEffect(NamedTuple):
    operation: str
    subject: str = ""  # The group of `per_asset`, or the asset of `spawn`.
    district: str = ""
    amount: int | None = None

    def __str__(self) -> str:
        amount = "" if self.amount is None else f"{self.amount:+d}"
        return " ".join(word for word in (self.operation, self.subject, self.district, amount) if word)


def parse_place(text: str) -> tuple[str, str]:
    """'Solar Farm Delta' is ('solar_farm', 'delta')."""
    asset, _, district = plain_name(text).rpartition("_")
    if not asset or district not in DISTRICTS:
        raise ValueError(f"{text!r:.60} should be an asset and then one of {', '.join(DISTRICTS)}.")
    return asset, district


def parse_effect(text: str) -> ParsedEffect:
    words = " ".join(text.lower().split()).replace("per asset", "per_asset").replace("per-asset", "per_asset")
    match words.split():
        case ["close" | "privatise" | "draw" as operation]:
            return ParsedEffect(operation)
        case ["dial" | "capital" | "votes" as operation, amount]:
            return ParsedEffect(operation, amount=_amount(amount))
        case ["per_asset", group, amount]:
            if group not in GROUPS:
                raise ValueError(f"{group!r:.40} is not one of {', '.join(GROUPS)}.")
            return ParsedEffect("per_asset", group, amount=_amount(amount))
        case ["spawn", *place]:
            return ParsedEffect("spawn", *parse_place(" ".join(place)))
    raise ValueError(
        f"{text!r:.60} is not an effect: use {EFFECT_FORMS}.{suggestion(words.split(' ')[0], EFFECTS)}"
    )


def _amount(word: str) -> int:
    try:
        amount = int(word)
    except ValueError:
        raise ValueError(f"{word!r:.20} should be a whole number.") from None
    if abs(amount) > MAX_AMOUNT:
        raise ValueError(f"an effect's amount is at most {MAX_AMOUNT} either way, not {word:.20}.")
    return amount


def _draw_comes_last(effects: list[str]) -> list[str]:
    if "draw" in effects[:-1]:
        raise ValueError("draw may only be a card's last effect.")
    return effects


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
    effects: Annotated[list[EffectText], Field(max_length=MAX_EFFECTS), AfterValidator(_draw_comes_last)]

    @property
    def parsed_effects(self) -> list[ParsedEffect]:
        return [parse_effect(text) for text in self.effects]
