"""`commonground compare`, `restrict`, `sweep`, `tune` and `outcomes`."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from commonground.agents.loading import DEFAULT_BOT
from commonground.cli.app import app, console, notice, print_json, print_table, progress_bar
from commonground.cli.failures import notice_failures
from commonground.cli.flags import (
    AsJson,
    Bots,
    GameCount,
    Request,
    Seed,
    parse_settings,
    seed_or_drawn,
    with_game_flags,
)
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError
from commonground.evaluation import budgets

if TYPE_CHECKING:
    from commonground.evaluation.report import Finding, Grid

Decisions = Annotated[
    int | None,
    typer.Option(help="The budget of each fine-tune. With 0, the bots stay frozen: quick, but rough."),
]
Repeats = Annotated[int, typer.Option(help="Separate fine-tunes behind each figure. They share out the games.")]
Out = Annotated[Path | None, typer.Option(help="A folder for report.html, report.json and figures.csv.")]
Resume = Annotated[
    bool, typer.Option("--resume/--overwrite", help="Go on with the work in --out, or start it again.")
]
Vary = Annotated[
    list[str],
    typer.Option(
        metavar="KEY=VALUES",
        help="An option or rule value, with A,B,C or LOW..HIGH or LOW..HIGH:STEP; may be repeated. "
        "KEY+=VALUES adds to the value, or to each entry of a list.",
    ),
]


def _with_own_set_flag(command: Callable[..., None]) -> Callable[..., None]:
    """Drops the shared --set, which would change both sides and takes no options."""

    @wraps(command)
    def without_it(**flags: Any) -> None:
        command(settings=None, **flags)

    kept = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
    without_it.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
    return without_it


@app.command()
@_with_own_set_flag
@with_game_flags
def compare(
    request: Request,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[A.toml] [B.toml]", show_default=False)] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="An option or rule value for B alone; may be repeated."
        ),
    ] = None,
    bots: Bots = DEFAULT_BOT,
    games: GameCount = budgets.COMPARE.games,
    decisions: Decisions = None,
    repeats: Repeats = budgets.COMPARE.repeats,
    seed: Seed = None,
    out: Out = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Show what a change of rules does, on the same deals, with bots frozen and then adapted to each side.

    Two files are A and B. One file is compared with the default rules, or, with --set, with itself so changed.
    """
    from commonground.evaluation import what_if
    from commonground.evaluation.what_if import wording

    rulesets: list[Any] = [request.ruleset] * request.ruleset_given + (files or [])
    if len(rulesets) > 2 or not (rulesets or changes):
        raise InputError("Give one or two ruleset files to compare, or a change such as --set players=3.")
    a, b = [None, *rulesets] if len(rulesets) == 1 and not changes else [*rulesets, None, None][:2]
    with _progress("Comparing") as progress:
        document = what_if.compare(
            request.game,
            a,
            b,
            changes=parse_settings(changes),
            bots=bots,
            games=games,
            decisions=decisions,
            repeats=repeats,
            seed=seed_or_drawn(seed),
            out=out,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            **request.options,
        )
    grids = [
        wording.contrast_grid(title, wording.by_headline(document["outcomes"], headline), document, ("A", "B"))
        for title, headline in (("Outcomes", True), ("Details", False))
    ]
    _show(
        document,
        wording.comparison_summary(document),
        wording.comparison_findings(document),
        grids,
        out,
        as_json,
    )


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
    bots: Bots = DEFAULT_BOT,
    games: GameCount = budgets.RESTRICT.games,
    decisions: Decisions = None,
    repeats: Repeats = budgets.RESTRICT.repeats,
    seed: Seed = None,
    out: Out = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Forbid one seat an asset, an action or its vote, let it adapt, and show what that costs it."""
    from commonground.evaluation import what_if
    from commonground.evaluation.what_if import wording

    with _progress("Restricting") as progress:
        document = what_if.restrict(
            request.game,
            forbid,
            role=role,
            ruleset=request.ruleset,
            bots=bots,
            games=games,
            decisions=decisions,
            repeats=repeats,
            seed=seed_or_drawn(seed),
            out=out,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            **request.options,
        )
    summary, findings = wording.restriction_summary(document), wording.restriction_findings(document)
    _show(document, summary, findings, wording.restriction_grids(document), out, as_json)


@app.command()
@with_game_flags
def sweep(
    request: Request,
    vary: Vary,
    outcome: Annotated[
        list[str] | None, typer.Option(help="An outcome to show; may be repeated. `outcomes` lists them.")
    ] = None,
    bots: Bots = DEFAULT_BOT,
    games: GameCount = budgets.SWEEP.games,
    decisions: Decisions = None,
    repeats: Repeats = budgets.SWEEP.repeats,
    seed: Seed = None,
    out: Out = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure and plot the outcomes over a grid of options and rule values."""
    from commonground.evaluation import what_if
    from commonground.evaluation.what_if import wording

    with _progress("Sweeping", resumable=out is not None) as progress:
        document = what_if.sweep(
            request.game,
            _pairs("--vary", vary),
            outcomes=outcome or (),
            ruleset=request.ruleset,
            bots=bots,
            games=games,
            decisions=decisions,
            repeats=repeats,
            seed=seed,
            out=out,
            resume=resume,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            **request.options,
        )
    grids = wording.sweep_grids(document, document["shown"])
    _show(document, wording.sweep_summary(document), [], grids, out, as_json)


@app.command()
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
    trials: Annotated[int, typer.Option(help="Settings to try.")] = budgets.TUNE_TRIALS,
    bots: Bots = DEFAULT_BOT,
    games: GameCount = budgets.TUNE.games,
    decisions: Decisions = None,
    repeats: Repeats = budgets.TUNE.repeats,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the ruleset, tuned.toml, and a report.")
    ] = None,
    resume: Resume = True,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Search options and rule values for a target, confirm the winner on fresh seeds and write its ruleset."""
    from commonground.evaluation import what_if
    from commonground.evaluation.what_if import wording

    with _progress("Tuning", resumable=out is not None) as progress:
        document = what_if.tune(
            request.game,
            _pairs("--vary", vary),
            _pairs("--target", target),
            trials=trials,
            ruleset=request.ruleset,
            bots=bots,
            games=games,
            decisions=decisions,
            repeats=repeats,
            seed=seed,
            out=out,
            resume=resume,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            **request.options,
        )
    summary, findings = wording.tuning_summary(document), wording.tuning_findings(document)
    _show(document, summary, findings, wording.tuning_grids(document), out, as_json)
    if out is not None:
        notice(f"The ruleset is {out / what_if.pages.RULESET_FILE}")


@app.command()
@with_game_flags
def outcomes(request: Request, as_json: AsJson = False) -> None:
    """List the outcomes that compare, sweep and tune measure."""
    from commonground.evaluation.outcomes import outcomes_of
    from commonground.evaluation.what_if.contrast import described
    from commonground.evaluation.what_if.wording import bare

    known = described(outcomes_of(request.table()))
    if as_json:
        print_json(known)
        return
    rows = ([name, each["meaning"], bare(each, each["tolerance"])] for name, each in known.items())
    print_table(f"{request.game.name}: outcomes", ["outcome", "meaning", "a target's tolerance"], rows)


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or key.strip() in pairs:
            raise InputError(f"{flag} takes NAME=..., once for each name, not {text!r:.60}.")
        pairs[key.strip()] = value.strip()
    return pairs


@contextmanager
def _progress(label: str, resumable: bool = False) -> Iterator[Callable[[int, int], None]]:
    with progress_bar(label, None) as bar:
        try:
            yield bar.reach
        except KeyboardInterrupt:
            notice("Stopped." + " The same command goes on from here." * resumable)
            raise typer.Exit(130) from None


def _show(
    document: Mapping[str, Any],
    summary: Sequence[str],
    findings: Sequence["Finding"],
    grids: Sequence["Grid"],
    out: Path | None,
    as_json: bool,
) -> None:
    from commonground.evaluation.what_if.wording import basis_sentences

    if as_json:
        print_json(document)
    else:
        lines = [f"- {each.claim} {each.evidence} {each.advice}".strip() for each in findings]
        console().print("\n".join([*summary, *lines, ""]), soft_wrap=True)
        for grid in grids:
            print_table(grid.title, grid.header, grid.rows)
        notes = dict.fromkeys(grid.note for grid in grids if grid.note)
        console().print("\n".join([*notes, *basis_sentences(document)]), soft_wrap=True)
    notice_failures(document["basis"]["failed_games"], document["basis"]["failures"])
    if out is not None:
        notice(f"The report is {out / 'report.html'}")
