"""The bots that an operator has loaded. A request can only look one up by name."""

import asyncio
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from commonground.agents.bot import Bot, ByRole
from commonground.agents.loading import bot_names, load_bot
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.agents.search import SearchBot
from commonground.agents.serving.answers import answer
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, View
from commonground.envs.registry import all_games

Result = TypeVar("Result")
_NAMED = re.compile(r"([\w-]{1,40})=(.+)", re.DOTALL)


class Roster:
    """Every built-in bot, and each of `extra` ("NAME=BOT", or a path) for the games that it can play."""

    def __init__(self, extra: Sequence[str] = ()) -> None:
        self.bots = {game: {name: load_bot(game, name) for name in bot_names(game)} for game in all_games()}
        for entry in extra:
            self._add(entry)
        # One thread, so that a bot which is someone else's code is never entered twice at once.
        self._thread = ThreadPoolExecutor(1, "bots")

    def find(self, game: Game, name: str) -> Bot:
        bots = self.bots[game]
        if plain_name(name) not in bots:
            raise InputError(
                f"bot: no {game.name} bot {name!r:.60} is loaded.{suggestion(name, bots)} "
                f"The bots are {', '.join(bots)}."
            )
        return bots[plain_name(name)]

    async def patiently(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Run work that may be slow without holding up quick requests."""
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    def warm_up(self) -> None:
        """Compile and load our own kernels now, so that no request waits for them."""
        with warnings.catch_warnings(action="ignore", category=RulesetWarning):
            for game, bots in self.bots.items():
                position = game.read_view(opening_view(game))
                for bot in bots.values():
                    if is_quick(bot) or isinstance(bot, SearchBot):
                        answer(bot, position)

    def _add(self, entry: str) -> None:
        named = _NAMED.fullmatch(entry)
        if named is None and not Path(entry).exists() and ":" in entry:
            raise InputError(f"Requests need a name for this bot: give it as NAME={entry}.")
        name, source = named.groups() if named else (Path(entry).stem, entry)
        refusals = []
        for game, bots in self.bots.items():
            try:
                bots[plain_name(name)] = load_bot(game, source)
            except InputError as error:
                refusals.append(str(error))
        if len(refusals) == len(self.bots):
            raise InputError(" ".join(dict.fromkeys(refusals)))


def is_quick(bot: Bot) -> bool:
    """Whether it answers in microseconds and keeps no state."""
    if isinstance(bot, ByRole):
        return all(map(is_quick, bot.bots))
    return isinstance(bot, NeuralBot | ScriptedBot | RandomBot)


def opening_view(game: Game) -> View:
    env = GameEnv(game.table())
    env.reset(seed=0)
    return env.view(env.agent_selection)
