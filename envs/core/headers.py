"""Which of a sheet's columns is which, from the headings that people give them."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from commonground.envs.core.cells import text, whole_number

_FILLERS = {"the", "of", "number", "no", "num", "nr", "n", "how", "many", "is", "was", "s"}
# In brackets, these leave a heading's meaning as it was. "(old)" and "(start)" do not.
_ASIDES = {
    *("y", "yes", "x", "true", "false", "or", "optional", "required", "comma", "separated", "list"),
    *("ppm", "capital", "legacy", "points", "pts", "vp", "tiles", "cards", "cows", "copies"),
    *("per", "each", "round", "turn", "in", "by", "seat", "order", "at", "end", "final"),
}
_VAGUE = {"play", "final", "end", "at", "in", "card", "cards", "total", "game"}
_NOTES = {"note", "notes", "comment", "comments", "remark", "remarks", "from"}
OWN_COLUMNS = {
    "date",
    "day",
    "week",
    "year",
    "time",
    "minutes",
    "duration",
    "game",
    "session",
    "round",
    "rounds",
}
OWN_COLUMNS |= {"id", "page", "version", "group", "host", "artist", "art"}


class Heading(NamedTuple):
    """How a column is known. Its own name comes before any other."""

    others: Sequence[str] = ()
    holds: Callable[[Any], Any] | None = None  # Raises ValueError, or is False, for what is no such cell.
    optional: bool = False
    several: bool = False  # A list, which may go on in columns such as "effect 2".
    spills: bool = False  # It may hold commas, and nothing else would tell if its end were lost.
    parts: Sequence[str] = ()  # Words that head one number of the list each, such as "red".
    names_rows: bool = False  # Its numbers are labels, so a row that has one is no row of totals.
    merges_across: bool = False  # A cell that is merged over several such columns counts for each.

    def fits(self, cell: Any) -> bool:
        try:
            return self.holds is not None and self.holds(cell) is not False
        except ValueError:
            return False

    def fits_most(self, cells: Sequence[Any]) -> bool:
        return 2 * sum(map(self.fits, cells)) > len(cells)


class Found(NamedTuple):
    """A column of a sheet."""

    place: int
    heading: str
    cells: Sequence[Any]  # Without the blank ones.

    def __str__(self) -> str:
        return f"column {letter(self.place)}" + f" ({self.heading!r:.40})" * bool(self.heading)


NUMBER = Heading(holds=whole_number)


def letter(place: int) -> str:
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


@lru_cache(maxsize=4096)
def words_of(heading: str) -> tuple[str, ...]:
    """'# Players', 'No. of players' and 'players (2-6)' are all ('players',)."""

    def split(part: str) -> list[str]:
        return [each for each in re.findall(r"[^\W\d_]+|\d+", part) if each not in _FILLERS]

    def unless_aside(match: re.Match[str]) -> str:
        words = split(re.sub(r"\d+\D+\d+", "", match[0]))
        return " " if set(words) <= _ASIDES else match[0]

    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|\b[yY](?:es)?/[nN]o?\b", " ", normalize("NFKC", heading[:200]))
    return tuple(split(re.sub(r"[(\[].*?[)\]]", unless_aside, spaced.lower())))


def is_notes(heading: str) -> bool:
    return not _NOTES.isdisjoint(words_of(heading))


def rank(typed: str, name: str, heading: Heading) -> int | None:
    """0 for its own name, 1 for another, 2 for a numbered one and 3 for a bare part. None if it is not it."""
    words, names = words_of(typed), _names(name, tuple(heading.others))
    if (joined := "".join(words)) in names:
        return int(joined != names[0])
    rest = "".join(each for each in words if not each.isdecimal() and each not in heading.parts)
    if heading.several and rest and (rest in names or f"{rest}s" in names):
        return 1 if rest == joined else 2
    return 3 if heading.parts and words and not rest else None


@lru_cache(maxsize=256)
def _names(name: str, others: tuple[str, ...]) -> list[str]:
    return ["".join(words_of(each)) for each in (name, *others)]


def named_in(line: Sequence[Any], headings: Mapping[str, Heading]) -> set[str]:
    typed = [cell for cell in line if isinstance(cell, str) and cell]
    return {
        name
        for name, heading in headings.items()
        if any(rank(cell, name, heading) in (0, 1, 2) for cell in typed)
    }


def match_columns(
    found: Sequence[Found], headings: Mapping[str, Heading]
) -> tuple[dict[str, list[int]], list[str]]:
    """The places of each known column, and what the sheet's owner has to settle."""
    places, doubts = {}, []
    for name, heading in headings.items():
        ranked: list[list[Found]] = [[], [], [], []]
        for column in found:
            if (order := rank(column.heading, name, heading)) is not None:
                ranked[order].append(column)
        own, other, numbered, parts = ranked
        # A blank column gives way to one that is filled in.
        whole = next((filled for each in (own, other) if (filled := [c for c in each if c.cells])), [])
        whole = whole or (own + other)[:1]
        if whole and whole[0] in other:
            whole = [each for each in whole if heading.fits_most(each.cells)] or whole
        if len(whole) > 1 and not heading.parts:
            doubts.append(f"{' and '.join(map(str, whole))} could each be {_spoken(name)}. Rename all but one.")
        chosen = whole + sorted(numbered, key=_number)
        if not any(each.cells for each in chosen):
            chosen += [each for each in sorted(parts, key=_number) if any(map(NUMBER.fits, each.cells))]
        if chosen:
            places[name] = [each.place for each in chosen]
    taken = {place for each in places.values() for place in each}
    unknown = [each for each in found if each.place not in taken and each.cells and not _is_own(each)]
    for name, heading in headings.items():
        if name not in places and (maybe := _candidates(name, heading, unknown)):
            doubts.append(_question(name, heading, maybe))
        elif name in places and heading.several and not heading.parts:
            for each in filter(lambda each: heading.fits_most(each.cells), unknown):
                doubts.append(
                    f"{each} reads as more {name}. If so, head it '{name} 2'. "
                    "If it is your own, put 'note' in its heading."
                )
    return places, doubts


def _number(column: Found) -> list[int]:
    return [int(each) for each in words_of(column.heading) if each.isdecimal()]


def _is_own(column: Found) -> bool:
    counts_rows = list(map(text, column.cells)) == [str(each + 1) for each in range(len(column.cells))]
    unnamed = not words_of(column.heading)  # Such as "#".
    return (
        is_notes(column.heading)
        or "".join(words_of(column.heading)) in OWN_COLUMNS
        or (counts_rows and (unnamed or len(column.cells) > 3))
    )


def _candidates(name: str, heading: Heading, unknown: Sequence[Found]) -> list[Found]:
    """By their headings, or by what they hold."""
    telling = {word for each in (name, *heading.others) for word in words_of(each)} - _VAGUE
    maybe = [
        each
        for each in unknown
        if any(get_close_matches(word, telling, cutoff=0.82) for word in words_of(each.heading))
        or heading.fits_most(each.cells)
    ]
    numbers = [each for each in unknown if NUMBER.fits_most(each.cells)]
    return numbers if heading.parts and len(numbers) > 1 else maybe


def _question(name: str, heading: Heading, maybe: Sequence[Found]) -> str:
    many = len(maybe) > 1
    headed = (
        f"head them '{name.removesuffix('s')} 1', '{name.removesuffix('s')} 2' and so on"
        if many and heading.parts
        else f"head it '{_spoken(name)}'"
    )
    return (
        f"no column is headed '{_spoken(name)}'. Is it in {' or '.join(map(str, maybe))}? If so, {headed}. "
        f"If not, add a blank column headed '{_spoken(name)}'."
    )


def _spoken(name: str) -> str:
    return name.replace("_", " ")
