"""`commonground compare`, `restrict`, `sweep`, `tune` and `outcomes`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, print_json, print_table
from commonground.cli.flags import (
    AsJson,
    Overwrite,
    Panel,
    Request,
    Resume,
    Seed,
    parse_settings,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import run_and_show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError
from commonground.evaluation.core import budgets

Games = Annotated[int | None, typer.Option(help="Games to play for each figure: 12,000, or 6,000 in a sweep.")]
Decisions = Annotated[
    int | None,
    typer.Option(help="The budget of each fine-tune. With 0, the bots stay frozen: quick, but rough."),
]
Repeats = Annotated[
    int | None,
    typer.Option(
        help="Fine-tunes behind each figure, rounded up to as many for each member.", show_default="4"
    ),
]
Out = Annotated[Path | None, typer.Option(help="A folder for report.html, report.json and figures.csv.")]
Vary = Annotated[
    list[str],
    typer.Option(
        metavar="KEY=VALUES",
        help="An option or rule value, with A,B,C or LOW..HIGH or LOW..HIGH:STEP; may be repeated. "
        "KEY+=VALUES adds to the value, or to each entry of a list.",
    ),
]


@app.command()
@with_model_flags()
@with_game_flags
def compare(
    request: Request,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[A.toml] [B.toml]", show_default=False)] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="An option or rule value for B alone; may be repeated."
        ),
    ] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(help="A figure of the balance report to measure too; may be repeated.")
    ] = None,
    bots: Panel = "panel",
    games: Games = None,
    decisions: Decisions = None,
    repeats: Repeats = None,
    seed: Seed = None,
    out: Out = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Show what a change of rules does, on the same deals, with bots that adapt to each side.

    Two files are A and B. One file is compared with the default rules, or, with --set, with itself so changed.
    """
    from commonground.evaluation import what_if

    rulesets: list[Any] = [request.ruleset] * request.ruleset_given + (files or [])
    if len(rulesets) > 2 or not (rulesets or settings):
        raise InputError("Give one or two ruleset files to compare, or a change such as --set players=3.")
    a, b = [None, *rulesets] if len(rulesets) == 1 and not settings else [*rulesets, None, None][:2]
    question = {"a": a, "b": b, "changes": parse_settings(settings), "outcomes": outcome or ()}
    budget = {"bots": bots, "games": games, "decisions": decisions, "repeats": repeats, "seed": seed}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    run_and_show("Comparing", what_if.compare, request, question | budget | where, as_json)


@app.command()
@with_game_flags
def restrict(
    request: Request,
    forbid: Annotated[
        list[str],
        typer.Option(
            help="An asset (solar_farm), a kind or heat (dirty), or an action's first words (vote, 'vote 2'). "
            "Repeat it to cost several, each alone; commas forbid several together."
        ),
    ],
    role: Annotated[str | None, typer.Option(help="The seat's role; the game's first by default.")] = None,
    bots: Panel = "panel",
    games: Games = None,
    decisions: Decisions = None,
    repeats: Repeats = None,
    seed: Seed = None,
    out: Out = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Forbid one seat an asset, an action or its vote, let it adapt, and show what that costs it."""
    from commonground.evaluation import what_if

    question = {"forbid": forbid, "role": role, "ruleset": request.ruleset}
    budget = {"bots": bots, "games": games, "decisions": decisions, "repeats": repeats, "seed": seed}
    where = {"out": out, "overwrite": overwrite, "workers": workers, "scheduler": scheduler}
    run_and_show("Restricting", what_if.restrict, request, question | budget | where, as_json)


@app.command()
@with_model_flags()
@with_game_flags
def sweep(
    request: Request,
    vary: Vary,
    outcome: Annotated[
        list[str] | None, typer.Option(help="An outcome to show; may be repeated. `outcomes` lists them.")
    ] = None,
    bots: Panel = "panel",
    games: Games = None,
    decisions: Decisions = None,
    repeats: Repeats = None,
    seed: Seed = None,
    out: Out = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure and plot the outcomes over a grid of options and rule values."""
    from commonground.evaluation import what_if

    question = {"vary": _pairs("--vary", vary), "outcomes": outcome or (), "ruleset": request.ruleset}
    budget = {"bots": bots, "games": games, "decisions": decisions, "repeats": repeats, "seed": seed}
    where = {"out": out, "resume": resume, "workers": workers, "scheduler": scheduler}
    run_and_show("Sweeping", what_if.sweep, request, question | budget | where, as_json)


@app.command()
@with_model_flags()
@with_game_flags
def tune(
    request: Request,
    vary: Vary,
    target: Annotated[
        list[str],
        typer.Option(
            metavar="OUTCOME=AIM",
            help="Such as baron_wins=45% or 40%..50% or max or min; may be repeated. `outcomes` lists them.",
        ),
    ],
    trials: Annotated[
        int | None,
        typer.Option(help="Settings to try with adapted bots.", show_default=str(budgets.TUNE_TRIALS)),
    ] = None,
    bots: Panel = "panel",
    games: Games = None,
    decisions: Decisions = None,
    repeats: Repeats = None,
    seed: Seed = None,
    out: Out = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Search options and rule values for a target, confirm the winner afresh, and write it as tuned.toml."""
    from commonground.evaluation import what_if

    space, targets = _pairs("--vary", vary), _pairs("--target", target)
    question = {"vary": space, "targets": targets, "trials": trials, "ruleset": request.ruleset}
    budget = {"bots": bots, "games": games, "decisions": decisions, "repeats": repeats, "seed": seed}
    where = {"out": out, "resume": resume, "workers": workers, "scheduler": scheduler}
    run_and_show("Tuning", what_if.tune, request, question | budget | where, as_json)


@app.command()
@with_game_flags
def outcomes(request: Request, as_json: AsJson = False) -> None:
    """List the metrics that balance, compare, sweep and tune measure."""
    from commonground.evaluation.core.game_metrics import metrics_of
    from commonground.evaluation.core.metrics import described
    from commonground.evaluation.what_if.outcomes import nameable

    table = request.table()
    listed, others = described(table, metrics_of(table)), nameable(table)
    if as_json:
        print_json(listed | {name: each.description for name, each in others.items()})
        return
    rows = ([name, each.meaning, each.bare(each.tolerance)] for name, each in listed.items())
    print_table(f"{request.game.name}: outcomes", ["outcome", "meaning", "a target's tolerance"], rows)
    kinds = {each.metric.name: (name, each.description.meaning) for name, each in reversed(others.items())}
    print_table(
        "Measured if --outcome or --target names them", ["outcome", "meaning"], reversed(kinds.values())
    )
    console().print(
        "Of a figure for each asset, card, place or round, only the first is shown; --json has all."
    )


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or key.strip() in pairs:
            raise InputError(f"{flag} takes NAME=..., once for each name, not {text!r:.60}.")
        pairs[key.strip()] = value.strip()
    return pairs
