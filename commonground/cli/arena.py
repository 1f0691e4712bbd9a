"""`commonground arena` and `transcript`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, notice
from commonground.cli.flags import AsJson, Overwrite, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import run_and_show
from commonground.cli.worker_flags import Scheduler, Workers


@app.command()
@with_model_flags(seed=None)
@with_game_flags
def arena(
    request: Request,
    bots: Annotated[str, typer.Option(help="The bots, with commas between: llm:MODEL,llm:OTHER,random.")],
    games: Annotated[int, typer.Option(help="Deals for each bot in each role.")] = 100,
    role: Annotated[str | None, typer.Option(help="Play only this role.")] = None,
    against: Annotated[str | None, typer.Option(help="Another bot for the other seats.")] = None,
    meet: Annotated[bool, typer.Option("--meet", help="The bots also play against each other.")] = False,
    seed: Annotated[int | None, typer.Option(help="Other deals than the set's standard ones.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the report, transcripts and journal.")] = None,
    opponents: Annotated[Path | None, typer.Option(help="Another frozen set: its name, or a folder.")] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Compare language models, or any bots, at bluffing on the same deals."""
    from commonground.evaluation.arena import arena as compared

    ruleset = request.ruleset if request.ruleset_given else None
    tested = {"bots": bots, "role": role, "against": against, "meet": meet}
    work = {"games": games, "seed": seed, "ruleset": ruleset, "opponents": opponents}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    run_and_show("Playing", compared, request, tested | work | where, as_json)


@app.command()
def transcript(
    source: Annotated[Path, typer.Argument(help="An arena's folder, or its transcripts.jsonl.")],
    number: Annotated[int, typer.Option(help="The game's line in that file, from 1.")] = 1,
    out: Annotated[Path | None, typer.Option(help="The page to write; beside the file by default.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a page of one game, with each seat's words beside its true role and reasoning."""
    from commonground.evaluation.arena.transcripts import TRANSCRIPTS_FILE, page_of, read_transcript
    from commonground.outputs import write_new

    file = source / TRANSCRIPTS_FILE if source.is_dir() else source
    page = out or file.with_name(f"game-{number}.html")
    write_new({page: page_of(read_transcript(file, number)).html().encode()}, overwrite)
    notice(f"Wrote {page}.")
