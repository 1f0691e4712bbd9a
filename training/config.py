"""One config holds all that decides a training run. It is saved with the run, and `--config` reads it back."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, merged, plain_name, read_toml
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import exact_name, find_game

_GENTLE_RATE = (1e-3, 5e-5)

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Word = Annotated[str, BeforeValidator(plain_name)]
OptionValue = Annotated[str, BeforeValidator(lambda value: plain_name(str(value)))]
# A start and an end, between which the value moves in a straight line. One number holds throughout.
Annealed = Annotated[
    tuple[Weight, Weight],
    BeforeValidator(lambda value: (value, value) if isinstance(value, int | float) else value),
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Ppo(_Section):
    hidden: list[Annotated[int, Field(ge=1, le=4096)]] = Field([192, 128], min_length=1, max_length=8)
    role_networks: bool = False  # A network for each role, where the game has several.
    optimiser: Annotated[Literal["adam", "muon"], BeforeValidator(plain_name)] = "adam"
    bfloat16: bool = False  # For the hidden layers' arithmetic, on a CPU where that is faster.
    int8_frozen: bool = False  # Likewise for frozen bots, who make most of the moves in an attack.
    games_per_batch: int = Field(384, ge=2, le=100_000)
    minibatch: int = Field(2048, ge=2)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: Annealed = (1e-3, 1e-4)
    entropy: Annealed = (0.03, 0.012)
    entropy_by_verb: bool = False  # Even over the legal verbs, where plain entropy is even over the actions.
    hidden_role_entropy: Weight = 1.0  # A factor on `entropy`, for a hidden role with its own network.
    # Of the seats in the game's first role, the share learned from. Below 1, a rare role gets more training.
    first_role_share: Annealed = (1.0, 1.0)
    # Of the first role's decisions, the share that an update uses, drawn by how much each has to teach.
    kept_share: float = Field(1.0, gt=0, le=1)
    hidden_role_passes: int = Field(1, ge=1, le=100)  # Over the other role's decisions, in each epoch.
    gae_lambda: Share = 0.9
    clip: float = Field(0.2, gt=0, le=10)
    value_weight: Weight = 0.5
    forecast_weight: Weight = 0.1
    belief_weight: Weight = 0.1


class Aids(_Section):
    """Help for early learning. All of it fades to nothing by the share `until` of the run."""

    shaping: Weight = 1.0
    handicap: bool = True
    cover: Weight = 0.0  # The charge for each nat that a move gives away, where the hidden role must hide.
    lie_low: Weight = 0.0  # The charge for each overt move that the hidden role makes before the endgame.
    prudence: Weight = 0.0  # The charge for each move of the first role that plainly harms its own side.
    handicap_until: float = Field(1.0, gt=0, le=1)  # The share of `until` by which the handicap is gone.
    until: float = Field(0.7, gt=0, le=0.95)

    @property
    def any(self) -> bool:
        return bool(self.shaping or self.handicap or self.cover or self.lie_low or self.prudence)


class League(_Section):
    snapshot_share: Share = 0.15  # Of games in which some seats go to a past policy,
    style_share: Share = 0.15  # and to scripted bots.
    sleeper_share: Share = 0.0  # Of games in which the learner's hidden role is held back for a while.
    mimicry: Annealed = (0.0, 0.0)  # While it is held back, the charge for each nat that a move gives away.
    # Of batches in which the hidden role goes to a second network, which learns too, always as a sleeper.
    rival_share: float = Field(0.0, ge=0, le=0.9)
    snapshots: int = Field(12, ge=1, le=100)  # Taken at even intervals.
    exploiters: int = Field(0, ge=0, le=100)  # Of the hidden role, trained at even intervals.
    exploiter_decisions: int = Field(3_000_000, ge=1, le=10**12)  # Of each, beside the learner's own.
    exploiter_share: Share = 0.3  # Of games in which one takes the hidden role, once there is one.
    styles: dict[Word, list[str]] = Field(default_factory=dict)  # Bots by role.


class TrainConfig(_Section):
    """All that decides a training run. docs/training.md has each section's keys and defaults.

    Args:
        version: With 1, what is not given keeps the value that it had in that version.
        game: Its name.
        decisions: How many of its own the learner makes.
        seed: Makes the run repeatable.
        vary: Whether options that are not given vary from game to game or keep their defaults.
        focus: The chance that an option which varies keeps its default all the same.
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
        mix: For an option that varies, the weight of each value, in place of the game's and of `focus`.
    """

    version: Literal[1, 2] = 2
    game: str
    decisions: int = Field(3_000_000, ge=1, le=10**12)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    vary: bool = True
    focus: Share = 0.0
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
    mix: dict[Word, dict[OptionValue, Weight]] = Field(default_factory=dict)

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
        return dict(source or {})
    if isinstance(source, TrainConfig):
        return source.model_dump(exclude_unset=True)
    values = read_toml(source)
    if isinstance(values.get("ruleset"), str):
        beside = Path(source).parent / values["ruleset"]
        values["ruleset"] = beside if beside.suffix or beside.is_file() else values["ruleset"]
    return values


def _defaults(game: Game, values: Mapping[str, Any]) -> Mapping[str, Any]:
    if values.get("version") == 1:
        return game.hints.config
    recipe = merged(game.hints.config, game.hints.recipe)
    # A fresh network's first steps would undo most of what a trained one knows.
    return merged(recipe, {"ppo": {"learning_rate": _GENTLE_RATE}}) if values.get("start_from") else recipe


def build_config(game: Game, values: Mapping[str, Any], source: str = "The training config") -> TrainConfig:
    """The game's training defaults with `values` over them, checked."""
    if not re.fullmatch(rf"{game.package}(_v\d)?", str(plain_name(values.get("game", game.name)))):
        raise InputError(f"{source} is for {values['game']}, not for {game.name}.")
    ruleset: RulesetSource = values.get("ruleset")
    named = find_game(values.get("game", game))  # A config may ask for a later version than its ruleset needs.
    settled = {
        "game": exact_name(named if named in game.versions else game),
        "ruleset": game.ruleset.load(ruleset).changes(),
    }
    values = {"seed": checked_seed(None), **merged(_defaults(game, values), values), **settled}
    config = validated(TrainConfig, values, source, TrainConfig(game=game.name).model_dump())
    options = config.table().options.model_dump()
    for role in [*config.frozen, *config.league.styles, *filter(None, [config.lone_role])]:
        if role not in game.roles:
            raise InputError(f"{source}: {game.name} has no {role}; its roles are {', '.join(game.roles)}.")
    if not config.learned_roles():
        raise InputError(f"{source}: every role is frozen, so there is nothing to learn.")
    if config.lone_role is not None and len(config.frozen) < len(game.roles):
        raise InputError(f"{source}: lone_role needs a frozen bot for each of {', '.join(game.roles)}.")
    if config.league.snapshot_share + config.league.style_share > 1:
        raise InputError(f"{source}: league.snapshot_share and league.style_share may total 1 at most.")
    if config.league.exploiters and (len(config.learned_roles()) < 2 or config.network):
        raise InputError(f"{source}: league.exploiters needs a run that learns two roles with our network.")
    has_own = config.ppo.role_networks and game.hints.role_slice and not config.network
    if config.league.rival_share and (len(config.learned_roles()) < 2 or not has_own):
        raise InputError(f"{source}: league.rival_share needs a run that learns two roles with role_networks.")
    _check_mix(game, config, source)
    given = {name: options[name] for name, value in config.options.items() if value is not None}
    return config.model_copy(update={"options": given})


def _check_mix(game: Game, config: TrainConfig, source: str) -> None:
    for option, weights in config.mix.items():
        if option not in game.hints.option_mix:
            raise InputError(f"{source}: mix has {option!r:.40}; it takes {', '.join(game.hints.option_mix)}.")
        values = [plain_name(str(value)) for value in game.hints.option_mix[option]]
        if not set(weights) <= set(values) or not any(weights.values()):
            raise InputError(f"{source}: mix.{option} takes weights, not all 0, for {', '.join(values)}.")
