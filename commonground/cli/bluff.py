"""`commonground bluff`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, progress_bar
from commonground.cli.flags import AsJson, Overwrite, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import notice_failures, show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError


@app.command()
@with_model_flags(seed=None)
@with_game_flags
def bluff(
    request: Request,
    bot: Annotated[
        str | None,
        typer.Argument(help="A bot to score in every role, `panel`, or several with commas between."),
    ] = None,
    bots: Annotated[str | None, typer.Option("--bots", "--bot", help="The same as BOT.")] = None,
    baron: Annotated[str | None, typer.Option("--baron", help="A bot to score as the Baron.")] = None,
    citizens: Annotated[str | None, typer.Option(help="A bot to score as all the Citizens.")] = None,
    games: Annotated[
        int | None, typer.Option(help="Games for each pairing; the set's own number by default.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Other deals than the set's standard ones.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for report.html and report.json.")] = None,
    opponents: Annotated[
        Path | None, typer.Option(help="The frozen set: v1 (the default), v2 or a folder.")
    ] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score a bot on winning, hiding and catching against frozen opponents. Without one, score ours."""
    from commonground.evaluation.bluff.running import score_bluffing

    if bot is not None and bots is not None:
        raise InputError("Name the bot once: as BOT or with --bots.")
    if request.options.get("baron") is False:
        raise InputError("Bluffing needs a Baron: leave the Baron option on.")
    with progress_bar("Playing matches", None) as bar:
        result = score_bluffing(
            request.game,
            bots if bot is None else bot,
            baron=baron,
            citizens=citizens,
            games=games,
            seed=seed,
            out=out,
            overwrite=overwrite,
            ruleset=request.ruleset if request.ruleset_given else None,
            opponents=opponents,
            workers=workers,
            scheduler=scheduler,
            progress=bar.reach,
            **{name: value for name, value in request.options.items() if name != "baron"},
        )
    notice_failures(result.failed_games, result.failures, "it loses")
    show(result, out, as_json)
