"""`sweep`: every outcome over a grid of options and rule values."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.core import budgets
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.what_if.experiment import Experiment
from commonground.evaluation.what_if.outcomes import with_those_named
from commonground.evaluation.what_if.reports import report_of
from commonground.evaluation.what_if.results import (
    Cell,
    Sweep,
)
from commonground.evaluation.what_if.values import (
    Space,
    check_in_play,
    checked_space,
    current_values,
    starting_table,
    varied,
)

MAX_CELLS = 400


def sweep(
    game: str | Game,
    vary: Space,
    *,
    outcomes: str | Sequence[str] = (),
    ruleset: RulesetSource = None,
    metrics: Sequence[Metric] = (),
    bots: Bots = PANEL,
    games: int | None = None,
    decisions: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    resume: bool = True,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Sweep:
    """The metrics at each combination of values, as `commonground sweep --json` prints them.

    Every cell plays the same deals, with bots adapted to it.

    Args:
        game: Its name.
        vary: By option or rule key, its values: a list, or text such as "4,6,8" or "40..80:10".
        outcomes: The metrics to plot. All are measured.
        ruleset: A TOML file or a mapping of the rule values that differ.
        metrics: Your own, which are measured beside the game's.
        bots: A panel (a list of bots), or one bot. By default, the game's own panel.
        games: Behind each figure, shared out among the repeats.
        decisions: Of each fine-tune. With 0, or scripted bots, they stay frozen.
        repeats: Fine-tunes behind each figure, rounded up so that every member has as many.
        seed: Makes the result repeatable.
        out: A folder for the report and the work so far. A run that is there goes on, with its own bots, and
            its own budgets and seed where none is given.
        resume: False is the same as `overwrite`.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the jobs done and their total.
        **options: The game's options.
    """
    table, space = starting_table(game, ruleset, options), checked_space(vary)
    if (size := prod(map(len, space.values()))) > MAX_CELLS:
        raise InputError(f"A sweep has {MAX_CELLS} cells at most, not {size:,}. Use wider steps, or tune.")
    cells = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    tables, named = (
        [varied(table, values) for values in cells],
        [outcomes] if isinstance(outcomes, str) else outcomes,
    )
    check_in_play(tables, space)
    metrics = with_those_named(table, named, metrics)
    known = described(table, metrics_of(table, metrics))
    lab = Lab("sweep", table, out, overwrite or not resume, workers, scheduler, progress)
    experiment = Experiment(lab, bots, games, decisions, repeats, seed, budgets.SWEEP, metrics, vary=space)
    with experiment.working(size * experiment.cost(experiment.decisions)):
        figures = experiment.cells(cells)
    result = Sweep(
        basis=experiment.basis(),
        vary=space,
        today=current_values(table, space),
        outcomes=known,
        shown=list(map(plain_name, named)) or [name for name in known if known[name].headline],
        cells=[
            Cell(
                values_=values, variant=at.ruleset.is_variant(), figures=each, moving=experiment.moving(values)
            )
            for values, at, each in zip(cells, tables, figures, strict=True)
        ],
    )
    return lab.publish(report_of(result))
