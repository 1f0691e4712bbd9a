"""The arena as an Inspect task: `inspect eval commonground/bluffing --model MODEL`. A sample is one game."""

import asyncio
from collections.abc import Mapping
from contextvars import copy_context
from itertools import count, islice
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import JSONSchema


class _InspectServer:
    """Asks the task's model from the game's thread, so that Inspect logs, limits and retries the call."""

    def __init__(self, state: TaskState) -> None:
        self._state, self._loop, self._context = state, asyncio.get_running_loop(), copy_context()

    def complete(self, messages: list[dict[str, str]], schema: Mapping[str, Any]) -> Any:
        return (
            self._context.copy()
            .run(asyncio.run_coroutine_threadsafe, self._ask(messages, schema), self._loop)
            .result()
        )

    async def _ask(self, messages: list[dict[str, str]], schema: Mapping[str, Any]) -> Any:
        from commonground.agents.llm.server import Reply

        chat: list[ChatMessage] = [
            (ChatMessageSystem if each["role"] == "system" else ChatMessageUser)(content=each["content"])
            for each in messages
        ]
        form = ResponseSchema(name="move", json_schema=JSONSchema.model_validate(schema), strict=True)
        output = await get_model().generate(chat, config=GenerateConfig(response_schema=form))
        self._state.messages, self._state.output = [*chat, output.message], output
        return Reply(output.completion, cut_off=output.stop_reason == "max_tokens")


@task
def bluffing(
    game: str = "common-ground", role: str | None = None, games: int = 100, table_talk: bool = False
) -> Task:
    """The model plays `role`, by default the hidden one, in the arena's first `games` deals that have it."""
    # Inspect imports this module whenever it starts, so the games load only now.
    from commonground.agents.llm.bot import LanguageBot
    from commonground.agents.llm.calls import Calls
    from commonground.agents.loading import load_bot
    from commonground.envs.core.chance import game_seeds
    from commonground.envs.core.errors import InputError
    from commonground.envs.core.states import Games
    from commonground.evaluation.arena.matches import Pairing, arena_of, play, talking_table
    from commonground.evaluation.bluff.opponents import Opponents

    frozen = Opponents(game)
    kind, table, roles, seed = (
        arena_of(frozen),
        talking_table(frozen, None, {}),
        frozen.game.roles,
        frozen.manifest.seed,
    )
    played, host = role or roles[-1], load_bot(game, frozen.bot(kind.against))
    if played not in roles:
        raise InputError(f"role is one of {', '.join(roles)}, not {role!r:.40}.")
    deals = (
        deal
        for deal in count()
        if roles.index(played) in Games.dealt(table, game_seeds(seed, 1, deal)).roles[0, : table.players]
    )

    @solver
    def play_a_game() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            calls = Calls(table_talk=table_talk, servers={"model": _InspectServer(state)})
            pairing = Pairing(table, played, LanguageBot(frozen.game, "llm:model", calls=calls), host)
            try:
                scored = await asyncio.to_thread(play, kind, pairing, 1, seed, state.metadata["deal"])
            finally:
                await asyncio.to_thread(calls.close)
            state.metadata["transcript"] = scored.transcripts[0].model_dump()
            state.metadata["figures"] = {
                name: float(count / max(chances, 1))
                for name in ("wins", "not_legal", "missed")
                for count, chances in scored.deals[name].T
            }
            return state

        return solve

    samples = [Sample(f"Deal {deal}", id=deal + 1, metadata={"deal": deal}) for deal in islice(deals, games)]
    return Task(samples, solver=play_a_game(), scorer=outcome(), version=1)


@scorer(metrics={"*": [mean(), stderr()]})
def outcome() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=state.metadata["figures"])

    return score
