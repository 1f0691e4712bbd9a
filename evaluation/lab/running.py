"""Runs jobs and arms on the workers, and skips those that the cache has."""

import logging
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from operator import call
from typing import Any, TypeVar

from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource
from commonground.agents.match import Failure, Measured
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.lab.arms import Arm, Run
from commonground.evaluation.lab.job_cache import JobCache
from commonground.evaluation.lab.measuring import Figures, measure, without_runs
from commonground.evaluation.report import Document, Report
from commonground.evaluation.report.failures import MOST_FAILURES_KEPT, check_few_failed

Progress = Callable[[int, int], None]  # Is told the work done and its total.
Value = TypeVar("Value")
Told = TypeVar("Told", bound=Document)
log = logging.getLogger(__name__)


class Lab:
    """One verb's work, from its claim on a folder to its report."""

    executor: Executor

    def __init__(
        self,
        verb: str,
        table: Table,
        out: PathLike | None,
        overwrite: bool,
        workers: int | None,
        scheduler: str | None,
        progress: Progress | None,
    ) -> None:
        self.table, self.cache = table, JobCache(verb, table.game, out, overwrite)
        self.workers, self.scheduler, self._progress = workers, scheduler, progress
        self.failed_games = 0  # A bot could not finish them, so they are left out.
        self.first_failures: list[Failure] = []
        self.cost_a_game = 1.0  # In the unit of its progress.
        self._done = self._total = 0.0

    def seed(self, given: int | None) -> int:
        seed = checked_seed(self.cache.setting("seed", given))
        if given is None:
            log.info("Using --seed %s.", seed)
        return seed

    def begin(self, settings: Mapping[str, Any], panel: Sequence[str], bots: Sequence[BotSource]) -> None:
        """Claim the folder for a run with these settings, or go on with the one that has them."""
        settings = {**settings_of(self.table), **settings}
        self.cache.check(settings)
        self.cache.begin(settings, panel, bots)

    @contextmanager
    def working(self, lineups: Iterable[Lineup], total: float, games: int | None = None) -> Iterator[None]:
        """`total` is all the work to come, in decisions of self-play. `games` is its size, if no bot learns."""
        self._total = total
        pool = worker_pool(self.table, lineups, games=games, workers=self.workers, scheduler=self.scheduler)
        with pool as self.executor:
            self.advance(0)
            yield

    def expect(self, cost: float) -> None:
        self._total += cost

    def advance(self, cost: float) -> None:
        self._done += cost
        if self._progress is not None:
            self._progress(round(self._done), max(1, round(self._total), round(self._done)))

    def counting(self, results: Iterable[Value], cost: float) -> Iterator[Value]:
        """Advances by that cost for each."""
        for result in results:
            yield result
            self.advance(cost)

    def do(
        self,
        jobs: Mapping[str, Callable[[], Value]],
        kind: type[Value],
        unstored: Container[str] = (),
        passing: Container[str] = (),
    ) -> Iterator[Value]:
        """Each job's result in turn. Those that are new are stored as they come."""
        new = {key: job for key, job in jobs.items() if key in unstored or key not in self.cache}
        results = self.executor.map(call, new.values())
        for key in jobs:
            if key in unstored:
                yield next(results)
            elif key in new:
                yield self.cache.put(key, next(results), key in passing)
            else:
                yield self.cache.get(key, kind)

    def once(self, key: str, kind: type[Value], work: Callable[[], Value]) -> Value:
        """For a step of many jobs, of which only the outcome need last."""
        if key not in self.cache:
            self.cache.put(key, work())
        return self.cache.get(key, kind)

    def run(self, arms: Sequence[Arm]) -> Iterator[Figures]:
        """Each arm's figures in turn."""
        parts = [[part for run in arm.runs for part in _in_parts(run, arm.chunk)] for arm in arms]
        work = {
            _key(arm, number): (without_runs(arm), run)
            for arm, runs in zip(arms, parts, strict=True)
            for number, run in enumerate(runs)
        }
        jobs = {key: partial(measure, arm, run) for key, (arm, run) in work.items()}
        results = self.do(jobs, Measured, {key for key, (arm, _) in work.items() if not arm.stored})

        def finished(runs: Sequence[Run]) -> Iterator[tuple[Run, Measured]]:
            for run, measured in zip(runs, islice(results, len(runs)), strict=True):
                yield run, measured
                self.advance(self.cost_a_game * run.games)

        for arm, runs in zip(arms, parts, strict=True):
            figures = Figures(arm, finished(runs))
            self.note_failures(arm, figures)
            yield figures

    def note_failures(self, arm: Arm, figures: Figures) -> None:
        try:
            check_few_failed(figures.failed_games, arm.games, arm.where, figures.failures)
        except InputError:  # The bot must change, and then its other games no longer count.
            self.cache.clear_unfinished()
            raise
        self.failed_games += len(figures.failures)
        self.first_failures = [*self.first_failures, *figures.failures][:MOST_FAILURES_KEPT]

    def publish(self, report: Report[Told]) -> Told:
        result = report.write(self.cache.output)
        self.cache.clear_unfinished()
        return result


def settings_of(table: Table) -> dict[str, Any]:
    return {
        "game": table.game.name,
        "options": table.options.model_dump(),
        "ruleset": table.ruleset.fingerprint,
    }


def _in_parts(run: Run, chunk: int) -> list[Run]:
    """Bots that are ready share their games among the workers."""
    if not isinstance(run.bots, Lineup):
        return [run]
    starts = range(0, run.games, chunk)
    return [run._replace(first=run.first + start, games=min(chunk, run.games - start)) for start in starts]


def _key(arm: Arm, number: int) -> str:
    """With the metrics, since a later release may measure more than a stored job did."""
    return f"{arm.key}, {number}: {' '.join(each.name for each in (*arm.metrics, *arm.details))}"
