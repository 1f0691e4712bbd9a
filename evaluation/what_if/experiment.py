"""An experiment plays arms. Each arm fine-tunes the bots to a table and measures them there, several times."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from commonground.agents.bot import ByRole
from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import BotSource, load_bot, panel_names
from commonground.agents.match import Failure, Match, Measured, Played, play_matches
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.envs.core.chance import bots_seed, checked_seed, derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.checked import Checked
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.panels import PANEL, Bots, members_of, policies_in, shared_out, weights_hash
from commonground.evaluation.core.scores import MISSED, games_failed, missed
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.report.failures import MOST_FAILURES_KEPT, check_few_failed, save_failures
from commonground.evaluation.what_if.contrast import Columns, level
from commonground.evaluation.what_if.results import Basis
from commonground.evaluation.what_if.text import changes_in_words
from commonground.evaluation.what_if.values import differences
from commonground.outputs import Output

MAX_GAMES = 200_000
MAX_REPEATS = 100
MAX_DECISIONS = 10**10

Progress = Callable[[int, int], None]  # Is told the jobs done and their total.


@dataclass(frozen=True)
class Arm:
    """Every seat learns, and the table's metrics are measured. With no decisions, the bots stay frozen."""

    table: Table
    decisions: int
    own_metrics: Sequence[Metric] = field(default=(), kw_only=True)

    def lineup(self, bot: BotSource, seed: int) -> Lineup:
        return Lineup(self.table.game, self.adapted(bot, seed))

    def adapted(self, bot: BotSource, seed: int, **settings: Any) -> BotSource:
        if not self.decisions:
            return bot
        from commonground.training import fine_tune  # Frozen bots need no torch.

        return fine_tune(self.table, bot, self.decisions, seed, **settings)

    def metrics(self) -> Mapping[str, Metric]:
        return metrics_of(self.table, self.own_metrics)


@dataclass
class Experiment:
    """What all arms share. Repeat k has the same member, deals and training seed in each."""

    table: Table
    members: list[BotSource]
    names: list[str]
    games: int
    decisions: int
    repeats: int
    seed: int
    label: str  # Of the members together.
    weights: str | None  # A hash.
    trained_on: str | None  # The hash of the first member's ruleset.
    unfinished: int = 0  # Cells that were never played, and whose bots are gone.
    failed_games: int = 0  # A bot could not finish them, so they are left out.
    first_failures: list[Failure] = field(default_factory=list)
    models: dict[str, Any] = field(default_factory=dict)  # How a stored run's language models were asked.

    @classmethod
    def checked(
        cls,
        table: Table,
        bots: Bots,
        games: int,
        decisions: int | None,
        usual_decisions: int,
        repeats: int,
        seed: int | None,
    ) -> "Experiment":
        """Unless `decisions` is given, trained bots get the usual number and others stay frozen."""
        seed, sources = checked_seed(seed), members_of(table.game, bots, table.ruleset)
        loaded = [load_bot(table.game, source, bots_seed(seed)) for source in sources]
        scripted = [bot.name for bot in loaded if not isinstance(bot, NeuralBot)]
        decisions = (0 if scripted else usual_decisions) if decisions is None else decisions
        decisions = checked_count("decisions", decisions, 0, MAX_DECISIONS)
        if decisions and scripted:
            raise InputError(
                f"'{scripted[0]}' is not one trained bot, so it cannot adapt. Leave out --decisions."
            )
        repeats = evened(repeats, len(loaded))
        games = checked_count("games", games, repeats, MAX_GAMES)
        # Weights travel with each job, since a cluster's workers may not have the file.
        members = [
            bot if isinstance(bot, ByRole) or policies_in(bot) else source
            for bot, source in zip(loaded, sources, strict=True)
        ]
        names, info = [bot.name for bot in loaded], loaded[0].info if isinstance(loaded[0], NeuralBot) else None
        label = PANEL if names == panel_names(table.game, table.ruleset) else ", ".join(names)
        trained_on = info.ruleset_hash if info else None
        return cls(
            table, members, names, games, decisions, repeats, seed, label, weights_hash(members), trained_on
        )

    @property
    def stages(self) -> dict[str, int]:
        """The fine-tuning budget of each."""
        return {"frozen": 0} | ({"adapted": self.decisions} if self.decisions else {})

    def has_runs(self, arm: Arm) -> bool:
        """Whether its blocks of deals differ by the luck of training too."""
        return arm.decisions > 0 or len(self.names) > 1

    def levels(self, arm: Arm, columns: Columns) -> dict[str, Estimate]:
        return {
            name: level(columns[name], self.has_runs(arm), each.is_proportion)
            for name, each in arm.metrics().items()
        }

    def settings(self) -> dict[str, Any]:
        """All that decides the figures, as JSON."""
        return {
            "game": self.table.game.name,
            "options": self.table.options.model_dump(),
            "ruleset": self.table.ruleset.fingerprint,
            "weights": self.weights,
            "bots": self.label,
            "games": self.games,
            "decisions": self.decisions,
            "repeats": self.repeats,
            "seed": self.seed,
        }

    def basis(self, output: Output) -> Basis:
        """The first games that a bot failed in are saved with the report."""
        return Basis(
            **self.settings(),
            panel=self.names,
            changed_rules=self.table.ruleset.changes(),
            bots_trained_on=self.trained_on,
            unfinished=self.unfinished,
            models=self.models or conditions_of(self.members),
            failed_games=self.failed_games,
            failures=save_failures(self.first_failures, output),
        )

    @contextmanager
    def pool(self, arms: int, workers: int | None, scheduler: str | None) -> Iterator[Executor]:
        games, lineups = (
            None if self.decisions else arms * self.games,
            [Lineup(self.table.game, member) for member in self.members[:1]],
        )
        with (
            warnings.catch_warnings(action="ignore", category=RulesetWarning),  # Other rules are the point.
            worker_pool(self.table, lineups, games=games, workers=workers, scheduler=scheduler) as executor,
        ):
            yield executor

    def run(
        self,
        executor: Executor,
        arms: Sequence[Arm],
        tick: Callable[[], None],
        stage: str = "trial",
        repeats: int | None = None,
    ) -> Iterator[Columns]:
        """Each arm's columns as it finishes, from all its repeats or the first few.

        Another `stage` has other deals and other training seeds. A member's repeats make one block, since
        they share its luck.
        """
        sizes, members = shared_out(self.games, self.repeats)[:repeats], len(self.names)
        jobs = [
            (arm, self.members[repeat % members], games, derived_seed(self.seed, stage, repeat))
            for arm in arms
            for repeat, games in enumerate(sizes)
        ]
        results, runs = executor.map(_repeat, jobs), len(sizes) if members == 1 else min(members, len(sizes))
        for arm in arms:
            parts = []
            for part in islice(results, len(sizes)):
                parts.append(part)
                tick()
            failures = [failure for part in parts for failure in part.failures]
            changes = changes_in_words(differences(self.table, arm.table))
            where = f"after changing {changes}" if changes else "at the starting table"
            check_few_failed(sum(map(games_failed, parts)), sum(sizes), where, failures)
            self.failed_games += len(failures)
            self.first_failures = [*self.first_failures, *failures][:MOST_FAILURES_KEPT]
            yield {
                name: [np.concatenate([part[name] for part in parts[run::runs]]) for run in range(runs)]
                for name in parts[0].columns
                if name not in ("number", MISSED)
            }


def evened(repeats: int, members: int) -> int:
    """Every member gets as many repeats as any other."""
    return -(-checked_count("repeats", repeats, 2, MAX_REPEATS) // members) * members


def ticker(progress: Progress | None, total: int) -> Callable[[], None]:
    """Reports that none is done, and returns a function to call after each job."""
    done = iter(range(total + 1))

    def tick() -> None:
        if progress is not None:
            progress(next(done, total), total)

    tick()
    return tick


def _repeat(job: tuple[Arm, BotSource, int, int]) -> Measured:
    arm, bot, games, seed = job
    metrics = arm.metrics()

    def count(played: Played) -> dict[str, Array]:
        return {name: metric.column(played) for name, metric in metrics.items()} | missed(played)

    lineup = arm.lineup(bot, derived_seed(seed, "fine-tune"))
    watched = any(isinstance(each, Checked) for each in metrics.values())
    watcher = analysis_for(arm.table).watcher if watched else None
    match = Match(arm.table, lineup, games, derived_seed(seed, "deals"), count, events=True, watcher=watcher)
    return next(play_matches([match])).by_deal(games)
