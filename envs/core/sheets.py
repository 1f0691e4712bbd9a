"""Opens spreadsheets as people keep them: workbooks, and text with a separator between its cells."""

import csv
import io
import tomllib
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from commonground.envs.core.cells import is_blank
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, read_text
from commonground.envs.core.sheet_markup import Markup, Place, markup_of, was_never_edited

MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS, MAX_SHEETS, MAX_AREA = 5000, 50, 5_000_000
TEXT_SUFFIXES, BOOK_SUFFIXES = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm", ".xls", ".ods")
_OTHER_SUFFIXES = (".numbers", ".xlsb", ".fods", ".gsheet")  # Refused by name, so never passed over.


@dataclass
class Reading:
    lines: dict[int, list[Any]]  # By row number, without the blank ones.
    separator: str = ""
    typed: dict[int, str] = field(default_factory=dict)  # Each row of a text file, as it stands there.
    # By row number and place: cells that repeat a merged one, from above or from the left.
    below: set[Place] = field(default_factory=set)
    beside: set[Place] = field(default_factory=set)


@dataclass
class Sheet:
    name: str
    readings: list[Reading]  # A text file has one for each separator; the one that shows the header counts.
    as_released: bool = False  # Release 1 wrote it, and nobody has edited it.


def is_sheets(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix == ".txt" and Path(path).is_file():  # Excel's "Unicode text", or TOML that Notepad saved.
        try:
            tomllib.loads(read_text(path))
        except (ValueError, RecursionError):
            return True
        return False
    return Path(path).is_dir() or suffix in (*TEXT_SUFFIXES, *BOOK_SUFFIXES, *_OTHER_SUFFIXES)


def files_in(folder: Path) -> list[Path]:
    """Without the locks and shadows that office programs and macOS leave beside a file."""
    return sorted(each for each in folder.iterdir() if each.is_file() and not each.name.startswith(("~", ".")))


def read_sheets(file: PathLike) -> list[Sheet]:
    file = Path(file)
    if file.suffix.lower() in _OTHER_SUFFIXES:
        raise InputError(f"{file} is in a format that we do not read. Save it as .xlsx, .ods or .csv.")
    return _workbook(file) if file.suffix.lower() in BOOK_SUFFIXES else [_separated(file)]


def check_count(source: object, count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{source} has more than the limit of {most:,} {things}.")


def _lines(source: object, rows: Iterable[list[Any]]) -> dict[int, list[Any]]:
    lines = {number: row for number, row in enumerate(rows, 1) if not all(map(is_blank, row))}
    check_count(source, len(lines), MAX_ROWS, "rows")
    return lines


def _separated(file: Path) -> Sheet:
    typed, readings = io.StringIO(read_text(file) + "\n", newline=None).readlines(), []
    for separator in ",;\t|":
        reader, rows, sources, done = csv.reader(typed, delimiter=separator, skipinitialspace=True), [], {}, 0
        try:
            for number, row in enumerate(reader, 1):
                rows.append(row)
                sources[number], done = "".join(typed[done : reader.line_num]), reader.line_num
        except csv.Error as error:
            raise InputError(f"{file}, line {done + 1}: {error}. Is a quotation mark left open?") from None
        readings.append(Reading(_lines(file, rows), separator, sources))
    return Sheet(file.stem, readings)


def _workbook(file: Path) -> list[Sheet]:
    from python_calamine import SheetTypeEnum, load_workbook

    try:
        check_count(file, file.stat().st_size, MAX_UNPACKED_BYTES, "bytes")
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:  # It never unpacks more than a member declares.
                unpacked = sum(member.file_size for member in archive.infolist())
            check_count(file, unpacked, MAX_UNPACKED_BYTES, "bytes once unpacked")
        markups = markup_of(content := file.read_bytes())
        check_count(file, len(markups), MAX_SHEETS, "sheets")
        for name, markup in markups.items():  # Calamine makes room for every cell up to the last.
            rows, columns = (each + 1 for each in markup.end)
            things = f"cells: something stands as far out as row {rows:,} and column {columns:,}"
            check_count(f"{file}: {name}", rows * columns, MAX_AREA, things)
        with load_workbook(io.BytesIO(content)) as book:
            as_released = was_never_edited(book.workbook_properties)
            return [
                Sheet(
                    each.name,
                    [_cells(file, book.get_sheet_by_name(each.name), markups[each.name])],
                    as_released,
                )
                for each in book.sheets_metadata
                if each.typ == SheetTypeEnum.WorkSheet
            ]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from None
    except Exception as error:  # The parsers raise errors of many kinds.
        cause = "or is damaged, or has a password"
        raise InputError(f"{file} is not an {file.suffix.lower()} workbook, {cause}.") from error


def _cells(file: Path, sheet: Any, markup: Markup) -> Reading:
    grid = sheet.to_python(skip_empty_area=False)
    grid += [[] for _ in range(markup.end[0] + 1 - len(grid))]
    for (row, column), cell in markup.unreadable.items():
        _put(grid[row], column, cell)
    reading = Reading(_lines(f"{file}: {sheet.name}", grid))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or markup.merges:
        value = grid[top][left] if top < len(grid) and left < len(grid[top]) else ""
        for number in reading.lines.keys() & range(top + 1, min(bottom + 1, len(grid)) + 1):
            for column in range(left, min(right, markup.end[1]) + 1):
                if (number, column) != (top + 1, left):
                    _put(reading.lines[number], column, value)
                    (reading.beside if column > left else reading.below).add((number, column))
    return reading


def _put(line: list[Any], column: int, cell: Any) -> None:
    line += [""] * (column + 1 - len(line))
    line[column] = cell
