"""One config holds all that decides a training run. It is saved with the run, and `--config` reads it back."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import tomlkit
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, merged, plain_name, read_toml
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import exact_name, find_game
from commonground.training.upgrade import upgraded

_GENTLE_RATE = (1e-3, 5e-5)

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Word = Annotated[str, BeforeValidator(plain_name)]
OptionValue = Annotated[str, BeforeValidator(lambda value: plain_name(str(value)))]
# Values at even intervals from the start to the end, joined by straight lines. One number holds throughout.
Annealed = Annotated[
    tuple[Weight, ...],
    BeforeValidator(lambda value: (value, value) if isinstance(value, int | float) else value),
    Field(min_length=2, max_length=100),
]


def annealed(values: Sequence[float], remaining: float) -> float:
    return float(np.interp(1 - remaining, np.linspace(0, 1, len(values)), values))


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Ppo(_Section):
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = Field([192, 128], min_length=1, max_length=8)
    games_per_batch: int = Field(384, ge=2, le=100_000)
    minibatch: int = Field(2048, ge=2)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: Annealed = (1e-3, 1e-4)
    entropy: Annealed = (0.03, 0.012)
    # The share of the decisions that a pass uses, drawn by how much each has to teach.
    kept_share: float = Field(1.0, gt=0, le=1)
    gae_lambda: Share = 0.9
    clip: float = Field(0.2, gt=0, le=10)
    value_weight: Weight = 0.5


class Aids(_Section):
    """Help for early learning. All of it fades to nothing by the share `until` of the run."""

    shaping: Weight = 1.0  # With it come a handicap, and a charge for moves that are plainly bad.
    cover: Weight = 0.0  # The penalty for each nat that a move gives away, where the hidden role must hide.
    until: float = Field(0.7, gt=0, le=0.95)


class League(_Section):
    snapshot_share: Share = 0.15  # Of games in which some seats go to a past policy,
    style_share: Share = 0.15  # and to scripted bots.
    styles: dict[Word, list[str]] = Field(default_factory=dict)  # Bots by role.
    # Of games, once the aids are over, in which the hidden role goes to a second network that keeps its cover.
    rival_share: float = Field(0.0, ge=0, le=0.9)


class OptionMix(BaseModel):
    """By option, the weight of each value."""

    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, dict[OptionValue, Weight]]

    others: Share = 1.0  # The chance that an option with no weights here is drawn by the game's own.

    @property
    def weights(self) -> dict[str, dict[str, float]]:
        return {plain_name(option): weights for option, weights in self.__pydantic_extra__.items()}


class TrainConfig(_Section):
    """All that decides a training run. A run's config.toml lists every key with its value.

    Args:
        version: Of the format. Earlier ones are upgraded as they are read.
        game: Its name.
        decisions: How many of its own the learner makes.
        seed: Makes the run repeatable.
        drawn_boxes: The share of games that are played at boxes drawn at random.
        start_from: A trained bot whose weights to begin with.
        network: "module:factory" of your own network, in place of `ppo.hidden`.
        lone_role: Learn in only one seat of this role; `frozen` fills all the others.
        forbid: Actions that the learner may not take, as patterns.
        checkpoint_every: In decisions.
        evaluation_games: Against fixed bots, at each checkpoint.
        device: Where updates run: "cpu" or "cuda".
        threads: For updates.
        options: Game options to hold.
        frozen: Roles that a fixed bot plays.
        ppo: The learner.
        aids: Help for early learning.
        league: Who else sits at the table.
        ruleset: Values that differ from the default ruleset.
        mix: How the options that are not held vary from game to game.
    """

    version: Literal[3] = 3
    game: str
    decisions: int = Field(3_000_000, ge=1, le=10**12)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    drawn_boxes: Share = 0.0
    start_from: str | None = None
    network: str | None = None
    lone_role: Word | None = None
    forbid: list[str] = Field(default_factory=list)
    checkpoint_every: int = Field(1_000_000, ge=1)
    evaluation_games: int = Field(256, ge=0, le=100_000)
    device: str = "cpu"
    threads: int = Field(1, ge=1, le=256)
    options: dict[str, Any] = Field(default_factory=dict)
    frozen: dict[Word, str] = Field(default_factory=dict)
    ppo: Ppo = Ppo()
    aids: Aids = Aids()
    league: League = League()
    ruleset: dict[str, Any] = Field(default_factory=dict)
    mix: OptionMix = OptionMix()

    @model_validator(mode="before")
    @classmethod
    def _of_any_version(cls, values: Any) -> Any:
        return upgraded(values) if isinstance(values, Mapping) else values

    def table(self) -> Table:
        return find_game(self.game).table(self.ruleset, **self.options)

    def learned_roles(self) -> list[str]:
        if self.lone_role is not None:
            return [self.lone_role]
        return [role for role in find_game(self.game).roles if role not in self.frozen]

    def to_toml(self) -> str:
        return tomlkit.dumps(self.model_dump(mode="json", exclude_none=True))


ConfigSource = PathLike | Mapping[str, Any] | TrainConfig | None


def config_values(source: ConfigSource) -> dict[str, Any]:
    """The values that a config sets. A ruleset named in a file is looked for beside that file."""
    if source is None or isinstance(source, Mapping):
        return upgraded(source or {}, "The training config")
    if isinstance(source, TrainConfig):
        return source.model_dump(exclude_unset=True)
    values = upgraded(read_toml(source), str(source))
    if isinstance(values.get("ruleset"), str):
        beside = Path(source).parent / values["ruleset"]
        values["ruleset"] = beside if beside.suffix or beside.is_file() else values["ruleset"]
    return values


def _defaults(game: Game, values: Mapping[str, Any]) -> Mapping[str, Any]:
    # A fresh network's first steps would undo most of what a trained one knows.
    gentle = {"ppo": {"learning_rate": _GENTLE_RATE}} if values.get("start_from") else {}
    return merged(game.hints.config, gentle)


def _version_for(game: Game, values: Mapping[str, Any]) -> Game:
    """A config may name a later version than its ruleset needs. Drawn boxes and types need the last."""
    named, last, options = find_game(values.get("game", game)), game.versions[-1], values.get("options")
    only_there = last.hints.option_mix.keys() - game.hints.option_mix.keys()
    held = {name: options[name] for name in only_there & options.keys()} if isinstance(options, Mapping) else {}
    if values.get("drawn_boxes") or game.table(**held).options != game.table().options:
        return last
    return named if named in game.versions else game


def build_config(game: Game, values: Mapping[str, Any], source: str = "The training config") -> TrainConfig:
    """The game's training defaults with `values` over them, checked."""
    if not re.fullmatch(rf"{game.package}(_v\d)?", str(plain_name(values.get("game", game.name)))):
        raise InputError(f"{source} is for {values['game']}, not for {game.name}.")
    ruleset: RulesetSource = values.get("ruleset")
    settled = {
        "game": exact_name(_version_for(game, values)),
        "ruleset": game.ruleset.load(ruleset).changes(),
    }
    values = {"seed": checked_seed(None), **merged(_defaults(game, values), values), **settled}
    config = validated(TrainConfig, values, source, TrainConfig(game=game.name).model_dump())
    options = dict(config.table().options)
    for role in [*config.frozen, *config.league.styles, *filter(None, [config.lone_role])]:
        if role not in game.roles:
            raise InputError(f"{source}: {game.name} has no {role}; its roles are {', '.join(game.roles)}.")
    if not config.learned_roles():
        raise InputError(f"{source}: every role is frozen, so there is nothing to learn.")
    if config.lone_role is not None and len(config.frozen) < len(game.roles):
        raise InputError(f"{source}: lone_role needs a frozen bot for each of {', '.join(game.roles)}.")
    if config.league.snapshot_share + config.league.style_share > 1:
        raise InputError(f"{source}: league.snapshot_share and league.style_share may total 1 at most.")
    can_rival = len(config.learned_roles()) > 1 and game.hints.role_slice and not config.network
    if config.league.rival_share and not can_rival:
        raise InputError(f"{source}: league.rival_share needs a run that learns two roles with our network.")
    if config.drawn_boxes and (config.forbid or config.table().game.hints.draw_box is None):
        raise InputError(f"{source}: drawn_boxes needs a game that draws boxes, and does not go with forbid.")
    _check_mix(config.table().game, config, source)
    given = {name: options[name] for name, value in config.options.items() if value is not None}
    return config.model_copy(update={"options": given})


def _check_mix(game: Game, config: TrainConfig, source: str) -> None:
    for option, weights in config.mix.weights.items():
        if option not in game.hints.option_mix:
            raise InputError(f"{source}: mix has {option!r:.40}; it takes {', '.join(game.hints.option_mix)}.")
        values = [plain_name(str(value)) for value in game.hints.option_mix[option]]
        if not set(weights) <= set(values) or not any(weights.values()):
            raise InputError(f"{source}: mix.{option} takes weights, not all 0, for {', '.join(values)}.")
