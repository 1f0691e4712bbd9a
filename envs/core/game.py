"""The small description of a game that environments, bots, training and the CLI are written against."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from commonground.envs.core.drivers import Drivers, Engine, drivers_for
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.layout import Layout
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import Ruleset, RulesetSource

if TYPE_CHECKING:
    from PIL.Image import Image

View = dict[str, Any]


def on_first_use(function: str) -> Callable[..., Any]:
    """A "module:function" that is imported only when called, which keeps starting a game quick."""
    resolved = cache(lambda: resolve_name(function))
    return lambda *arguments: resolved()(*arguments)


class Options(BaseModel):
    """Base of each game's options. Field descriptions become CLI help and docs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    players: int

    def pack(self, ruleset: Any) -> Array:
        """The options as a length-1 array of the game's `public.setup` record."""
        raise NotImplementedError


class Position(NamedTuple):
    """All that one seat knows, as length-1 record arrays: what a view is read into."""

    table: "Table"
    public: Array
    private: Array
    seat: int
    filled: tuple[str, ...] = ()  # Optional fields that the view left out.


class LyingLow(NamedTuple):
    overt_actions: Array  # By action: whether it shows the hidden role for what it is.
    elapsed: Callable[[Array], Array]  # observations -> [row]: the share of the game that has gone by.
    plan_slice: str  # Always 0 in real games. In training it tells a seat that it is being held back.


@dataclass(frozen=True)
class TrainingHints:
    """What helps a learner in this game. Functions of `states` take finished games and the packed rules."""

    # (rules, states) -> [game, seat]: how well each seat did, from 0 to 1. The headline "win".
    wins: Callable[[Array, Array], Array]
    # Relative weights of option values in training that covers every option.
    option_mix: Mapping[str, Mapping[Any, float]] = field(default_factory=dict)
    # (rules, states) -> named means, for TensorBoard.
    summary: Callable[[Array, Array], dict[str, float]] = lambda rules, states: {}
    # (rules, states) -> [game, seat]: the rewards brought to about 0 to 1, where they are not already.
    scaled_rewards: Callable[[Array, Array], Array] | None = None
    # (rules, states) -> [game, seat]: a smooth extra reward, annealed to zero.
    shaping: Callable[[Array, Array], Array] | None = None
    # (rules, states) -> [game, seat, forecast_count]: facts of the ending for extra heads to predict.
    forecasts: Callable[[Array, Array], Array] | None = None
    forecast_count: int = 0
    # observations -> [row, MAX_SEATS + 1]: which relative seats, or last nobody, may hold the last role.
    suspects: Callable[[Array], Array] | None = None
    # observations -> [row]: where the hidden role loses by being found out, and should first learn to hide.
    needs_cover: Callable[[Array], Array] | None = None
    # (observations, masks): make the hidden role's rows look like an ordinary seat's, in place.
    disguise: Callable[[Array, Array], None] | None = None
    # (setups, amounts): make games harder for the first role, in place. Used in training only.
    handicap: Callable[[Array, Array], None] | None = None
    # The observation's slice that holds the observer's role. With it, each role can have its own network.
    role_slice: str | None = None
    # How the hidden role can lie low, so that self-play explores that plan too.
    lying_low: LyingLow | None = None
    # Default training config values for this game.
    config: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Parts:
    """What a game brings to the other layers. Each is "module:name", imported on first use, and optional."""

    view_model: str | None = None  # The pydantic model of a view, for `schema` and the HTTP API's docs.
    bots: str | None = None  # By name, a function of (game, name, seed) that makes a scripted bot.
    panel: str | None = None  # A `Panel` of trained bots.
    web_table: str | None = None  # The Path of a JavaScript module that draws the table.
    onnx: str | None = None  # (inputs, table) -> Encoding.
    metrics: str | None = None  # A `GameMetrics`.
    balance: str | None = None  # A subclass of `Analysis`, for the game's own sections of the report.
    bluffing: str | None = None  # A subclass of `Benchmark`.
    exact: str | None = None  # `evaluation.exact`, for the one game that it solves.


_NEEDED = {
    "view_model": "model of its view, so it has no schema",
    "onnx": "ONNX encoding, so its bots cannot be exported",
    "bluffing": "bluffing benchmark",
    "exact": "exact answers: it is too large to solve, or brings no solver",
}


@dataclass(frozen=True, eq=False)
class Game:
    """All that the shared code knows of a game. docs/adding-a-game.md explains each field."""

    name: str  # As typed on the command line.
    title: str
    env_name: str
    roles: tuple[str, ...]  # Indexed by `private.role`. A second role is the hidden adversary.
    seat_counts: range
    options: type[Options]
    ruleset: type[Ruleset]
    engine: Engine
    # For each action, the named parts whose scores add up to its logit, so that actions share learning.
    action_parts: Sequence[tuple[str, ...]]
    hints: TrainingHints
    # (table, public, private, seat, legal) -> view. A spectator has no private record and no seat.
    write_view: Callable[["Table", Any, Any, int | None, list[str]], View]
    # Checks a view that may come from anywhere, or raises an InputError that names the field.
    read_view: Callable[[Any], Position]
    # (table, public) -> result, once the game is over.
    write_result: Callable[["Table", Any], dict[str, Any]]
    describe_event: Callable[["Table", Any], str]
    # Both take a view, and for spectators every seat's view too, to show their secrets.
    draw_text: Callable[[View, Sequence[View]], str]
    draw_picture: Callable[[View, Sequence[View]], "Image"] | None = None
    parts: Parts = Parts()

    @cached_property
    def drivers(self) -> Drivers:
        return drivers_for(self.engine)

    @property
    def package(self) -> str:
        """The name as files and folders spell it."""
        return self.name.replace("-", "_")

    @property
    def layout(self) -> Layout:
        return self.engine.layout

    @property
    def action_count(self) -> int:
        return len(self.action_parts)

    def table(self, ruleset: RulesetSource = None, **options: Any) -> "Table":
        plain = {
            key: value.item() if isinstance(value, np.generic) else value for key, value in options.items()
        }
        return Table(self, validated(self.options, plain, f"{self.name} options"), self.ruleset.load(ruleset))

    def part(self, name: str) -> Any:
        """What the field `name` of `parts` points to, or None if the game has no such part."""
        reference = getattr(self.parts, name)
        return None if reference is None else resolve_name(reference)

    def require(self, name: str) -> Any:
        """The same, for a verb that cannot do without it."""
        if getattr(self.parts, name) is None:
            raise InputError(f"{self.name} has no {_NEEDED[name]}.")
        return self.part(name)


@dataclass(frozen=True, eq=False)
class Table:
    """A game with its options and ruleset: all that is settled before the deal."""

    game: Game
    options: Any
    ruleset: Any

    @property
    def players(self) -> int:
        return int(self.options.players)

    @cached_property
    def rules(self) -> Array:
        rules: Array = self.ruleset.pack()
        return rules

    @cached_property
    def setup(self) -> Array:
        setup: Array = self.options.pack(self.ruleset)
        return setup

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        names: tuple[str, ...] = self.ruleset.name_actions()
        return names

    @cached_property
    def action_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.action_names)}

    def names_of(self, mask: Array) -> list[str]:
        return [self.action_names[action] for action in np.flatnonzero(mask).tolist()]

    def look(self, public: Array, private: Array, seats: Array) -> tuple[Array, Array]:
        """Observations and boolean masks of seats, from what each of them knows."""
        observations = np.empty((len(seats), self.game.layout.size), np.int8)
        masks = np.empty((len(seats), self.game.action_count), np.int8)
        self.game.drivers.look(self.rules, public, private, seats, self.game.layout.named(observations), masks)
        return observations, masks.view(np.bool_)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.game, self.options, self.ruleset)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Table":
        return self
