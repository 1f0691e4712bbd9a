"""What the bluffing benchmark returns. docs/bluffing.md explains the keys."""

from typing import Any, TypeVar

from commonground.evaluation.core.figures import Estimate, Figure, number
from commonground.evaluation.core.result import Result
from commonground.evaluation.report import Document
from commonground.evaluation.report.failures import SavedFailure


class Row(Result):
    """One bot in one role on one track. Each game adds its own figures."""

    bot: str
    role: str
    track: str
    auroc: float | None


Kind = TypeVar("Kind", bound=Row)


class Bluffing(Document):
    format: str = "commonground-bluff"
    version: int = 1
    game: str
    title: str
    opponents: dict[str, str]  # The set's "name" and "hash".
    ruleset_hash: str
    options: dict[str, Any]
    tracks: list[str]
    games: int
    seed: int
    standard_table: bool
    reference: list[dict[str, Any]]  # The set's own bots, as stored with it.
    rows: list[Row]
    studies: list[Any]
    panel: list[Row]  # Pooled over its members, if a panel was scored.
    members: list[Row]
    failed_games: int
    failures: list[SavedFailure]
    models: dict[str, Any]
    notes: list[str]
    verdict: list[str]

    def rows_of(self, kind: type[Kind], track: str | None = None) -> list[Kind]:
        return [row for row in self.rows if isinstance(row, kind) and track in (None, row.track)]


def area(estimate: Estimate) -> Figure:
    """An AUROC."""
    return number(estimate, 2)
