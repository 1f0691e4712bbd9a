"""Everything that is told of one result: terminal text, a page, its JSON and spreadsheets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import PrivateAttr

from commonground.evaluation.core.result import Result
from commonground.evaluation.report.blocks import Bullets, Finding, Grid
from commonground.evaluation.report.files import csv_bytes, json_text
from commonground.evaluation.report.page import Page
from commonground.outputs import Output


class Document(Result):
    """What a verb returns, and prints with `--json`."""

    _text: Sequence[str | Grid | Bullets] = PrivateAttr(())
    _files: Sequence[str] = PrivateAttr(())


def shown_of(document: Document) -> tuple[Sequence[str | Grid | Bullets], Sequence[str]]:
    """What the terminal is shown, and the names of the files beside its page and JSON."""
    return document._text, document._files


Told = TypeVar("Told", bound=Document)
Rows = Iterator[Sequence[Any]]  # The header first.


@dataclass(frozen=True)
class Report(Generic[Told]):
    """The page and the spreadsheets are made only when they are written."""

    result: Told
    text: Sequence[str | Grid | Bullets]
    page: Callable[[], Page]
    spreadsheets: Mapping[str, Callable[[], Rows]] = field(default_factory=dict)
    others: Sequence[str] = ()  # The names of files that the verb drafts itself.

    def __post_init__(self) -> None:
        self.result._text, self.result._files = self.text, [*self.spreadsheets, *self.others]

    def write(self, output: Output) -> Told:
        """Publish report.html, report.json and the spreadsheets together, and return the result."""
        if output.path is not None:
            output.drafts |= {"report.json": json_text(self.result), "report.html": self.page().html()}
            for name, made in self.spreadsheets.items():
                rows = made()
                output.drafts[name] = csv_bytes(next(rows), rows)
            output.publish()
        return self.result


def in_bullets(findings: Sequence[Finding]) -> Bullets:
    return Bullets("", [f"{each.claim} {each.evidence} {each.advice}".strip() for each in findings])
