"""The small description of a game that environments, bots, training and the CLI are written against."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from commonground.envs.core.drivers import Drivers, Engine, drivers_for
from commonground.envs.core.errors import InputError, UnknownOptionError, suggestion, validated
from commonground.envs.core.layout import Described, Layout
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
    """Base of each game's options. Field descriptions become CLI help and docs.

    Args:
        players: Seats at the table.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    players: int

    def pack(self, ruleset: Any) -> Array:
        """The options as a length-1 array of the game's `public.setup` record.

        Args:
            ruleset: The table's, in case an option depends on it.
        """
        raise NotImplementedError

    def temperatures(self) -> Sequence[float]:
        """By seat, how loosely a trained bot chooses, in a game whose observation tells no skill."""
        return ()


def option_flag(name: str) -> str:
    """`--baron` names a bot, so the table option of that name has a longer flag."""
    return "--baron-option" if name == "baron" else "--" + name.replace("_", "-")


class Position(NamedTuple):
    """All that one seat knows, as length-1 record arrays: what a view is read into.

    Args:
        table: The game with its options and ruleset.
        public: The public record.
        private: The seat's own record.
        seat: Its number.
        filled: Optional fields that the view left out.
        skill: The one that the view asks for, if it is less than an expert's.
    """

    table: "Table"
    public: Array
    private: Array
    seat: int
    filled: tuple[str, ...] = ()
    skill: str = ""


class PlayerTypes(NamedTuple):
    """How a learner plays seats of less skill."""

    # observations -> two [row]: the weights of its entropy and of its short-sighted aim, both 0 for an expert.
    faults: Callable[[Array], tuple[Array, Array]]
    appraisal: Callable[[Array], Array]  # observations -> [row]: the reward, if things stayed as they look.
    add_strangers: Callable[[Array, np.random.Generator], None]  # Gives some dealt seats any type, in place.


@dataclass(frozen=True)
class TrainingHints:
    """What helps a learner in this game. Functions of `states` take finished games and the packed rules.

    Args:
        wins: (rules, states) -> [game, seat]: how well each seat did, from 0 to 1. The headline "win".
        option_mix: Relative weights of option values in training that covers every option.
        summary: (rules, states) -> named means, for TensorBoard.
        scaled_rewards: (rules, states) -> [game, seat]: the rewards brought to about 0 to 1, where they are not
            already.
        shaping: (rules, states) -> [game, seat]: a smooth extra reward, annealed to zero.
        forecasts: (rules, states) -> [game, seat, forecast_count]: facts of the ending for extra heads to
            predict.
        forecast_count: How many those are.
        suspects: observations -> [row, MAX_SEATS + 1]: which relative seats, or last nobody, may hold the last
            role.
        needs_cover: observations -> [row]: where the hidden role loses by being found out, and should first
            learn to hide.
        disguise: (observations, masks): make the hidden role's rows look like an ordinary seat's, in place.
        handicap: (setups, amounts): make games harder for the first role, in place. Training picks amounts at
            which the first forecast is 0, so that must rise with them, and be 0 in an even game.
        reckless: (observations, actions) -> [row]: moves that are plainly bad.
        role_slice: The observation's slice that holds the observer's role. With it, each role can have its own
            network.
        before_endgame: observations -> [row]: where a hidden role that turns late still keeps its cover.
        draw_box: seed -> a ruleset as a designer might write it, for a policy that learns to read any.
        player_types: Where the observation tells a seat its own skill.
        wasteful: (observations, actions) -> [row]: moves that another legal move beats, if only just.
        config: Default training config values for this game.
    """

    wins: Callable[[Array, Array], Array]
    option_mix: Mapping[str, Mapping[Any, float]] = field(default_factory=dict)
    summary: Callable[[Array, Array], dict[str, float]] = lambda rules, states: {}
    scaled_rewards: Callable[[Array, Array], Array] | None = None
    shaping: Callable[[Array, Array], Array] | None = None
    forecasts: Callable[[Array, Array], Array] | None = None
    forecast_count: int = 0
    suspects: Callable[[Array], Array] | None = None
    needs_cover: Callable[[Array], Array] | None = None
    disguise: Callable[[Array, Array], None] | None = None
    handicap: Callable[[Array, Array], None] | None = None
    reckless: Callable[[Array, Array], Array] | None = None
    role_slice: str | None = None
    before_endgame: Callable[[Array], Array] | None = None
    draw_box: Callable[[int], Ruleset] | None = None
    player_types: PlayerTypes | None = None
    wasteful: Callable[[Array, Array], Array] | None = None
    config: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Parts:
    """What a game brings to the other layers. Each is "module:name", imported on first use, and optional.

    Args:
        view_model: The pydantic model of a view, for `schema` and the HTTP API's docs.
        bots: By name, a function of (game, name, seed) that makes a scripted bot.
        panel: A `Panel` of trained bots.
        web_table: The Path of a JavaScript module that draws the table.
        onnx: A `Reader`, which fills in the records from a view in an exported graph.
        metrics: A `GameMetrics`.
        balance: An `Analysis`: the game's own topics in the reports.
        bluffing: A subclass of `Benchmark`.
        exact: `evaluation.exact`, for the one game that it solves.
        playtests: A `ScoreSheet`: what people note of a game on cardboard.
        guide: A `Guide`: the rules, the moves and the ending in plain words.
        carry_over: (a network's own table, another) -> `CarryOver`, or None if it fits as it is.
    """

    view_model: str | None = None
    bots: str | None = None
    panel: str | None = None
    web_table: str | None = None
    onnx: str | None = None
    metrics: str | None = None
    balance: str | None = None
    bluffing: str | None = None
    exact: str | None = None
    playtests: str | None = None
    guide: str | None = None
    carry_over: str | None = None


_NEEDED = {
    "view_model": "model of its view, so it has no schema",
    "onnx": "reader of views for ONNX, so its bots cannot be exported",
    "bluffing": "bluffing benchmark",
    "playtests": "score sheet, so its playtests cannot be read",
    "exact": "exact answers: it is too large to solve, or brings no solver",
}


@dataclass(frozen=True, eq=False)
class Game:
    """All that the shared code knows of a game.

    Args:
        name: As typed on the command line.
        title: As reports show it.
        env_name: With its version, such as "tragedy_v0".
        roles: Indexed by `private.role`. A second role is the hidden adversary.
        seat_counts: The table sizes, of six seats at most.
        options: The model of a table's options.
        ruleset: The model of its rule values.
        engine: Its kernels and records.
        action_parts: For each action, the named parts whose scores add up to its logit, so that actions share
            learning.
        hints: What counts as a win, and what helps a learner.
        write_view: (table, public, private, seat, legal) -> view. A spectator has no private record and no
            seat.
        read_view: Checks a view that may come from anywhere, or raises an InputError that names the field.
        write_result: (table, public) -> result, once the game is over.
        describe_event: (table, event) -> a sentence.
        draw_text: (view, views of every seat for a spectator) -> the table as text.
        draw_picture: The same as a Pillow image, if the game draws one.
        parts: What it brings to the other layers.
        event_kinds: A name for each kind of event, for bots that read them.
        is_sealed: (public) -> whether the seats now choose unseen by each other, and so may all do it at once.
        no_op: The one action of a seat that is not asked, where an API needs one. It is never played.
        name_actions: (ruleset) -> a name for each action.
        successor: The same game on the same states, with larger spaces.
        outgrown_by: (ruleset) -> what it has that needs the successor, in words; empty if nothing does.
        cannot_seat: (options) -> the players that need the successor, in words; empty if none do.
        described_parts: By name, the action parts that are scored by what the observation says they do.
        unread: Slices that our network's layers leave out, such as those that only describe parts.
        read_json: A quicker `read_view`, of a view's JSON text. None leaves it to `read_view`.
    """

    name: str
    title: str
    env_name: str
    roles: tuple[str, ...]
    seat_counts: range
    options: type[Options]
    ruleset: type[Ruleset]
    engine: Engine
    action_parts: Sequence[tuple[str, ...]]
    hints: TrainingHints
    write_view: Callable[["Table", Any, Any, int | None, list[str]], View]
    read_view: Callable[[Any], Position]
    write_result: Callable[["Table", Any], dict[str, Any]]
    describe_event: Callable[["Table", Any], str]
    draw_text: Callable[[View, Sequence[View]], str]
    draw_picture: Callable[[View, Sequence[View]], "Image"] | None = None
    parts: Parts = Parts()
    event_kinds: Sequence[str] = ()
    is_sealed: Callable[[Any], bool] = lambda public: False
    no_op: int = 0
    name_actions: Callable[[Any], tuple[str, ...]] = lambda ruleset: ruleset.name_actions()
    successor: "Game | None" = None
    outgrown_by: Callable[[Any], str] = lambda ruleset: ""
    described_parts: Mapping[str, Described] = field(default_factory=dict)
    unread: Collection[str] = ()
    cannot_seat: Callable[[Any], str] = lambda options: ""
    read_json: Callable[[bytes], Position | None] = lambda text: None

    @cached_property
    def drivers(self) -> Drivers:
        return drivers_for(self.engine)

    @property
    def package(self) -> str:
        """The name as files and folders spell it."""
        return self.name.replace("-", "_")

    @property
    def versions(self) -> list["Game"]:
        """This one and its successors."""
        return [self, *(self.successor.versions if self.successor else ())]

    @property
    def layout(self) -> Layout:
        return self.engine.layout

    @property
    def action_count(self) -> int:
        return len(self.action_parts)

    def table(self, ruleset: RulesetSource = None, **options: Any) -> "Table":
        """A table of this game, checked. If it has outgrown this version, its `game` is a later one.

        Args:
            ruleset: A TOML file or a mapping of the rule values that differ.
            **options: The game's options.
        """
        if unknown := [name for name in options if name not in self.options.model_fields]:
            raise UnknownOptionError(
                " ".join(
                    f"{self.name} got an unexpected keyword argument {name!r:.60}, which is not a known key."
                    + suggestion(name, self.options.model_fields)
                    for name in unknown
                )
            )
        plain = {
            key: value.item() if isinstance(value, np.generic) else value for key, value in options.items()
        }
        return Table(self, validated(self.options, plain, f"{self.name} options"), self.ruleset.load(ruleset))

    def lacks_room_for(self, ruleset: Ruleset) -> str:
        """What a box has, at any table size, that needs the successor. So one version serves all its sizes.

        Args:
            ruleset: The box, or one size of it.
        """
        sizes = map(ruleset.at, self.seat_counts) if ruleset.unsized.by_seats else [ruleset]
        return next(filter(None, map(self.outgrown_by, sizes)), "")

    def part(self, name: str) -> Any:
        """One of `parts`, imported, or None if the game has none.

        Args:
            name: The field of `Parts`.
        """
        reference = getattr(self.parts, name)
        return None if reference is None else resolve_name(reference)

    def require(self, name: str) -> Any:
        """The same as `part`, but a game without it is refused in a sentence.

        Args:
            name: The field of `Parts`.
        """
        if getattr(self.parts, name) is None:
            raise InputError(f"{self.name} has no {_NEEDED[name]}.")
        return self.part(name)


@dataclass(frozen=True, eq=False)
class Table:
    """All that is settled before the deal. `find_game(name).table(...)` makes one.

    Args:
        game: The game.
        options: An instance of its `options`.
        ruleset: An instance of its `ruleset`. The table keeps it `at` its own size.
    """

    game: Game
    options: Any
    ruleset: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "ruleset", self.ruleset.at(self.players))
        fitting = next(
            game
            for game in self.game.versions
            if not (game.lacks_room_for(self.ruleset) or game.cannot_seat(self.options))
        )
        object.__setattr__(self, "game", fitting)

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
        return self.game.name_actions(self.ruleset)

    @cached_property
    def action_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.action_names)}

    def rule_changes(self) -> dict[str, Any]:
        """`ruleset.changes()` for a view, which would otherwise spend half its time on finding them."""
        changes: dict[str, Any] = json.loads(self._rule_changes)
        return changes

    @cached_property
    def _rule_changes(self) -> str:
        return json.dumps(self.ruleset.changes())

    def names_of(self, mask: Array) -> list[str]:
        """The names of the legal actions.

        Args:
            mask: One seat's.
        """
        return [self.action_names[action] for action in np.flatnonzero(mask).tolist()]

    def in_version(self, game: Game) -> "Table":
        """The same table with another version's observations and actions, or the first later one that fits.

        Args:
            game: A version of its game.
        """
        if game is self.game:
            return self
        if game not in self._versions:
            self._versions[game] = twin = Table(game, self.options, self.ruleset)
            vars(twin).update(rules=self.rules, setup=self.setup)
        return self._versions[game]

    @cached_property
    def _versions(self) -> dict[Game, "Table"]:
        return {}

    def look(self, public: Array, private: Array, seats: Array) -> tuple[Array, Array]:
        """Observations and boolean masks of seats, from what each of them knows.

        Args:
            public: Public records, a row for each seat.
            private: Those seats' own records.
            seats: Their numbers.
        """
        observations = np.empty((len(seats), self.game.layout.size), np.int8)
        masks = np.empty((len(seats), self.game.action_count), np.int8)
        self.game.drivers.look(self.rules, public, private, seats, self.game.layout.named(observations), masks)
        return observations, masks.view(np.bool_)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.game, self.options, self.ruleset)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Table":
        return self
