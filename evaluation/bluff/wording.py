"""How both games' benchmarks write their figures."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.evaluation.statistics import Estimate, number, percent

Document = Mapping[str, Any]
Row = Mapping[str, Any]


def rows_of(document: Document, role: str | None = None, track: str | None = None) -> Sequence[Row]:
    return [row for row in document["rows"] if role in (None, row["role"]) and track in (None, row["track"])]


def area(estimate: Estimate) -> str:
    """An AUROC."""
    return number(estimate, 2)


def points(estimate: Estimate) -> str:
    """A difference of two rates."""
    return percent(estimate, signed=True)


def direction(estimate: Estimate) -> int:
    """1 or -1 where the interval lies wholly above or below 0, and otherwise 0."""
    return int((estimate["low"] or 0) > 0) - int((estimate["high"] or 0) < 0)
