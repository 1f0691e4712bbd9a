"""`commonground fix`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app
from commonground.cli.flags import AsJson, Overwrite, Request, Seed, with_game_flags
from commonground.cli.showing import run_and_show
from commonground.cli.study import Seeds
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.evaluation.core.budgets import FIX_EDITS, FIX_MINUTES


@app.command()
@with_game_flags
def fix(
    request: Request,
    out: Annotated[
        Path, typer.Option(help="A folder for the mended box, its patch notes and the work so far.")
    ],
    study: Annotated[
        Path | None, typer.Option(help="A study's folder, to take the firm problems and the box from.")
    ] = None,
    aim: Annotated[
        list[str] | None,
        typer.Option(
            help="Such as 'the Baron wins 35 to 45% for families at 4 to 6 seats' or 'the Agendas are within 8 "
            "points'; may be repeated."
        ),
    ] = None,
    groups: Annotated[str, typer.Option(help="For whom, with commas between.", show_default="hobby")] = "",
    seats: Annotated[str, typer.Option(help="The table sizes that the box is for, such as 3..6.")] = "",
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A value or section to leave alone; may be repeated."),
    ] = None,
    max_edits: Annotated[
        int | None, typer.Option(help="The most values to change.", show_default=str(FIX_EDITS))
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(
            help="How much work to do, as the time that it takes on two cores.", show_default=str(FIX_MINUTES)
        ),
    ] = None,
    seeds: Seeds = None,
    seed: Seed = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find the fewest and smallest edits that mend the box, confirm them afresh, and write patch notes."""
    from commonground.evaluation import fix as fixing

    box = {"ruleset": request.ruleset if request.ruleset_given else None, "study": study}
    wanted = {
        "aims": aim or (),
        "groups": groups,
        "seats": seats or (),
        "keep": keep or (),
        "max_edits": max_edits,
    }
    work = {"minutes": minutes, "seeds": seeds, "seed": seed}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    run_and_show("Fixing", fixing.fix, request, box | wanted | work | where, as_json)
