"""The bots that an operator has loaded. A request can only look one up by name."""

import asyncio
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from commonground.agents.bot import Bot, ByRole, with_inner_bots
from commonground.agents.loading import DEFAULT_BOT, bot_names, load_bot
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.agents.search import SearchBot
from commonground.agents.serving.answers import Answer, answer, trained_answers
from commonground.agents.serving.bodies import read_batch
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Position, Table, View
from commonground.envs.registry import all_games

Result = TypeVar("Result")
Reply = Answer | dict[str, Any]  # Or just its fields, which is quicker.
_Waiting = tuple[Position, int | None, asyncio.Future[Reply]]
# It solves each new table, in seconds and up to a gigabyte, so any request could tie up the server.
_ONLY_IF_NAMED = ("optimal",)
_QUICK = NeuralBot | ScriptedBot | RandomBot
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
        self._waiting: dict[tuple[Bot, float, Table], list[_Waiting]] = {}
        self._copyable = set(filter(_is_ours, self._threads))

    def find(self, game: Game, name: str) -> Bot:
        if name in (bots := self.bots[game]):
            return bots[name]
        if plain_name(name) == DEFAULT_BOT and DEFAULT_BOT not in bots:  # The game ships none.
            return bots["random"]
        if plain_name(name) not in bots:
            raise InputError(
                f"bot: no {game.name} bot {name!r:.60} is loaded.{suggestion(name, bots)} "
                f"The bots are {', '.join(bots)}."
            )
        return bots[plain_name(name)]

    def playing_types(self, game: Game) -> list[str]:
        """The bots that play to a seat's ambition and skill, and have no skill of their own."""
        return [name for name, bot in self.bots[game].items() if plays_types(bot)]

    def can_be_copied(self, bot: Bot) -> bool:
        """Whether any process may answer for it: it is all our own code, and keeps no state."""
        return bot in self._copyable

    def answer(
        self, bot: Bot, position: Position, seed: int | None, temperature: float
    ) -> asyncio.Future[Reply]:
        """For a seat that is to act. A network answers together all that ask in one turn of the event loop."""
        player, position = bot.delegate(position)
        if not _is_quick(player):
            return self.patiently(bot, answer, player, position, seed, temperature)
        reply: asyncio.Future[Reply] = asyncio.Future()
        if (key := (player, temperature, position.table)) not in self._waiting:
            reply.get_loop().call_soon(self._answer_waiting, *key)
        self._waiting.setdefault(key, []).append((position, seed, reply))
        return reply

    def _answer_waiting(self, bot: Bot, temperature: float, table: Table) -> None:
        positions, seeds, replies = zip(*self._waiting.pop((bot, temperature, table)), strict=True)
        try:
            if isinstance(bot, NeuralBot):
                answers: Sequence[Reply] = trained_answers(bot, positions, seeds, temperature)
            else:
                answers = [answer(bot, *each) for each in zip(positions, seeds, strict=True)]
            for reply, told in zip(replies, answers, strict=True):
                if not reply.done():
                    reply.set_result(told)
        except Exception as error:  # Or they would wait for ever.
            for reply in replies:
                if not reply.done():
                    reply.set_exception(error)

    def patiently(self, bot: Bot, work: Callable[..., Result], *arguments: Any) -> asyncio.Future[Result]:
        """Run a bot's work that may be slow without holding up quick requests."""
        return asyncio.wrap_future(self._threads[bot].submit(work, *arguments))

    def in_turn(self, bot: Bot, work: Callable[[], Result]) -> Result:
        """The same for a caller with a thread of its own, on which a bot that keeps no state can run."""
        if _is_quick(bot) or _is_ours(bot):
            return work()
        thread = next(self._threads[each] for each in with_inner_bots(bot) if each in self._threads)
        return thread.submit(work).result()

    def warm_up(self) -> None:
        """Compile and load our own kernels now, so that no request waits for them."""
        read_batch(b'{"requests": []}')
        with warnings.catch_warnings(action="ignore", category=RulesetWarning):
            for game, bots in self.bots.items():
                position = game.read_view(opening_view(game))
                for bot in bots.values():
                    if _is_quick(bot.delegate(position)[0]) or isinstance(bot, SearchBot):
                        with suppress(InputError):  # Such as a skill that its network lacks.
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
    return isinstance(bot, _QUICK)


def _is_ours(bot: Bot) -> bool:
    """Whether only our own networks and scripts decide for it."""
    deciders = [each for each in with_inner_bots(bot) if with_inner_bots(each) == [each]]
    return all(
        _is_quick(each) and not (isinstance(each, NeuralBot) and each.network.factory) for each in deciders
    )


def plays_types(bot: Bot) -> bool:
    if isinstance(bot, ByRole | SearchBot):
        return all(map(plays_types, with_inner_bots(bot)[1:]))
    return isinstance(bot, NeuralBot) and bot.game.hints.player_types is not None


def opening_view(game: Game) -> View:
    env = GameEnv(game.table())
    env.reset(seed=0)
    return env.view(env.agent_selection)
