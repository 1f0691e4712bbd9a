"""The rows under a sheet's header. Whatever might be lost or misread is noted as a problem, by its cell."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from commonground.envs.core.cells import TICKS, Unreadable, is_blank, text, whole_number, word
from commonground.envs.core.errors import InputError
from commonground.envs.core.headers import (
    NUMBER,
    Found,
    Heading,
    is_notes,
    letter,
    match_columns,
    named_in,
    words_of,
)
from commonground.envs.core.sheets import Reading, Sheet

_MOST_PROBLEMS_SHOWN = 100
_TOTALS = re.compile(
    r"(grand |sub.?)?(totals?|sum|average|avg|mean|median)( (cards|assets|tiles|games|scores?|\(.*\)))?\W*"
)
_OWN_SHEETS = {"note", "notes", "readme", "summary", "old", "backup", "draft", "ideas"}
IF_OWN_SHEET = "If the sheet is not for us, put 'ignore' in its name."

Value = TypeVar("Value")


@dataclass
class Problems:
    """Gathers all that is wrong with a file, so that its owner mends it in one go."""

    found: list[str] = field(default_factory=list)

    def add(self, where: str, cause: str) -> None:
        self.found.append(f"{where}: {cause}" if where else cause)

    def raise_any(self, source: object) -> None:
        if self.found:
            more = len(self.found) - _MOST_PROBLEMS_SHOWN
            lines = self.found[:_MOST_PROBLEMS_SHOWN] + [f"And {more} more."] * (more > 0)
            raise InputError("\n  ".join([f"{source} cannot be read as it is.", *lines]))


@dataclass
class Row:
    sheet: str
    number: int
    cells: dict[str, tuple[int, Any]]  # By column name: its place and its value, or a list of several cells'.
    problems: Problems

    def where(self, column: str) -> str:
        if column not in self.cells:
            return f"{self.sheet}, row {self.number}"
        return f"{self.sheet}!{letter(self.cells[column][0])}{self.number}"

    def has(self, column: str) -> bool:
        return column in self.cells and not is_blank(self.cells[column][1])

    def read(self, column: str, parse: Callable[[Any], Value]) -> Value | None:
        """None, with a problem noted, if the cell is blank or cannot be read."""
        try:
            if not self.has(column):
                raise ValueError(f"{column.replace('_', ' ')} is blank.")
            if isinstance(value := self.cells[column][1], Unreadable):
                raise ValueError(value.cause)
            return parse(value)
        except ValueError as error:
            self.problems.add(self.where(column), str(error))
            return None


def is_ignored(sheet: Sheet) -> bool:
    return "ignore" in words_of(sheet.name)


def is_own(sheet: Sheet) -> bool:
    """Whether its name suggests that it is for its owner alone."""
    return not _OWN_SHEETS.isdisjoint(words_of(sheet.name))


def likeliest_header(sheet: Sheet, headings: Mapping[str, Heading]) -> tuple[Reading, int, set[str]]:
    """The reading and the row that come nearest to heading these columns, and those that it heads."""
    rows = (
        (reading, number, named_in(line, headings))
        for reading in sheet.readings
        for number, line in reading.lines.items()
    )
    return max(
        rows,
        key=lambda each: (not lacking(each[2], headings), len(each[2])),
        default=(sheet.readings[0], 1, set()),
    )


def lacking(named: set[str], headings: Mapping[str, Heading]) -> list[str]:
    return [name for name, heading in headings.items() if not heading.optional and name not in named]


def rows_of(sheet: Sheet, headings: Mapping[str, Heading], problems: Problems) -> list[Row]:
    """Those under each row that heads all the needed columns."""
    reading, number, named = likeliest_header(sheet, headings)
    if not reading.lines:
        problems.add(sheet.name, "it is empty.")
        return []
    if missing := lacking(named, headings):
        seen = ", ".join(f"{text(cell)!r:.30}" for cell in reading.lines.get(number, []) if not is_blank(cell))
        problems.add(
            f"{sheet.name}, row {number}" if named else sheet.name,
            f"no column is headed {' or '.join(map(repr, missing))}"
            + f", among {seen:.300}" * bool(named)
            + f". {IF_OWN_SHEET}",
        )
        return []
    blocks: list[_Block] = []
    for number, line in reading.lines.items():
        if not lacking(named_in(line, headings), headings) and not (blocks and blocks[-1].could_hold(line)):
            blocks.append(_Block(sheet.name, reading, headings, number, problems))
        elif blocks:
            blocks[-1].numbers.append(number)
    return [row for block in blocks for row in block.rows()]


@dataclass
class _Block:
    """A header, and the rows down to the next."""

    sheet: str
    reading: Reading
    headings: Mapping[str, Heading]
    top: int
    problems: Problems
    numbers: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.header = ["" if is_blank(cell) else text(cell) for cell in self.reading.lines[self.top]]
        while not self.header[-1]:
            self.header.pop()
        self.across: set[int] = set()
        self.places, _ = match_columns(self._columns(), self.headings)
        self.across = self._places_where(lambda heading: heading.merges_across)

    def could_hold(self, line: list[Any]) -> bool:
        return any(
            heading.fits(line[place])
            for name, heading in self.headings.items()
            for place in self.places.get(name, ())
            if not heading.optional and place < len(line)
        )

    def rows(self) -> Iterator[Row]:
        self.numbers = [
            number for number in self.numbers if self._is_closed(number) and not self._is_totals(number)
        ]
        self._is_closed(self.top)
        self.places, doubts = match_columns(self._columns(), self.headings)
        for doubt in doubts:
            self.problems.add(f"{self.sheet}, row {self.top}", doubt)
        for column in self._columns():
            marks = set(map(word, column.cells))
            if [column.place] in self.places.values() and "x" in marks and marks.intersection(TICKS):
                self.problems.add(self.sheet, f"{column} has both ticks and x. Write yes and no.")
        for number in self.numbers:
            cells = {name: self._joined(number, places) for name, places in self.places.items()}
            row = Row(self.sheet, number, cells, self.problems)
            if any(map(row.has, cells)) and self._is_whole(number):
                yield row

    def _cell(self, number: int, place: int) -> Any:
        """A merged cell reaches down, and sideways only within the columns that allow it."""
        line, first = self.reading.lines[number], place
        while (number, first) in self.reading.beside:
            first -= 1
        blank = (
            place >= len(line) or (first < place and not {first, place} <= self.across) or is_blank(line[place])
        )
        return None if blank else line[place]

    def _places_where(self, holds: Callable[[Heading], bool]) -> set[int]:
        return {place for name, places in self.places.items() if holds(self.headings[name]) for place in places}

    def _columns(self) -> list[Found]:
        return [
            Found(place, heading, [cell for n in self.numbers if (cell := self._cell(n, place)) is not None])
            for place, heading in enumerate(self.header)
        ]

    def _joined(self, number: int, places: list[int]) -> tuple[int, Any]:
        filled = [(place, cell) for place in places if (cell := self._cell(number, place)) is not None]
        if len(filled) < 2:
            return filled[0] if filled else (places[0], None)
        broken = (each for each in filled if isinstance(each[1], Unreadable))
        return next(broken, (filled[0][0], [cell for _, cell in filled]))

    def _is_totals(self, number: int) -> bool:
        """A label and then figures alone. Without a label, the last row if it is the others' sum."""
        filled = {
            place: cell
            for place in range(len(self.header))
            if (cell := self._cell(number, place)) is not None and not is_notes(self.header[place])
        }
        known = {place for places in self.places.values() for place in places}
        labels = [
            place for place, cell in filled.items() if isinstance(cell, str) and re.match(r"[^\W\d]", cell)
        ]
        if labels and _TOTALS.fullmatch(word(filled[labels[0]])):
            leads = labels[0] in known or labels[0] <= min(known & filled.keys(), default=labels[0])
            return leads and known.isdisjoint(labels[1:])
        above = self.numbers[:-1]
        return (
            number == self.numbers[-1]
            and len(above) > 1
            and self._places_where(lambda heading: heading.names_rows).isdisjoint(filled)
            and all(
                NUMBER.fits(filled[place])
                and whole_number(filled[place])
                == sum(whole_number(cell) for each in above if NUMBER.fits(cell := self._cell(each, place)))
                for place in known & filled.keys()
            )
        )

    def _is_closed(self, number: int) -> bool:
        """An open quotation mark takes in all the lines up to the next one, which may even seem to close it."""
        typed, separator = self.reading.typed.get(number, ""), self.reading.separator
        later = [line for cell in self.reading.lines[number] if typed for line in cell.split("\n")[1:]]
        if not later:
            return True
        try:
            list(csv.reader([typed], delimiter=separator, skipinitialspace=True, strict=True))
            closed = not any(
                len(cells := line.split(separator)) >= len(self.header) - 1 > 0 and self.could_hold(cells)
                for line in later
                if separator in line
            )
        except csv.Error:
            closed = False
        if not closed:
            self.problems.add(
                f"{self.sheet}, row {number}",
                "a quotation mark is left open, and takes in what follows it. Close it, or delete it.",
            )
        return closed

    def _is_whole(self, number: int) -> bool:
        """False, with a problem noted, if part of the row stands where it would be lost."""
        known = {place for places in self.places.values() for place in places}
        separator, found = self.reading.separator, len(self.problems.found)
        quote = (
            f"If it is part of a list, put the whole list in {'quotation marks' if separator else 'one cell'}."
        )
        for place in range(len(self.header), len(self.reading.lines[number])):
            cell = self._cell(number, place)
            # In a workbook, prose in the margin has shifted nothing.
            if cell is not None and (separator or any(each.fits(cell) for each in self.headings.values())):
                self.problems.add(
                    f"{self.sheet}!{letter(place)}{number}",
                    f"{text(cell)!r:.40} stands beyond the header. {quote} "
                    "If it is your own, head its column 'note'.",
                )
                return False
        for name, places in self.places.items():
            place = max(places) + 1
            if separator and place not in known - self.across and self._has_spilled(number, name, place):
                cause = f"{text(self._cell(number, place))!r:.40} reads as more of the cell before it. {quote}"
                self.problems.add(f"{self.sheet}!{letter(place)}{number}", cause)
        if all(
            (number, place) in self.reading.below for place in known if self._cell(number, place) is not None
        ):
            self.problems.add(
                f"{self.sheet}, row {number}",
                "all that we read of it is merged with the row above, so it may or may not be one more. "
                "Unmerge the cells.",
            )
        return len(self.problems.found) == found

    def _has_spilled(self, number: int, name: str, place: int) -> bool:
        """Whether a list without quotation marks has run on into its owner's column, or a like one."""
        heading, before, cell = self.headings[name], self._cell(number, place - 1), self._cell(number, place)
        if not heading.spills or before is None or cell is None:
            return False
        separator = self.reading.separator
        spaced = f"{before}{separator} {cell}" in self.reading.typed[number]
        return (spaced and f"{separator} " not in self.reading.typed[self.top]) or (
            heading.fits(cell) and (heading.several or is_notes(self.header[place]))
        )
