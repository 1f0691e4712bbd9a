"""The figures that a sweep or a tune has measured so far, kept in its folder so that it can resume."""

import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, Field

from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Table
from commonground.evaluation.core.budgets import Budget
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.panels import PANEL, Bots, members_of, policies_in, weights_hash
from commonground.evaluation.core.resuming import RunState, StoredRun
from commonground.evaluation.report.failures import check_few_failed
from commonground.evaluation.what_if.experiment import Arm, Experiment, evened
from commonground.evaluation.what_if.values import varied

SEARCH = "search"  # The stage whose cells are one repeat each.
_MEMBERS_IN_VERSION_1 = 4


class _Figure(BaseModel):
    value: float | None
    low: float | None
    high: float | None
    games: int


class State(RunState):
    format: Literal["commonground-study"] = "commonground-study"
    cells: dict[str, dict[str, _Figure]] = Field(default_factory=dict)  # By stage and values, then by outcome.
    failed_games: int = 0
    models: dict[str, Any] = Field(default_factory=dict)  # How the cells' language models were asked.


class Ledger(StoredRun[State]):
    def __init__(
        self, out: PathLike | None, verb: str, overwrite: bool, metrics: Sequence[Metric] = ()
    ) -> None:
        super().__init__(State, out, verb, overwrite)
        self.metrics = metrics

    def open(
        self,
        table: Table,
        bots: Bots,
        games: int | None,
        decisions: int | None,
        repeats: int | None,
        seed: int | None,
        usual: Budget,
        **question: Any,
    ) -> Experiment:
        """Begin, or go on under the same settings. An experiment whose bots are gone has no members."""
        stored, question = self.state.settings, {"study": self.output.verb, **question}
        question |= {"metrics": [each.name for each in self.metrics]} if self.metrics else {}
        games, repeats = (
            self.setting("games", games, usual.games),
            self.setting("repeats", repeats, usual.repeats),
        )
        decisions, seed = self.setting("decisions", decisions), self.setting("seed", seed)
        if not stored:
            experiment = Experiment.checked(table, bots, games, decisions, usual.decisions, repeats, seed)
        else:
            self.check(table.game, {"game": table.game.name, "ruleset": table.ruleset.fingerprint})
            experiment = self._resumed(table, bots, games, decisions, repeats, seed)
        self.check(table.game, question | experiment.settings())
        if not self._asks_as_before(conditions_of(experiment.members)):
            experiment.members = []
        experiment.models = self.state.models
        if experiment.members:
            self.begin(question | experiment.settings(), experiment.names, experiment.members)
        elif not self.state.cells:
            raise InputError(
                f"{self.path} has nothing finished, and its bots are gone. --overwrite starts again."
            )
        experiment.failed_games, trials = self.state.failed_games, len(self.finished(SEARCH))
        played = games * (len(self.state.cells) - trials) + -(-games // experiment.repeats) * trials
        check_few_failed(experiment.failed_games, played, f"in {self.path}")
        return experiment

    def _resumed(
        self, table: Table, bots: Bots, games: int, decisions: int, repeats: int, seed: int
    ) -> Experiment:
        stored, game, names = self.state.settings, table.game, self._names(table)
        by_default = plain_name(bots) == PANEL and stored["bots"] in (PANEL, DEFAULT_BOT)
        sources: Sequence[BotSource] = names if by_default else members_of(game, bots, table.ruleset)
        gone = Experiment(
            *(table, [], names, games, decisions, evened(repeats, len(names)), seed),
            *(stored["bots"], stored["weights"], self._reported("bots_trained_on")),
        )
        try:
            loaded = [self.load(game, source) for source in sources]
        except InputError as error:
            if [os.fspath(each) if isinstance(each, os.PathLike) else each for each in sources] == names:
                if not by_default:  # That a panel of ours is gone, the report says itself.
                    warnings.warn(f"{error} Only what is finished can be reported.", stacklevel=2)
                return gone
            raise
        members = [bot if policies_in(bot) else source for bot, source in zip(loaded, sources, strict=True)]
        has_ours = any(policy.name in bot_names(game) for bot in loaded for policy in policies_in(bot))
        weights, are_named = weights_hash(loaded), [bot.name for bot in loaded] == names
        if (
            are_named
            and weights != stored["weights"]
            and not self.state.kept
            and (has_ours or not stored["weights"])
        ):
            return gone
        if not are_named and (weights is None or weights != stored["weights"]):  # A bot file may have moved.
            self.check(game, {"bots": ", ".join(bot.name for bot in loaded), "weights": weights})
        experiment = Experiment.checked(table, members, games, decisions, decisions, repeats, seed)
        experiment.label = stored["bots"]
        return experiment

    def _asks_as_before(self, models: Mapping[str, Any]) -> bool:
        """Cells of language models go together only if they were asked alike. Our earlier wording is gone."""
        before = self.state.models
        if not (models and self.state.cells):
            return True
        for key, now in _chosen(models).items() if before else ():
            self.check_setting(key, _chosen(before)[key], now)
        if not (is_alike := before.get("prompt") == models["prompt"]):
            warnings.warn(
                "The prompt's wording has changed. Only what is finished can be reported.", stacklevel=2
            )
        return bool(is_alike)

    def _names(self, table: Table) -> list[str]:
        """Version 1 stored only a label."""
        if self.state.panel or (label := self.state.settings["bots"]) != PANEL:
            return self.state.panel or label.split(", ")
        stem = "lean" if table.ruleset.box == "lean" else DEFAULT_BOT
        return [f"{stem}_{number}" for number in range(1, _MEMBERS_IN_VERSION_1 + 1)]

    def _reported(self, key: str) -> Any:
        assert self.path is not None
        with suppress(OSError, ValueError, LookupError, TypeError):
            return json.loads((self.path / "report.json").read_bytes())["basis"][key]

    def finished(self, stage: str) -> list[dict[str, Any]]:
        """The values of its stored cells, in the order in which they were played."""
        return [values for own, values in map(json.loads, self.state.cells) if own == stage]

    def measure(
        self,
        experiment: Experiment,
        executor: Executor,
        cells: Sequence[Mapping[str, Any]],
        tick: Callable[[], None],
        stage: str = "trial",
    ) -> list[dict[str, Estimate]]:
        """The outcomes with each cell's values set. Only new cells are played, and each is stored at once."""
        repeats = 1 if stage == SEARCH else None
        keys = [json.dumps([stage, values], sort_keys=True) for values in cells]
        arms = {
            key: Arm(varied(experiment.table, values), experiment.decisions, own_metrics=self.metrics)
            for key, values in zip(keys, cells, strict=True)
            if key not in self.state.cells
        }
        if not experiment.members:
            experiment.unfinished, arms = experiment.unfinished + len(arms), {}
        for _ in range((len(cells) - len(arms)) * (repeats or experiment.repeats)):
            tick()
        results = experiment.run(executor, list(arms.values()), tick, stage, repeats)
        for (key, arm), columns in zip(arms.items(), results, strict=True):
            self.state.cells[key] = {
                name: _Figure(**figure) for name, figure in experiment.levels(arm, columns).items()
            }
            self.state.failed_games = experiment.failed_games
            if models := conditions_of(experiment.members):
                unheld = sorted({*models["without_schema"], *self.state.models.get("without_schema", ())})
                experiment.models = self.state.models = models | {"without_schema": unheld}
            self.save()
        # A metric that is newer than a stored cell has no figure there.
        unmeasured = dict.fromkeys(metrics_of(experiment.table, self.metrics), Estimate())
        return [
            unmeasured
            | {name: Estimate(**vars(figure)) for name, figure in self.state.cells.get(key, {}).items()}
            for key in keys
        ]


def _chosen(models: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the models' conditions that the user decides."""
    template = models["prompt"].partition(",")[0] if models["prompt"].startswith("own") else "ours"
    return {key: models[key] for key in ("servers", "options", "table_talk")} | {"prompt": template}
