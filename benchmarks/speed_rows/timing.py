"""How every row is timed."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from commonground.envs import common_ground_v0, tragedy_v0

# Plays a fixed stretch of games and returns the number of decisions made.
Work = Callable[[], int]


@dataclass(frozen=True)
class Effort:
    rounds: int
    seconds: float  # For each contestant in each round.
    thorough: bool


FULL, QUICK = Effort(5, 0.2, True), Effort(1, 0.05, False)
TABLES = {"common_ground": (common_ground_v0, 5), "tragedy": (tragedy_v0, 4)}  # With their seats.
RECIPE_ENVS = (1, 16, 64)  # The tutorial has one environment.


def race(
    contestants: dict[str, Work], effort: Effort, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Median decisions a second. Contestants take turns, so that a slow spell falls on all of them."""
    rates: dict[str, list[float]] = {name: [] for name in contestants}
    for work in contestants.values():
        work()  # Compiles, and warms the caches.
    for _ in range(effort.rounds):
        for name, work in contestants.items():
            decisions, start = 0, clock()
            while clock() - start < effort.seconds:
                decisions += work()
            rates[name].append(decisions / (clock() - start))
    return {name: statistics.median(each) for name, each in rates.items()}


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Hold this thread, and the threads that it starts, to `count` cores. Linux only."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
