"""How strong bots are: `commonground exploit`, `tournament`, `yardstick` and `beliefs`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from commonground.cli.app import app, notice, progress_bar, stdout_reserved_for_json
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    Bots,
    GameCount,
    GameName,
    Overwrite,
    Panel,
    Request,
    Seed,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import notice_failures, show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError

if TYPE_CHECKING:
    from commonground.evaluation.report import Report
    from commonground.outputs import Output

ReportFolder = Annotated[Path | None, typer.Option("--out", help="A folder for report.html and its JSON.")]


@app.command()
@with_model_flags()
@with_game_flags
def exploit(
    request: Request,
    bots: Bots = "champion",
    decisions: Annotated[
        int, typer.Option(help="Each exploiter's budget; it stops sooner if it is flat.")
    ] = 1_000_000,
    start: Annotated[
        list[str] | None,
        typer.Option(help="scratch, own_weights, sleeper or a trained bot; may be repeated. All by default."),
    ] = None,
    role: Annotated[list[str] | None, typer.Option(help="Attack only this role; may be repeated.")] = None,
    games: GameCount = 10_000,
    seed: Seed = None,
    store: Annotated[
        bool, typer.Option("--store", help="Keep the result beside the bot file, for reports.")
    ] = False,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a best response against frozen bots in each role, and report what it gains."""
    from commonground.agents import Lineup, load_bot
    from commonground.evaluation import strength
    from commonground.evaluation.core.workers import worker_pool
    from commonground.evaluation.strength.exploitability import store_exploitability, store_file
    from commonground.evaluation.strength.reports import exploit_report
    from commonground.outputs import Output

    table, bot, seed = request.table(), load_bot(request.game, bots), seed_or_drawn(seed)
    if store and store_file(bot) is None:
        raise InputError(f"--store needs one bot file to write beside, and '{bots}' is none.")
    output = Output(out, "exploit", overwrite)
    with (
        worker_pool(table, [Lineup(table.game, bots)], workers=workers, scheduler=scheduler) as executor,
        progress_bar("Exploiters", None) as bar,
    ):
        report = strength.exploit(
            table,
            bots,
            decisions,
            games,
            seed,
            starts=start or None,
            roles=role,
            executor=executor,
            progress=bar.reach,
        )
    _write_and_show(exploit_report(report), output, as_json)
    if store:
        notice(f"Stored in {store_exploitability(table, bot, decisions, seed, report.roles)}.")


@app.command()
@with_model_flags()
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
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Play every bot against every other on the same deals: a cross-play table, and ratings by role."""
    from commonground.agents import Lineup
    from commonground.evaluation import strength
    from commonground.evaluation.core.panels import members_of, split_names
    from commonground.evaluation.core.workers import worker_pool
    from commonground.evaluation.report.failures import save_failures
    from commonground.evaluation.strength.cross_play import default_entrants
    from commonground.evaluation.strength.reports import tournament_report
    from commonground.outputs import Output

    table, seed = request.table(), seed_or_drawn(seed)
    names = [name for entry in bots or default_entrants(table.game) for name in split_names(entry)]
    names = [str(member) for name in names for member in members_of(table.game, name, table.ruleset)]
    output = Output(out, "tournament", overwrite)
    total, lineups = games * len(names) ** 2, [Lineup(table.game, name) for name in names]
    with (
        worker_pool(table, lineups, games=total, workers=workers, scheduler=scheduler) as executor,
        progress_bar("Games", total) as bar,
    ):
        report, failures = strength.tournament(table, names, games, seed, executor=executor, progress=bar)
    saved = save_failures(failures, output)
    _write_and_show(tournament_report(report), output, as_json)
    notice_failures(report.failed_games, saved, "it loses")


@app.command()
@with_model_flags()
def yardstick(
    game: GameName,
    bots: Panel = "panel",
    games: Annotated[
        int | None, typer.Option(help="For each scenario and seed; the yardstick's own by default.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(help="Play only this role's scenarios, for bots that learned no other.")
    ] = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score your training seeds in one seat at frozen tables, and print a table to cite."""
    from commonground.agents import Lineup
    from commonground.envs import find_game
    from commonground.evaluation import strength
    from commonground.evaluation.core.panels import members_of
    from commonground.evaluation.core.workers import worker_pool
    from commonground.evaluation.report.failures import save_failures
    from commonground.evaluation.strength.scenarios import yardstick_report
    from commonground.outputs import Output

    chosen = find_game(game)
    output = Output(out, "yardstick", overwrite)
    with stdout_reserved_for_json() if as_json else nullcontext():
        lineups = [Lineup(chosen, member) for member in members_of(chosen, bots)]
        with (
            worker_pool(
                chosen.table(), lineups, games=games and 20 * games, workers=workers, scheduler=scheduler
            ) as pool,
            progress_bar("Matches", None) as bar,
        ):
            result, failures = strength.yardstick(
                chosen, bots, games, role=role, executor=pool, progress=bar.reach
            )
        saved = save_failures(failures, output)
        _write_and_show(yardstick_report(result), output, as_json)
    notice_failures(result.failed_games, saved, "score 0")


@app.command()
@with_game_flags
def beliefs(
    request: Request,
    bots: Bots = "champion",
    baron: BaronBot = None,
    games: GameCount = 4000,
    seed: Seed = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Check a trained bot's beliefs about who the Baron is against the truth."""
    from commonground.evaluation.strength.beliefs import belief_calibration
    from commonground.evaluation.strength.reports import beliefs_report
    from commonground.outputs import Output

    output = Output(out, "beliefs", overwrite)
    report = belief_calibration(request.table(), bots, games, seed_or_drawn(seed), baron)
    _write_and_show(beliefs_report(report), output, as_json)


def _write_and_show(report: "Report[Any]", output: "Output", as_json: bool) -> None:
    show(report.write(output), output.path, as_json)
