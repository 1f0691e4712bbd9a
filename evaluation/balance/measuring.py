"""A balance report from start to finish."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.full_report import write_report
from commonground.evaluation.balance.headline import headline_document
from commonground.evaluation.balance.study import Study
from commonground.evaluation.report import prepare_folder
from commonground.evaluation.report.failures import save_failures


def measure_balance(
    game: str | Game,
    bots: BotSource | Lineup = DEFAULT_BOT,
    games: int = 2000,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `commonground balance --json` prints: `games` games at each table size, or at `players` seats.

    A `Lineup` mixes bots by role. With `out`, the full report is written there, and returned.
    """
    game = find_game(game)
    lineup = bots if isinstance(bots, Lineup) else Lineup(game, bots)
    if lineup.game is not game:
        raise InputError(f"The lineup is for {lineup.game.name}, not for {game.name}.")
    study = plan(lineup, games, checked_seed(seed), out, ruleset, options)
    study.play(workers, scheduler, lambda games: None)
    document = conclude(study, out)
    for failure in document["failures"][:1]:
        problem = f"'{failure['bot']}' {failure['reason']}. See {failure['replay']}"
        if not any(match.games for match in study.sizes):
            raise InputError(f"No game was finished: {problem}")
        warnings.warn(f"{study.failed:,} games are left out. In the first, {problem}", stacklevel=2)
    return document


def plan(
    lineup: Lineup,
    games: int,
    seed: int,
    out: PathLike | None,
    ruleset: RulesetSource,
    options: Mapping[str, Any],
) -> Study:
    """Refuses bad bots, options or folders before any game is played."""
    study = Study(lineup, games, seed, ruleset, options, full=out is not None)
    if out is not None:
        prepare_folder(out)
    return study


def conclude(study: Study, out: PathLike | None) -> dict[str, Any]:
    document = headline_document(study)
    document |= {"failed_games": study.failed, "failures": save_failures(study.failures, out)}
    if out is not None and any(match.games for match in study.sizes):
        return write_report(study, document, Path(out))
    return document
