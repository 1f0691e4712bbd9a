"""A ruleset as a workbook: a sheet of single values, and one for each list of pieces."""

import io
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from commonground.envs.core import sheets
from commonground.envs.core.cells import entries, text, truth, whole_number, word
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, merged, nested, plain_name, write_atomically
from commonground.envs.core.headers import Heading, words_of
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

_VALUES = "Values"
_VALUES_NOTE = (
    "Change a value, or delete its row to keep ours. Write a list with commas, and an empty one as none."
)
_VALUE_HEADINGS = {
    "key": Heading(("setting", "parameter", "rule"), lambda cell: bool(re.fullmatch(r"\w+\.\w+", text(cell)))),
    "value": Heading(("values",), whole_number, spills=True),
}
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
    from xlsxwriter import Workbook

    book = Workbook(content := io.BytesIO(), {"in_memory": True})
    origins, dumped = {each.key: each for each in ruleset.origins()}, ruleset.model_dump()
    singles = [["version", ruleset.version], ["game", ruleset.game]]
    singles += [[key, each.value, each.source, each.note] for key, each in origins.items() if _is_single(key)]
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
                rows.append([cells.get(name) for name in header])
        choices = {name: each.choices for name, each in pieces.columns.items()} | {
            pieces.section_column: pieces.sections
        }
        _add_sheet(book, pieces.sheet, pieces.note, header, rows, choices)
    book.close()
    write_atomically(path, content.getvalue())


def _is_single(key: str) -> bool:
    """A piece's values have three parts: section, piece and name."""
    return key.count(".") < 2


def _add_sheet(
    book: Any,
    name: str,
    note: str,
    header: list[str],
    rows: list[list[Any]],
    choices: Mapping[str, Sequence[str]],
) -> None:
    sheet, lines = book.add_worksheet(name), [header, *([_written(cell) for cell in row] for row in rows)]
    as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
    for number, line in enumerate([[note], *lines]):
        for place, cell in enumerate(line):
            if not isinstance(cell, str):
                sheet.write(number, place, cell)
            elif cell:  # Never a formula, even once it is edited.
                sheet.write_string(number, place, cell, bold if line is header else as_text)
    for place, heading in enumerate(header):
        widest = max(len(str(line[place] or "")) for line in lines if place < len(line))
        sheet.set_column(place, place, min(widest + 3, 60))
        if words := choices.get(heading):
            listed = {"validate": "list", "source": list(words), "show_error": False}
            sheet.data_validation(2, place, len(rows) + _SPARE_ROWS, place, listed)
    sheet.freeze_panes(2, 0)


def _written(value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else value


def read_workbook(default: Any, path: PathLike) -> Any:
    """A sheet of pieces replaces ours. A sheet that is missing, or a single value, keeps ours."""
    problems = Problems()
    cells: dict[str, str] = {}  # Where each key was read.
    changes: dict[str, Any] = {}
    if not (found := _sheets_by_kind(default.pieces(), path, problems)) and not problems.found:
        kinds = ", ".join([_VALUES, *(each.sheet for each in default.pieces())]).lower()
        raise InputError(f"{path} has no sheet or CSV file named {kinds}.")
    for sheet, pieces in found:
        if pieces is None or (_is_headed(sheet, _VALUE_HEADINGS) and not _is_headed(sheet, pieces.headings())):
            changes = merged(changes, _single_values(default, rows_of(sheet, _VALUE_HEADINGS, problems), cells))
        else:
            changes["replace"] = [*changes.get("replace", []), *pieces.sections]
            changes = merged(changes, _entries(pieces, sheet, problems, cells))
    try:
        # What is said of the box as a whole would mislead while some of it is unread.
        with warnings.catch_warnings(action="ignore") if (unread := bool(problems.found)) else nullcontext():
            ruleset = default.changed(changes, str(path))
    except InputError as error:
        for problem in error.problems or [str(error)]:
            where = _cell_of(problem, cells)
            # A cell that could not be read is told of once.
            if not any(each.startswith(f"{where}:") for each in problems.found) and not (
                unread and (not where or "yet lacks" in problem)
            ):
                problems.add(where, problem)
    problems.raise_any(path)
    return ruleset


def game_in(path: PathLike) -> str | None:
    rows = (row for sheet in _sheets_in(path, [_VALUES]) for row in rows_of(sheet, _VALUE_HEADINGS, Problems()))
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
    return plain_name(name).rpartition("_")[2] in (kind.lower(), kind.lower().removesuffix("s"))


def _is_headed(sheet: Sheet, headings: Mapping[str, Heading]) -> bool:
    return not lacking(likeliest_header(sheet, headings)[2], headings)


def _sheets_by_kind(
    all_pieces: Sequence[Pieces], path: PathLike, problems: Problems
) -> list[tuple[Sheet, Pieces | None]]:
    """A sheet is known by its name, or else by its header."""
    kinds: dict[str, Pieces | None] = {_VALUES: None, **{each.sheet: each for each in all_pieces}}
    named = [
        (sheet, next((kind for kind in kinds if _ends_in(sheet.name, kind)), None))
        for sheet in _sheets_in(path, list(kinds))
    ]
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
        own = pieces.headings() if pieces else _VALUE_HEADINGS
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


def _single_values(default: Any, rows: Sequence[Row], cells: dict[str, str]) -> dict[str, Any]:
    known = {"version": 1, "game": default.game, **default.flat()}
    changes: dict[str, Any] = {}
    for row in rows:
        if (typed := row.read("key", text)) is None:
            continue
        key = ".".join(map(plain_name, typed.split(".")))
        if key not in known and not row.has("value"):  # A heading of the owner's.
            continue
        if key not in known or not _is_single(key):
            row.problems.add(row.where("key"), f"{key!r:.60} is not a single value.{suggestion(key, known)}")
        elif cells.setdefault(key, row.where("value")) != row.where("value"):
            row.problems.add(row.where("key"), f"{key} is also at {cells[key]}.")
        elif (value := row.read("value", _parser_for(known[key]))) is not None:
            changes = merged(changes, nested(key, value))
    return changes


def _parser_for(example: Any) -> Callable[[Any], Any]:
    if isinstance(example, list):
        return lambda cell: list(map(_parser_for(example[0]), entries(cell)))
    if isinstance(example, bool | str):
        return truth if isinstance(example, bool) else text
    # A number may stand for a list, as starting Capital does.
    return lambda cell: _parser_for([0])(cell) if re.search(r"[,;] |;|,.*,", text(cell)) else whole_number(cell)


def _entries(pieces: Pieces, sheet: Sheet, problems: Problems, cells: dict[str, str]) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = {section: {} for section in pieces.sections}
    label = next(iter(pieces.columns))
    for row in rows_of(sheet, pieces.headings(), problems):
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
        key = f"{section}.{(own := _key_from(str(named)))}"
        if cells.setdefault(key, row.where("")) != row.where(""):
            problems.add(row.where("key" if row.has("key") else label), f"{own} is also at {cells[key]}.")
            continue
        cells |= {f"{key}.{name}": row.where(name) for name in pieces.columns}
        sections[section][own] = entry
    return sections


def _is_as_released(sheet: Sheet, row: Row, column: str) -> bool:
    """Release 1 wrote a ruleset's list with plain commas, and said in the row's note that it was not ours."""
    return sheet.as_released and f"{column} (yours)" in text(sheet.readings[0].lines[row.number][-1])


def _key_from(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode().replace("'", "")
    key = "_".join(re.findall(r"[a-z0-9]+", letters))
    if not key[:1].isalpha():  # A name in another script, or one that starts with a number.
        key = f"x{zlib.crc32(name.lower().encode()):08x}_{key}".rstrip("_")
    return key[:40]
