"""How strong bots are: `commonground exploit`, `tournament` and `beliefs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commonground.cli.app import app, console, notice, print_json, print_table, progress_bar
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    Bots,
    GameCount,
    Request,
    Seed,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError

if TYPE_CHECKING:
    from commonground.evaluation.strength_reports import Account

ReportFolder = Annotated[Path | None, typer.Option("--out", help="A folder for report.html and its JSON.")]


@app.command()
@with_game_flags
def exploit(
    request: Request,
    bots: Bots = "champion",
    decisions: Annotated[int, typer.Option(help="Training for each exploiter.")] = 1_000_000,
    games: GameCount = 10_000,
    seed: Seed = None,
    store: Annotated[
        bool, typer.Option("--store", help="Keep the result beside the bot file, for reports.")
    ] = False,
    out: ReportFolder = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a best response against frozen bots in each role, and report what it gains."""
    from commonground.agents import Lineup, load_bot
    from commonground.evaluation import exploit as exploiting
    from commonground.evaluation.exploit_store import store_exploitability, store_file
    from commonground.evaluation.strength_reports import exploit_account
    from commonground.evaluation.workers import worker_pool

    table, bot, seed = request.table(), load_bot(request.game, bots), seed_or_drawn(seed)
    if store and store_file(bot) is None:
        raise InputError(f"--store needs one bot file to write beside, and '{bots}' is none.")
    _prepare(out)
    with (
        worker_pool(table, [Lineup(table.game, bots)], workers=workers, scheduler=scheduler) as executor,
        progress_bar("Exploiters", None) as bar,
    ):
        report = exploiting.exploit(table, bots, decisions, games, seed, executor=executor, progress=bar.reach)
    _show(exploit_account(report), out, as_json)
    if store:
        notice(f"Stored in {store_exploitability(table, bot, decisions, seed, report['roles'])}.")


@app.command()
@with_game_flags
def tournament(
    request: Request,
    bots: Annotated[
        list[str] | None,
        typer.Option(help="A bot to enter; repeat it or use commas. By default, our main ones."),
    ] = None,
    games: GameCount = 2000,
    seed: Seed = None,
    out: ReportFolder = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Play every bot against every other on the same deals: a cross-play table, and ratings by role."""
    from commonground.agents import Lineup
    from commonground.cli.failures import report_failures
    from commonground.evaluation import tournament as tournaments
    from commonground.evaluation.strength_reports import tournament_account
    from commonground.evaluation.workers import worker_pool

    table, seed = request.table(), seed_or_drawn(seed)
    # A program's command line or a path may hold commas of its own.
    names = [
        name.strip()
        for entry in bots or tournaments.default_entrants(table.game)
        for name in ([entry] if entry.startswith("exec") or Path(entry).exists() else entry.split(","))
    ]
    _prepare(out)
    total, lineups = games * len(names) ** 2, [Lineup(table.game, name) for name in names]
    with (
        worker_pool(table, lineups, games=total, workers=workers, scheduler=scheduler) as executor,
        progress_bar("Games", total) as bar,
    ):
        report, failures = tournaments.tournament(table, names, games, seed, executor=executor, progress=bar)
    _show(tournament_account(report), out, as_json)
    report_failures(failures, out)


@app.command()
@with_game_flags
def beliefs(
    request: Request,
    bots: Bots = "champion",
    baron: BaronBot = None,
    games: GameCount = 4000,
    seed: Seed = None,
    out: ReportFolder = None,
    as_json: AsJson = False,
) -> None:
    """Check a trained bot's beliefs about who the Baron is against the truth."""
    from commonground.evaluation.beliefs import belief_calibration
    from commonground.evaluation.strength_reports import beliefs_account

    _prepare(out)
    report = belief_calibration(request.table(), bots, games, seed_or_drawn(seed), baron)
    _show(beliefs_account(report), out, as_json)


def _prepare(out: Path | None) -> None:
    from commonground.evaluation.report import prepare_folder

    if out is not None:
        prepare_folder(out)


def _show(account: "Account", out: Path | None, as_json: bool) -> None:
    from commonground.evaluation.report import write_json

    if as_json:
        print_json(account.report)
    else:
        for grid in account.grids:
            print_table(grid.title, grid.header, grid.rows)
        console().print(" ".join(account.summary))
    if out is not None:
        write_json(out / "report.json", account.report)
        account.page().write(out / "report.html")
        notice(f"Wrote {out / 'report.html'}.")
