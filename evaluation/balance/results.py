"""What a balance report measured, and the parts that its sections make of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.match import Failure
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.estimates import Tally, over_runs
from commonground.evaluation.core.findings import Check
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.report import Block

OWN_BOTS = "this report's"


class Sums(dict[str, Any]):
    """By name: tallies, contrasts, and arrays of counts whose first axis is the training run."""

    def __add__(self, other: "Sums") -> "Sums":
        return Sums({name: sums + other[name] for name, sums in self.items()})

    @classmethod
    def over_runs(cls, runs: Sequence["Sums"]) -> "Sums":
        joiners = {
            name: np.concatenate if isinstance(sums, np.ndarray) else over_runs
            for name, sums in runs[0].items()
        }
        return cls({name: join([run[name] for run in runs]) for name, join in joiners.items()})

    def of_run(self, run: int) -> "Sums":
        return Sums(
            {
                name: sums[run : run + 1] if isinstance(sums, np.ndarray) else sums.by_run()[run]
                for name, sums in self.items()
            }
        )


@dataclass(frozen=True, eq=False)
class MatchResult:
    """One table's games, over every member of the panel. Indexing finds a section's sums, or a metric."""

    table: Table
    bots: Mapping[str, str]  # Their names, by role.
    games_by_run: Sequence[int]  # Those that were finished.
    sums: Sums
    metrics: Mapping[str, Tally]
    rows: Mapping[str, Array]  # The per-game table, if it was kept.
    failures: Sequence[Failure]
    refusal: str

    @property
    def games(self) -> int:
        return sum(self.games_by_run)

    def __getitem__(self, name: str) -> Any:
        return self.sums[name] if name in self.sums else self.metrics[name]

    def of_run(self, run: int) -> "MatchResult":
        """One member's games. A match that only one bot played is everyone's."""
        if len(self.games_by_run) == 1:
            return self
        metrics = Sums(self.metrics).of_run(run)
        return replace(self, games_by_run=[self.games_by_run[run]], sums=self.sums.of_run(run), metrics=metrics)


@dataclass(frozen=True)
class Survey:
    """Every match of one report."""

    table: Table
    given_options: Mapping[str, Any]
    games: int  # At each of `sizes`.
    aside_games: int  # For each other match.
    seed: int
    bots: Mapping[str, Sequence[Bot]]  # By role, over the whole panel.
    panel: Sequence[str]  # A name for each member.
    metrics: Mapping[str, Description]
    sizes: Sequence[MatchResult]
    by_options: Mapping[Any, MatchResult]
    tables: Mapping[str, MatchResult]  # Whole tables, by level of skill.
    guests: Mapping[tuple[str, str], MatchResult]  # By role and bot: one such seat among this report's bots.

    @property
    def focus(self) -> MatchResult:
        """The match that is analysed in detail."""
        return self.at()

    @property
    def failures(self) -> list[Failure]:
        matches = dict.fromkeys([*self.by_options.values(), *self.tables.values(), *self.guests.values()])
        return [failure for match in matches for failure in match.failures]

    def at(self, **changes: Any) -> MatchResult:
        """The match of this report's bots with these options changed."""
        return self.by_options[
            self.table.game.table(self.table.ruleset, **{**self.given_options, **changes}).options
        ]


@dataclass(frozen=True)
class Part:
    """One topic of a report: its figures for the JSON, its section of the page, and its checks."""

    key: str
    title: str
    figures: Any
    blocks: Sequence[Block]
    checks: Sequence[Check] = field(default_factory=list)
