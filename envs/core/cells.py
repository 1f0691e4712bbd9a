"""What people type in one cell. Each reader raises a ValueError that says what is wrong."""

import re
import unicodedata
from typing import Any, NamedTuple

_MINUSES = str.maketrans("\u2212\u2013\u2014\u2010\u2011", "-----")
TICKS = ("\u2713", "\u2714", "\u2705", "\u2611", "\u221a")
_TRUTHS = dict.fromkeys(("yes", "y", "true", "t", "1", "x", "on", *TICKS), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0", "-", "off", "none", "\u2610"), False
)


class Unreadable(NamedTuple):
    """Stands for a cell that is neither blank nor a value."""

    cause: str


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def text(cell: Any) -> str:
    """A number is written to the 15 digits that a spreadsheet shows, so 7.000000000000001 is 7."""
    return f"{round(cell, 12) + 0:.15g}" if isinstance(cell, float) else str(cell).strip()


def one_line(cell: Any) -> str:
    """A name that was wrapped to fit its column."""
    return re.sub(r" *[\t\r\n]\s*", " ", text(cell))


def word(cell: Any) -> str:
    """A keyword, in any case or width, and without a full stop."""
    return unicodedata.normalize("NFKC", text(cell)).translate(_MINUSES).lower().rstrip(".!\ufe0f")


def whole_number(cell: Any) -> int:
    """Also "+2", "2.0", "$2" and a typographic minus. Not "2.000", which is two thousand in half the world."""
    typed = re.sub(r"(?<=[+-])\s|\s?[$\u20ac\u00a3]\s?", "", word(cell)).replace(",", ".")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}", typed) and isinstance(cell, str):
        raise ValueError(f"{text(cell)!r:.40} may be in thousands. Write the whole number in digits alone.")
    is_number = re.fullmatch(r"[+-]?\d{1,9}(\.\d+)?(e[+-]0?\d)?", typed)
    if not is_number or abs(float(typed) - round(float(typed))) > 1e-9:
        raise ValueError(f"{text(cell)!r:.40} is not a whole number.")
    return round(float(typed))


def truth(cell: Any) -> bool:
    if word(cell) not in _TRUTHS:
        raise ValueError(f"{text(cell)!r:.40} is neither yes nor no.")
    return _TRUTHS[word(cell)]


def entries(cell: Any) -> list[str]:
    """Of a list with commas, semicolons or line breaks between, or of the word "none". Or of several cells."""
    if isinstance(cell, list):
        return [entry for each in cell for entry in entries(each)]
    parts = re.split(r"[,;\r\n]", text(cell).translate(_MINUSES))
    found = [part.strip() for part in parts if part.strip()]
    return [] if [entry.lower() for entry in found] == ["none"] else found
