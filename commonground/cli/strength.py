"""How strong bots are: `commonground exploit`, `tournament`, `yardstick` and `beliefs`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, notice, stdout_reserved_for_json
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    Bots,
    GameCount,
    GameName,
    Overwrite,
    Panel,
    Request,
    Seed,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import work_and_show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError

ReportFolder = Annotated[Path | None, typer.Option("--out", help="A folder for report.html and its JSON.")]


@app.command()
@with_model_flags()
@with_game_flags
def exploit(
    request: Request,
    bots: Bots = "champion",
    decisions: Annotated[
        int, typer.Option(help="Each exploiter's budget; it stops sooner if it is flat.")
    ] = 1_000_000,
    start: Annotated[
        list[str] | None,
        typer.Option(help="scratch, own_weights, sleeper or a trained bot; may be repeated. All by default."),
    ] = None,
    role: Annotated[list[str] | None, typer.Option(help="Attack only this role; may be repeated.")] = None,
    games: GameCount = 10_000,
    seed: Seed = None,
    store: Annotated[
        bool, typer.Option("--store", help="Keep the result beside the bot file, for reports.")
    ] = False,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a best response against frozen bots in each role, and report what it gains."""
    from commonground.agents import load_bot
    from commonground.evaluation import strength
    from commonground.evaluation.scoring.exploitability import store_exploitability, store_file

    table, bot = request.table(), load_bot(request.game, bots) if store else None
    if bot is not None and store_file(bot) is None:
        raise InputError(f"--store needs one bot file to write beside, and '{bots}' is none.")
    work = partial(strength.exploit, table, bots, decisions, games, seed, starts=start or None, roles=role)
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    result = work_and_show("Exploiters", work, where, as_json)
    if bot is not None:
        notice(f"Stored in {store_exploitability(table, bot, decisions, result.seed, result.roles)}.")


@app.command()
@with_model_flags()
@with_game_flags
def tournament(
    request: Request,
    bots: Annotated[
        list[str] | None,
        typer.Option(help="A bot to enter; repeat it or use commas. By default, our main ones."),
    ] = None,
    games: GameCount = 2000,
    seed: Seed = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Play every bot against every other on the same deals: a cross-play table, and ratings by role."""
    from commonground.evaluation import strength
    from commonground.evaluation.core.panels import split_names
    from commonground.evaluation.strength.cross_play import default_entrants

    names = [name for entry in bots or default_entrants(request.game) for name in split_names(entry)]
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    work_and_show("Playing", partial(strength.tournament, request.table(), names, games, seed), where, as_json)


@app.command()
@with_model_flags()
def yardstick(
    game: GameName,
    bots: Panel = "panel",
    games: Annotated[
        int | None, typer.Option(help="For each scenario and seed; the yardstick's own by default.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(help="Play only this role's scenarios, for bots that learned no other.")
    ] = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Score your training seeds in one seat at frozen tables, and print a table to cite."""
    from commonground.evaluation import strength

    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    with stdout_reserved_for_json() if as_json else nullcontext():
        work_and_show("Playing", partial(strength.yardstick, game, bots, games, role=role), where, as_json)


@app.command()
@with_model_flags()
@with_game_flags
def beliefs(
    request: Request,
    bots: Panel = "champion",
    baron: BaronBot = None,
    games: GameCount = 4000,
    seed: Seed = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Check a trained bot's beliefs about who the Baron is against the truth."""
    from commonground.evaluation.strength import belief_calibration

    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    work_and_show(
        "Playing", partial(belief_calibration, request.table(), bots, games, seed, baron), where, as_json
    )
