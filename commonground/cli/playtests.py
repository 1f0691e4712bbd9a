"""`commonground playtests`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app
from commonground.cli.flags import AsJson, Overwrite, Panel, Request, Seed, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import run_and_show
from commonground.cli.strength import ReportFolder
from commonground.cli.worker_flags import Scheduler, Workers


@app.command()
@with_model_flags()
@with_game_flags
def playtests(
    request: Request,
    paths: Annotated[
        list[Path], typer.Argument(help="Game records, score sheets (workbooks or CSV), or folders.")
    ],
    bots: Panel = "panel",
    games: Annotated[int, typer.Option(help="Games for the bots to play.")] = 4000,
    seed: Seed = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Set people's games beside the bots', and say where they differ."""
    from commonground.evaluation.playtests import comparing

    work = {"paths": paths, "bots": bots, "games": games, "seed": seed, "ruleset": request.ruleset}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    run_and_show("Playing", comparing.playtests, request, work | where, as_json)
