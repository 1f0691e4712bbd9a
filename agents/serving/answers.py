"""One view in, one answer out: the exchange that HTTP, stdio and hints share."""

import hashlib
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from commonground.agents.bot import Bot, ByRole, Turns, check_skill
from commonground.agents.llm import RunStopped
from commonground.agents.memory import Memory
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.agents.rollout import note_illegal
from commonground.agents.search import SearchBot
from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Position
from commonground.envs.core.records import Array

MAX_QUESTION_BYTES = 256_000
MAX_TEMPERATURE = 100
_MOST_ERROR_CHARACTERS = 1000
_PLAYER = "For a bot with memory: any name of yours for this seat of this game."
_EVENTS = "What the seat has seen since the last message about this player."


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
    player: str | None = Field(None, max_length=200, description=_PLAYER)
    events: list[dict[str, Any]] = Field([], description=_EVENTS)
    type: Literal["act"] = "act"


class Notice(BaseModel):
    """Tells a bot with memory that one seat's game starts or ends."""

    model_config = ConfigDict(extra="forbid", strict=True)

    type: Literal["start", "end"]
    player: str = Field(max_length=200, description=_PLAYER)
    view: dict[str, Any]
    events: list[dict[str, Any]] = Field([], description=_EVENTS)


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


def answer(
    bot: Bot,
    position: Position,
    seed: int | None = None,
    temperature: float = 1.0,
    memory: Memory | None = None,
) -> Answer:
    check_can_answer(bot, position)
    player, policy = playing(bot, position), _policy(bot, position)
    if policy is None:
        told = Answer(
            action="", probabilities=None, value=None, beliefs=None, filled=list(position.filled), warnings=[]
        )
    else:
        told = trained_answers(policy, [position], [seed], temperature, memory)[0]
    if player is not policy:
        turns = _turns_at(position, seed, memory)
        try:
            actions = np.ascontiguousarray(player.choose(turns), np.int64)
        except RunStopped as stop:
            raise BotFailure(str(stop)) from None
        note_illegal(turns, actions)
        if turns.failures:
            raise BotFailure(f"The bot {turns.failures[0]}.")
        told.action, told.probabilities = position.table.action_names[actions[0]], None
    return told


def trained_answers(
    bot: NeuralBot,
    positions: Sequence[Position],
    seeds: Sequence[int | None],
    temperature: float,
    memory: Memory | None = None,
) -> list[Answer]:
    """For seats that are to act under one ruleset. Many cost little more than one, and none affects another."""
    network = bot.network_at(positions[0].table)
    turns = [bot.shown(_turns_at(*each, memory)) for each in zip(positions, seeds, strict=True)]
    observations, masks, luck = (
        np.concatenate([getattr(each, column) for each in turns])
        for column in ("observations", "masks", "luck")
    )
    outputs = np.concatenate([network.step(each) for each in turns])
    actions = network.head.sample(outputs, observations, masks, luck, temperature)[0].tolist()
    chances = network.head.probabilities(outputs, observations, masks, temperature)
    values = network.values(outputs).tolist()
    beliefs, answers = _beliefs(network, positions, outputs, observations), []
    for row, position in enumerate(positions):
        names, legal = position.table.action_names, masks[row].nonzero()[0]
        odds = sorted(
            zip(legal.tolist(), chances[row, legal].tolist(), strict=True), key=itemgetter(1), reverse=True
        )
        answers.append(
            Answer(
                action=names[actions[row]],
                probabilities={names[action]: chance for action, chance in odds},
                value=values[row],
                beliefs=beliefs[row],
                filled=list(position.filled),
                warnings=[]
                if bot.knows(position.table)
                else ["This bot was trained on another ruleset, and may play this one badly."],
            )
        )
    return answers


def beliefs_at(bot: Bot, position: Position) -> Beliefs | None:
    """For any seat at any time, unlike an answer."""
    if (policy := _policy(bot, position)) is None:
        return None
    observations = policy.shown(_turns_at(position, 0)).observations
    network = policy.network_at(position.table)
    return _beliefs(network, [position], network.outputs(observations), observations)[0]


def check_can_answer(bot: Bot, position: Position) -> None:
    check_skill(playing(bot, position), position.skill)
    if position.public["to_act"][0] != position.seat:
        raise InputError(f"view: to_act: seat {position.seat} is not to act, so it has no move.")


def playing(bot: Bot, position: Position) -> Bot:
    """The bot that plays this seat's role."""
    return playing(bot.bots[position.private["role"][0]], position) if isinstance(bot, ByRole) else bot


def parse_json(content: bytes) -> Any:
    try:
        return from_json(content.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The request is not JSON: {error}.") from None


def error_document(message: object) -> dict[str, str]:
    """Cut short, since a message may quote the request."""
    return {"error": str(message)[:_MOST_ERROR_CHARACTERS]}


def _policy(bot: Bot, position: Position) -> NeuralBot | None:
    player = playing(bot, position)
    player = player.policy if isinstance(player, SearchBot) else player
    return player if isinstance(player, NeuralBot) else None


def _turns_at(position: Position, seed: int | None, memory: Memory | None = None) -> Turns:
    """The position is mixed into the luck: a client that always sends one seed still gets the policy's odds."""
    turns = Turns.at(position, np.zeros(1, np.uint64), memory)
    key = checked_seed(seed).to_bytes(8)
    turns.luck[0] = int.from_bytes(
        hashlib.blake2b(turns.observations.tobytes(), digest_size=8, key=key).digest()
    )
    return turns


def _beliefs(
    network: Network, positions: Sequence[Position], outputs: Array, observations: Array
) -> list[Beliefs | None]:
    if network.game.hints.suspects is None:
        return [None] * len(positions)
    beliefs: list[Beliefs | None] = []
    for position, clockwise in zip(positions, network.beliefs(outputs, observations).tolist(), strict=True):
        players = position.table.players
        seats = [clockwise[(seat - position.seat) % players] for seat in range(players)]
        beliefs.append(Beliefs(seats=seats, nobody=clockwise[-1]))
    return beliefs
