"""A balance report from start to finish."""

import warnings
from collections.abc import Sequence
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.plan import Plan
from commonground.evaluation.balance.report import Balance, balance_report
from commonground.evaluation.balance.results import Survey
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.panels import PANEL, Bots, members_of
from commonground.evaluation.report import Report
from commonground.evaluation.report.failures import save_failures
from commonground.outputs import Output


def measure_balance(
    game: str | Game,
    bots: Bots | Lineup | Sequence[Lineup] = PANEL,
    games: int = 2000,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    metrics: Sequence[Metric] = (),
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Balance:
    """Judge a game's balance, and return what `commonground balance --json` prints.

    Args:
        game: Its name.
        bots: A panel (a list of bots, each of which fills every seat in its share of the games), one bot, or
            a `Lineup` that mixes bots by role. By default, the game's own panel.
        games: At each table size, or at `players` seats if that option is given.
        seed: Makes the result repeatable.
        out: A folder for the full report, whose findings and sections are then returned too.
        overwrite: Replace the run that `out` holds.
        ruleset: A TOML file or a mapping of the rule values that differ.
        metrics: Your own, which are measured beside the game's.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        **options: The game's options.
    """
    game = find_game(game)
    members: Sequence[Any] = [bots] if isinstance(bots, Lineup) else members_of(game, bots, ruleset)  # type: ignore[arg-type]
    lineups = [each if isinstance(each, Lineup) else Lineup(game, each) for each in members]
    for lineup in lineups:
        if lineup.game.name != game.name:
            raise InputError(f"The lineup is for {lineup.game.name}, not for {game.name}.")
    planned = Plan(lineups, games, checked_seed(seed), ruleset, options, out is not None, metrics)
    output = Output(out, "balance", overwrite)
    result = conclude(planned.play(workers, scheduler, None), output).result
    for failure in result.failures[:1]:
        problem = f"'{failure.bot}' {failure.reason}. See {failure.replay}"
        warnings.warn(f"{result.failed_games:,} games are left out. In the first, {problem}", stacklevel=2)
    return result


def conclude(survey: Survey, output: Output) -> Report[Balance]:
    """The report, which has been written."""
    report = balance_report(survey, save_failures(survey.failures, output), output.path is not None)
    report.write(output)
    return report
