"""`commonground dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, console, notice, print_json, progress_bar
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    Bots,
    CitizenBot,
    Overwrite,
    Request,
    Seed,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.envs.core.errors import InputError


@app.command()
@with_model_flags()
@with_game_flags
def dataset(
    request: Request,
    out: Annotated[Path, typer.Option(help="A folder for the files.")],
    games: Annotated[int, typer.Option(help="Games to play.")] = 1000,
    bots: Bots = "champion",
    citizens: CitizenBot = None,
    baron: BaronBot = None,
    seed: Seed = None,
    minari: Annotated[
        bool, typer.Option("--minari", help="Write one seat's episodes for Minari instead.")
    ] = False,
    role: Annotated[str | None, typer.Option(help="With --minari: that seat's role.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write bots' games as Parquet, a row for each decision."""
    from commonground.agents import Lineup
    from commonground.evaluation.datasets import write_dataset, write_minari

    if (citizens or baron) if minari else role:
        raise InputError("--role goes with --minari, and --citizens and --baron without it.")
    table, seed = request.table(), seed_or_drawn(seed)
    with progress_bar("Games", games) as bar:
        if minari:
            about = write_minari(table, bots, games, out, seed, role=role, overwrite=overwrite, progress=bar)
        else:
            lineup = Lineup(table.game, bots, citizen=citizens, baron=baron)
            about = write_dataset(table, lineup, games, out, seed, overwrite=overwrite, progress=bar)
    if about.failed_games:
        notice(f"A bot failed in {about.failed_games:,} games, which are left out.")
    if as_json:
        print_json(about)
    else:
        console().print(
            f"Wrote {about.decisions:,} decisions of {about.games:,} games to {out}.", soft_wrap=True
        )
