"""`compare`: two rulesets on the same deals, with frozen bots and with bots adapted to each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.core import budgets
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.lab.adapting import Adapted, adapt
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.lab.topics import measures_of
from commonground.evaluation.what_if.contrast import changes_between
from commonground.evaluation.what_if.experiment import Experiment
from commonground.evaluation.what_if.outcomes import with_those_named
from commonground.evaluation.what_if.reports import report_of
from commonground.evaluation.what_if.results import (
    Comparison,
    Side,
)
from commonground.evaluation.what_if.values import check_in_play, differences, starting_table, varied

_WIDE = 0.2  # An interval on a share that a designer can do little with.


def compare(
    game: str | Game,
    a: RulesetSource = None,
    b: RulesetSource = None,
    *,
    changes: Mapping[str, Any] | None = None,
    outcomes: str | Sequence[str] = (),
    metrics: Sequence[Metric] = (),
    bots: Bots = PANEL,
    games: int | None = None,
    decisions: int | None = None,
    repeats: int | None = None,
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
        decisions: Of each fine-tune; by default, until the headline changes settle. With 0, or
            scripted bots, they stay frozen.
        repeats: Fine-tunes behind each figure, rounded up so that every member has as many. By default,
            more are added while a main outcome's interval is 20 points wide.
        seed: Makes the result repeatable.
        out: A folder for the report. A run that was stopped there goes on.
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
    metrics = with_those_named(first, outcomes, metrics)
    measured = described(first, metrics_of(first, metrics)) | described(second, metrics_of(second, metrics))
    lab, sides = Lab("compare", first, out, overwrite, workers, scheduler, progress), {"a": first, "b": second}
    experiment = Experiment(
        lab, bots, games, decisions, repeats, seed, budgets.COMPARE, metrics, b=_side(second)
    )
    names, stages = {name: name for name in measured}, {}
    main_shares = [name for name in measures_of(first) if name in measured and measured[name].share]

    def played(
        stage: str, wave: int, most: int, is_settled: Callable[[Sequence[Adapted]], bool]
    ) -> list[Adapted]:
        key, adapting = stage + f", wave {wave + 1}," * bool(wave), experiment.stages[stage]
        trainees = [
            experiment.trainees(f"{key} {side}", table, adapting, paired=True, first=wave * experiment.repeats)
            for side, table in sides.items()
        ]
        return adapt(lab, trainees, adapting, most=most, is_settled=is_settled)

    def is_settled(adapted: Sequence[Adapted]) -> bool:
        changes = changes_between(adapted[0].figures[0], adapted[1].figures[0], names)
        return all(each.settled for name, each in changes.items() if measured[name].headline)

    with experiment.working(sum(2 * experiment.cost(each) for each in experiment.stages.values())):
        for stage in experiment.stages:
            adapted = played(stage, 0, experiment.most or 0, is_settled)
            figures, trained = [each.figures[0] for each in adapted], adapted[0].decisions
            stages[stage] = changes_between(figures[0], figures[1], names)
        # Long fine-tunes differ as much as short ones, so the training that settling left goes to more of them.
        waves = 1
        most_waves = (experiment.most or 0) // trained if trained and experiment.may_repeat else 1
        while waves < most_waves and any(stages[stage][name].difference.width >= _WIDE for name in main_shares):
            lab.expect(2 * experiment.cost(experiment.decisions))
            more = played(stage, waves, trained, lambda adapted: False)
            figures = [own.joined(each.figures[0]) for own, each in zip(figures, more, strict=True)]
            stages[stage], waves = changes_between(figures[0], figures[1], names), waves + 1
    experiment.decisions = trained
    experiment.repeats *= waves
    experiment.games *= waves
    result = Comparison(
        basis=experiment.basis(),
        a=_side(first),
        b=_side(second),
        differences=differences(first, second),
        outcomes=measured,
        **stages,
    )
    return lab.publish(report_of(result))


def _side(table: Table) -> Side:
    return Side(
        options=table.options.model_dump(),
        ruleset=table.ruleset.fingerprint,
        variant=table.ruleset.is_variant(),
    )
