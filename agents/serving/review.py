"""A finished game gone over again: whom the bots suspected, and the moves that cost a person most."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.guide import guide_of
from commonground.agents.neural import NeuralBot
from commonground.agents.search import SearchBot
from commonground.agents.serving.answers import beliefs_at, playing
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.game import Position

_WORLDS = 96  # In which each pair of moves is tried.
_MOVES_SHOWN = 3
_LEAST_COST = 0.02  # Of the seat's reward. Below it, the luck of those worlds decides.


def position_of(env: GameEnv, seat: int) -> Position:
    return Position(env.table, *env.games.known(np.zeros(1, np.int64), np.array([seat])), seat)


def moments(finished: GameEnv) -> Iterator[tuple[GameEnv, int, str]]:
    """The game just before each move, with its round and that move."""
    record, env = finished.record(), GameEnv(finished.table)
    env.reset(seed=record["seed"])
    for move in record["moves"]:
        yield env, int(env.games.states["log"]["round_number"][0]), move
        env.step(move)


def suspicions(finished: GameEnv, bot: Bot, people: Collection[int]) -> list[dict[str, Any]]:
    """Each bot's beliefs at the last decision of each round; none if the bots hold no beliefs."""
    seats, rounds = range(finished.table.players), []
    last = {number: [position_of(env, seat) for seat in seats] for env, number, _ in moments(finished)}
    for number, positions in last.items():
        held = [None if each.seat in people else beliefs_at(bot, each) for each in positions]
        if any(held):
            rounds.append({"round": number, "beliefs": [each and each.model_dump() for each in held]})
    return rounds


def views_by_round(finished: GameEnv, seat: int) -> list[dict[str, Any]]:
    """What the seat saw at the last decision of each round."""
    last = {number: position_of(env, seat) for env, number, _ in moments(finished)}
    table = finished.table
    return [table.game.write_view(table, each.public[0], each.private[0], seat, []) for each in last.values()]


def review(finished: GameEnv, seat: int, adviser: Bot) -> dict[str, Any]:
    return {"rounds": views_by_round(finished, seat), "costly_moves": costly_moves(finished, seat, adviser)}


def costly_moves(finished: GameEnv, seat: int, adviser: Bot) -> list[dict[str, Any]] | None:
    """The seat's moves beside the adviser's, in games imagined from its view. None if it cannot search."""
    table, own = finished.table, []
    for env, number, move in moments(finished):
        if env.games.to_act[0] == seat:
            own.append(
                (position_of(env, seat), number, env.view(env.agent_selection), table.action_index[move])
            )
    policy = playing(adviser, position_of(finished, seat))
    if not isinstance(policy, NeuralBot) or policy.network.state_size:
        return None
    if not own:
        return []
    positions, rounds, views, played = zip(*own, strict=True)
    known = (
        np.concatenate([each.public for each in positions], dtype=positions[0].public.dtype),
        np.concatenate([each.private for each in positions], dtype=positions[0].private.dtype),
    )
    seats, rows, network = np.full(len(played), seat), np.arange(len(played)), policy.network_at(table)
    turns = Turns(table, rows, seats, *table.look(*known, seats), rows.astype(np.uint64), lambda: known)
    outputs = network.outputs(turns.observations)
    pairs = np.stack([played, network.probabilities(outputs, turns.masks).argmax(axis=1)], axis=1)
    differ, costs = np.flatnonzero(pairs[:, 0] != pairs[:, 1]), np.zeros(len(played))
    if len(differ):
        beliefs = network.beliefs(outputs, turns.observations)[differ]
        values = SearchBot(policy.name, policy, _WORLDS).values(
            turns.only(differ), pairs[differ], beliefs, _WORLDS
        )
        costs[differ] = values[:, 1] - values[:, 0]
    explain = guide_of(table).move
    return [
        {
            "round": rounds[row],
            **{
                key: explain(table, views[row], table.action_names[action]).label
                for key, action in zip(("played", "better"), pairs[row], strict=True)
            },
            "cost": float(costs[row]),
        }
        for row in np.argsort(-costs)[:_MOVES_SHOWN]
        if costs[row] >= _LEAST_COST
    ]
