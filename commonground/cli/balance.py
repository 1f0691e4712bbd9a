"""`commonground balance`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, progress_bar
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    CitizenBot,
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
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Judge the game's balance at every table size, or at the one that --players names."""
    from commonground.agents import Lineup
    from commonground.evaluation.balance.measuring import conclude, plan
    from commonground.evaluation.core.panels import members_of

    members = members_of(request.game, bots, request.ruleset)[: 1 if citizens and baron else None]
    lineups = [Lineup(request.game, member, citizen=citizens, baron=baron) for member in members]
    planned = plan(lineups, games, seed_or_drawn(seed), out, request.ruleset, request.options)
    with progress_bar("Playing", planned.total_games) as advance:
        report = conclude(planned.play(workers, scheduler, advance), out)
    result = report.write(out)
    notice_failures(result.failed_games, result.failures)
    show(report, out, as_json)
