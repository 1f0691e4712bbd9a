"""What a page is made of. Every string here is shown as text, never read as markup.

In running text, a `commonground ...` command between backticks is set as code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Finding:
    """A result in plain words. `section` is the title of the section that holds its figures."""

    claim: str
    evidence: str
    advice: str = ""
    section: str = ""
    tag: str = ""
    related: Sequence["Finding"] = ()  # Listed under it, with their evidence folded away.
    remedy: str = ""  # A change that was tried.


@dataclass(frozen=True)
class Grid:
    """A table whose first column names the rows. A page sets the interval of a `Figure` smaller."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """Charts that follow one another stand side by side on a wide screen."""

    title: str
    render: Callable[[], bytes]
    plotted: Sequence[float | None]  # Its figures, each of which the report's JSON must hold.
    note: str = ""

    @cached_property
    def svg(self) -> bytes:
        return self.render()


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded away until the reader opens them."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Bullets:
    """A list. Only a terminal shows its title."""

    title: str
    lines: Sequence[str]


Block = str | Grid | Chart | Details | Bullets  # A string is a paragraph.


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    folded: bool = False  # Until the reader opens it.
