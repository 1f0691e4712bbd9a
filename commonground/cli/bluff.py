"""`commonground bluff`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app
from commonground.cli.flags import AsJson, Overwrite, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import work_and_show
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
        Path | None, typer.Option(help="The frozen set: v3 (the default), v1, v2 or a folder.")
    ] = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score a bot on deceiving, hiding and catching against frozen opponents. Without one, score ours."""
    from commonground.evaluation.bluff.running import score_bluffing

    if bot is not None and bots is not None:
        raise InputError("Name the bot once: as BOT or with --bots.")
    if request.options.get("baron") is False:
        raise InputError("Bluffing needs a Baron: leave the Baron option on.")
    options = {name: value for name, value in request.options.items() if name != "baron"}
    tested = {"bots": bots if bot is None else bot, "baron": baron, "citizens": citizens}
    ruleset = request.ruleset if request.ruleset_given else None
    work = {"games": games, "seed": seed, "ruleset": ruleset, "opponents": opponents}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    work_and_show("Playing", partial(score_bluffing, request.game, **options), tested | work | where, as_json)
