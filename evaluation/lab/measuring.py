"""From an arm's games to its figures. Workers keep only sums, so memory stays flat."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.lineup import Lineup
from commonground.agents.match import Failure, Match, Measured, Played, play_match
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.estimates import Contrast, contrast, over_runs, sums_of
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description, Histogram, Metric, Piece, entries_of
from commonground.evaluation.core.shifts import Shift, shift
from commonground.evaluation.lab.arms import Arm, Run


def measure(arm: Arm, run: Run) -> Measured:
    """The job of a worker: adapt, play and count."""
    lineup = run.bots if isinstance(run.bots, Lineup) else run.bots()
    count, watchers = partial(_counted, arm), partial(_Watchers, arm)
    return play_match(
        Match(arm.table, lineup, run.games, run.seed, count, True, run.first, watchers, arm.optional, arm.chunk)
    )


class _Watchers(dict[Any, Any]):
    def __init__(self, arm: Arm, games: int) -> None:
        kinds = dict.fromkeys(each.watcher for each in (*arm.metrics, *arm.details) if each.watcher)
        super().__init__({kind: kind(arm.table, games) for kind in kinds})

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        for watcher in self.values():
            watcher(games, turns, actions)


def _counted(arm: Arm, played: Played) -> dict[str, Array]:
    arrays = {f"rows/{name}": each for name, each in (arm.rows(played) if arm.rows else {}).items()}
    for metric in (*arm.metrics, *arm.details):
        if isinstance(metric, Histogram):
            arrays[f"sums/{metric.name}"] = np.asarray(metric.count(played))[None]
            continue
        column = metric.by_deal(played)
        arrays[f"sums/{metric.name}"] = sums_of(column)[None]
        if arm.paired:
            arrays[f"deals/{metric.name}"] = column.astype(np.float32)
    return arrays


class Figures:
    """What one arm measured. `figures[name]` is a metric, whole or one piece's, over every member."""

    def __init__(self, arm: Arm, jobs: Iterable[tuple[Run, Measured]]) -> None:
        self.table, self.refusal, self.failed_games = arm.table, "", 0
        self.failures: list[Failure] = []
        self.halfway: Figures | None = None  # The same, when adapting bots had had half their training.
        self._metrics = {each.name: each for each in (*arm.metrics, *arm.details)}
        self._entries = entries_of(arm.table, list(self._metrics.values()))
        names = {each.name for each in arm.metrics}
        self.listed = {
            name: each.description for name, each in self._entries.items() if each.metric.name in names
        }
        members = 1 + max(run.member for run in arm.runs)
        self.games_by_member = [0] * members  # Those that were finished.
        sums: list[dict[str, Array]] = [{} for _ in range(members)]
        self._kept: list[dict[str, list[Array]]] = [{} for _ in range(members)]
        for run, measured in jobs:
            self.games_by_member[run.member] += len(measured["number"])
            self.failed_games += measured.failed_games
            self.failures += measured.failures
            self.refusal = max(self.refusal, measured.refusal)
            for name, array in measured.columns.items():
                if name.startswith("sums/"):
                    sums[run.member][name] = sums[run.member].get(name, 0) + array.sum(axis=0)
                elif "/" in name:
                    self._kept[run.member].setdefault(name, []).append(array)
        self._figures = {
            name: metric.figure(np.stack([own[f"sums/{name}"] for own in sums]))
            for name, metric in self._metrics.items()
        }

    @property
    def games(self) -> int:
        return sum(self.games_by_member)

    def __contains__(self, name: str) -> bool:
        return name in self._figures

    def __getitem__(self, name: str) -> Any:
        if name not in self._entries:
            return self._figures[name]
        metric, slot, _ = self._entries[name]
        return self._figures[metric.name] if slot is None else self._figures[metric.name][slot]

    def joined(self, more: "Figures") -> "Figures":
        """With more runs of the same members."""
        both = copy(self)
        both.failed_games, both.failures = self.failed_games + more.failed_games, self.failures + more.failures
        both.games_by_member = list(map(add, self.games_by_member, more.games_by_member))
        both._figures = {name: add(each, more._figures[name]) for name, each in self._figures.items()}
        both._kept = [
            {name: parts + theirs[name] for name, parts in own.items()}
            for own, theirs in zip(self._kept, more._kept, strict=True)
        ]
        both.halfway = self.halfway.joined(more.halfway) if self.halfway and more.halfway else None
        return both

    def pieces(self, name: str) -> list[Piece]:
        """Those that a vector is over."""
        return self._metrics[name].pieces(self.table)

    def metric(self, name: str) -> Metric:
        return self._metrics[name]

    def description(self, name: str) -> Description:
        return self._entries[name].description

    def since(self, before: "Figures", name: str) -> Shift | None:
        """How a figure has moved from another arm's. None if either lacks it."""
        if name not in self._entries or name not in before._entries:
            return None
        return shift(before[name], self[name], self.description(name).tolerance)

    def drift(self, name: str) -> Shift | None:
        """Its move over the later half of the training."""
        return self.since(self.halfway, name) if self.halfway else None

    def estimates(self, member: int | None = None) -> dict[str, Estimate]:
        """Of the listed metrics, over all members or for one."""
        figures = {name: self[name] for name in self.listed}
        return {
            name: (each if member is None else each.by_run()[member]).estimate()
            for name, each in figures.items()
        }

    def rows(self) -> dict[str, Array]:
        """The arm's columns for each finished game, member after member."""
        names = [name for name in self._kept[0] if name.startswith("rows/")]
        return {
            name.removeprefix("rows/"): np.concatenate([part for own in self._kept for part in own[name]])
            for name in names
        }

    def less(self, other: "Figures", name: str) -> Contrast:
        """A metric here less the same in another arm, paired deal by deal and member by member."""
        is_share, pairs = (
            self._entries[name].metric.is_proportion,
            zip(self.deals(name), other.deals(name), strict=True),
        )
        paired: Contrast = over_runs([contrast(*own.T, *theirs.T, is_share=is_share) for own, theirs in pairs])
        return paired

    def deals(self, name: str) -> list[Array]:
        """Of a paired arm: each member's counts and chances, by [deal, 2]."""
        metric, slot, _ = self._entries[name]
        columns = [np.concatenate(own[f"deals/{metric.name}"]) for own in self._kept]
        return columns if slot is None else [column[:, slot] for column in columns]


def without_runs(arm: Arm) -> Arm:
    """All that a job needs of it. The other runs' bots would otherwise travel with each."""
    return replace(arm, runs=())
