"""One run of a benchmark: who is tested on which tracks, in matches whose figures line up deal by deal."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from operator import call
from typing import Any, NamedTuple, TypeVar

import numpy as np

from commonground.agents.loading import BotSource
from commonground.agents.match import Failure, Measured
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.core.scores import games_failed

MOST_FITTING_GAMES, FEWEST_FITTING_GAMES = 4000, 300
_FOLDS = 5

Key = TypeVar("Key", bound=Hashable)
Columns = dict[str, Array]  # A row for every deal, with NaN where the deal has no such figure.
Job = Callable[[], Measured]


class Entrant(NamedTuple):
    name: str
    source: BotSource


class Track(NamedTuple):
    key: str  # As the manifest spells it.
    name: str  # As it is reported.
    table: Table

    def table_with(self, **options: Any) -> Table:
        return self.table.game.table(self.table.ruleset, **(self.table.options.model_dump() | options))


@dataclass
class Contest:
    """`entrants` maps a role to the bot under test; without any, ours are."""

    opponents: Opponents
    tracks: list[Track]
    entrants: dict[str, Entrant]
    games: int
    seed: int
    failures: list[Failure] = field(default_factory=list)
    failed_games: int = 0  # Those too in which a move had to be made for a bot.

    def ours(self, part: str) -> list[Entrant]:
        return [self.named(name) for name in self.opponents.cast(part)]

    def named(self, name: str) -> Entrant:
        return Entrant(name, self.opponents.bot(name))

    def play(
        self, jobs: Mapping[Key, Job], executor: Executor, progress: Callable[[int, int], None]
    ) -> dict[Key, Columns]:
        results: dict[Key, Columns] = {}
        progress(0, len(jobs))
        for key, measured in zip(jobs, executor.map(call, jobs.values()), strict=True):
            results[key] = measured.columns
            self.failures += measured.failures
            self.failed_games += games_failed(measured)
            progress(len(results), len(jobs))
        return results


def averaged(values: Any, axis: int = 0) -> Array:
    """The mean of the figures that exist, and NaN where none does."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        means: Array = np.nanmean(np.asarray(values, np.float64), axis=axis)
    return means


def folds(games: int) -> list[tuple[Array, Array]]:
    """Masks of the games to fit on and to judge, so that each is judged by a fit to the others."""
    fold = np.arange(games) % _FOLDS
    return [(fold != each, fold == each) for each in range(min(games, _FOLDS))]
