"""One view in, one answer out: the exchange that HTTP, stdio and hints share."""

import hashlib
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from commonground.agents.bot import Bot, ByRole, Turns
from commonground.agents.dealer import note_illegal
from commonground.agents.neural import NeuralBot, beliefs_by_seat
from commonground.agents.search import SearchBot
from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Position

MAX_QUESTION_BYTES = 256_000
MAX_TEMPERATURE = 100
_MOST_ERROR_CHARACTERS = 1000


class BotFailure(InputError):
    """A bot could not answer a sound view."""


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    view: dict[str, Any] = Field(description="What one seat knows. That seat must be the one to act.")
    seed: int | None = Field(None, ge=0, le=MAX_SEED, description="The same seed and view give the same move.")
    temperature: float = Field(
        1.0,
        ge=0,
        le=MAX_TEMPERATURE,
        description="For trained bots: 1 is the policy as trained, 0 its likeliest move, more is more random.",
    )


class Beliefs(BaseModel):
    """Who the bot thinks is the Baron. The chances sum to 1."""

    seats: list[float] = Field(description="For each seat, in seat order.")
    nobody: float = Field(description="That no Baron was dealt.")


class Answer(BaseModel):
    """A bot's move. What a bot cannot tell, as scripted ones cannot tell a value, is null."""

    action: str = Field(description="The move to play.")
    probabilities: dict[str, float] | None = Field(
        description="The chance that it had of playing each legal move, likeliest first."
    )
    value: float | None = Field(description="The reward that the seat expects, on a scale of about 0 to 1.")
    beliefs: Beliefs | None
    filled: list[str] = Field(description="Optional fields that the view left out, and we filled in.")
    warnings: list[str]


def answer(bot: Bot, position: Position, seed: int | None = None, temperature: float = 1.0) -> Answer:
    turns = _turns_at(position, seed)
    if not turns.masks.any():
        raise InputError(f"view: to_act: seat {position.seat} is not to act, so it has no move.")
    table, player = position.table, _playing(bot, position)
    probabilities = value = beliefs = None
    warnings = []
    if (policy := policy_of(bot, position)) is not None:
        network = policy.network
        outputs = network.outputs(turns.observations)
        value = float(network.values(outputs)[0])
        beliefs = _beliefs(policy, position, outputs, turns.observations)
        if policy.info is not None and policy.info.ruleset_hash != table.ruleset.fingerprint:
            warnings.append("This bot was trained on another ruleset, and may play this one badly.")
    if isinstance(player, NeuralBot):
        actions = network.sample(outputs, turns.masks, turns.luck, temperature)[0]
        chances = network.probabilities(outputs, turns.masks, temperature)[0]
        legal = np.flatnonzero(turns.masks[0])
        legal = legal[np.argsort(-chances[legal], kind="stable")]
        probabilities = {
            table.action_names[a]: p for a, p in zip(legal.tolist(), chances[legal].tolist(), strict=True)
        }
    else:
        actions = np.ascontiguousarray(player.choose(turns), np.int64)
        note_illegal(turns, actions)
        if turns.failures:
            raise BotFailure(f"The bot {turns.failures[0]}.")
    return Answer(
        action=table.action_names[actions[0]],
        probabilities=probabilities,
        value=value,
        beliefs=beliefs,
        filled=list(position.filled),
        warnings=warnings,
    )


def beliefs_at(bot: Bot, position: Position) -> Beliefs | None:
    """For any seat at any time, unlike an answer."""
    if (policy := policy_of(bot, position)) is None:
        return None
    observations = _turns_at(position, 0).observations
    return _beliefs(policy, position, policy.network.outputs(observations), observations)


def policy_of(bot: Bot, position: Position) -> NeuralBot | None:
    player = _playing(bot, position)
    player = player.policy if isinstance(player, SearchBot) else player
    return player if isinstance(player, NeuralBot) else None


def parse_json(content: bytes) -> Any:
    try:
        return from_json(content.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The request is not JSON: {error}.") from None


def error_document(message: object) -> dict[str, str]:
    """Cut short, since a message may quote the request."""
    return {"error": str(message)[:_MOST_ERROR_CHARACTERS]}


def _playing(bot: Bot, position: Position) -> Bot:
    return _playing(bot.bots[position.private["role"][0]], position) if isinstance(bot, ByRole) else bot


def _turns_at(position: Position, seed: int | None) -> Turns:
    """The position is mixed into the luck: a client that always sends one seed still gets the policy's odds."""
    turns = Turns.at(position, np.zeros(1, np.uint64))
    key = checked_seed(seed).to_bytes(8)
    turns.luck[0] = int.from_bytes(
        hashlib.blake2b(turns.observations.tobytes(), digest_size=8, key=key).digest()
    )
    return turns


def _beliefs(policy: NeuralBot, position: Position, outputs: Any, observations: Any) -> Beliefs | None:
    if policy.game.coaching.suspects is None:
        return None
    chances = policy.network.beliefs(outputs, observations)[0]
    return Beliefs.model_validate(beliefs_by_seat(chances, position.seat, position.table.players))
