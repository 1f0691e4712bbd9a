"""`tune`: searches values for a target with Optuna, then confirms the winner on fresh seeds."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import prod
from typing import Any

from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.core import budgets
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.lab.groups import reseated
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.lab.search import AT_ONCE, search
from commonground.evaluation.report.english import listed
from commonground.evaluation.what_if.experiment import SCREENING, SEARCH, Experiment
from commonground.evaluation.what_if.outcomes import with_those_named
from commonground.evaluation.what_if.reports import RULESET_FILE, report_of
from commonground.evaluation.what_if.results import (
    Reached,
    Tried,
    Tuning,
    Values,
)
from commonground.evaluation.what_if.targets import Aim, Target
from commonground.evaluation.what_if.values import (
    Space,
    are_numbers,
    check_in_play,
    checked_space,
    current_values,
    differences,
    starting_table,
    varied,
)

MAX_TRIALS = 1000
_CONFIRMATION, _OTHER_SIZES = "confirmation", "other sizes"
_SCREENED = 3  # Settings for each trial.


def tune(
    game: str | Game,
    vary: Space,
    targets: Mapping[str, Aim],
    *,
    trials: int | None = None,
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
) -> Tuning:
    """The values that come nearest to the targets, as `commonground tune --json` prints them.

    Each trial fine-tunes once; the winner is measured again on fresh seeds, at every table size.

    Args:
        game: Its name.
        vary: By option or rule key, its values: a list, or text such as "4,6,8" or "40..80:10".
        targets: By metric: a figure such as 0.45 or "45%", a range such as "40%..50%", "max" or "min".
        trials: Settings to try with adapted bots.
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
    metrics = with_those_named(table, list(targets), metrics)
    aims = _checked_targets(table, targets, metrics)
    wanted = checked_count("trials", budgets.TUNE_TRIALS if trials is None else trials, 1, MAX_TRIALS)
    wanted = min(wanted, prod(map(len, space.values())))
    for key, values in space.items():
        for value in (values[0], values[-1]):
            varied(table, {key: value})
    check_in_play([varied(table, {"players": each}) for each in space.get("players", [table.players])], space)
    if str(out).lower().endswith(".toml"):
        raise InputError(f"--out is a folder, not {out}. The ruleset is written in it as {RULESET_FILE}.")
    lab = Lab("tune", table, out, overwrite or not resume, workers, scheduler, progress)
    question = {"vary": space, "targets": [{"outcome": aim.outcome, "aim": aim.aim} for aim in aims]}
    experiment = Experiment(lab, bots, games, decisions, repeats, seed, budgets.TUNE, metrics, **question)
    searched = [{key: values[key] for key in space} for values in experiment.finished(SEARCH)]
    # A search that has ended is read back, since another Optuna might ask for other trials.
    has_ended = experiment.finished(_CONFIRMATION) and (trials is None or wanted == len(searched))
    is_read_back = has_ended or not experiment.members.sources
    searching = len(searched) if is_read_back else wanted
    is_one_size = experiment.members.sources and "players" not in space
    sizes = [each for each in table.game.seat_counts if is_one_size and each not in (1, table.players)]
    cost = searching * experiment.cost(experiment.decisions, SEARCH) + (1 + len(sizes)) * experiment.cost(
        experiment.decisions
    )
    with experiment.working(cost + _to_screen(experiment, space, searching) * experiment.cost(0, SCREENING)):
        measure = partial(experiment.cells, stage=SEARCH)
        if not is_read_back:
            tried = _search(experiment, space, aims, wanted)
        elif not (tried := list(filter(None, map(partial(_scored, aims), searched, measure(searched))))):
            raise InputError(
                f"{out} has no trial with a figure, and its bots are gone. --overwrite starts again."
            )
        elif not has_ended:
            experiment.unfinished = max(0, wanted - len(searched))
        best = min(tried, key=lambda trial: trial.loss)
        (confirmed,) = experiment.cells([best.values_], _CONFIRMATION)
        by_size = _at_other_sizes(experiment, best.values_, sizes)
    tuned, is_confirmed = varied(table, best.values_), best.values_ in experiment.finished(_CONFIRMATION)
    result = Tuning(
        basis=experiment.basis(),
        vary=space,
        today=current_values(table, space),
        values_=best.values_,
        differences=differences(table, tuned),
        options=tuned.options.model_dump(),
        ruleset=tuned.ruleset.changes(),
        variant=tuned.ruleset.is_variant(),
        targets=[
            Reached(
                outcome=aim.outcome,
                aim=aim.aim,
                figure=confirmed[aim.outcome],
                verdict=aim.verdict(confirmed[aim.outcome]) if is_confirmed else "unconfirmed",
            )
            for aim in aims
        ],
        outcomes=described(tuned, metrics_of(tuned, metrics)),
        confirmed=confirmed,
        moving=experiment.moving(best.values_, _CONFIRMATION),
        sizes=by_size,
        trials=tried,
    )
    lab.cache.output.drafts[RULESET_FILE] = tuned.ruleset.to_toml()
    return lab.publish(report_of(result))


def _checked_targets(table: Table, targets: Mapping[str, Aim], metrics: Sequence[Metric]) -> list[Target]:
    known = described(table, metrics_of(table, metrics))
    aims = [Target.read(plain_name(name), known[plain_name(name)], aim) for name, aim in targets.items()]
    if not aims:
        raise InputError(f"Name a target, such as --target {next(iter(known))}=max.")
    if len(aims) > 1 and any(aim.open_ended for aim in aims):
        raise InputError("A target of max or min must be the only one. Give the others' figures instead.")
    return aims


def _search(
    experiment: Experiment, space: Mapping[str, list[Any]], aims: list[Target], trials: int
) -> list[Tried]:
    """Where bots adapt, the frozen ones first screen more settings, and the best of those are tried first."""
    tried: list[Tried] = []
    problems, unordered = ["No value could be tried."], [key for key in space if not are_numbers(space[key])]

    def goes_together(values: Values) -> bool:
        try:
            varied(experiment.table, values)
        except InputError as error:
            problems.append(str(error))
            return False
        return True

    def losses(stage: str, asked: Sequence[Values]) -> list[float | None]:
        sound = list(filter(goes_together, asked))
        scored = list(map(partial(_scored, aims), sound, experiment.cells(sound, stage)))
        if None in scored:
            problems.append(
                f"With these options, no game has a figure for {listed(aim.outcome for aim in aims)}."
            )
        tried.extend(filter(None, scored if stage == SEARCH else ()))
        return [
            next((each.loss for each in scored if each and each.values_ == values), None) for values in asked
        ]

    screened = search(
        space, partial(losses, SCREENING), _to_screen(experiment, space, trials), experiment.seed, (), unordered
    )
    first = [values for values, _ in sorted(screened, key=lambda each: each[1])[:AT_ONCE]]
    search(space, partial(losses, SEARCH), trials, experiment.seed, first, unordered)
    if not tried:
        raise InputError(problems[-1])
    return tried


def _to_screen(experiment: Experiment, space: Mapping[str, list[Any]], trials: int) -> int:
    size = prod(map(len, space.values()))
    return min(size, _SCREENED * trials) if experiment.decisions and size > trials else 0


def _at_other_sizes(
    experiment: Experiment, values: Values, sizes: Sequence[int]
) -> dict[str, dict[str, Estimate]]:
    tuned = varied(experiment.table, values)
    cells, tables = (
        [values | {"players": each} for each in sizes],
        [reseated(tuned, players=each) for each in sizes],
    )
    return dict(zip(map(str, sizes), experiment.cells(cells, _OTHER_SIZES, tables), strict=True))


def _scored(aims: list[Target], values: Values, figures: Mapping[str, Estimate]) -> Tried | None:
    reached = {aim.outcome: figures[aim.outcome]["value"] for aim in aims}
    if None in reached.values():
        return None
    return Tried(values_=values, reached=reached, loss=sum(aim.loss(reached[aim.outcome]) for aim in aims))
