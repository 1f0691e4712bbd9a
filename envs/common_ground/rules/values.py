"""What a Common Ground ruleset may hold. `default.toml` explains each value."""

from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    TypeAdapter,
    model_validator,
)

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import Condition, naming
from commonground.envs.common_ground.language.effects import ParsedEffect, parse_place
from commonground.envs.common_ground.rules.cards import (
    AgendaCard,
    EffectCard,
    WeatherCard,
    Wording,
    one_of,
    parse_goal,
)
from commonground.envs.core.errors import suggestion
from commonground.envs.core.files import read_toml
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.core.ruleset import Ruleset, Section

DEFAULT_FILE = Path(__file__).parents[1] / "default.toml"
MAX_DRAW_CARDS = 4
_MOST_STORY_EVENTS = 108  # Of a step's log, what is left for one round's cards.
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


def spare_key(slot: int) -> str:
    """Of an empty slot. No asset's key can have the hyphen."""
    return f"spare{slot}" if slot < c.ASSET_SLOTS else f"spare-{slot}"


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


class Agenda(NamedTuple):
    """As it is played: every goal has its number."""

    key: str
    title: str
    goals: list[Condition]
    legacy: int


@cache
def _printed_agendas() -> dict[str, Any]:
    agendas = read_toml(DEFAULT_FILE)["agendas"]
    return {key: agendas[key] for key in c.AGENDAS}


class AgendaValues(Section):
    """Beside these values, it holds a table for each Agenda."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[Key, AgendaCard]

    legacy: Amount
    sanctuary_assets: Amount
    heartland_lead: Amount
    smokestack_rounds: Amount
    bulwark_assets: Amount
    commons_seizures: Amount
    commons_first_by: Round

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        for key, value in values.items() if isinstance(values, Mapping) else ():
            if key not in cls.model_fields and not isinstance(value, Mapping | AgendaCard):
                raise ValueError(f"{key!s:.60} is not a known key.{suggestion(str(key), cls.model_fields)}")
        return values

    @model_validator(mode="after")
    def _check_count(self) -> Self:
        if not 1 <= len(self.__pydantic_extra__) <= c.MAX_AGENDAS:
            raise ValueError(f"a box holds 1 to {c.MAX_AGENDAS} Agendas, not {len(self.__pydantic_extra__)}.")
        return self

    def in_play(self, cards: Mapping[str, AgendaCard]) -> list[Agenda]:
        """The printed ones first, in their order, and then the others by key."""
        keys = [key for key in c.AGENDAS if key in cards] + sorted(cards.keys() - set(c.AGENDAS))
        return [
            Agenda(
                key,
                card.title,
                [parse_goal(goal).with_numbers(vars(self)) for goal in card.goals],
                self.legacy if card.legacy is None else card.legacy,
            )
            for key, card in ((key, cards[key]) for key in keys)
        ]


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
    default_file: ClassVar[Path] = DEFAULT_FILE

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
        """The asset in each slot. Ours keep theirs, and added ones fill the others in alphabetical order.

        There are v0's 16 slots while each group fits its own. Otherwise there are 24, for any asset.
        """
        keys: list[str] = []
        for dirty, ours, slots in (
            (True, c.DIRTY_ASSETS, c.DIRTY_SLOTS),
            (False, c.OTHER_ASSETS, _OTHER_SLOTS),
        ):
            own = self._of_group(dirty)
            added = iter(key for key in own if key not in ours)
            for key in (*ours, *[""] * (slots - len(ours))):
                keys.append(key if key in own else next(added, ""))
        if surplus := sorted(self.assets.keys() - set(keys)):
            keys += [""] * (c.MAX_ASSETS - c.ASSET_SLOTS)
            empty = [slot for slot in reversed(range(c.MAX_ASSETS)) if not keys[slot]]
            for slot, key in zip(empty, surplus, strict=False):
                keys[slot] = key
        return tuple(key or spare_key(slot) for slot, key in enumerate(keys))

    @cached_property
    def agenda_cards(self) -> list[Agenda]:
        """In the order that kernels number them."""
        return self.agendas.in_play(self.agendas.__pydantic_extra__)

    @cached_property
    def agenda_keys(self) -> tuple[str, ...]:
        return tuple(agenda.key for agenda in self.agenda_cards)

    def agenda(self, key: str) -> Agenda:
        return self.agenda_cards[self.agenda_keys.index(key)]

    def under(self, terms: Mapping[str, int]) -> Self:
        """With a view's `terms` in place of the printed prices, to tell what a move costs. Unchecked."""
        changes: dict[str, Any] = {"assets": dict(self.assets)}
        for key, value in terms.items():
            section, *piece, name = key.split(".")
            holder, place = (changes["assets"], piece[0]) if piece else (changes, section)
            holder[place] = holder.get(place, getattr(self, section)).model_copy(
                update={name.replace("yield", "income"): value}
            )
        return self.model_copy(update=changes) if terms else self

    @cached_property
    def printed_agendas(self) -> list[Agenda]:
        """With this ruleset's numbers."""
        return self.agendas.in_play({key: AgendaCard(**card) for key, card in _printed_agendas().items()})

    @cached_property
    def has_printed_agendas(self) -> bool:
        """Those six and no others, under any titles."""
        own, printed = (
            [agenda._replace(title="") for agenda in each] for each in (self.agenda_cards, self.printed_agendas)
        )
        return own == printed

    @cached_property
    def effects(self) -> list[ParsedEffect]:
        """Of every card."""
        return [effect for _, _, card in self.cards for effect in getattr(card, "parsed_effects", ())]

    def effects_of(self, key: str | None) -> list[ParsedEffect]:
        """Of the card with this key. Weather, and a key that is no card's, have none."""
        card = next((card for _, its_key, card in self.cards if its_key == key), None)
        return card.parsed_effects if isinstance(card, EffectCard) else []

    def has_effect(self, operation: str) -> bool:
        return operation in self._operations

    @cached_property
    def _operations(self) -> set[str]:
        return {effect.operation for effect in self.effects}

    @cached_property
    def beyond_v0(self) -> str:
        """What it has that common_ground_v0 cannot show a policy, if anything."""
        if len(self.asset_keys) > c.ASSET_SLOTS:
            return f"more than {c.DIRTY_SLOTS} dirty or {_OTHER_SLOTS} other assets"
        if self._dirty_tiles() > c.V0_DIRTY_TILES:
            return f"more than {c.V0_DIRTY_TILES} dirty tiles"
        if not self.has_printed_agendas:
            return "Agendas of its own"
        return next((f"the effect '{effect}'" for effect in self.effects if not effect.is_plain), "")

    @cached_property
    def beyond_v1(self) -> str:
        return next((f"the offer '{effect}'" for effect in self.effects if effect.options), "")

    @cached_property
    def cards(self) -> list[tuple[str, str, WeatherCard | EffectCard]]:
        """Deck, key and card, in the order that kernels number them; a file's own order plays no part."""
        return [(deck, key, card) for deck in c.DECKS for key, card in sorted(getattr(self, deck).items())]

    def _of_group(self, dirty: bool) -> list[str]:
        return sorted(key for key, asset in self.assets.items() if (asset.heat == "dirty") == dirty)

    def _dirty_tiles(self) -> int:
        return sum(asset.supply for asset in self.assets.values() if asset.heat == "dirty")

    def _need_asset(self, key: str, asset: str) -> None:
        if asset not in self.assets:
            raise ValueError(f"{key}: there is no asset '{asset}'.{suggestion(asset, self.assets)}")

    @model_validator(mode="wrap")
    @classmethod
    def _read_in_its_own_words(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(values, Mapping):
            return validate(values)
        agendas, assets = values.get("agendas"), values.get("assets")
        # Older records and checkpoints hold a whole ruleset with no Agendas in it.
        if isinstance(agendas, Mapping) and agendas.keys() <= AgendaValues.model_fields.keys():
            values = {**values, "agendas": {**agendas, **_printed_agendas()}}
        with naming(assets if isinstance(assets, Mapping) else ()):
            return validate(values)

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
        if len(self.assets) > c.MAX_ASSETS:
            raise ValueError(
                f"assets: a box holds {c.MAX_ASSETS} at most, not {len(self.assets)}. "
                'To make room, list all that you keep, and say replace = ["assets"].'
            )
        if len(set(self.asset_keys)) < len(self.asset_keys):
            raise ValueError("assets: keys such as 'spare5' name the empty slots; choose another.")
        if self._dirty_tiles() > c.MAX_DIRTY_TILES:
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
        seen, draws, enders, chained, busiest = set(), 0, set(), 0, 0
        for deck, key, card in self.cards:
            if key in seen:
                raise ValueError(f"{deck}.{key}: another deck has a card with this key.")
            seen.add(key)
            effects = card.parsed_effects if isinstance(card, EffectCard) else []
            for effect in effects:
                if effect.operation == "spawn":
                    self._need_asset(f"{deck}.{key}.effects", effect.subject)
                if effect.on_fail and deck != "initiatives":
                    raise ValueError(f"{deck}.{key}.effects: only an Initiative can fail.")
            events = _most_events(effects)
            busiest = max(busiest, events)
            if effects and effects[-1].operation == "draw":
                if deck == "initiatives":
                    raise ValueError(f"{deck}.{key}.effects: an Initiative cannot draw, as Income is past.")
                draws += card.copies
                chained += 2 * card.copies * events  # Twice, across a reshuffle.
            elif card.copies:
                enders.add(deck)
        if draws > MAX_DRAW_CARDS:
            raise ValueError(f"scenarios and wildcards may hold {MAX_DRAW_CARDS} copies with draw at most.")
        if chained + busiest > _MOST_STORY_EVENTS:
            raise ValueError(
                "the cards with draw do too much for one round. Give them fewer effects or copies."
            )
        if "wildcards" not in enders or enders == {"wildcards"}:
            raise ValueError("wildcards, and the other decks together, each need a card without draw.")
        return self


def _most_events(effects: list[ParsedEffect]) -> int:
    """That a card can log: its draw, the Scenario that it replaces, each seat's account, and its effects."""
    costs = dict.fromkeys(("capital", "votes", "per_asset", "legacy", "give", "draw"), 0)
    costs |= dict.fromkeys(("destroy", "defend", "choose", "pick"), MAX_SEATS + 1)
    return 2 + MAX_SEATS + sum(costs.get(effect.operation, 1) for effect in effects)
