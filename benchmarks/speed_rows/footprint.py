"""What a batch costs as it grows, and how long a new process takes to make its first move."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc

from speed_rows.batches import random_moves, stepping_rate
from speed_rows.timing import TABLES, Effort

SIZES, STEPS = (1_000, 10_000, 100_000), 20
FIRST_STEP = """
from commonground.envs import {name}_v0
env = {name}_v0.env(players={players})
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
import time
print(time.time())
"""


def measure_growth(effort: Effort) -> dict[str, float]:
    """Every size plays the same first moves of its games."""
    figures = {}
    for name, (game, players) in TABLES.items():
        random_moves(game.batch(1, seed=0, players=players), 1)  # Loads the kernels before memory is traced.
        for games in SIZES:
            tracemalloc.start()
            batch = game.batch(games, seed=0, players=players)
            random_moves(batch, 2)
            figures[f"{name}.{games}.bytes"] = tracemalloc.get_traced_memory()[1] / games
            tracemalloc.stop()
            batch.reset(0)
            moves = random_moves(batch, STEPS)
            rounds = min(effort.rounds, 2 * SIZES[-1] // games)
            rate = statistics.median(stepping_rate(batch, moves, time.process_time) for _ in range(rounds))
            figures[f"{name}.{games}.nanoseconds"] = 1e9 / rate
        figures[f"{name}.state"] = batch.games.states.itemsize
    return figures


def first_step(name: str, **variables: str) -> tuple[float, str]:
    """Wall seconds from launching Python to the end of its first step, and what it wrote to stderr."""
    program, start = FIRST_STEP.format(name=name, players=TABLES[name][1]), time.time()
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True, check=True
    )
    return float(done.stdout) - start, done.stderr


def measure_start(effort: Effort) -> dict[str, float]:
    figures = {}
    for name in TABLES:
        first_step(name, PYTHONDONTWRITEBYTECODE="")  # Compiles the kernels and the bytecode.
        figures[name] = statistics.median(first_step(name)[0] for _ in range(min(3, effort.rounds)))
    if effort.thorough:
        with tempfile.TemporaryDirectory() as empty:
            figures["compile"], said = first_step("common_ground", NUMBA_CACHE_DIR=empty)
        figures["announced"] = "compiling" in said
    return figures
