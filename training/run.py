"""`train`: one self-play run from start, or from its checkpoint, to finish."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from commonground.agents.bot import ByRole
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.agents.outsider import imported
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, merged
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.core.threads import one_blas_thread
from commonground.envs.registry import exact_name, find_game
from commonground.outputs import Output
from commonground.training.acceleration import without_denormals
from commonground.training.checkpointing import CHECKPOINT_FILE, Checkpoint, read_checkpoint
from commonground.training.config import ConfigSource, TrainConfig, build_config, config_values
from commonground.training.league import League
from commonground.training.own_network import NetworkFactory, name_of
from commonground.training.ppo import SelfPlayPPO
from commonground.training.run_folder import RunFolder, current_bot
from commonground.training.self_play import ExtraReward, SelfPlay
from commonground.training.upgrade import upgraded

# These may differ when a run is resumed.
_FREE_ON_RESUME = ("decisions", "device", "threads", "checkpoint_every", "evaluation_games")
# Training sets threads and seeds for the whole process, and a Dask worker may run several jobs at once.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Run:
    """What `train` returns.

    Args:
        config: With every default filled in.
        bot: It plays on NumPy alone.
        model: The Stable-Baselines3 model.
        curve: Unshaped figures of the training games, by "decisions".
        folder: Where it was written, if anywhere.
    """

    config: TrainConfig
    bot: NeuralBot
    model: SelfPlayPPO
    curve: list[dict[str, float]]
    folder: Path | None


def train(
    game: str | Game,
    decisions: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    config: ConfigSource = None,
    ruleset: RulesetSource = None,
    frozen: Mapping[str, BotSource] | None = None,
    start_from: BotSource | None = None,
    network: NetworkFactory | str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    extra_reward: ExtraReward | None = None,
    callback: BaseCallback | list[BaseCallback] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Run:
    """Train by self-play. Arguments take precedence over `config`.

    Args:
        game: Its name.
        decisions: How many of its own decisions to learn from.
        seed: Makes the run repeatable.
        out: The run's folder. Without it nothing is written.
        config: A TOML file, a mapping or a `TrainConfig`.
        ruleset: A TOML file or a mapping of the rule values that differ.
        frozen: By role, a bot that plays it instead of the learner.
        start_from: A trained bot whose weights to begin with.
        network: Your own: a factory or its "module:name". docs/training.md has the contract.
        resume: Go on with the run in `out`, if there is one.
        overwrite: Replace the run in `out`.
        extra_reward: (games, decisions) -> [game, seat], added to the rewards.
        callback: Stable-Baselines3 callbacks, which step once a batch.
        progress: Is told the decisions made so far and the total.
        **options: Game options to hold. The others vary from game to game.
    """
    game, folder, frozen = find_game(game), None if out is None else Path(out), dict(frozen or {})
    given = {
        "decisions": decisions,
        "seed": seed,
        "options": options or None,
        "frozen": {role: _name_of(game, bot) for role, bot in frozen.items()} or None,
        "start_from": None if start_from is None else _name_of(game, start_from),
        "network": name_of(network) if callable(network) else network,
    }
    values = merged(config_values(config), {key: value for key, value in given.items() if value is not None})
    if ruleset is not None:
        values["ruleset"] = ruleset
    if resume and (folder is None or overwrite):
        raise InputError("Resuming needs the run's folder as --out, and does not go with --overwrite.")
    output = Output(folder, "train", overwrite, resume)
    checkpoint = read_checkpoint(folder / CHECKPOINT_FILE) if folder and output.going_on else None
    settings = _resumed_config(game, checkpoint, values) if checkpoint else build_config(game, values)
    start = None if checkpoint else _starting_network(settings, start_from or settings.start_from)
    factory = network if callable(network) else imported(settings.network) if settings.network else None
    if start is not None:
        settings, factory = _shaped_like(start, settings), start.factory
    _check_device(settings.device)
    bots = {
        role: load_bot(game, frozen.get(role, name), bots_seed(settings.seed))
        for role, name in settings.frozen.items()
    }
    with _ONE_AT_A_TIME, _threads(settings.threads), without_denormals():
        model = SelfPlayPPO.for_self_play(
            SelfPlay(settings, League(settings, game, bots), extra_reward), factory
        )
        if checkpoint is not None:
            checkpoint.restore(model)
        elif start is not None:
            model.policy.load_weights(start.weights)
        run_folder = RunFolder(output, checkpoint, progress)
        if folder and model.num_timesteps >= settings.decisions:
            run_folder.init_callback(model)
            return Run(settings, run_folder.finished_bot(folder), model, run_folder.curve, folder)
        _learn(model, run_folder, callback)
    return Run(settings, current_bot(model, str(folder or "trained")), model, run_folder.curve, folder)


def _learn(
    model: SelfPlayPPO, run_folder: RunFolder, callback: BaseCallback | list[BaseCallback] | None
) -> None:
    callbacks = [run_folder, *(callback if isinstance(callback, list) else filter(None, [callback]))]
    model.set_logger(Logger(None, []))
    try:
        model.learn(
            model.self_play.config.decisions - model.num_timesteps, callbacks, reset_num_timesteps=False
        )
    finally:
        model.logger.close()
        model.set_logger(Logger(None, []))


def _name_of(game: Game, bot: BotSource) -> str:
    if not isinstance(bot, str | os.PathLike):
        return load_bot(game, bot).name
    return os.fspath(bot)


def _resumed_config(game: Game, checkpoint: Checkpoint, values: dict[str, Any]) -> TrainConfig:
    stored = {**upgraded(checkpoint.info.config), "ruleset": checkpoint.info.ruleset}
    before = build_config(game, stored, "The run to resume")
    settled = {"ruleset": values.get("ruleset", stored["ruleset"]), "game": stored["game"]}
    after = build_config(game, merged(stored, values) | settled)
    for key in TrainConfig.model_fields:
        if key not in _FREE_ON_RESUME and getattr(before, key) != getattr(after, key):
            raise InputError(
                f"The run to resume has another {key}: {getattr(before, key)!r:.200}. Leave it out."
            )
    return after


def _starting_network(config: TrainConfig, source: BotSource | None) -> Network | None:
    if source is None:
        return None
    bot = load_bot(config.game, source)
    if isinstance(bot, ByRole):
        bot = bot.bots[bot.game.roles.index(config.learned_roles()[0])]
    if not isinstance(bot, NeuralBot):
        raise InputError(f"Training can start only from a trained bot, which '{bot.name}' is not.")
    network = bot.network_at(table := config.table())
    if network.game not in table.game.versions:
        raise InputError(
            f"'{bot.name}' was made for {bot.game.env_name}, and this run needs {table.game.env_name}. "
            "Start from champion, or from nothing."
        )
    return network


def _shaped_like(start: Network, config: TrainConfig) -> TrainConfig:
    name = name_of(start.factory) if start.factory else None
    if config.network not in (None, name):
        raise InputError(f"The bot to start from has another network than {config.network}. Give only one.")
    ppo = config.ppo if name else config.ppo.model_copy(update={"hidden": start.hidden})
    return config.model_copy(update={"game": exact_name(start.game), "ppo": ppo, "network": name})


def _check_device(device: str) -> None:
    kind, _, index = device.partition(":")
    if device != "cpu" and not (kind == "cuda" and (index or "0").isdigit()):
        raise InputError(f"device is cpu, cuda or cuda:N, not {device!r}.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"device is {device}, but torch sees no such GPU here. Use --device cpu.")


@contextmanager
def _threads(count: int) -> Iterator[None]:
    """Only the update is worth threads: the rollout's small products would just contend with torch's pool."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with one_blas_thread():
            yield
    finally:
        torch.set_num_threads(before)
