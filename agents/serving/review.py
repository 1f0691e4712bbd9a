"""A finished game gone over again: whom the bots suspected, and the moves that cost a person most."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.guide import guide_of
from commonground.agents.neural import NeuralBot
from commonground.agents.search import SearchBot
from commonground.agents.serving.answers import beliefs_at, turns_at
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.game import Position, View
from commonground.envs.core.records import Array

_WORLDS = 96  # A batch, in which a move and the bot's are both tried.
_BATCHES = 16
_SHORTLIST = 6
_MOVES_SHOWN = 3
_LEAST_COST = 0.02  # Of the seat's reward.
_STANDARD_ERRORS = 3  # By which a cost must be above nothing.


class _Decision(NamedTuple):
    position: Position
    view: View
    round: int
    action: int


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
    table, guide = finished.table, guide_of(finished.table)
    adviser = guide.at_its_best(adviser)
    policy = adviser.delegate(position_of(finished, seat))[0]
    if not isinstance(policy, NeuralBot) or policy.network.state_size:
        return None
    decisions = [
        _Decision(
            adviser.delegate(position_of(env, seat))[1],
            env.view(env.agent_selection),
            number,
            table.action_index[move],
        )
        for env, number, move in moments(finished)
        if env.games.to_act[0] == seat
    ]
    if not decisions:
        return []
    turns = turns_at(policy.sees(table), [each.position for each in decisions])
    network = policy.network_at(table)
    outputs, sound = network.outputs(turns.observations), turns.masks.copy()
    for row, decision in enumerate(decisions):
        sound[row, [table.action_index[move] for move in guide.losing(table, decision.view)]] = False
    preferred = network.head.probabilities(outputs, turns.observations, sound).argmax(axis=1)
    pairs = np.stack([[each.action for each in decisions], preferred], axis=1)
    beliefs, search = network.beliefs(outputs, turns.observations), SearchBot(policy.name, policy, _WORLDS)

    def cost_in(row: int, batches: range) -> Array:
        rows = np.full(len(batches), row)
        tried = turns.only(rows)
        tried.seeds = (np.array(batches) * len(decisions) + row).astype(np.uint64)
        values = search.values(tried, pairs[rows], beliefs[rows], _WORLDS)
        return np.asarray(values[:, 1] - values[:, 0])

    lines: dict[tuple[int, str, str], dict[str, Any]] = {}
    for row, cost in clear_costs(np.flatnonzero(pairs[:, 0] != preferred).tolist(), cost_in):
        position, view, number, _ = decisions[row]
        moves, held = [table.action_names[each] for each in pairs[row]], beliefs_at(policy, position)
        suspected = held.model_dump() if held else None
        played, better = (guide.move(table, view, move).label for move in moves)
        own, reasons = (guide.reasons(table, view, move, suspected) for move in moves)
        line = {"round": number, "played": played, "better": better, "cost": cost}
        told = {
            "setting": guide.setting(table, view),
            "worth": guide.worth(table, cost),
            "reasons": reasons,
            "of_played": [each for each in own if each not in reasons],
            "suspicion": guide.suspicion(table, view, suspected),
        }
        lines.setdefault((number, played, better), line | told)  # A mistake made twice in a turn is told once.
    return list(lines.values())[:_MOVES_SHOWN]


def clear_costs(rows: Sequence[int], cost_in: Callable[[int, range], Array]) -> list[tuple[int, float]]:
    """The rows whose cost is no accident, dearest first. `cost_in` gives a row's mean cost in each batch.

    The largest of many noisy figures are mostly noise. So one batch picks a shortlist, and others measure it.
    """
    glimpsed = {row: float(cost_in(row, range(1))[0]) for row in rows}
    found = []
    for row in sorted(rows, key=lambda row: -glimpsed[row])[:_SHORTLIST]:
        costs = cost_in(row, range(1, 1 + _BATCHES))
        if costs.mean() >= max(_LEAST_COST, _STANDARD_ERRORS * costs.std(ddof=1) / _BATCHES**0.5):
            found.append((row, float(costs.mean())))
    return sorted(found, key=lambda pair: -pair[1])
