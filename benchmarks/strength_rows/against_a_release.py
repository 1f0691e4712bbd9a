"""Decisions a second in a match and in training, beside another checkout in the same run."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from strength_rows import head, show

_MATCH = """
from commonground.agents import Lineup, play_games
from commonground.envs import find_game
game, counts, size = find_game("common-ground"), [], 3072
def play(size, watch=None):
    for first in range(0, size, 1024):
        play_games(game.table(), Lineup(game, {bot!r}), min(size, 1024), 0, first=first, watch=watch)
    return sum(counts)
play(size, lambda games, turns, actions: counts.append(len(actions)))  # Watching takes time of its own.
work = play
"""
_TRAINING = """
from commonground.training import train
def work(size):
    return train("common-ground", size, 0, config={{"evaluation_games": 0, **{config!r}}}).model.num_timesteps
size = 600_000
"""
_TIMED = """
import time
work(1)
started = time.process_time()
print(work(size) / (time.process_time() - started))
"""


def rate_in(checkout: Path, code: str) -> float:
    """What the code's `work(size)` counts, for each second of CPU."""
    environment = os.environ | {
        "PYTHONPATH": str(checkout),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return float(subprocess.check_output([sys.executable, "-c", code + _TIMED], cwd=checkout, env=environment))


def speed(against: Path, rounds: int = 3) -> None:
    """`against` is a checkout, such as `git worktree add` makes. Each figure is a median, in CPU time."""
    here, match, training = (
        Path(__file__).parents[2],
        _MATCH.format(bot="champion"),
        _TRAINING.format(config={}),
    )
    rows = {
        "a match of `champion`": (match, match),
        "training": (training, training),
        "training over drawn boxes": (training, _TRAINING.format(config={"drawn_boxes": 0.6})),
    }
    head("decisions a second", "theirs", "ours", "ratio")
    for name, (theirs, ours) in rows.items():
        pairs = [(rate_in(against.absolute(), theirs), rate_in(here, ours)) for _ in range(rounds)]
        before, after = map(statistics.median, zip(*pairs, strict=True))
        show(name, f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.2f}")
