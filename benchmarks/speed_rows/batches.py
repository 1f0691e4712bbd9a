"""Many games at a time: our batch, Pgx's Leduc poker, two threads, and the cost of the bytes alone."""

import time
from collections.abc import Callable
from itertools import product
from typing import Any

import numba
import numpy as np

from commonground.envs.core.batch import BatchEnv
from speed_rows.timing import TABLES, Effort, Work, race

GAMES, STEPS = 1024, 300
THREADED_GAMES = (1024, 8192)


@numba.njit
def pick(masks: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """A uniformly random legal action for each row."""
    actions = np.empty(len(masks), np.int64)
    for row in range(len(masks)):
        mask = masks[row]
        words = mask[: len(mask) // 8 * 8].view(np.uint64)  # Eight actions at a time.
        count = _ones(words.sum())
        for action in range(8 * len(words), len(mask)):
            count += mask[action]
        skip, word = int(uniform[row] * count), 0
        while word < len(words) and _ones(words[word]) <= skip:
            skip, word = skip - _ones(words[word]), word + 1
        action = 8 * word
        while skip >= mask[action]:
            skip, action = skip - mask[action], action + 1
        actions[row] = action
    return actions


@numba.njit(inline="always")
def _ones(word: np.uint64) -> int:
    """The sum of a word's bytes, if it is under 256."""
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))


def random_moves(batch: BatchEnv, steps: int) -> list[np.ndarray]:
    """Play on at random, and return the moves."""
    uniform, moves = np.random.default_rng(0).random, []
    for _ in range(steps):
        moves.append(pick(batch.observe()[1].view(np.uint8), uniform(batch.num_games)))
        batch.step(moves[-1])
    return moves


def picked(batch: BatchEnv, steps: int = STEPS) -> Work:
    def work() -> int:
        batch.reset(0)
        return len(random_moves(batch, steps)) * batch.num_games

    return work


def replayed(batch: BatchEnv, moves: list[np.ndarray]) -> Work:
    def work() -> int:
        batch.reset(0)
        for actions in moves:
            batch.observe()
            batch.step(actions)
        return len(moves) * batch.num_games

    return work


def leduc() -> dict[str, Work]:
    """One compiled call a step, which restarts finished games and returns observations and masks."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    env = pgx.make("leduc_holdem")
    start, step = jax.jit(jax.vmap(env.init)), jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    keys = list(jax.random.split(jax.random.key(0), (STEPS + 1, GAMES)))
    moves: list[np.ndarray] = []

    def play(choose: Callable[[int, Any], Any]) -> int:
        state = start(keys[STEPS])
        for number in range(STEPS):
            state = step(state, choose(number, state), keys[number])
        jax.block_until_ready(state)
        return STEPS * GAMES

    def at_random() -> int:
        uniform = np.random.default_rng(0).random
        moves.clear()

        def choose(number: int, state: Any) -> np.ndarray:
            masks = np.asarray(state.legal_action_mask).view(np.uint8)
            moves.append(pick(masks, uniform(GAMES)).astype(np.int32))
            return moves[-1]

        return play(choose)

    at_random()
    return {"leduc.picked": at_random, "leduc.replayed": lambda: play(lambda number, state: moves[number])}


def bytes_alone(batch: BatchEnv) -> Work:
    """Only writes as many bytes as the batch's observations hold."""
    observations = np.empty((batch.num_games, batch.observation_size), np.int8)

    def work() -> int:
        for value in range(100):
            observations.fill(value)
        return 100 * batch.num_games

    return work


def measure(effort: Effort) -> dict[str, float]:
    contestants, sizes = leduc(), {}
    for name, (game, players) in TABLES.items():
        batch = game.batch(GAMES, seed=0, players=players)
        contestants[f"{name}.replayed"] = replayed(batch, random_moves(batch, STEPS))
        contestants[f"{name}.picked"] = picked(batch)
        contestants[f"{name}.limit"] = bytes_alone(batch)
        sizes[f"{name}.bytes"] = batch.observation_size
    return race(contestants, effort) | sizes


def stepping_rate(batch: BatchEnv, moves: list[np.ndarray], clock: Callable[[], float]) -> float:
    """Decisions a second of `observe` and `step` alone, from a fresh deal."""
    batch.reset(0)
    start = clock()
    for actions in moves:
        batch.observe()
        batch.step(actions)
    return len(moves) * batch.num_games / (clock() - start)


def measure_threads(effort: Effort) -> dict[str, float]:
    """By the wall clock, the only one that can show a gain from a second core."""
    figures, same = {}, True
    for (name, (game, players)), games in product(TABLES.items(), THREADED_GAMES):
        pair = [game.batch(games, seed=0, threads=threads, players=players) for threads in (1, 2)]
        moves = random_moves(pair[0], STEPS if games == GAMES else STEPS // 3)
        rates = [[stepping_rate(b, moves, time.perf_counter) for b in pair] for _ in range(effort.rounds)]
        figures[f"{name}.{games}.1"], figures[f"{name}.{games}.2"] = np.median(rates, axis=0).tolist()
        same &= pair[0].games.states.tobytes() == pair[1].games.states.tobytes()
    return figures | {"identical": same}
