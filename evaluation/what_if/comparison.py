"""`compare`: two rulesets on the same deals, with frozen bots and with bots adapted to each."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.balance.checked import with_those_named
from commonground.evaluation.core import budgets
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.what_if.contrast import contrast, described
from commonground.evaluation.what_if.experiment import Arm, Experiment, Progress, ticker
from commonground.evaluation.what_if.reports import report_of
from commonground.evaluation.what_if.results import (
    Comparison,
    Side,
)
from commonground.evaluation.what_if.values import check_in_play, differences, starting_table, varied
from commonground.outputs import Output


def compare(
    game: str | Game,
    a: RulesetSource = None,
    b: RulesetSource = None,
    *,
    changes: Mapping[str, Any] | None = None,
    outcomes: str | Sequence[str] = (),
    metrics: Sequence[Metric] = (),
    bots: Bots = PANEL,
    games: int = budgets.COMPARE.games,
    decisions: int | None = None,
    repeats: int = budgets.COMPARE.repeats,
    seed: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """What going from ruleset `a` to `b` does to each metric, as `commonground compare --json` prints it.

    Args:
        game: Its name.
        a: Side A's ruleset; the default one if None.
        b: Side B's; a copy of A's if None.
        changes: Options or rule values to set on side B alone.
        outcomes: Figures that the balance report checks, to measure too. `commonground outcomes` lists them.
        metrics: Your own, which are measured beside the game's.
        bots: A panel (a list of bots), or one bot. By default, the game's own panel.
        games: Behind each figure, shared out among the repeats.
        decisions: Of each fine-tune. With 0, or scripted bots, they stay frozen.
        repeats: Fine-tunes behind each figure, rounded up so that every member has as many.
        seed: Makes the result repeatable.
        out: A folder for the report.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the jobs done and their total.
        **options: The game's options.
    """
    first = starting_table(game, a, options)
    second = varied(first if b is None else starting_table(game, b, options), changes or {})
    check_in_play([second], changes or {})
    if not differences(first, second):  # Two boxes may differ at other sizes only.
        before, after = first.ruleset.unsized.flat(), second.ruleset.unsized.flat()
        check_in_play([second], [key for key in before | after if before.get(key) != after.get(key)])
    metrics = with_those_named(first, [outcomes] if isinstance(outcomes, str) else outcomes, metrics)
    measured = metrics_of(first, metrics) | metrics_of(second, metrics)
    experiment = Experiment.checked(first, bots, games, decisions, budgets.COMPARE.decisions, repeats, seed)
    output = Output(out, "compare", overwrite)
    stages = experiment.stages
    arms = [Arm(table, budget, own_metrics=metrics) for budget in stages.values() for table in (first, second)]
    with experiment.pool(len(arms), workers, scheduler) as executor:
        results = experiment.run(executor, arms, ticker(progress, len(arms) * experiment.repeats))
        figures: dict[str, Any] = {
            stage: contrast(measured, next(results), next(results), experiment.has_runs(arm))
            for stage, arm in zip(stages, arms[::2], strict=True)
        }
    result = Comparison(
        basis=experiment.basis(output),
        a=_side(first),
        b=_side(second),
        differences=differences(first, second),
        outcomes=described(measured),
        **figures,
    )
    report_of(result).write(output)
    return result


def _side(table: Table) -> Side:
    return Side(table.options.model_dump(), table.ruleset.fingerprint, table.ruleset.is_variant())
