"""`sweep`: every outcome over a grid of options and rule values."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation import budgets
from commonground.evaluation.outcomes import find_outcomes, outcomes_of
from commonground.evaluation.what_if.contrast import described
from commonground.evaluation.what_if.ledger import Ledger
from commonground.evaluation.what_if.pages import write_report
from commonground.evaluation.what_if.trials import Bench, Progress, ticker
from commonground.evaluation.what_if.values import Space, checked_space, starting_table, varied

MAX_CELLS = 400


def sweep(
    game: str | Game,
    vary: Space,
    *,
    outcomes: str | Sequence[str] = (),
    ruleset: RulesetSource = None,
    bots: BotSource = DEFAULT_BOT,
    games: int = budgets.SWEEP.games,
    decisions: int | None = None,
    repeats: int = budgets.SWEEP.repeats,
    seed: int | None = None,
    out: PathLike | None = None,
    resume: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The outcomes at each combination of the values in `vary`, as the document that `--json` prints.

    Every cell plays the same deals, with bots adapted to it. All outcomes are measured; `outcomes` picks those
    to plot. A sweep in `out` goes on from its last finished cell, unless `resume` is False.
    """
    table, space = starting_table(game, ruleset, options), checked_space(vary)
    if (size := prod(map(len, space.values()))) > MAX_CELLS:
        raise InputError(f"A sweep has {MAX_CELLS} cells at most, not {size:,}. Use wider steps, or tune.")
    cells = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    tables, known = [varied(table, values) for values in cells], outcomes_of(table)
    chosen = find_outcomes(table, [outcomes] if isinstance(outcomes, str) else outcomes)
    ledger = Ledger(out, resume)
    bench = Bench.checked(table, bots, games, decisions, budgets.SWEEP.decisions, repeats, ledger.seed(seed))
    ledger.open(bench, study="sweep", vary=space)
    with bench.pool(size, workers, scheduler) as executor:
        figures = ledger.measure(bench, executor, cells, ticker(progress, size * bench.repeats))
    document = {
        "format": "commonground-sweep",
        "version": 1,
        "basis": bench.basis(out),
        "vary": space,
        "outcomes": described(known),
        "shown": [outcome.name for outcome in chosen] or [name for name in known if known[name].headline],
        "cells": [
            {"values": values, "variant": at.ruleset.is_variant(), "figures": figure}
            for values, at, figure in zip(cells, tables, figures, strict=True)
        ],
    }
    if ledger.folder is not None:
        write_report(ledger.folder, document)
    return document
