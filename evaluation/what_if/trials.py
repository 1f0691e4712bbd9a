"""A trial fine-tunes the bots to a table and measures them there, several times over."""

import hashlib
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
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Failure, Played, measure_games
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.adapting import adapt
from commonground.evaluation.outcomes import outcomes_of
from commonground.evaluation.outcomes.outcome import Outcome
from commonground.evaluation.report.failures import MOST_FAILURES_KEPT, save_failures
from commonground.evaluation.statistics import Estimate
from commonground.evaluation.what_if.estimates import level
from commonground.evaluation.workers import worker_pool

MAX_GAMES = 200_000
MAX_REPEATS = 100
MAX_DECISIONS = 10**10

Progress = Callable[[int, int], None]  # Is told the jobs done and their total.
Tallies = Mapping[str, list[Array]]  # By outcome and then by repeat: each game's count and chances.


@dataclass(frozen=True)
class Trial:
    """Every seat learns, and the table's outcomes are measured. With no decisions, the bots stay frozen."""

    table: Table
    decisions: int

    def lineup(self, bot: BotSource, seed: int) -> Lineup:
        return Lineup(self.table.game, adapt(self.table, bot, self.decisions, seed) if self.decisions else bot)

    def outcomes(self) -> Mapping[str, Outcome]:
        return outcomes_of(self.table)

    def levels(self, tallies: Tallies) -> dict[str, Estimate]:
        return {
            name: level(tallies[name], self.decisions > 0, outcome.share)
            for name, outcome in self.outcomes().items()
        }


@dataclass
class Bench:
    """What all the trials of one study share. Repeat k has the same deals and training seed in each."""

    table: Table
    bot: BotSource
    name: str
    games: int
    decisions: int
    repeats: int
    seed: int
    failed_games: int = 0  # A bot could not finish them, so they are left out.
    first_failures: list[Failure] = field(default_factory=list)

    @classmethod
    def checked(
        cls,
        table: Table,
        bots: BotSource,
        games: int,
        decisions: int | None,
        usual_decisions: int,
        repeats: int,
        seed: int | None,
    ) -> "Bench":
        """Unless `decisions` is given, trained bots get the usual number and others stay frozen."""
        seed = checked_seed(seed)
        bot = load_bot(table.game, bots, seed)
        learns = isinstance(bot, NeuralBot)
        decisions = (usual_decisions if learns else 0) if decisions is None else decisions
        decisions = checked_count("decisions", decisions, 0, MAX_DECISIONS)
        if decisions and not learns:
            raise InputError(f"'{bot.name}' is not one trained bot, so it cannot adapt. Leave out --decisions.")
        repeats = checked_count("repeats", repeats, 2, MAX_REPEATS)
        games = checked_count("games", games, repeats, MAX_GAMES)
        # Weights travel with each job, since a cluster's workers may not have the file.
        source = bot if isinstance(bot, NeuralBot | ByRole) else bots
        return cls(table, source, bot.name, games, decisions, repeats, seed)

    def settings(self) -> dict[str, Any]:
        """All that decides the figures, as JSON."""
        bots = self.bot.bots if isinstance(self.bot, ByRole) else [self.bot]
        networks = [bot.network.weights for bot in bots if isinstance(bot, NeuralBot)]
        weights = b"".join(network[name].tobytes() for network in networks for name in sorted(network))
        return {
            "game": self.table.game.name,
            "options": self.table.options.model_dump(),
            "ruleset": self.table.ruleset.fingerprint,
            "weights": hashlib.sha256(weights).hexdigest()[:12] if weights else None,
            "bots": self.name,
            "games": self.games,
            "decisions": self.decisions,
            "repeats": self.repeats,
            "seed": self.seed,
        }

    def basis(self, out: PathLike | None) -> dict[str, Any]:
        """What a result rests on. The first games that a bot failed in are saved, under `out` if given."""
        info = self.bot.info if isinstance(self.bot, NeuralBot) else None
        return self.settings() | {
            "changed_rules": self.table.ruleset.changes(),
            "bots_trained_on": info.ruleset_hash if info else None,
            "failed_games": self.failed_games,
            "failures": save_failures(self.first_failures, out),
        }

    @contextmanager
    def pool(self, trials: int, workers: int | None, scheduler: str | None) -> Iterator[Executor]:
        games = None if self.decisions else trials * self.games
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RulesetWarning)  # Other rules are the point, and results say so.
            lineups = [Lineup(self.table.game, self.bot)]
            with worker_pool(
                self.table, lineups, games=games, workers=workers, scheduler=scheduler
            ) as executor:
                yield executor

    def run(
        self,
        executor: Executor,
        trials: Sequence[Trial],
        tick: Callable[[], None],
        stage: str = "trial",
        repeats: int | None = None,
    ) -> Iterator[Tallies]:
        """Each trial's tallies as it finishes, from all its repeats or the first few.

        Another `stage` has other deals and other training seeds.
        """
        sizes = [len(range(repeat, self.games, self.repeats)) for repeat in range(repeats or self.repeats)]
        jobs = [
            (trial, self.bot, games, derived_seed(self.seed, stage, repeat))
            for trial in trials
            for repeat, games in enumerate(sizes)
        ]
        results = executor.map(_repeat, jobs)
        for _ in trials:
            blocks, failures = [], []
            for columns, failed in islice(results, len(sizes)):
                blocks.append(columns)
                failures += failed
                tick()
            if len(failures) == sum(sizes):
                raise InputError(f"No game was finished: the bot '{failures[0].bot}' {failures[0].reason}.")
            self.failed_games += len(failures)
            self.first_failures = [*self.first_failures, *failures][:MOST_FAILURES_KEPT]
            yield {name: [block[name] for block in blocks] for name in blocks[0]}


def checked_count(name: str, count: int, least: int, most: int) -> int:
    if not isinstance(count, int | np.integer) or not least <= count <= most:
        raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not {count!r:.60}.")
    return int(count)


def ticker(progress: Progress | None, total: int) -> Callable[[], None]:
    """Reports that none is done, and returns a function to call after each job."""
    done = iter(range(total + 1))

    def tick() -> None:
        if progress is not None:
            progress(next(done, total), total)

    tick()
    return tick


def _repeat(job: tuple[Trial, BotSource, int, int]) -> tuple[dict[str, Array], list[Failure]]:
    """A game that a bot failed in keeps its row, with no chances, so that sides stay paired."""
    trial, bot, games, seed = job
    outcomes = trial.outcomes()

    def count(played: Played) -> dict[str, Array]:
        return {name: outcome.column(played) for name, outcome in outcomes.items()}

    lineup = trial.lineup(bot, derived_seed(seed, "fine-tune"))
    measured = measure_games(trial.table, lineup, games, derived_seed(seed, "deals"), count, events=True)
    columns = {name: np.zeros((games, 2), np.float32) for name in outcomes}
    for name, column in columns.items():
        column[measured["number"]] = measured[name]
    return columns, measured.failures
