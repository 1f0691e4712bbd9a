"""The cells of a workbook that hold one rule value each, for every table size or for some.

Sizes may head columns beside the keys, or stand in a column of seats, as in a rulebook's table.
"""

import re
import unicodedata
import zlib
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from commonground.envs.core.by_seats import BY_SEATS, general_key, key_at, sizes_in
from commonground.envs.core.cells import entries, is_blank, text, truth, whole_number, word
from commonground.envs.core.errors import suggestion
from commonground.envs.core.files import merged, nested, plain_name
from commonground.envs.core.headers import Heading, is_notes, letter, named_in, words_of
from commonground.envs.core.rows import IF_OWN_SHEET, Problems, Row, is_own, lacking, likeliest_header, rows_of
from commonground.envs.core.sheets import Sheet

SIZES_SHEET = "By seats"
VALUE_HEADINGS = {
    "key": Heading(("setting", "parameter", "rule"), lambda cell: bool(re.fullmatch(r"\w+\.\w+", text(cell)))),
    "value": Heading(("values",), whole_number, spills=True),
}
_KEY = {"key": VALUE_HEADINGS["key"]}
_SEATS = {"seats": Heading(("players", "player count", "seat count", "table size"), names_rows=True)}
_OF_SIZES = {"seat", "seats", "player", "players", "size", "sizes"}
_SPAN = r"\d+(?:\s*(?:[-\u2013]|to)\s*\d+|\s*\+|\s+or more)?"
_WORDED_SPAN = re.compile(
    rf"(?<!\d)({_SPAN})[\s_-]*(?:p|players?|seats?)(?![a-z])|(?:players|seats)[\s_:=]*({_SPAN})"
)
_BY_SIZE = Heading(holds=whole_number, optional=True, spills=True, merges_across=True)


class SizeColumn(NamedTuple):
    of: str  # The rest of its heading: "supply" in "Supply (3 players)".
    sizes: str  # As typed.


def size_columns(sheet: Sheet, needed: Mapping[str, Heading], bare: bool = False) -> dict[str, SizeColumn]:
    """By heading, those that are for some table sizes. If `bare`, a number needs no word for seats."""
    found = {}
    for heading in (text(cell) for _, line in _headers(sheet, needed) for cell in line if not is_blank(cell)):
        if bare and re.fullmatch(_SPAN, heading):
            found[heading] = SizeColumn("", heading)
        elif (span := _WORDED_SPAN.search(heading.lower())) and not is_notes(heading):
            rest = (
                each
                for each in words_of(heading.lower().replace(span[0], " "))
                if each not in ("at", "for", "with")
            )
            found[heading] = SizeColumn(" ".join(rest), span[1] or span[2])
    return found


def size_headings(columns: Mapping[str, Any]) -> dict[str, Heading]:
    return dict.fromkeys(columns, _BY_SIZE)


def _headers(sheet: Sheet, needed: Mapping[str, Heading]) -> list[tuple[int, list[Any]]]:
    lines = likeliest_header(sheet, needed)[0].lines
    return [(number, line) for number, line in lines.items() if not lacking(named_in(line, needed), needed)]


def key_from(name: str) -> str:
    """A piece's key, made from its name."""
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode().replace("'", "")
    key = "_".join(re.findall(r"[a-z0-9]+", letters))
    if not key[:1].isalpha():  # A name in another script, or one that starts with a number.
        key = f"x{zlib.crc32(name.lower().encode()):08x}_{key}".rstrip("_")
    return key[:40]


def is_single(key: str) -> bool:
    """A piece's values have three parts: section, piece and name."""
    return key.count(".") < 2


class ValueCells:
    """Gathers the values of a workbook's sheets, and where each was read."""

    def __init__(self, default: Any, problems: Problems) -> None:
        self.default, self.problems = default, problems
        self.known = {"version": 1, "game": default.game, **default.flat()}
        self.changes: dict[str, Any] = {}
        self.places: dict[str, str] = {}  # By key.
        self._of_pieces = {
            (section, name): column.parse
            for pieces in default.pieces()
            for section in pieces.sections
            for name, column in pieces.columns.items()
        }

    def is_by_seats(self, sheet: Sheet) -> bool:
        """By our name for it. Under another, such as Players, only if it has keys and is no Values sheet."""
        words = words_of(sheet.name)
        if words[-2:] == words_of(SIZES_SHEET):
            return True
        if is_own(sheet) or (_headers(sheet, VALUE_HEADINGS) and not _headers(sheet, VALUE_HEADINGS | _SEATS)):
            return False
        cells = (cell for each in sheet.readings for line in each.lines.values() for cell in line)
        return any(map(self._is_key, cells)) and bool(
            _OF_SIZES.intersection(words) or size_columns(sheet, _KEY)
        )

    def read_values(self, sheet: Sheet) -> None:
        self._read_keys_down(sheet, VALUE_HEADINGS, size_columns(sheet, VALUE_HEADINGS))

    def read_by_seats(self, sheet: Sheet) -> None:
        if _headers(sheet, VALUE_HEADINGS | _SEATS):
            headings = self._read_keys_down(sheet, VALUE_HEADINGS, {})
        elif columns := size_columns(sheet, _KEY, bare=True):
            headings = self._read_keys_down(sheet, _KEY, columns)
        elif _headers(sheet, _SEATS):
            headings = self._read_keys_across(sheet)
        else:
            return self.problems.add(
                sheet.name,
                "it needs a column headed 'key' and others such as '3 seats', or one headed 'seats' and others "
                f"headed by keys. {IF_OWN_SHEET}",
            )
        self._refuse_other_columns(sheet, headings)

    def take(self, row: Row, column: str, key: str, sizes: str | None) -> None:
        """One cell as a key's value at some table sizes or, if `sizes` is None, as its general one."""
        try:
            keys = (
                [key]
                if sizes is None
                else [key_at(each, key) for each in sizes_in(sizes, self.default.seat_counts)]
            )
        except ValueError as error:
            return self.problems.add(row.where(column), str(error))
        where = row.where(column)
        if twice := [each for each in keys if self.places.setdefault(each, where) != where]:
            return self.problems.add(
                where if sizes else row.where("key"), f"{twice[0]} is also at {self.places[twice[0]]}."
            )
        section, name = key.split(".")[0], key.split(".")[-1]
        parse = _parser_for(self.known[key]) if is_single(key) else self._of_pieces[section, name]
        if (value := row.read(column, parse)) is not None:
            for each in keys:
                self.changes = merged(self.changes, nested(each, value))

    def _read_keys_down(
        self, sheet: Sheet, needed: Mapping[str, Heading], found: Mapping[str, SizeColumn]
    ) -> dict[str, Heading]:
        columns = {heading: each.sizes for heading, each in found.items() if each.of in ("", "value", "values")}
        headings = {**needed, **size_headings(columns)}
        if _headers(sheet, {**needed, **_SEATS}):
            headings["seats"] = _SEATS["seats"]._replace(optional=True)
        for row in rows_of(sheet, headings, self.problems):
            if (typed := row.read("key", text)) is None:
                continue
            key = _plain_key(typed)
            filled: dict[str, str | None] = {each: columns[each] for each in columns if row.has(each)}
            named = key.split(".")[1] if key.startswith(f"{BY_SEATS}.") else None
            if row.has("value") or (not filled and "value" in needed and key in self.known):
                filled["value"] = named
                if named is None and row.has("seats") and word(row.cells["seats"][1]) not in ("all", "any"):
                    if (sizes := row.read("seats", self._checked_sizes)) is None:
                        continue
                    filled["value"] = sizes
            # A row with nothing to read is a heading of the owner's.
            if filled and self._is_known(general_key(key), None not in filled.values(), row.where("key")):
                for column, own in filled.items():
                    self.take(row, column, general_key(key), own)
        return headings

    def _read_keys_across(self, sheet: Sheet) -> dict[str, Heading]:
        columns = {
            text(cell): _plain_key(text(cell))
            for _, line in _headers(sheet, _SEATS)
            for cell in line
            if self._is_key(cell)
        }
        headings = _SEATS | size_headings(columns)
        columns = {heading: key for heading, key in columns.items() if self._is_known(key, True, sheet.name)}
        for row in rows_of(sheet, headings, self.problems):
            if (filled := list(filter(row.has, columns))) and (sizes := row.read("seats", self._checked_sizes)):
                for heading in filled:
                    self.take(row, heading, columns[heading], sizes)
        return headings

    def _refuse_other_columns(self, sheet: Sheet, headings: Mapping[str, Heading]) -> None:
        """Every column here is likely meant for us, such as a '2-3' that the spreadsheet took for a date."""
        lines, headers = likeliest_header(sheet, headings)[0].lines, dict(_headers(sheet, headings))
        for number, header in headers.items():
            below = list(takewhile(lambda each: each not in headers, (each for each in lines if each > number)))
            for place, cell in enumerate(header):
                heading = "" if is_blank(cell) else text(cell)
                is_filled = any(not all(map(is_blank, lines[each][place : place + 1])) for each in below)
                if is_filled and not (named_in([heading], headings) or is_notes(heading)):
                    self.problems.add(
                        f"{sheet.name}!{letter(place)}{number}",
                        f"{heading!r:.40} is neither a table size, such as '2-3 seats', nor a key. "
                        "If the column is your own, put 'note' in its heading.",
                    )

    def _checked_sizes(self, cell: Any) -> str:
        sizes_in(text(cell), self.default.seat_counts)
        return text(cell)

    def _is_key(self, cell: Any) -> bool:
        """Or is meant for one."""
        section, _, rest = _plain_key(cell).partition(".") if isinstance(cell, str) else ("", "", "")
        return bool(rest) and section in type(self.default).model_fields

    def _is_known(self, key: str, by_size: bool, where: str) -> bool:
        parts = key.split(".")
        if (key in self.known and is_single(key)) or (
            by_size and len(parts) == 3 and (parts[0], parts[2]) in self._of_pieces
        ):
            return True
        self.problems.add(
            where, f"{key!r:.60} is not a {'rule' if by_size else 'single'} value.{suggestion(key, self.known)}"
        )
        return False


def _plain_key(typed: str) -> str:
    """A piece may go by its name."""
    parts = typed.split(".")
    is_piece = len(parts) == (5 if plain_name(parts[0]) == BY_SEATS else 3)
    return ".".join(
        key_from(part) if is_piece and place == len(parts) - 2 else plain_name(part)
        for place, part in enumerate(parts)
    )


def _parser_for(example: Any) -> Callable[[Any], Any]:
    if isinstance(example, list):
        return lambda cell: list(map(_parser_for(example[0]), entries(cell)))
    if isinstance(example, bool | str):
        return truth if isinstance(example, bool) else text
    # A number may stand for a list, as starting Capital does.
    return lambda cell: _parser_for([0])(cell) if re.search(r"[,;] |;|,.*,", text(cell)) else whole_number(cell)
