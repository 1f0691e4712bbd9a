"""`tune`: searches values for a target with Optuna, then confirms the winner on fresh seeds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.core import budgets
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.what_if.experiment import SEARCH, Experiment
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

if TYPE_CHECKING:
    import optuna

MAX_TRIALS = 1000
_CONFIRMATION = "confirmation"
_AT_ONCE = 4  # Trials asked for together. It is fixed, so that the search does not depend on the workers.

Measure = Callable[[Sequence[Values]], list[dict[str, Estimate]]]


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

    Each trial fine-tunes once; the winner is measured again on fresh seeds, and `out` gets its ruleset.

    Args:
        game: Its name.
        vary: By option or rule key, its values: a list, or text such as "4,6,8" or "40..80:10".
        targets: By metric: a figure such as 0.45 or "45%", a range such as "40%..50%", "max" or "min".
        trials: Settings to try.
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
    with experiment.working(searching + experiment.repeats):
        measure = partial(experiment.cells, stage=SEARCH)
        if not is_read_back:
            tried = _search(table, space, aims, wanted, experiment.seed, measure)
        elif not (tried := list(filter(None, map(partial(_scored, aims), searched, measure(searched))))):
            raise InputError(
                f"{out} has no trial with a figure, and its bots are gone. --overwrite starts again."
            )
        elif not has_ended:
            experiment.unfinished = max(0, wanted - len(searched))
        best = min(tried, key=lambda trial: trial.loss)
        (confirmed,) = experiment.cells([best.values_], _CONFIRMATION)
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
    table: Table, space: Mapping[str, list[Any]], aims: list[Target], trials: int, seed: int, measure: Measure
) -> list[Tried]:
    """Each trial is a new setting. Resuming runs the same search again, on stored figures."""
    import optuna

    tried: list[Tried] = []
    seen: set[str] = set()
    problem = "No value could be tried."
    with _sampler(space, trials, seed) as search:
        for first in range(0, trials, _AT_ONCE):
            asked = []
            for _ in range(min(_AT_ONCE, trials - first)):
                trial, values = _ask_for_new(search, space, seen)
                try:
                    varied(table, values)
                    asked.append((trial, values))
                except InputError as error:  # These values do not go together.
                    problem = str(error)
                    search.tell(trial, state=optuna.trial.TrialState.PRUNED)
            for (trial, values), figures in zip(asked, measure([values for _, values in asked]), strict=True):
                if (scored := _scored(aims, values, figures)) is None:
                    outcomes = " and ".join(aim.outcome for aim in aims)
                    problem = f"With these options, no game has a figure for {outcomes}."
                    search.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    continue
                search.tell(trial, scored.loss)
                tried.append(scored)
    if not tried:
        raise InputError(problem)
    return tried


def _scored(aims: list[Target], values: Values, figures: Mapping[str, Estimate]) -> Tried | None:
    reached = {aim.outcome: figures[aim.outcome]["value"] for aim in aims}
    if None in reached.values():
        return None
    return Tried(values_=values, reached=reached, loss=sum(aim.loss(reached[aim.outcome]) for aim in aims))


def _ask_for_new(
    search: "optuna.Study", space: Mapping[str, list[Any]], seen: set[str]
) -> tuple["optuna.Trial", Values]:
    """A search that is closing in asks for the same setting again. It gets the nearest untried one."""
    import optuna

    while True:
        trial = search.ask()
        places = {key: _suggest(trial, key, choices) for key, choices in space.items()}
        if repr(places) not in seen:
            seen.add(repr(places))
            return trial, {key: space[key][place] for key, place in places.items()}
        search.tell(trial, state=optuna.trial.TrialState.FAIL)  # The sampler takes no notice of those.
        search.enqueue_trial(next(each for each in _outward_from(places, space) if repr(each) not in seen))


def _outward_from(start: dict[str, int], space: Mapping[str, list[Any]]) -> Iterator[dict[str, int]]:
    found, queue = {repr(start)}, [start]
    for places in queue:
        yield places
        for key, step in product(space, (-1, 1)):
            near = places | {key: places[key] + step}
            if 0 <= near[key] < len(space[key]) and repr(near) not in found:
                found.add(repr(near))
                queue.append(near)


@contextmanager
def _sampler(space: Mapping[str, list[Any]], trials: int, seed: int) -> Iterator["optuna.Study"]:
    """A space that fits the budget is tried whole. Optuna is kept from logging each trial."""
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(
            seed=derived_seed(seed, "search") % 2**32, n_startup_trials=2 * _AT_ONCE, constant_liar=True
        )
        search = optuna.create_study(sampler=sampler)
        if prod(map(len, space.values())) <= trials:
            for places in product(*(range(len(choices)) for choices in space.values())):
                search.enqueue_trial(dict(zip(space, places, strict=True)))
        yield search
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggest(trial: "optuna.Trial", key: str, choices: list[Any]) -> int:
    """A place in `choices`. Only among numbers are neighbours alike."""
    if are_numbers(choices):
        return trial.suggest_int(key, 0, len(choices) - 1)
    return trial.suggest_categorical(key, range(len(choices)))
