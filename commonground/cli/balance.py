"""`commonground balance`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    CitizenBot,
    Overwrite,
    Panel,
    Request,
    Seed,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import run_and_show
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
    decisions: Annotated[
        int | None,
        typer.Option(
            help="For which the bots first adapt, as ours do to another box or group. 0 is a rough look."
        ),
    ] = None,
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
    from commonground.evaluation.balance import measure_balance
    from commonground.evaluation.core.panels import members_of

    members = members_of(request.game, bots)[: 1 if citizens and baron else None]
    lineups = [Lineup(request.game, member, citizen=citizens, baron=baron) for member in members]
    work = {"bots": lineups, "games": games, "decisions": decisions, "seed": seed, "ruleset": request.ruleset}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* games are left out")  # The terminal is told of each.
        run_and_show("Playing", measure_balance, request, work | where, as_json)
