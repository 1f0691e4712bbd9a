"""The bots that an operator has loaded. A request can only look one up by name."""

import asyncio
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from commonground.agents.bot import Bot
from commonground.agents.loading import DEFAULT_BOT, bot_names, load_bot
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.agents.search import SearchBot
from commonground.agents.serving.answers import Answer, answer, playing, trained_answers
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Position, View
from commonground.envs.registry import all_games

Result = TypeVar("Result")
_Waiting = tuple[Position, int | None, asyncio.Future[Answer]]
# It solves each new table, in seconds and up to a gigabyte, so any request could tie up the server.
_ONLY_IF_NAMED = ("optimal",)
_NAMED = re.compile(r"([\w-]{1,40})=(.+)", re.DOTALL)


class Roster:
    """The built-in bots, and each of `extra` ("NAME=BOT", or a path) for the games that it can play."""

    def __init__(self, extra: Sequence[str] = ()) -> None:
        self.bots = {
            game: {name: load_bot(game, name) for name in bot_names(game) if name not in _ONLY_IF_NAMED}
            for game in all_games()
        }
        for entry in extra:
            self._add(entry)
        # A thread each, so that someone else's code is never entered twice at once, and holds up no other bot.
        self._threads = {
            bot: ThreadPoolExecutor(1, "bot") for bots in self.bots.values() for bot in bots.values()
        }
        self._waiting: dict[tuple[NeuralBot, float, str], list[_Waiting]] = {}

    def find(self, game: Game, name: str) -> Bot:
        bots = self.bots[game]
        if plain_name(name) == DEFAULT_BOT and DEFAULT_BOT not in bots:  # The game ships none.
            return bots["random"]
        if plain_name(name) not in bots:
            raise InputError(
                f"bot: no {game.name} bot {name!r:.60} is loaded.{suggestion(name, bots)} "
                f"The bots are {', '.join(bots)}."
            )
        return bots[plain_name(name)]

    async def answer(self, bot: Bot, position: Position, seed: int | None, temperature: float) -> Answer:
        """For a seat that is to act. A network answers together all that ask in one turn of the event loop."""
        if not isinstance(player := playing(bot, position), NeuralBot):
            arguments = player, position, seed, temperature
            return answer(*arguments) if _is_quick(player) else await self.patiently(bot, answer, *arguments)
        # The network is fitted to the values in play, which in some boxes differ with the table's size.
        ruleset, players = position.table.ruleset, position.table.players
        rules = ruleset.fingerprint + f" at {players}" * bool(ruleset.unsized.by_seats)
        loop, key = asyncio.get_running_loop(), (player, temperature, rules)
        if key not in self._waiting:
            loop.call_soon(self._answer_waiting, *key)
        reply: asyncio.Future[Answer] = loop.create_future()
        self._waiting.setdefault(key, []).append((position, seed, reply))
        return await reply

    def _answer_waiting(self, bot: NeuralBot, temperature: float, rules: str) -> None:
        waiting = [each for each in self._waiting.pop((bot, temperature, rules)) if not each[2].cancelled()]
        try:
            positions, seeds, replies = zip(*waiting, strict=True)
            for reply, told in zip(replies, trained_answers(bot, positions, seeds, temperature), strict=True):
                reply.set_result(told)
        except Exception as error:  # Or they would wait for ever.
            for _, _, reply in waiting:
                reply.set_exception(error)

    async def patiently(self, bot: Bot, work: Callable[..., Result], *arguments: Any) -> Result:
        """Run a bot's work that may be slow without holding up quick requests."""
        return await asyncio.wrap_future(self._threads[bot].submit(work, *arguments))

    def in_turn(self, bot: Bot, work: Callable[[], Result]) -> Result:
        """The same for a caller with a thread of its own, on which a bot that keeps no state can run."""
        stateless = _is_quick(bot) or isinstance(bot, SearchBot)
        return work() if stateless else self._threads[bot].submit(work).result()

    def warm_up(self) -> None:
        """Compile and load our own kernels now, so that no request waits for them."""
        with warnings.catch_warnings(action="ignore", category=RulesetWarning):
            for game, bots in self.bots.items():
                position = game.read_view(opening_view(game))
                for bot in bots.values():
                    if _is_quick(playing(bot, position)) or isinstance(bot, SearchBot):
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


def _is_quick(bot: Bot) -> bool:
    """Whether it answers in microseconds and keeps no state."""
    return isinstance(bot, NeuralBot | ScriptedBot | RandomBot)


def opening_view(game: Game) -> View:
    env = GameEnv(game.table())
    env.reset(seed=0)
    return env.view(env.agent_selection)
