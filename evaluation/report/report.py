"""Everything that is told of one result: terminal text, a page, its JSON and spreadsheets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from commonground.envs.core.files import PathLike
from commonground.evaluation.core.result import Result
from commonground.evaluation.report.blocks import Bullets, Finding, Grid
from commonground.evaluation.report.files import write_csv, write_json
from commonground.evaluation.report.page import Page

Told = TypeVar("Told", bound=Result)
Rows = Iterator[Sequence[Any]]  # The header first.


@dataclass(frozen=True)
class Report(Generic[Told]):
    """The page and the spreadsheets are made only when they are written."""

    result: Told
    text: Sequence[str | Grid | Bullets]
    page: Callable[[], Page]
    spreadsheets: Mapping[str, Callable[[], Rows]] = field(default_factory=dict)

    def write(self, out: PathLike | None) -> Told:
        """Write report.html, report.json and the spreadsheets to `out`, if given, and return the result."""
        if out is not None:
            write_json(Path(out) / "report.json", self.result)
            for name, made in self.spreadsheets.items():
                rows = made()
                write_csv(Path(out) / name, next(rows), rows)
            self.page().write(Path(out) / "report.html")
        return self.result


def in_bullets(findings: Sequence[Finding]) -> Bullets:
    return Bullets("", [f"{each.claim} {each.evidence} {each.advice}".strip() for each in findings])
