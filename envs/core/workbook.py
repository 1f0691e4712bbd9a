"""A ruleset as a workbook: a sheet of single values, and one for each list of pieces."""

import io
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from commonground.envs.core import sheets
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, merged, nested, plain_name, write_atomically
from commonground.envs.core.sheets import Problems, Row

_VALUES = "Values"
_VALUES_NOTE = (
    "Change a value, or delete its row to keep ours. Write a list with commas, and an empty one as none."
)
_SPARE_ROWS = 200  # That get drop-down lists too.


class Column(NamedTuple):
    parse: Callable[[Any], Any]
    choices: Sequence[str] = ()
    optional: bool = False


class Pieces(NamedTuple):
    """A sheet with a row for each entry of some sections. Its first column names the piece."""

    sheet: str
    note: str
    sections: Sequence[str]
    columns: Mapping[str, Column]
    section_column: str = ""  # Where there are several sections.


def write_workbook(ruleset: Any, path: PathLike) -> None:
    from openpyxl import Workbook

    book, origins, dumped = Workbook(), {each.key: each for each in ruleset.origins()}, ruleset.model_dump()
    book.remove(book.worksheets[0])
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
                rows.append([cells.get(name) for name in header])
        choices = {name: each.choices for name, each in pieces.columns.items()} | {
            pieces.section_column: pieces.sections
        }
        _add_sheet(book, pieces.sheet, pieces.note, header, rows, choices)
    book.save(content := io.BytesIO())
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
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet, lines = book.create_sheet(name), [header, *([_written(cell) for cell in row] for row in rows)]
    for line in ([note], *lines):
        sheet.append(line)
    for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, str)):
        cell.data_type, cell.number_format = "s", "@"  # Never a formula, even once it is edited.
    for place, top in enumerate(sheet[2]):
        top.font = Font(bold=True)
        widest = max(len(str(line[place] or "")) for line in lines if place < len(line))
        sheet.column_dimensions[top.column_letter].width = min(widest + 3, 60)
        if words := choices.get(top.value):
            sheet.add_data_validation(
                listed := DataValidation("list", f'"{",".join(words)}"', allow_blank=True)
            )
            listed.add(f"{top.column_letter}3:{top.column_letter}{len(rows) + _SPARE_ROWS}")
    sheet.freeze_panes = "A3"


def _written(value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else value


def read_workbook(default: Any, path: PathLike) -> Any:
    """A sheet of pieces replaces ours. A sheet that is missing, or a single value, keeps ours."""
    problems = Problems()
    cells: dict[str, str] = {}  # Where each key was read.
    changes: dict[str, Any] = {}
    kinds = {plain_name(_VALUES): None} | {plain_name(each.sheet): each for each in default.pieces()}
    seen: dict[str, str] = {}
    for sheet in sheets.read_sheets(path):
        word = plain_name(sheet.name).rpartition("_")[2]  # Exports put the workbook's name first.
        if (kind := next((kind for kind in kinds if word in (kind, kind.removesuffix("s"))), None)) is None:
            warnings.warn(
                f"{path}: {sheet.name!r:.60} is none of {', '.join(kinds)}, and is not read.", stacklevel=3
            )
        elif seen.setdefault(kind, sheet.name) != sheet.name:
            problems.add(sheet.name, f"both it and {seen[kind]} could hold the {kind}.")
        elif (pieces := kinds[kind]) is None or _key_rows(sheet, Problems()):
            changes = merged(changes, _single_values(default, _key_rows(sheet, problems), cells))
        else:
            changes["replace"] = [*changes.get("replace", []), *pieces.sections]
            changes = merged(changes, _entries(pieces, sheet, problems, cells))
    if not seen:
        raise InputError(f"{path} has no sheet or CSV file named {', '.join(kinds)}.")
    try:
        ruleset = default.changed(changes, str(path))
    except InputError as error:
        for problem in error.problems or [str(error)]:
            where = _cell_of(problem, cells)
            # A cell that could not be read is told of once.
            if not any(each.startswith(f"{where}:") for each in problems.found) and not (
                problems.found and "yet lacks" in problem
            ):
                problems.add(where, problem)
    problems.raise_any(path)
    return ruleset


def game_in(path: PathLike) -> str | None:
    rows = (row for sheet in sheets.read_sheets(path) for row in _key_rows(sheet, Problems()))
    return next(
        (row.read("value", sheets.text) for row in rows if plain_name(row.read("key", sheets.text)) == "game"),
        None,
    )


def _key_rows(sheet: sheets.Sheet, problems: Problems) -> list[Row]:
    return sheets.rows_of(sheet, {"key": (), "value": ()}, ("key", "value"), problems)


def _cell_of(problem: str, cells: Mapping[str, str]) -> str:
    key = re.split(r"[: ]", problem)[0]
    while key and key not in cells:
        key = key.rpartition(".")[0]
    return cells.get(key, "")


def _single_values(default: Any, rows: Sequence[Row], cells: dict[str, str]) -> dict[str, Any]:
    known = {"version": 1, "game": default.game, **default.flat()}
    changes: dict[str, Any] = {}
    for row in rows:
        if (typed := row.read("key", sheets.text)) is None:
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
        return lambda cell: list(map(_parser_for(example[0]), sheets.entries(cell)))
    if isinstance(example, bool | str):
        return sheets.truth if isinstance(example, bool) else sheets.text
    # A number may stand for a list, as starting Capital does.
    return lambda cell: (
        _parser_for([0])(cell) if re.search(r"[,;] |;|,.*,", sheets.text(cell)) else sheets.whole_number(cell)
    )


def _entries(pieces: Pieces, sheet: sheets.Sheet, problems: Problems, cells: dict[str, str]) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = {section: {} for section in pieces.sections}
    label, extra = next(iter(pieces.columns)), list(filter(None, [pieces.section_column]))
    needed = [*extra, *(name for name, column in pieces.columns.items() if not column.optional)]

    def section_named(cell: Any) -> str:
        for section in sections:
            if plain_name(sheets.text(cell)) in (section, section.removesuffix("s")):
                return section
        raise ValueError(f"{sheets.text(cell)!r:.40} is not one of {', '.join(sections)}.")

    for row in sheets.rows_of(sheet, dict.fromkeys([*extra, "key", *pieces.columns], ()), needed, problems):
        section = row.read(extra[0], section_named) if extra else pieces.sections[0]
        wanted = {
            name: column for name, column in pieces.columns.items() if row.has(name) or not column.optional
        }
        entry = {
            name: value
            for name, column in wanted.items()
            if (value := row.read(name, column.parse)) is not None
        }
        named = row.read("key", sheets.text) if row.has("key") else entry.get(label)
        if section is None or named is None:
            continue
        key = f"{section}.{(own := _key_from(named))}"
        if cells.setdefault(key, row.where("")) != row.where(""):
            problems.add(row.where("key" if row.has("key") else label), f"{own} is also at {cells[key]}.")
            continue
        cells |= {f"{key}.{name}": row.where(name) for name in pieces.columns}
        sections[section][own] = entry
    return sections


def _key_from(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode().replace("'", "")
    key = "_".join(re.findall(r"[a-z0-9]+", letters))
    if not key[:1].isalpha():  # A name in another script, or one that starts with a number.
        key = f"x{zlib.crc32(name.lower().encode()):08x}_{key}".rstrip("_")
    return key[:40]
