"""What the bluffing benchmark returns. docs/bluffing.md explains the keys."""

from typing import Any, Generic, TypeVar

from commonground.evaluation.core.figures import Estimate, Figure, number
from commonground.evaluation.core.result import Result
from commonground.evaluation.scoring.scorer import Scorecard


class Row(Result):
    """One bot in one role on one track. Each game adds its own figures."""

    bot: str
    role: str
    track: str
    auroc: float | None

    @property
    def merit(self) -> tuple[float, ...]:
        """The rows of a track and role stand in falling order of it."""
        return ()


Rows = TypeVar("Rows", bound=Row)
Kind = TypeVar("Kind", bound=Row)


class Bluffing(Scorecard, Generic[Rows]):
    format: str = "commonground-bluff"
    version: int = 2
    title: str
    opponents: dict[str, str]  # The set's "name" and "hash".
    ruleset_hash: str
    options: dict[str, Any]
    tracks: list[str]
    games: int
    seed: int
    standard_table: bool
    leaderboard: bool  # Whether the rows are the set's own bots.
    reference: list[dict[str, Any]]  # If not, their figures as stored with it.
    rows: list[Rows]
    panel: list[Rows]  # Pooled over its members, if a panel was scored.
    members: list[Rows]
    notes: list[str]
    verdict: list[str]

    def rows_of(self, kind: type[Kind], track: str | None = None) -> list[Kind]:
        return [row for row in self.rows if isinstance(row, kind) and track in (None, row.track)]


def area(estimate: Estimate) -> Figure:
    """An AUROC."""
    return number(estimate, 2)
