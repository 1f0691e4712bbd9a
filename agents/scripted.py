"""Scripted bots are kernels too, so that they are fast enough to train against."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.chance import below, seed_streams
from commonground.envs.core.game import Game
from commonground.envs.core.kernel import kernel, specialised
from commonground.envs.core.records import Array

# (rules, public, private, seat, mask, streams, style) -> a legal action. Stream 0 is the bot's own luck.
Strategy = Callable[[Any, Any, Any, int, Array, Array, Any], int]

strategy: Any = None  # Bound by `_loop_for`.


class ScriptedBot(Bot):
    """`style` is a length-1 record array of the strategy's settings."""

    def __init__(
        self, game: Game, name: str, strategy: Strategy, style: Array, seed: int | None = None
    ) -> None:
        super().__init__(game, name, seed)
        self.strategy = strategy
        self.style = style

    def choose(self, turns: Turns) -> Array:
        actions, streams = np.empty(len(turns), np.int64), np.empty(1, np.uint64)
        _loop_for(self.strategy)(
            turns.table.rules, *turns.known, turns.seats, turns.masks, turns.seeds, self.style, streams, actions
        )
        return actions


class RandomBot(Bot):
    """Picks uniformly among the legal moves."""

    def choose(self, turns: Turns) -> Array:
        actions = np.empty(len(turns), np.int64)
        _pick_uniformly(turns.masks, turns.seeds, np.empty(1, np.uint64), actions)
        return actions


@kernel
def random_legal(mask: Array, streams: Array) -> int:
    count = 0
    for action in range(len(mask)):
        count += int(mask[action])
    skip = below(streams, 0, count)
    for action in range(len(mask)):
        skip -= int(mask[action])
        if skip < 0:
            return action
    raise ValueError("no action is legal")


@kernel
def _pick_uniformly(masks: Array, seeds: Array, streams: Array, actions: Array) -> None:
    for row in range(len(actions)):
        seed_streams(streams, seeds[row])
        actions[row] = random_legal(masks[row], streams)


@cache
def _loop_for(chosen: Strategy) -> Callable[..., None]:
    return specialised(_decide, strategy=chosen)


def _decide(
    rules: Array,
    public: Array,
    private: Array,
    seats: Array,
    masks: Array,
    seeds: Array,
    style: Array,
    streams: Array,
    actions: Array,
) -> None:
    for row in range(len(actions)):
        seed_streams(streams, seeds[row])
        actions[row] = strategy(rules[0], public[row], private[row], seats[row], masks[row], streams, style[0])
