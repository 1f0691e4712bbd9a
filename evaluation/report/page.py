"""One HTML file with everything inside it: no script, and nothing to fetch."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from commonground import __version__
from commonground.evaluation.report.blocks import Block, Finding, Section

_COMMAND = re.compile(r"`(commonground [^`]+)`")
_LONGEST_UNBROKEN_CELL = 24
_MARKUP = re.compile(r"<style>.*?</style>|<[^>]*>", re.DOTALL)
# A page explains those of our words that it uses.
_GLOSSARY = {
    r"(?i)\bseed": (
        "A seed is the number that fixes a run's luck. Bots from different seeds were trained apart, and each "
        "such bot is called a seed too."
    ),
    r"(?i)\bexploit": (
        "An exploiter is a bot that is trained only to beat the others from one seat. What it gains shows how "
        "much better they could play."
    ),
    r"\b[a-z_]{3,}\.(?!toml|xlsx|json|html|csv)[a-z_]{3,}\b": (
        "A name with dots in it is a value of the ruleset, or a figure. `commonground rules GAME` explains "
        "each value, and `commonground outcomes GAME` each figure."
    ),
}


@dataclass(frozen=True)
class Page:
    """From the top: the title, `facts` as small labels, the summary, the opening, findings and sections."""

    title: str
    summary: Sequence[str] = ()
    facts: Mapping[str, object] = field(default_factory=dict)
    findings: Sequence[Finding] | None = None  # None leaves the heading out.
    findings_note: str = ""
    sections: Sequence[Section] = ()
    findings_title: str = "Findings"
    beside: Sequence[Block] = ()  # Next to the summary.
    opening: Sequence[Block] = ()  # Side by side, where there is room.

    def html(self) -> str:
        render = partial(
            _template().render,
            page=self,
            version=__version__,
            anchors={section.title: f"part-{number}" for number, section in enumerate(self.sections, 1)},
            split_at_commands=_COMMAND.split,
            longest_unbroken=_LONGEST_UNBROKEN_CELL,
        )
        text = _MARKUP.sub(" ", render(glossary=[]))
        return render(glossary=[words for used, words in _GLOSSARY.items() if re.search(used, text)])


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"runs": _runs, "base64": lambda content: b64encode(content).decode()}
    return templates.get_template("page.html")


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, with the kind's name."""
    return [(kind.__name__, list(run)) for kind, run in groupby(blocks, type)]
