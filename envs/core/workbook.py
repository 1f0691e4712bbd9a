"""A ruleset as a workbook: a sheet of single values, one for each list of pieces, and one by table size."""

import io
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from commonground.envs.core import sheets
from commonground.envs.core.by_seats import general_key, key_at
from commonground.envs.core.cells import entries, text, word
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, merged, plain_name, write_atomically
from commonground.envs.core.headers import Heading, rank, words_of
from commonground.envs.core.rows import (
    IF_OWN_SHEET,
    Problems,
    Row,
    is_ignored,
    is_own,
    lacking,
    likeliest_header,
    rows_of,
)
from commonground.envs.core.sheets import Sheet
from commonground.envs.core.value_cells import (
    SIZES_SHEET,
    VALUE_HEADINGS,
    ValueCells,
    is_single,
    key_from,
    size_columns,
    size_headings,
)

_VALUES = "Values"
_VALUES_NOTE = (
    "Change a value, or delete its row to keep ours. Write a list with commas, and an empty one as none."
)
_SIZES_NOTE = (
    "A cell here takes the place of the usual value at that table size, and a blank one keeps it. "
    "Add a row for any other key of the Values sheet, or for a piece's number, as section.key.column."
)
_MARK = "#FFE699"
_SPARE_ROWS = 200  # That get drop-down lists too.


class Column(NamedTuple):
    parse: Callable[[Any], Any]
    heading: Heading
    choices: Sequence[str] = ()
    write: Callable[[Any], Any] | None = None  # For a list that `parse` would not take with plain commas.


class Pieces(NamedTuple):
    """A sheet with a row for each entry of some sections. Its first column names the piece."""

    sheet: str
    note: str
    sections: Sequence[str]
    columns: Mapping[str, Column]
    section_column: str = ""  # Where there are several sections.

    def section_named(self, cell: Any) -> str:
        for section in self.sections:
            if plain_name(word(cell)).removesuffix("_card") in (section, section.removesuffix("s")):
                return section
        raise ValueError(f"{text(cell)!r:.40} is not one of {', '.join(self.sections)}.")

    def headings(self) -> dict[str, Heading]:
        section = Heading(("type", "card type", "category", "pile"), self.section_named)
        return {
            **({self.section_column: section} if self.section_column else {}),
            "key": Heading(optional=True),
            **{name: column.heading for name, column in self.columns.items()},
        }


def write_workbook(ruleset: Any, path: PathLike) -> None:
    write_atomically(path, workbook_of(ruleset))


def workbook_of(ruleset: Any, marked: Collection[str] = ()) -> bytes:
    """The cells of the `marked` keys are coloured."""
    from xlsxwriter import Workbook

    def cell(key: str, value: Any) -> Any:
        return _Marked(value) if key in marked else value

    book = Workbook(content := io.BytesIO(), {"in_memory": True})
    origins, dumped = {each.key: each for each in ruleset.origins()}, ruleset.unsized.model_dump()
    singles = [["version", ruleset.version], ["game", ruleset.game]]
    singles += [
        [key, cell(key, each.value), each.source, each.note] for key, each in origins.items() if is_single(key)
    ]
    _add_sheet(book, _VALUES, _VALUES_NOTE, ["key", "value", "from", "note"], singles, {})
    for pieces in ruleset.pieces():
        header, rows = [*filter(None, [pieces.section_column]), "key", *pieces.columns, "note"], []
        for section in pieces.sections:
            for key, entry in dumped[section].items():
                if not isinstance(entry, Mapping):
                    continue
                own = [origins[f"{section}.{key}.{name}"] for name in entry]
                notes = (
                    f"{name} ({each.source}){': ' * bool(each.note)}{each.note}"
                    for name, each in zip(entry, own, strict=True)
                    if each.note or each.source != "house"
                )
                cells = {**entry, "key": key, pieces.section_column: section, "note": "; ".join(notes)}
                cells |= {
                    name: each.write(entry[name])
                    for name, each in pieces.columns.items()
                    if each.write and entry.get(name)
                }
                rows.append([cell(f"{section}.{key}.{name}", cells.get(name)) for name in header])
        choices = {name: each.choices for name, each in pieces.columns.items()} | {
            pieces.section_column: pieces.sections
        }
        _add_sheet(book, pieces.sheet, pieces.note, header, rows, choices)
    sizes, values = ruleset.seat_counts, {key: each.value for key, each in origins.items()}
    keys = dict.fromkeys(
        [*ruleset.often_by_seats, *(general_key(key) for key in values if key != general_key(key))]
    )
    header = ["key", *(f"{size} seat{'s' * (size > 1)}" for size in sizes), "note"]
    rows = [
        [key, *(cell(key_at(size, key), values.get(key_at(size, key))) for size in sizes), None] for key in keys
    ]
    _add_sheet(book, SIZES_SHEET, _SIZES_NOTE, header, rows, {}, least_width=12)
    book.close()
    return content.getvalue()


class _Marked(NamedTuple):
    value: Any


def _add_sheet(
    book: Any,
    name: str,
    note: str,
    header: list[str],
    rows: list[list[Any]],
    choices: Mapping[str, Sequence[str]],
    least_width: int = 0,
) -> None:
    sheet, lines = book.add_worksheet(name), [header, *([_written(cell) for cell in row] for row in rows)]
    as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
    marks = {
        (row, place)
        for row, own in enumerate(rows, 2)
        for place, cell in enumerate(own)
        if isinstance(cell, _Marked)
    }
    for number, line in enumerate([[note], *lines]):
        for place, cell in enumerate(line):
            style = {"bg_color": _MARK} if (number, place) in marks else {}
            if not isinstance(cell, str):
                sheet.write(number, place, cell, book.add_format(style) if style else None)
            elif cell:  # Never a formula, even once it is edited.
                text_style = book.add_format(style | {"num_format": "@"}) if style else as_text
                sheet.write_string(number, place, cell, bold if line is header else text_style)
    for place, heading in enumerate(header):
        widest = max(len(str(line[place] or "")) for line in lines if place < len(line))
        sheet.set_column(place, place, min(max(widest + 3, least_width), 60))
        if words := choices.get(heading):
            listed = {"validate": "list", "source": list(words), "show_error": False}
            sheet.data_validation(2, place, len(rows) + _SPARE_ROWS, place, listed)
    sheet.freeze_panes(2, 0)


def _written(value: Any) -> Any:
    value = value.value if isinstance(value, _Marked) else value
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else value


def read_workbook(default: Any, path: PathLike) -> Any:
    """A sheet of pieces replaces ours. A sheet that is missing, or a single value, keeps ours."""
    problems = Problems()
    values, kinds = ValueCells(default, problems), [_VALUES, *(each.sheet for each in default.pieces())]
    held = list(_sheets_in(path, [*kinds, SIZES_SHEET]))
    by_seats = [
        sheet
        for sheet in held
        if not any(_ends_in(sheet.name, kind) for kind in kinds) and values.is_by_seats(sheet)
    ]
    found = _sheets_by_kind(default.pieces(), [each for each in held if each not in by_seats], path, problems)
    if not (found or by_seats or problems.found):
        raise InputError(f"{path} has no sheet or CSV file named {', '.join([*kinds, SIZES_SHEET]).lower()}.")
    changes: dict[str, Any] = {}
    for sheet, pieces in found:
        if pieces is None or (_is_headed(sheet, VALUE_HEADINGS) and not _is_headed(sheet, pieces.headings())):
            values.read_values(sheet)
        else:
            changes["replace"] = [*changes.get("replace", []), *pieces.sections]
            changes = merged(changes, _entries(pieces, sheet, values))
    for sheet in by_seats:
        values.read_by_seats(sheet)
    try:
        # What is said of the box as a whole would mislead while some of it is unread.
        with warnings.catch_warnings(action="ignore") if (unread := bool(problems.found)) else nullcontext():
            ruleset = default.changed(merged(changes, values.changes), str(path))
    except InputError as error:
        for problem in error.problems or [str(error)]:
            where = _cell_of(problem, values.places)
            # A cell that could not be read is told of once.
            if not any(each.startswith(f"{where}:") for each in problems.found) and not (
                unread and (not where or "yet lacks" in problem)
            ):
                problems.add(where, problem)
    problems.raise_any(path)
    return ruleset


def game_in(path: PathLike) -> str | None:
    rows = (row for sheet in _sheets_in(path, [_VALUES]) for row in rows_of(sheet, VALUE_HEADINGS, Problems()))
    return next((row.read("value", text) for row in rows if plain_name(row.read("key", text)) == "game"), None)


def _sheets_in(path: PathLike, kinds: Sequence[str]) -> Iterator[Sheet]:
    """A workbook in a folder counts if it is named for one sheet, and has no export beside it."""
    files = [Path(path)]
    if files[0].is_dir():
        held = list(filter(sheets.is_sheets, sheets.files_in(Path(path))))
        files = [file for file in held if file.suffix.lower() in sheets.TEXT_SUFFIXES]
        absent = [kind for kind in kinds if not any(_ends_in(file.stem, kind) for file in files)]
        files += [file for file in held if any(_ends_in(file.stem, kind) for kind in absent)]
        sheets.check_count(path, len(files), sheets.MAX_SHEETS, "spreadsheets")
    return (sheet for file in files for sheet in sheets.read_sheets(file) if not is_ignored(sheet))


def _ends_in(name: str, kind: str) -> bool:
    """Exports put the workbook's name first."""
    return f"_{plain_name(name)}".endswith((f"_{plain_name(kind)}", f"_{plain_name(kind).removesuffix('s')}"))


def _is_headed(sheet: Sheet, headings: Mapping[str, Heading]) -> bool:
    return not lacking(likeliest_header(sheet, headings)[2], headings)


def _sheets_by_kind(
    all_pieces: Sequence[Pieces], held: Sequence[Sheet], path: PathLike, problems: Problems
) -> list[tuple[Sheet, Pieces | None]]:
    """A sheet is known by its name, or else by its header."""
    kinds: dict[str, Pieces | None] = {_VALUES: None, **{each.sheet: each for each in all_pieces}}
    named = [(sheet, next((kind for kind in kinds if _ends_in(sheet.name, kind)), None)) for sheet in held]
    found: dict[str, Sheet] = {}
    for sheet, kind in sorted(named, key=lambda each: each[1] is None):
        if kind is None and not sheet.readings[0].lines:
            continue
        if kind is None and not is_own(sheet):
            kind = _likeliest_kind(sheet, kinds)
        if kind is None:
            cause = f"is none of {', '.join(kinds).lower()}, and is not read"
            warnings.warn(f"{path}: {sheet.name!r:.60} {cause}.", stacklevel=4)
        elif found.setdefault(kind, sheet) is not sheet:
            problems.add(
                sheet.name, f"both it and {found[kind].name} could hold the {kind.lower()}. {IF_OWN_SHEET}"
            )
    return [(sheet, kinds[kind]) for kind, sheet in found.items()]


def _likeliest_kind(sheet: Sheet, kinds: Mapping[str, Pieces | None]) -> str | None:
    """One whose columns it heads in good part, or at all if its name has the word too."""
    words, likeness = {each.removesuffix("s") for each in words_of(sheet.name)}, {}
    for kind, pieces in kinds.items():
        own = pieces.headings() if pieces else VALUE_HEADINGS
        named = likeliest_header(sheet, own)[2]
        in_name = any(each.removesuffix("s") in words for each in (pieces.sections if pieces else ()))
        in_name |= kind.lower().removesuffix("s") in words
        if len(named) >= (1 if in_name else 3) or not lacking(named, own):
            likeness[kind] = (not lacking(named, own), in_name, len(named))
    return max(likeness, key=likeness.__getitem__, default=None)


def _cell_of(problem: str, cells: Mapping[str, str]) -> str:
    key = re.split(r"[: ]", problem)[0]
    while key and key not in cells:
        key = key.rpartition(".")[0]
    return cells.get(key, "")


def _entries(pieces: Pieces, sheet: Sheet, values: ValueCells) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = {section: {} for section in pieces.sections}
    label, problems, cells = next(iter(pieces.columns)), values.problems, values.places
    by_size = {
        heading: (name, found.sizes)
        for heading, found in size_columns(sheet, pieces.headings()).items()
        for name, column in pieces.columns.items()
        if rank(found.of, name, column.heading) in (0, 1)
    }
    for row in rows_of(sheet, pieces.headings() | size_headings(by_size), problems):
        section = (
            row.read(pieces.section_column, pieces.section_named)
            if pieces.section_column
            else pieces.sections[0]
        )
        wanted = {
            name: entries if column.write and _is_as_released(sheet, row, name) else column.parse
            for name, column in pieces.columns.items()
            if row.has(name) or not column.heading.optional
        }
        entry = {name: value for name, parse in wanted.items() if (value := row.read(name, parse)) is not None}
        named = row.read("key", text) if row.has("key") else entry.get(label)
        if section is None or named is None:
            continue
        key = f"{section}.{(own := key_from(str(named)))}"
        if cells.setdefault(key, row.where("")) != row.where(""):
            problems.add(row.where("key" if row.has("key") else label), f"{own} is also at {cells[key]}.")
            continue
        cells |= {f"{key}.{name}": row.where(name) for name in pieces.columns}
        sections[section][own] = entry
        for heading, (name, sizes) in by_size.items():
            if row.has(heading):
                values.take(row, heading, f"{key}.{name}", sizes)
    return sections


def _is_as_released(sheet: Sheet, row: Row, column: str) -> bool:
    """Release 1 wrote a ruleset's list with plain commas, and said in the row's note that it was not ours."""
    return sheet.as_released and f"{column} (yours)" in text(sheet.readings[0].lines[row.number][-1])
