"""What a Common Ground ruleset may hold. `default.toml` explains each value."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, model_validator

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.cards import EffectCard, WeatherCard, Wording, one_of, parse_place
from commonground.envs.core.errors import suggestion
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.core.ruleset import Ruleset, Section

MAX_DRAW_CARDS = 4
_OTHER_SLOTS = c.ASSET_SLOTS - c.DIRTY_SLOTS

Key = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Amount = Annotated[int, Field(ge=0, le=30)]
Signed = Annotated[int, Field(ge=-30, le=30)]
Ppm = Annotated[int, Field(ge=100, le=2000)]
Round = Annotated[int, Field(ge=1, le=c.MAX_ROUNDS + 1)]
Roll = Annotated[int, Field(ge=2, le=13)]
Tokens = Annotated[int, Field(ge=1, le=c.MAX_TOKENS)]
Eras = Annotated[list[Annotated[int, Field(ge=-30, le=60)]], Field(min_length=3, max_length=3)]

_CAPITAL = TypeAdapter(Annotated[int, Field(ge=0, le=100, strict=True)])


def _one_or_by_place(value: Any) -> Any:
    """A union's own errors would name its branches. Equal entries are one number, so they share its hash."""
    if isinstance(value, list) and not 1 <= len(value) <= MAX_SEATS:
        raise ValueError(f"give one number, or a list of 1 to {MAX_SEATS}, clockwise from the first Narrator.")
    entries = [_CAPITAL.validate_python(entry) for entry in (value if isinstance(value, list) else [value])]
    return entries[0] if len(set(entries)) == 1 else entries


Capital = Annotated[int | list[int], BeforeValidator(_one_or_by_place)]


class SetupValues(Section):
    rounds: int = Field(ge=1, le=c.MAX_ROUNDS)
    ppm: Ppm
    capital: Capital
    votes: Amount
    unowned: list[Annotated[str, AfterValidator(lambda text: " ".join(parse_place(text)))]]


class DialValues(Section):
    second_era_round: Round
    third_era_round: Round
    free_seats: int = Field(ge=0, le=6)
    per_extra_seat: int = Field(ge=-10, le=10)
    asset_cap: Amount
    ice_loss: Amount
    per_tipping_token: Amount
    tipping_marks: list[Ppm] = Field(max_length=c.MAX_TIPPING_MARKS)
    danger: Ppm
    collapse: Ppm


class Baselines(Section):
    baron_off: Eras
    baron_on: Eras
    unmasking: Eras


class Difficulty(Section):
    easy: Signed
    standard: Signed
    hard: Signed


class StoryValues(Section):
    die: list[Annotated[str, one_of(*c.DISTRICTS, "narrator")]] = Field(min_length=6, max_length=6)
    repair: Amount
    wildcard_round: Round


class VoteValues(Section):
    max_tokens: Tokens
    margin: int = Field(ge=-1, le=12)
    dial: Signed
    legacy: Amount


class IncomeValues(Section):
    community: Amount
    votes: Amount
    later_votes: Amount
    later_round: Round


class ActionValues(Section):
    per_turn: int = Field(ge=1, le=4)
    defend_cost: Amount
    retire_cost: Amount
    fundraise: Amount


class CollectiveValues(Section):
    cost: Amount
    last_round: int = Field(ge=0, le=c.MAX_ROUNDS)
    needed: Roll
    easiest: Roll
    hardest: Roll
    full_rounds: int = Field(ge=0, le=c.MAX_ROUNDS)
    early_legacy: Amount


class BaronValues(Section):
    collapse_capital: int = Field(ge=0, le=1000)
    legacy: Amount


class ReckoningValues(Section):
    after_rounds: list[Annotated[int, Field(ge=1, le=c.MAX_ROUNDS)]]
    max_tokens: Tokens
    payoff: Amount
    legacy: Amount
    apology: Amount


class AgendaValues(Section):
    legacy: Amount
    sanctuary_assets: Amount
    heartland_lead: Amount
    smokestack_rounds: Amount
    bulwark_assets: Amount
    commons_seizures: Amount
    commons_first_by: Round


class Rulings(Section):
    smokestack_counts_community: bool = False
    known_baron_is_shunned: bool = False
    revealed_baron_pays_again: bool = False


class AssetValues(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    name: Wording
    kind: Annotated[str, one_of(*c.KINDS)]
    heat: Annotated[str, one_of(*c.HEATS)]
    cost: int = Field(ge=0, le=100)
    income: Amount = Field(alias="yield")
    legacy: Signed
    supply: Amount

    @model_validator(mode="after")
    def _dirty_means_seizable(self) -> Self:
        if (self.heat == "dirty") != (self.kind in c.DIRTY_KINDS):
            raise ValueError(f"heat is dirty for the kinds {', '.join(c.DIRTY_KINDS)}, and only for those.")
        return self


class RuleValues(Ruleset):
    game: Literal["common-ground"]
    setup: SetupValues
    dial: DialValues
    baselines: Baselines
    difficulty: Difficulty
    story: StoryValues
    vote: VoteValues
    income: IncomeValues
    actions: ActionValues
    collective: CollectiveValues
    baron: BaronValues
    reckoning: ReckoningValues
    agendas: AgendaValues
    rulings: Rulings = Rulings()
    assets: dict[Key, AssetValues]
    weather: dict[Key, WeatherCard]
    scenarios: dict[Key, EffectCard]
    initiatives: dict[Key, EffectCard]
    wildcards: dict[Key, EffectCard]

    @cached_property
    def asset_keys(self) -> tuple[str, ...]:
        """The asset in each slot. Ours keep theirs, and added ones fill the others in alphabetical order."""
        keys: list[str] = []
        for dirty, ours, slots in (
            (True, c.DIRTY_ASSETS, c.DIRTY_SLOTS),
            (False, c.OTHER_ASSETS, _OTHER_SLOTS),
        ):
            own = self._of_group(dirty)
            added = iter(key for key in own if key not in ours)
            for key in (*ours, *[""] * (slots - len(ours))):
                keys.append(key if key in own else next(added, f"spare{len(keys)}"))
        return tuple(keys)

    @cached_property
    def cards(self) -> list[tuple[str, str, WeatherCard | EffectCard]]:
        """Deck, key and card, in the order that kernels number them; a file's own order plays no part."""
        return [(deck, key, card) for deck in c.DECKS for key, card in sorted(getattr(self, deck).items())]

    def _of_group(self, dirty: bool) -> list[str]:
        return sorted(key for key, asset in self.assets.items() if (asset.heat == "dirty") == dirty)

    def _need_asset(self, key: str, asset: str) -> None:
        if asset not in self.assets:
            raise ValueError(f"{key}: there is no asset '{asset}'.{suggestion(asset, self.assets)}")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        dial, collective = self.dial, self.collective
        if not self.setup.ppm < dial.danger <= dial.collapse:
            raise ValueError("setup.ppm must be below dial.danger, and that at most dial.collapse.")
        if any(low >= high for low, high in pairwise([self.setup.ppm, *dial.tipping_marks])):
            raise ValueError("dial.tipping_marks must rise, starting above setup.ppm.")
        if dial.second_era_round > dial.third_era_round:
            raise ValueError("dial.second_era_round must be at most dial.third_era_round.")
        if collective.easiest > collective.hardest:
            raise ValueError("collective.easiest must be at most collective.hardest.")
        return self

    @model_validator(mode="after")
    def _check_assets(self) -> Self:
        if surplus := sorted(self.assets.keys() - set(self.asset_keys)):
            raise ValueError(
                f"assets.{surplus[0]}: a box holds {c.DIRTY_SLOTS} dirty and {_OTHER_SLOTS} others at most. "
                'To make room, list all that you keep, and say replace = ["assets"].'
            )
        if len(set(self.asset_keys)) < c.ASSET_SLOTS:
            raise ValueError("assets: keys such as 'spare5' name the empty slots; choose another.")
        if sum(asset.supply for asset in self.assets.values() if asset.heat == "dirty") > c.MAX_DIRTY_TILES:
            raise ValueError(f"assets: the dirty assets' supply may total {c.MAX_DIRTY_TILES} at most.")
        placed = [place.split()[0] for place in self.setup.unowned]
        for key in dict.fromkeys(placed):
            self._need_asset("setup.unowned", key)
            if placed.count(key) > self.assets[key].supply:
                raise ValueError(f"assets.{key}.supply must cover the {placed.count(key)} in setup.unowned.")
        return self

    @model_validator(mode="after")
    def _check_cards(self) -> Self:
        if len(self.cards) > c.MAX_CARDS:
            raise ValueError(f"{', '.join(c.DECKS)} may hold {c.MAX_CARDS} different cards at most.")
        seen, draws, enders = set(), 0, set()
        for deck, key, card in self.cards:
            if key in seen:
                raise ValueError(f"{deck}.{key}: another deck has a card with this key.")
            seen.add(key)
            effects = card.parsed_effects if isinstance(card, EffectCard) else []
            for effect in effects:
                if effect.operation == "spawn":
                    self._need_asset(f"{deck}.{key}.effects", effect.subject)
            if effects and effects[-1].operation == "draw":
                if deck == "initiatives":
                    raise ValueError(f"{deck}.{key}.effects: an Initiative cannot draw, as Income is past.")
                draws += card.copies
            elif card.copies:
                enders.add(deck)
        if draws > MAX_DRAW_CARDS:
            raise ValueError(f"scenarios and wildcards may hold {MAX_DRAW_CARDS} copies with draw at most.")
        if "wildcards" not in enders or enders == {"wildcards"}:
            raise ValueError("wildcards, and the other decks together, each need a card without draw.")
        return self
