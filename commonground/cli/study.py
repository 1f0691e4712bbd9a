"""`commonground study`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app
from commonground.cli.flags import AsJson, Request, Resume, Seed, with_game_flags
from commonground.cli.showing import run_and_show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.evaluation.core.budgets import STUDY_MINUTES, STUDY_SEEDS

Seeds = Annotated[int | None, typer.Option(help="Independent training runs.", show_default=str(STUDY_SEEDS))]


@app.command()
@with_game_flags
def study(
    request: Request,
    out: Annotated[Path, typer.Option(help="A folder for the report, the trained bots and the work so far.")],
    minutes: Annotated[
        float | None,
        typer.Option(
            help="How much work to do, as the time that it takes on two cores.", show_default=str(STUDY_MINUTES)
        ),
    ] = None,
    seeds: Seeds = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped panel.")
    ] = False,
    seed: Seed = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the game is balanced, and for whom, with its worst problems and a tried change for each."""
    from commonground.evaluation import study as studies

    work = {
        "ruleset": request.ruleset,
        "minutes": minutes,
        "seeds": seeds,
        "from_scratch": from_scratch,
        "seed": seed,
    }
    where = {"out": out, "resume": resume, "workers": workers, "scheduler": scheduler}
    run_and_show("Studying", studies.study, request, work | where, as_json)
