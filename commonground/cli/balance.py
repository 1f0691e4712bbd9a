"""`commonground balance`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, notice, print_json, print_table, progress_bar
from commonground.cli.failures import notice_failures
from commonground.cli.flags import (
    AsJson,
    BaronBot,
    Bots,
    CitizenBot,
    Request,
    Seed,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError


@app.command()
@with_game_flags
def balance(
    request: Request,
    bots: Bots = "champion",
    citizens: CitizenBot = None,
    baron: BaronBot = None,
    games: Annotated[int, typer.Option(help="Games to play at each table size.")] = 2000,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the full report: report.html, report.json and games.csv.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Judge the game's balance at every table size, or at the one that --players names."""
    from commonground.agents import Lineup
    from commonground.evaluation.balance.headline import headline_grids
    from commonground.evaluation.balance.measuring import conclude, plan

    lineup = Lineup(request.game, bots, citizen=citizens, baron=baron)
    study = plan(lineup, games, seed_or_drawn(seed), out, request.ruleset, request.options)
    with progress_bar("Playing", study.total_games) as advance:
        study.play(workers, scheduler, advance)
    document = conclude(study, out)
    notice_failures(document["failed_games"], document["failures"])
    if not any(match.games for match in study.sizes):
        raise InputError("No game was finished, so there is nothing to report.")
    if as_json:
        print_json(document)
    else:
        for grid in headline_grids(study):
            print_table(grid.title, grid.header, grid.rows)
        console().print(f"In brackets are 95% intervals. Seed {study.seed}.\n")
        if document.get("findings"):
            related = ([finding, *finding["related"]] for finding in document["findings"])
            _print_list("Findings, largest first", [" ".join(map(_claim, each)) for each in related])
            console().print()
        _print_list("Verdict", document["verdict"])
    if out is not None:
        notice(f"Wrote {out / 'report.html'}, with report.json and games.csv beside it.")


def _claim(finding: dict[str, Any]) -> str:
    return str(finding["claim"] + " (A correlation.)" * finding["correlation"])


def _print_list(title: str, lines: list[str]) -> None:
    console().print(title, style="bold")
    for line in lines:
        console().print(f"- {line}", soft_wrap=True)
