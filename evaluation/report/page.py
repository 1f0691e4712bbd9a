"""One HTML file with everything inside it: no script, and nothing to fetch."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from commonground import __version__
from commonground.evaluation.report.blocks import Block, Finding, Section

_COMMAND = re.compile(r"`(commonground [^`]+)`")
_LONGEST_UNBROKEN_CELL = 24


@dataclass(frozen=True)
class Page:
    """From the top: the title, `facts` as small labels, the summary, the findings, then the sections."""

    title: str
    summary: Sequence[str] = ()
    facts: Mapping[str, object] = field(default_factory=dict)
    findings: Sequence[Finding] | None = None  # None leaves the heading out.
    findings_note: str = ""
    sections: Sequence[Section] = ()

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader(__package__, "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"runs": _runs, "base64": lambda content: b64encode(content).decode()}
        return templates.get_template("page.html").render(
            page=self,
            version=__version__,
            anchors={section.title: f"part-{number}" for number, section in enumerate(self.sections, 1)},
            split_at_commands=_COMMAND.split,
            longest_unbroken=_LONGEST_UNBROKEN_CELL,
        )


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, with the kind's name."""
    return [(kind.__name__, list(run)) for kind, run in groupby(blocks, type)]
