"""One view in, one answer out: the exchange that HTTP, stdio and hints share."""

import hashlib
import os
from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from commonground.agents.bot import Bot, Turns, check_skill
from commonground.agents.llm import RunStopped
from commonground.agents.memory import Memory
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot, at_the_seats_skill
from commonground.agents.rollout import note_illegal
from commonground.agents.search import SearchBot
from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Position, Table
from commonground.envs.core.records import Array, joined

MAX_QUESTION_BYTES = 256_000
MAX_TEMPERATURE = 100
_MOST_ERROR_CHARACTERS = 1000
_ANOTHER_RULESET = "This bot was trained on another ruleset, and may play this one badly."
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
    events: list[dict[str, Any]] = Field(
        default_factory=list, description=_EVENTS, json_schema_extra={"default": []}
    )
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
    player, position = bot.delegate(position)
    policy = _policy(player)
    if policy is None:
        told = Answer(
            action="", probabilities=None, value=None, beliefs=None, filled=list(position.filled), warnings=[]
        )
    else:
        told = Answer(**trained_answers(policy, [position], [seed], temperature, memory)[0])
    if player is not policy:
        turns = _seeded(turns_at(position.table, [position], memory), [seed])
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
) -> list[dict[str, Any]]:
    """The fields of each `Answer`, for seats that are to act at one table. None affects another."""
    table = positions[0].table
    network, turns = bot.network_at(table), _seeded(turns_at(bot.sees(table), positions, memory), seeds)
    outputs, observations, masks = at_the_seats_skill(network, turns), turns.observations, turns.masks
    actions = network.head.sample(outputs, observations, masks, turns.seeds, temperature)[0].tolist()
    odds = _by_name(table, network.head.probabilities(outputs, observations, masks, temperature), masks)
    values, beliefs = network.values(outputs).tolist(), _beliefs(network, turns, outputs)
    warnings = [] if bot.knows(table) else [_ANOTHER_RULESET]
    return [
        {
            "action": table.action_names[actions[row]],
            "probabilities": odds[row],
            "value": values[row],
            "beliefs": beliefs[row],
            "filled": position.filled,
            "warnings": warnings,
        }
        for row, position in enumerate(positions)
    ]


def beliefs_at(bot: Bot, position: Position) -> Beliefs | None:
    """For any seat at any time, unlike an answer."""
    player, position = bot.delegate(position)
    if (policy := _policy(player)) is None:
        return None
    network, turns = policy.network_at(position.table), turns_at(policy.sees(position.table), [position])
    (held,) = _beliefs(network, turns, network.outputs(turns.observations))
    return Beliefs(**held) if held else None


def check_can_answer(bot: Bot, position: Position) -> None:
    player, position = bot.delegate(position)
    check_skill(player, position.skill)
    if position.public["to_act"][0] != position.seat:
        raise InputError(f"view: to_act: seat {position.seat} is not to act, so it has no move.")


def turns_at(table: Table, positions: Sequence[Position], memory: Memory | None = None) -> Turns:
    """As this version of their table shows them, each as a game of its own, with no seeds yet."""
    _, publics, privates, seats, *_ = zip(*positions, strict=True)
    known, numbers, rows = (joined(publics), joined(privates)), np.array(seats), np.arange(len(positions))
    (observations, masks), seeds = table.look(*known, numbers), np.zeros(len(rows), np.uint64)
    return Turns(table, rows, numbers, observations, masks, seeds, lambda: known, {}, memory or Memory())


def parse_json(content: bytes) -> Any:
    try:
        return from_json(content.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The request is not JSON: {error}.") from None


def error_document(message: object) -> dict[str, str]:
    """Cut short, since a message may quote the request."""
    return {"error": str(message)[:_MOST_ERROR_CHARACTERS]}


def _policy(player: Bot) -> NeuralBot | None:
    player = player.policy if isinstance(player, SearchBot) else player
    return player if isinstance(player, NeuralBot) else None


def _seeded(turns: Turns, seeds: Sequence[int | None]) -> Turns:
    """The position is mixed into the seed: a client that always sends one seed still gets the policy's odds."""
    fresh = os.urandom(8 * len(seeds))
    digests = (
        fresh[8 * row : 8 * row + 8]
        if seed is None
        else hashlib.blake2b(
            turns.observations[row].data, digest_size=8, key=checked_seed(seed).to_bytes(8)
        ).digest()
        for row, seed in enumerate(seeds)
    )
    turns.seeds = np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)
    return turns


def _by_name(table: Table, chances: Array, masks: Array) -> list[dict[str, float]]:
    """Each row's legal moves, likeliest first."""
    places = masks.ravel().nonzero()[0]
    (rows, actions), odds = np.divmod(places, masks.shape[1]), chances.ravel()[places]
    order = np.lexsort((-odds, rows))
    pairs = zip(map(table.action_names.__getitem__, actions[order].tolist()), odds[order].tolist(), strict=True)
    return [dict(islice(pairs, count)) for count in np.bincount(rows, minlength=len(masks)).tolist()]


def _beliefs(network: Network, turns: Turns, outputs: Array) -> list[dict[str, Any] | None]:
    if network.game.hints.suspects is None:
        return [None] * len(turns)
    players, held = turns.table.players, network.beliefs(outputs, turns.observations).tolist()
    return [
        {"seats": clockwise[players - seat : players] + clockwise[: players - seat], "nobody": clockwise[-1]}
        for seat, clockwise in zip(turns.seats.tolist(), held, strict=True)
    ]
