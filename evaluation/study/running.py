"""`study`: train, attack, play, judge, tell."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.checked import checks_of
from commonground.evaluation.balance.plan import play_table
from commonground.evaluation.balance.report import RulesetFacts
from commonground.evaluation.balance.results import MatchResult
from commonground.evaluation.core.budgets import STUDY_MINUTES, STUDY_SEEDS
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.panels import MAX_MEMBERS
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.report import Report
from commonground.evaluation.strength.exploitability import store_exploitability
from commonground.evaluation.strength.exploiters import (
    OWN_WEIGHTS,
    SCRATCH,
    SLEEPER,
    BestAttempt,
    attacks_on,
    best_of,
    dealt_roles,
    run_attack,
)
from commonground.evaluation.study.budgeting import Costs, budget_for
from commonground.evaluation.study.folder import StudyFolder
from commonground.evaluation.study.judging import FEWEST_TO_ATTACK, exploiter_reach, study_findings
from commonground.evaluation.study.report import study_report
from commonground.evaluation.study.results import Budget, Seed, Study

MAX_MINUTES = 100_000

Progress = Callable[[int, int], None]


def study(
    game: str | Game,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    minutes: float | None = None,
    seeds: int | None = None,
    from_scratch: bool = False,
    metrics: Sequence[Metric] = (),
    seed: int | None = None,
    resume: bool = True,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """The findings about one table, each firm or unsettled, as `commonground study --json` prints them.

    Args:
        game: Its name.
        out: A folder for the report, the trained bots and the work so far. A study that is there goes on,
            with its own bots, and its own minutes, seeds and seed where none is given.
        ruleset: A TOML file, a mapping of the rule values that differ, or a name such as "lean".
        minutes: How much work to do, as the time that it takes on two cores; 10 by default.
        seeds: Training runs; 4 by default. Each starts from its own member of the panel, while those last.
        from_scratch: Start none from the panel.
        metrics: Your own, which are measured beside the game's.
        seed: Makes the result repeatable.
        resume: False is the same as `overwrite`.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total, in seconds of one core.
        **options: The game's options.
    """
    table = find_game(game).table(ruleset, **options)
    work = planned(
        table, StudyFolder(out, overwrite or not resume), minutes, seeds, from_scratch, metrics, seed
    )
    return work.run(workers, scheduler, progress).write(work.folder.output)


def planned(
    table: Table,
    folder: StudyFolder,
    minutes: float | None,
    seeds: int | None,
    from_scratch: bool,
    metrics: Sequence[Metric],
    seed: int | None,
) -> "Work":
    """Refuses bad settings before any work."""
    stored, minutes = folder.state.settings, folder.setting("minutes", minutes, STUDY_MINUTES)
    seeds = len(stored.get("starts", range(STUDY_SEEDS))) if seeds is None else seeds
    if isinstance(minutes, bool) or not (isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES):
        raise InputError(f"minutes is above 0 and at most {MAX_MINUTES:,}, not {minutes!r:.60}.")
    seeds, game = checked_count("seeds", seeds, 2, MAX_MEMBERS), table.game
    metrics_of(table, metrics)
    panel = [] if from_scratch else panel_names(game, table.ruleset)[:seeds]
    # Two seeds from one member would share its luck, so any further seeds begin afresh.
    names = panel + [SCRATCH] * (seeds - len(panel))
    if len(stored.get("starts", ())) == seeds and not from_scratch:
        names = stored["starts"]
    roles = dealt_roles(table)
    attacks = len(roles) + (len(roles) > 1 and game.hints.before_endgame is not None)
    budget, costs = budget_for(table, minutes, seeds, attacks, SCRATCH in names)
    seed = checked_seed(folder.setting("seed", seed))
    budget = Budget(**folder.setting("budget", None, budget))
    settings = {
        "game": game.name,
        "options": table.options.model_dump(),
        "ruleset": table.ruleset.fingerprint,
        "minutes": minutes,
        "starts": names,
        "seed": seed,
        "budget": budget,
    }
    folder.check(game, settings)
    starts = folder.open(table, settings)
    return Work(table, folder, minutes, starts, attacks, budget, costs, metrics, seed)


@dataclass
class Work:
    table: Table
    folder: StudyFolder
    minutes: float
    starts: dict[str, str]  # By the seed's name.
    attacks: int  # On each seed.
    budget: Budget
    costs: Costs
    metrics: Sequence[Metric]
    seed: int

    def run(self, workers: int | None, scheduler: str | None, progress: Progress | None) -> Report[Study]:
        costs, state, games = self.costs, self.folder.state, self.budget.games * len(self.starts)
        total = (len(self.starts) - len(state.trained)) * costs.training + games * costs.game
        total += (len(self.starts) * self.attacks - len(state.attempts)) * costs.attack
        done = 0.0

        def advance(seconds: float) -> None:
            nonlocal done
            done += seconds
            if progress is not None:
                progress(round(done), max(1, round(total)))

        advance(0)
        rehearsed = [Lineup(self.table.game, DEFAULT_BOT if panel_names(self.table.game) else "random")]
        with (
            warnings.catch_warnings(action="ignore", category=RulesetWarning),
            worker_pool(self.table, rehearsed, workers=workers, scheduler=scheduler) as pool,
        ):
            bots = self._train(pool, scheduler is None, advance)
            exploiters = self._attack(bots, pool, advance)
            lineups, deals = [Lineup(self.table.game, bot) for bot in bots], derived_seed(self.seed, "deals")
            match = play_table(
                self.table, lineups, games, deals, self.metrics, pool, lambda count: advance(count * costs.game)
            )
        return study_report(self._judged(match, exploiters), match, metrics_of(self.table, self.metrics))

    def _train(
        self, pool: Executor, shares_our_disk: bool, advance: Callable[[float], None]
    ) -> list[NeuralBot]:
        game, folder = self.table.game, self.folder
        bots = {name: bot for name in self.starts if (bot := folder.bot(game, name))}
        jobs = {
            name: partial(_resumed, game, folder.checkpoints(name))
            if shares_our_disk and folder.has_checkpoint(name)
            else partial(
                _trained,
                self.table,
                folder.start(game, start),
                self.budget.decisions,
                derived_seed(self.seed, name),
                folder.checkpoints(name) if shares_our_disk else None,
            )
            for name, start in self.starts.items()
            if name not in bots
        }
        for name, bot in zip(jobs, pool.map(call, jobs.values()), strict=True):
            bots[name] = folder.keep_bot(name, bot)
            advance(self.costs.training)
        return [bots[name] for name in self.starts]

    def _attack(
        self, bots: Sequence[NeuralBot], pool: Executor, advance: Callable[[float], None]
    ) -> list[dict[str, BestAttempt]]:
        effort, jobs = (self.budget.exploiter_decisions, self.budget.exploiter_games), {}
        for bot in bots:
            for attack in attacks_on(self.table, bot, [OWN_WEIGHTS, SLEEPER]):
                if (key := f"{bot.name}, {attack.role}, {attack.start}") not in self.folder.state.attempts:
                    seed = derived_seed(self.seed, bot.name, "attack")
                    jobs[key] = partial(run_attack, self.table, bot, *effort, seed, attack)
        for key, attempt in zip(jobs, pool.map(call, jobs.values()), strict=True):
            self.folder.keep_attempt(key, attempt)
            advance(self.costs.attack)
        roles = dealt_roles(self.table)
        found = [{role: best_of(self.folder.attempts(bot.name, role)) for role in roles} for bot in bots]
        for bot, by_role_found in zip(bots, found, strict=True):
            store_exploitability(self.table, bot, effort[0], self.seed, by_role_found)
        return found

    def _judged(self, match: MatchResult, exploiters: Sequence[dict[str, BestAttempt]]) -> Study:
        table, checks = self.table, checks_of(match)
        reach = exploiter_reach(exploiters, analysis_for(table).rewards_are_shares())
        seeds = [
            Seed(
                name,
                start,
                {key: each.estimate() for key, each in match.of_run(run).metrics.items()},
                exploiters[run],
            )
            for run, (name, start) in enumerate(self.starts.items())
        ]
        return Study(
            game=table.game.name,
            options=table.options.model_dump(),
            ruleset=RulesetFacts(
                table.ruleset.fingerprint, table.ruleset.is_variant(), table.ruleset.changes()
            ),
            seed=self.seed,
            minutes=self.minutes,
            budget=self.budget,
            seeds=seeds,
            metrics={name: tally.estimate() for name, tally in match.metrics.items()},
            exploiter_reach=reach,
            checked=len(checks),
            findings=study_findings(
                checks, reach, self.minutes, self.budget.exploiter_decisions >= FEWEST_TO_ATTACK
            ),
        )


def _trained(table: Table, start: Bot | None, decisions: int, seed: int, checkpoints: Path | None) -> NeuralBot:
    from commonground.training import fine_tune

    return fine_tune(table, start, decisions, seed, out=checkpoints, whole_recipe=start is None)


def _resumed(game: Game, checkpoints: Path | None) -> NeuralBot:
    """By the checkpoint's own config, whatever fine-tuning has become."""
    from commonground.training import train

    return train(game, out=checkpoints, resume=True).bot
