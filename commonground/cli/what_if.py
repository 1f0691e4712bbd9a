"""`commonground compare`, `restrict`, `sweep`, `tune` and `outcomes`."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, notice, print_json, print_table, progress_bar
from commonground.cli.flags import (
    AsJson,
    Overwrite,
    Panel,
    Request,
    Resume,
    Seed,
    parse_settings,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import notice_failures, show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError
from commonground.evaluation.core import budgets

Decisions = Annotated[
    int | None,
    typer.Option(help="The budget of each fine-tune. With 0, the bots stay frozen: quick, but rough."),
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
Arguments = dict[str, Any]


def _what_if(label: str, budget: budgets.Budget) -> Callable[[Callable[..., Arguments]], Callable[..., None]]:
    """Adds the flags that what-ifs share. The verb turns its own into arguments of the function of its name."""
    games = typer.Option(help="Games to play for each figure.", show_default=str(budget.games))
    repeats = typer.Option(
        help="Fine-tunes behind each figure, rounded up to as many for each member.",
        show_default=str(budget.repeats),
    )
    shared = {
        "bots": (Panel, "panel"),
        "games": (Annotated[int | None, games], None),
        "decisions": (Decisions, None),
        "repeats": (Annotated[int | None, repeats], None),
        "seed": (Seed, None),
        "out": (Out, None),
        "workers": (Workers, None),
        "scheduler": (Scheduler, None),
        "as_json": (AsJson, False),
    }

    def decorate(verb: Callable[..., Arguments]) -> Callable[..., None]:
        @wraps(verb)
        def command(request: Request, as_json: bool, **flags: Any) -> None:
            from commonground.evaluation import what_if
            from commonground.evaluation.what_if.reports import report_of

            given = {name: flags.pop(name) for name in shared if name in flags}
            own, resumable = verb(request, **flags), "resume" in flags
            if not resumable:  # Those that resume go on with their stored seed.
                given["seed"] = seed_or_drawn(given["seed"])
            with progress_bar(label, None) as bar:
                try:
                    run = getattr(what_if, verb.__name__)
                    named = {name: value for name, value in given.items() if value is not None}
                    result = run(request.game, **own, **named, progress=bar.reach, **request.options)
                except KeyboardInterrupt:
                    notice(
                        "Stopped." + " The same command goes on from here." * bool(resumable and given["out"])
                    )
                    raise typer.Exit(130) from None
            notice_failures(result.basis.failed_games, result.basis.failures)
            show(report_of(result), given["out"], as_json)

        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
            for name, (hint, default) in shared.items()
        ]
        command.__signature__ = inspect.Signature([*inspect.signature(verb).parameters.values(), *added])  # type: ignore[attr-defined]
        return command

    return decorate


def _with_own_set_flag(command: Callable[..., None]) -> Callable[..., None]:
    """Drops the shared --set, which would change both sides and takes no options."""

    @wraps(command)
    def without_it(**flags: Any) -> None:
        command(settings=None, **flags)

    kept = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
    without_it.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
    return without_it


@app.command()
@with_model_flags()
@_with_own_set_flag
@with_game_flags
@_what_if("Comparing", budgets.COMPARE)
def compare(
    request: Request,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[A.toml] [B.toml]", show_default=False)] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="An option or rule value for B alone; may be repeated."
        ),
    ] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(help="A figure of the balance report to measure too; may be repeated.")
    ] = None,
    overwrite: Overwrite = False,
) -> Arguments:
    """Show what a change of rules does, on the same deals, with bots frozen and then adapted to each side.

    Two files are A and B. One file is compared with the default rules, or, with --set, with itself so changed.
    """
    rulesets: list[Any] = [request.ruleset] * request.ruleset_given + (files or [])
    if len(rulesets) > 2 or not (rulesets or changes):
        raise InputError("Give one or two ruleset files to compare, or a change such as --set players=3.")
    a, b = [None, *rulesets] if len(rulesets) == 1 and not changes else [*rulesets, None, None][:2]
    return {
        "a": a,
        "b": b,
        "changes": parse_settings(changes),
        "outcomes": outcome or (),
        "overwrite": overwrite,
    }


@app.command()
@with_game_flags
@_what_if("Restricting", budgets.RESTRICT)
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
    overwrite: Overwrite = False,
) -> Arguments:
    """Forbid one seat an asset, an action or its vote, let it adapt, and show what that costs it."""
    return {"forbid": forbid, "role": role, "ruleset": request.ruleset, "overwrite": overwrite}


@app.command()
@with_model_flags()
@with_game_flags
@_what_if("Sweeping", budgets.SWEEP)
def sweep(
    request: Request,
    vary: Vary,
    outcome: Annotated[
        list[str] | None, typer.Option(help="An outcome to show; may be repeated. `outcomes` lists them.")
    ] = None,
    resume: Resume = True,
) -> Arguments:
    """Measure and plot the outcomes over a grid of options and rule values."""
    return {
        "vary": _pairs("--vary", vary),
        "outcomes": outcome or (),
        "ruleset": request.ruleset,
        "resume": resume,
    }


@app.command()
@with_model_flags()
@with_game_flags
@_what_if("Tuning", budgets.TUNE)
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
        int | None, typer.Option(help="Settings to try.", show_default=str(budgets.TUNE_TRIALS))
    ] = None,
    resume: Resume = True,
) -> Arguments:
    """Search options and rule values for a target, confirm the winner afresh, and write it as tuned.toml."""
    space, targets = _pairs("--vary", vary), _pairs("--target", target)
    return {"vary": space, "targets": targets, "trials": trials, "ruleset": request.ruleset, "resume": resume}


@app.command()
@with_game_flags
def outcomes(request: Request, as_json: AsJson = False) -> None:
    """List the metrics that balance, compare, sweep and tune measure."""
    from commonground.evaluation.balance.checked import checked_metrics
    from commonground.evaluation.core.metrics import metrics_of

    known = {name: metric.description for name, metric in metrics_of(request.table()).items()}
    checked = {metric.name: metric.description for metric in checked_metrics(request.table())}
    if as_json:
        print_json(known | checked)
        return
    rows = ([name, each.meaning, each.bare(each.tolerance)] for name, each in known.items())
    print_table(f"{request.game.name}: outcomes", ["outcome", "meaning", "a target's tolerance"], rows)
    if checked:
        console().print("The balance report's other figures are measured if --outcome or --target names them:")
        console().print(", ".join(checked))


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or key.strip() in pairs:
            raise InputError(f"{flag} takes NAME=..., once for each name, not {text!r:.60}.")
        pairs[key.strip()] = value.strip()
    return pairs
