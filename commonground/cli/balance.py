"""`commonground balance`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, progress_bar
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    CitizenBot,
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


@app.command()
@with_model_flags()
@with_game_flags
def balance(
    request: Request,
    bots: Panel = "panel",
    citizens: CitizenBot = None,
    baron: BaronBot = None,
    games: Annotated[int, typer.Option(help="Games to play at each table size.")] = 2000,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the full report: report.html, report.json and games.csv.")
    ] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Judge the game's balance at every table size, or at the one that --players names."""
    from commonground.agents import Lineup
    from commonground.evaluation.balance.measuring import conclude
    from commonground.evaluation.balance.plan import Plan
    from commonground.evaluation.core.panels import members_of
    from commonground.outputs import Output

    members = members_of(request.game, bots, request.ruleset)[: 1 if citizens and baron else None]
    lineups = [Lineup(request.game, member, citizen=citizens, baron=baron) for member in members]
    planned = Plan(lineups, games, seed_or_drawn(seed), request.ruleset, request.options, out is not None)
    output = Output(out, "balance", overwrite)
    with progress_bar("Playing", planned.total_games) as advance:
        report = conclude(planned.play(workers, scheduler, advance), output)
    notice_failures(report.result.failed_games, report.result.failures)
    show(report, out, as_json)
