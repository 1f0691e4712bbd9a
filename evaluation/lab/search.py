"""The search behind `tune` and `fix`: Optuna picks among each key's values, and no setting twice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from commonground.envs.core.chance import derived_seed

if TYPE_CHECKING:
    import optuna

AT_ONCE = 4  # Trials asked for together. It is fixed, so that the search does not depend on the workers.

Places = dict[str, int]  # By key, the place of its value.
Space = Mapping[str, Sequence[Any]]


def search(
    space: Space,
    losses: Callable[[Sequence[dict[str, Any]]], Sequence[float | None]],
    trials: int,
    seed: int,
    first: Sequence[Mapping[str, Any]] = (),
    unordered: Sequence[str] = (),
) -> list[tuple[dict[str, Any], float]]:
    """Each setting that was tried, with its loss. Resuming runs the same search again, on stored figures.

    A loss of None leaves a setting out. Neighbouring values are taken to be alike, but for `unordered` keys.
    """
    import optuna

    trials, tried, seen = min(trials, prod(map(len, space.values()))), [], set[str]()
    with _study(space, trials, seed, first) as study:
        for start in range(0, trials, AT_ONCE):
            asked = [_ask_for_new(study, space, unordered, seen) for _ in range(min(AT_ONCE, trials - start))]
            for (trial, values), loss in zip(asked, losses([values for _, values in asked]), strict=True):
                study.tell(trial, loss, optuna.trial.TrialState.PRUNED if loss is None else None)
                tried += [] if loss is None else [(values, loss)]
    return tried


def _ask_for_new(
    study: "optuna.Study", space: Space, unordered: Sequence[str], seen: set[str]
) -> tuple["optuna.Trial", dict[str, Any]]:
    """A search that is closing in asks for the same setting again. It gets the nearest untried one."""
    import optuna

    while True:
        trial = study.ask()
        places = {
            key: trial.suggest_categorical(key, range(len(values)))
            if key in unordered
            else trial.suggest_int(key, 0, len(values) - 1)
            for key, values in space.items()
        }
        if repr(places) not in seen:
            seen.add(repr(places))
            return trial, {key: space[key][place] for key, place in places.items()}
        study.tell(trial, state=optuna.trial.TrialState.FAIL)  # The sampler takes no notice of those.
        study.enqueue_trial(next(each for each in _outward_from(places, space) if repr(each) not in seen))


def _outward_from(start: Places, space: Space) -> Iterator[Places]:
    found, queue = {repr(start)}, [start]
    for places in queue:
        yield places
        for key, step in product(space, (-1, 1)):
            near = places | {key: places[key] + step}
            if 0 <= near[key] < len(space[key]) and repr(near) not in found:
                found.add(repr(near))
                queue.append(near)


@contextmanager
def _study(
    space: Space, trials: int, seed: int, first: Sequence[Mapping[str, Any]]
) -> Iterator["optuna.Study"]:
    """A space that fits the budget is tried whole. Optuna is kept from logging each trial."""
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(
            seed=derived_seed(seed, "search") % 2**32,
            n_startup_trials=len(first) or 2 * AT_ONCE,
            constant_liar=True,
        )
        study = optuna.create_study(sampler=sampler)
        if prod(map(len, space.values())) <= trials:
            first = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
        for values in first:
            study.enqueue_trial({key: space[key].index(values[key]) for key in space})
        yield study
    finally:
        optuna.logging.set_verbosity(verbosity)
