"""`commonground study`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, notice, progress_bar
from commonground.cli.flags import AsJson, Request, Resume, Seed, with_game_flags
from commonground.cli.showing import show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.evaluation.core.budgets import STUDY_MINUTES, STUDY_SEEDS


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
    seeds: Annotated[
        int | None, typer.Option(help="Independent training runs.", show_default=str(STUDY_SEEDS))
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped panel.")
    ] = False,
    seed: Seed = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train several seeds, attack them and play them, and report the findings that would be found again."""
    from commonground.evaluation.study.folder import StudyFolder
    from commonground.evaluation.study.running import planned

    work = planned(request.table(), StudyFolder(out, not resume), minutes, seeds, from_scratch, (), seed)
    notice(
        f"{len(work.starts)} seeds will each train for {work.budget.decisions:,} decisions, face "
        f"{work.attacks} exploiter{'s' * (work.attacks > 1)} and play {work.budget.games:,} games. "
        f"Using --seed {work.seed}."
    )
    if trained := work.folder.state.trained:
        notice(f"Going on, with {len(trained)} trained and {len(work.folder.state.attempts)} exploiters done.")
    with progress_bar("Studying", None) as bar:
        try:
            report = work.run(workers, scheduler, bar.reach)
        except KeyboardInterrupt:
            notice("Stopped. The same command goes on from here.")
            raise typer.Exit(130) from None
    report.write(work.folder.output)
    show(report, out, as_json)
