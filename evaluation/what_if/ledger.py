"""The figures that a sweep or a tune has measured so far, kept in its folder so that it can resume."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.envs.core.files import PathLike, write_atomically
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.resuming import STATE_FILE, check_same, read_state
from commonground.evaluation.report import prepare_folder
from commonground.evaluation.what_if.experiment import Arm, Experiment
from commonground.evaluation.what_if.values import varied


class _Figure(BaseModel):
    value: float | None
    low: float | None
    high: float | None
    games: int


class State(BaseModel):
    format: Literal["commonground-study"] = "commonground-study"
    version: Literal[1] = 1
    settings: dict[str, Any]
    cells: dict[str, dict[str, _Figure]] = {}  # By stage and values, then by outcome.
    failed_games: int = 0


class Ledger:
    """With no folder, it keeps its figures in memory only."""

    def __init__(self, out: PathLike | None, resume: bool, metrics: Sequence[Metric] = ()) -> None:
        self.metrics = metrics
        self.folder = None if out is None else Path(out)
        self.state = read_state(State, self.folder if resume else None) or State(settings={})

    def seed(self, given: int | None) -> int | None:
        """A study that drew its own seed goes on with it."""
        return self.state.settings.get("seed") if given is None else given

    def open(self, experiment: Experiment, **study: Any) -> None:
        """Begin, or go on if the stored settings are the same."""
        settings = json.loads(json.dumps(study | experiment.settings()))
        settings |= {"metrics": [each.name for each in self.metrics]} if self.metrics else {}
        stored = self.state.settings = self.state.settings or settings
        if settings["weights"] is not None:  # A bot file may have moved.
            settings = {key: value for key, value in settings.items() if key != "bots"}
        check_same(stored, settings, self.folder)
        experiment.failed_games = self.state.failed_games
        if self.folder is not None:
            prepare_folder(self.folder)
        self._save()

    def measure(
        self,
        experiment: Experiment,
        executor: Executor,
        cells: Sequence[Mapping[str, Any]],
        tick: Callable[[], None],
        stage: str = "trial",
        repeats: int | None = None,
    ) -> list[dict[str, Estimate]]:
        """The outcomes with each cell's values set. Only new cells are played, and each is stored at once."""
        keys = [json.dumps([stage, values], sort_keys=True) for values in cells]
        arms = {
            key: Arm(varied(experiment.table, values), experiment.decisions, own_metrics=self.metrics)
            for key, values in zip(keys, cells, strict=True)
            if key not in self.state.cells
        }
        for _ in range((len(cells) - len(arms)) * (repeats or experiment.repeats)):
            tick()
        results = experiment.run(executor, list(arms.values()), tick, stage, repeats)
        for (key, arm), columns in zip(arms.items(), results, strict=True):
            self.state.cells[key] = {
                name: _Figure(**figure) for name, figure in experiment.levels(arm, columns).items()
            }
            self.state.failed_games = experiment.failed_games
            self._save()
        # A metric that is newer than a stored cell has no figure there.
        unmeasured = dict.fromkeys(metrics_of(experiment.table, self.metrics), Estimate())
        return [
            unmeasured | {name: Estimate(**vars(figure)) for name, figure in self.state.cells[key].items()}
            for key in keys
        ]

    def _save(self) -> None:
        if self.folder is not None:
            write_atomically(self.folder / STATE_FILE, self.state.model_dump_json())
