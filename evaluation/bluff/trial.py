"""What the benchmarks of both games share: the request, and matches whose figures line up deal by deal."""

import sys
import warnings
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Executor
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from commonground.agents.loading import BotSource
from commonground.agents.match import Failure, Measured
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation import statistics
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.statistics import Estimate

MOST_FITTING_GAMES = 4000

Key = TypeVar("Key", bound=Hashable)
Columns = dict[str, Array]  # A row for every deal, with NaN where the deal has no such figure.
Job = Callable[[], "Outcome"]


class Entrant(NamedTuple):
    name: str
    source: BotSource


class Track(NamedTuple):
    key: str  # As the manifest spells it.
    name: str  # As it is reported.
    table: Table

    def table_with(self, **options: Any) -> Table:
        return self.table.game.table(self.table.ruleset, **(self.table.options.model_dump() | options))


class Outcome(NamedTuple):
    columns: Columns
    failures: list[Failure]


@dataclass
class Trial:
    """One run of the benchmark. `entrants` maps a role to the bot under test; without any, ours are."""

    opponents: Opponents
    tracks: list[Track]
    entrants: dict[str, Entrant]
    games: int
    seed: int
    failures: list[Failure] = field(default_factory=list)

    def ours(self, part: str) -> list[Entrant]:
        return [self.named(name) for name in self.opponents.cast(part)]

    def named(self, name: str) -> Entrant:
        return Entrant(name, self.opponents.bot(name))

    def play(
        self, jobs: Mapping[Key, Job], executor: Executor, progress: Callable[[int, int], None]
    ) -> dict[Key, Columns]:
        results: dict[Key, Columns] = {}
        progress(0, len(jobs))
        for key, outcome in zip(jobs, executor.map(_run, jobs.values()), strict=True):
            results[key] = outcome.columns
            self.failures += outcome.failures
            progress(len(results), len(jobs))
        return results


def _run(job: Job) -> Outcome:
    with redirect_stdout(sys.stderr):  # A bot's own prints must not land in the JSON.
        return job()


def by_deal(measured: Measured, games: int) -> Columns:
    """The columns with a row of NaN for each game that a bot failed in."""
    columns = {}
    for name, column in measured.columns.items():
        columns[name] = np.full((games, *column.shape[1:]), np.nan, np.float32)
        columns[name][measured["number"]] = column
    return columns


def averaged(values: Any, axis: int = 0) -> Array:
    """The mean of the figures that exist, and NaN where none does."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        means: Array = np.nanmean(np.asarray(values, np.float64), axis=axis)
    return means


def rate(happened: Array) -> Estimate:
    return statistics.rate(happened[~np.isnan(happened)])


def mean(values: Array) -> Estimate:
    return statistics.mean(values[~np.isnan(values)])


def share(values: Array) -> Estimate:
    """The mean of figures from 0 to 1. Where all are alike there is no spread, yet no certainty either."""
    known = values[~np.isnan(values)]
    return statistics.rate(known) if len(np.unique(known)) < 2 else _within_bounds(statistics.mean(known))


def ratio(counts: Array, chances: Array) -> Estimate:
    return _within_bounds(statistics.ratio(np.nan_to_num(counts), np.nan_to_num(chances)))


def mean_of_each(totals: Array, chances: Array) -> Estimate:
    """Like `ratio`, for amounts that are not shares."""
    counted = np.nan_to_num(chances) > 0
    if not counted.any():
        return statistics.mean([])
    totals, chances = totals[counted].astype(np.float64), chances[counted].astype(np.float64)
    value = totals.sum() / chances.sum()
    return statistics.mean(value + (totals - value * chances) / chances.mean())


def _within_bounds(estimate: Estimate) -> Estimate:
    low, high = estimate["low"], estimate["high"]
    if low is not None and high is not None:
        estimate["low"], estimate["high"] = max(low, 0.0), min(high, 1.0)
    return estimate
