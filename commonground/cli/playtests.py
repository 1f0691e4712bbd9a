"""`commonground playtests`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, progress_bar
from commonground.cli.flags import AsJson, Overwrite, Panel, Request, Seed, seed_or_drawn, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import show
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

    with progress_bar("Playing", games) as bar:
        result = comparing.playtests(
            request.game,
            paths,
            bots,
            games,
            seed_or_drawn(seed),
            out,
            ruleset=request.ruleset,
            overwrite=overwrite,
            workers=workers,
            scheduler=scheduler,
            progress=bar,
            **request.options,
        )
    show(result, out, as_json)
