"""The arena as an Inspect task: `inspect eval commonground/bluffing --model MODEL`. A sample is one game."""

import asyncio
import json
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import count, islice
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, ci_wilson, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import JSONSchema

_Question = tuple[list[dict[str, str]], Mapping[str, Any], Future[Any]]
_MESSAGES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}
_UNFINISHED = {"wins": 0.0, "not_legal": 0.0, "missed": 0.0, "unfinished": 1.0}


class _InspectServer:
    """Hands a game's questions to the sample's own task, where Inspect logs, limits and cancels the calls."""

    def __init__(self, state: TaskState) -> None:
        self._state, self._loop = state, asyncio.get_running_loop()
        self._questions: asyncio.Queue[_Question | None] = asyncio.Queue()
        self._ended: Future[None] = Future()

    def complete(self, messages: list[dict[str, str]], schema: Mapping[str, Any]) -> Any:
        answer: Future[Any] = Future()
        self._loop.call_soon_threadsafe(self._questions.put_nowait, (messages, schema, answer))
        wait([answer, self._ended], return_when=FIRST_COMPLETED)
        return answer.result(timeout=0)  # If the sample has ended, this raises and so ends the game.

    async def serve(self, game: Callable[[], Any]) -> Any:
        """Each game has a thread of its own, since the model's client needs those of asyncio's pool."""
        pool = ThreadPoolExecutor(1)
        playing = self._loop.run_in_executor(pool, game)
        playing.add_done_callback(lambda _: self._questions.put_nowait(None))
        try:
            while (question := await self._questions.get()) is not None:
                messages, schema, answer = question
                answer.set_result(await self._ask(messages, schema))
            return playing.result()
        finally:
            playing.cancel()
            self._ended.set_result(None)
            pool.shutdown(wait=False)

    async def _ask(self, messages: list[dict[str, str]], schema: Mapping[str, Any]) -> Any:
        from commonground.agents.llm.answers import Question
        from commonground.agents.llm.server import Reply

        chat: list[ChatMessage] = [_MESSAGES[each["role"]](content=each["content"]) for each in messages]
        form = ResponseSchema(name="move", json_schema=JSONSchema.model_validate(schema), strict=True)
        output = await get_model().generate(chat, config=GenerateConfig(response_schema=form))
        if output.error or not output.choices:
            return Reply(error=output.error or "The reply has no choice.")
        self._state.messages, self._state.output = [*chat, output.message], output
        if output.stop_reason == "model_length":
            return Reply(too_long=output.completion[:300] or "Its provider says so.")
        read = output.usage.input_tokens + (output.usage.input_tokens_cache_read or 0) if output.usage else 0
        reply = Reply(output.completion, cut_off=output.stop_reason == "max_tokens", prompt_tokens=read)
        # Inspect calls a server's finish_reason of "error" unknown, as it does some harmless ones.
        doubtful = output.stop_reason in ("unknown", "content_filter")
        if doubtful and Question(schema["properties"]["move"]["enum"]).read(reply).move is None:
            return Reply(error=f"The server broke off the answer ({output.stop_reason}).")
        return reply


@task
def bluffing(
    game: str = "common-ground",
    role: str | None = None,
    games: int = 100,
    table_talk: bool = False,
    max_prompt_tokens: int | None = None,
) -> Task:
    """The model plays `role`, by default the hidden one, in the arena's first `games` deals that have it."""
    # Inspect imports this module whenever it starts, so the games load only now.
    from commonground.agents.llm.bot import LanguageBot
    from commonground.agents.llm.calls import Calls
    from commonground.envs.core.chance import game_seeds
    from commonground.envs.core.errors import checked_count
    from commonground.envs.core.states import Games
    from commonground.evaluation.arena.matches import (
        MOST_GAMES,
        match,
        roles_to_play,
        talking_table,
        transcripts_in,
    )
    from commonground.evaluation.scoring.opponents import Opponents, players_of
    from commonground.evaluation.scoring.scenarios import Player

    frozen, games = Opponents(game), checked_count("games", games, 1, MOST_GAMES)
    table, roles, seed = talking_table(frozen, None, {}), frozen.game.roles, frozen.manifest.seed
    played, host = roles_to_play(table, role)[0], players_of(frozen)(frozen.host)
    deals = (
        deal
        for deal in count()
        if roles.index(played) in Games.dealt(table, game_seeds(seed, 1, deal)).roles[0, : table.players]
    )

    @solver
    def play_a_game() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            server = _InspectServer(state)
            calls = Calls(table_talk=table_talk, max_prompt_tokens=max_prompt_tokens, servers={"model": server})
            model = Player.of(LanguageBot(frozen.game, "llm:model", calls=calls))
            scenario = replace(match(table, played, model, host, 1, seed), first=state.metadata["deal"])
            figures = state.metadata["figures"] = dict(_UNFINISHED)
            try:
                scored = await server.serve(scenario.play)
            finally:
                calls.close()
                spent = calls.spent["model"]
                bad = spent["illegal"] + spent["empty"] + spent["cut_off"]
                figures["not_legal"] = bad / max(bad + spent["legal"], 1)
                figures["missed"] = spent["missed"] / max(spent["decisions"], 1)
            figures |= {"wins": scored["wins"].estimate().value, "unfinished": 0.0}
            state.metadata["transcript"] = json.loads(transcripts_in(scored))
            return state

        return solve

    samples = [Sample(f"Deal {deal}", id=deal + 1, metadata={"deal": deal}) for deal in islice(deals, games)]
    return Task(samples, solver=play_a_game(), scorer=outcome(), version=3)


@scorer(metrics={"*": [mean(), ci_wilson()]})
def outcome() -> Scorer:
    """A game that one of Inspect's limits cuts short is lost, or stalling in a lost one would pay."""

    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=state.metadata.get("figures", _UNFINISHED))

    return score
