"""Finds a bot from what a user typed: a built-in name, a bot file, a run's folder or "module:Class"."""

import os
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from commonground.agents.bot import Bot, ByRole
from commonground.agents.botfile import SUFFIX, read_bot
from commonground.agents.llm.bot import LanguageBot, is_model
from commonground.agents.neural import NeuralBot
from commonground.agents.outsider import Actor, BatchActor, OutsiderBot, imported, made_by, seated
from commonground.agents.panel import Panel
from commonground.agents.program import program_named
from commonground.agents.sb3_bot import SB3_SUFFIX, read_sb3
from commonground.agents.scripted import RandomBot
from commonground.agents.search import DEFAULT_SIMULATIONS, SearchBot
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game
from commonground.envs.registry import find_game

BotSource = PathLike | Bot | Actor | BatchActor
BotFactory = Callable[[Game, str, int | None], Bot]  # (game, name, seed)

DEFAULT_BOT = "champion"


def load_bot(
    game: str | Game, bot: BotSource = DEFAULT_BOT, seed: int | None = None, *, network: Any = None
) -> Bot:
    """A bot with `act(view)`.

    Args:
        game: Its name.
        bot: A built-in name, a bot file, a training folder, a Stable-Baselines3 zip, "module:Class",
            "exec:COMMAND", "llm:MODEL" or an object with `act(view)` or `act_batch(observations, masks)`.
        seed: Makes its own choices repeatable.
        network: The factory of a run that trained your own network. "PATH#module:factory" names it too.
    """
    game = find_game(game)
    if isinstance(bot, Bot):
        if bot.game.name != game.name:
            raise InputError(f"'{bot.name}' is a bot for {bot.game.name}, not for {game.name}.")
        return bot
    if not isinstance(bot, str | os.PathLike):
        if isinstance(bot, type) or (outsider := seated(game, type(bot).__name__, bot)) is None:
            raise InputError(
                f"{bot!r:.60} is not a bot: give a name, a path or an object with act(view) or act_batch. "
                "`commonground.training.as_bot` makes one of an SB3 model or a torch module."
            )
        return outsider
    name, built_in = os.fspath(bot), _built_in(game)
    if isinstance(bot, str) and plain_name(name) in built_in:
        return built_in[plain_name(name)](game, plain_name(name), seed)
    if bot == DEFAULT_BOT:
        warnings.warn(f"{game.name} ships no trained bot, so random play stands in. Train one.", stacklevel=2)
        return RandomBot(game, "random", seed)
    if is_model(bot):
        return LanguageBot(game, name, seed)
    if isinstance(bot, str) and (program := program_named(name, seed)) is not None:
        return OutsiderBot(game, name, program)
    if os.path.isdir(name):  # noqa: PTH112 (Path would raise for an overlong name)
        return _from_run(game, Path(name), seed, network)
    if name.lower().endswith(SB3_SUFFIX):
        return read_sb3(game, Path(name), name, seed)
    if os.path.exists(name) or name.endswith(SUFFIX):  # noqa: PTH110
        return _from_file(game, Path(name), name, seed, network)
    if (own := re.fullmatch(r"(.+)#([\w.]+:[\w.]+)", name)) is not None:
        return load_bot(game, Path(own[1]), seed, network=imported(own[2]))
    if (searcher := re.fullmatch(r"(.+)@(\d{1,9})", name)) is not None:
        return _searching(game, name, searcher[1], int(searcher[2]), seed)
    if ":" in name:
        return made_by(game, name, imported(name), seed)
    raise InputError(
        f"There is no bot {name!r:.80}.{suggestion(name, built_in)} Give a bot file, a training folder, "
        f"module:Class, exec:COMMAND, llm:MODEL or one of {', '.join(built_in)}."
    )


def bot_names(game: str | Game) -> list[str]:
    """The built-in bots of a game.

    Args:
        game: Its name.
    """
    return list(_built_in(find_game(game)))


def panel_names(game: str | Game) -> list[str]:
    """The built-in bots that are independent training seeds of the game's champion.

    Args:
        game: Its name.
    """
    panel = find_game(game).part("panel")
    return list(panel.members) if panel else []


def champion_file(game: Game) -> Path:
    panel: Panel = game.part("panel")
    return panel.files[panel.champion - 1]


def _built_in(game: Game) -> dict[str, BotFactory]:
    bots: dict[str, BotFactory] = {}
    if (panel := game.part("panel")) is not None:
        files = {DEFAULT_BOT: champion_file(game), **panel.members, f"{DEFAULT_BOT}_v0": panel.for_v0}
        bots |= {name: partial(_shipped, file) for name, file in files.items() if file}
        bots["search"] = lambda game, name, seed: _searching(game, name, "champion", DEFAULT_SIMULATIONS, seed)
    return bots | {"random": RandomBot} | (game.part("bots") or {})


def _shipped(file: Path, game: Game, name: str, seed: int | None) -> NeuralBot:
    bot = _from_file(game, file, name, seed)
    bot.for_v0 = game.part("panel").for_v0
    return bot


def _from_file(game: Game, path: Path, name: str, seed: int | None, network: Any = None) -> NeuralBot:
    return NeuralBot(name, *read_bot(path, game, network), seed, path=path)


def _searching(game: Game, name: str, policy: str, simulations: int, seed: int | None) -> Bot:
    """A name such as "champion@256" is that policy with a search of 256 simulations a move."""
    bot = load_bot(game, policy, seed)
    bot = bot.policy if isinstance(bot, SearchBot) else bot
    if not isinstance(bot, NeuralBot):
        raise InputError(f"Search needs one trained policy, which '{policy}' is not.")
    if bot.network.state_size:
        raise InputError(f"Search imagines other seats' games, so it cannot use the memory of '{policy}'.")
    return SearchBot(name, bot, simulations, seed)


def _from_run(game: Game, folder: Path, seed: int | None, network: Any) -> Bot:
    """A run holds a file for each role that it learned. Its frozen bots play the other roles."""
    files = {role: folder / f"{role}{SUFFIX}" for role in game.roles}
    learned = {
        role: _from_file(game, file, str(folder), seed, network)
        for role, file in files.items()
        if file.exists()
    }
    if not learned:
        raise InputError(
            f"{folder} holds no {game.name} bot files ({', '.join(f.name for f in files.values())})."
        )
    first = next(iter(learned.values()))
    if len(learned) == len(files) and len({file.read_bytes() for file in files.values()}) == 1:
        return first
    frozen = first.info.config.get("frozen", {}) if first.info else {}
    bots = [learned.get(role) or _frozen_bot(game, folder, role, frozen.get(role), seed) for role in game.roles]
    return ByRole(game, str(folder), bots, seed)


def _frozen_bot(game: Game, folder: Path, role: str, name: str | None, seed: int | None) -> Bot:
    """Opening a folder never runs code that it names, so only built-in bots and bot files are followed."""
    if name is not None and (plain_name(name) in _built_in(game) or name.endswith(SUFFIX)):
        return _from_file(game, Path(name), name, seed) if name.endswith(SUFFIX) else load_bot(game, name, seed)
    raise InputError(f"{folder} has no bot for the {role}. Name its bot files one role at a time.")
