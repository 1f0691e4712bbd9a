"""Spreadsheets as people keep them: a workbook, a CSV file, or a folder of CSV files."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, plain_name, read_text

MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS, MAX_COLUMNS, MAX_SHEETS = 5000, 200, 50
SUFFIXES = (".xlsx", ".csv")
_MOST_PROBLEMS_SHOWN = 100
_MINUSES = str.maketrans("\u2212\u2013\u2014", "---")
_UNCALCULATED = object()

Value = TypeVar("Value")
Lines = dict[int, list[Any]]  # By row number, without the blank ones.


@dataclass
class Sheet:
    name: str
    readings: list[Lines]  # A CSV file has one for each separator; the one that shows the header counts.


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
    cells: dict[str, tuple[int, Any]]  # By column name: its place and its value.
    problems: Problems

    def where(self, column: str) -> str:
        from openpyxl.utils import get_column_letter

        if column not in self.cells:
            return f"{self.sheet}, row {self.number}"
        return f"{self.sheet}!{get_column_letter(self.cells[column][0] + 1)}{self.number}"

    def has(self, column: str) -> bool:
        return column in self.cells and not _is_blank(self.cells[column][1])

    def read(self, column: str, parse: Callable[[Any], Value]) -> Value | None:
        """None, with a problem noted, if the cell is blank or cannot be read."""
        try:
            if not self.has(column):
                raise ValueError(f"{column.replace('_', ' ')} is blank.")
            if (value := self.cells[column][1]) is _UNCALCULATED:
                raise ValueError("the formula has no stored value. Open the workbook and save it again.")
            return parse(value)
        except ValueError as error:
            self.problems.add(self.where(column), str(error))
            return None


def is_sheets(path: PathLike) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in SUFFIXES


def read_sheets(path: PathLike) -> list[Sheet]:
    path = Path(path)
    if path.suffix.lower() == ".xlsx":
        return _workbook(path)
    files = (
        sorted(each for each in path.iterdir() if each.suffix.lower() == ".csv") if path.is_dir() else [path]
    )
    _check_count(path, len(files), MAX_SHEETS, "CSV files")
    return [_csv(file) for file in files]


def rows_of(
    sheet: Sheet, columns: Mapping[str, Collection[str]], needed: Collection[str], problems: Problems
) -> list[Row]:
    """Those below the first row that heads all the `needed` columns. `columns` gives their other names."""
    names = {alias: name for name, aliases in columns.items() for alias in (name, *aliases)}
    for lines in sheet.readings:
        for top, cells in lines.items():
            heads = [names.get(plain_name(cell)) if isinstance(cell, str) else None for cell in cells]
            if set(needed) <= set(heads):
                for name in {name for name in heads if name and heads.count(name) > 1}:
                    problems.add(f"{sheet.name}, row {top}", f"two columns could be {name}.")
                places = {name: place for place, name in enumerate(heads) if name}
                rows = (
                    Row(
                        sheet.name,
                        number,
                        {name: (at, (line[at:] or [None])[0]) for name, at in places.items()},
                        problems,
                    )
                    for number, line in lines.items()
                    if number > top
                )
                return [row for row in rows if any(map(row.has, places))]
    problems.add(sheet.name, f"no row heads the columns {', '.join(needed)}.")
    return []


def text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def whole_number(value: Any) -> int:
    """Also "+2", "2.0" and a typographic minus."""
    if (match := re.fullmatch(r"([+-]?) ?(\d{1,9})(?:\.0*|,0{1,2})?", text(value).translate(_MINUSES))) is None:
        raise ValueError(f"{text(value)!r:.40} is not a whole number.")
    return int(match[1] + match[2])


def truth(value: Any) -> bool:
    words = {
        "yes": True,
        "y": True,
        "true": True,
        "1": True,
        "no": False,
        "n": False,
        "false": False,
        "0": False,
    }
    if text(value).lower() not in words:
        raise ValueError(f"{text(value)!r:.40} is neither yes nor no.")
    return words[text(value).lower()]


def entries(value: Any) -> list[str]:
    """Of a list with commas, semicolons or line breaks between, or of the word "none"."""
    found = [entry.strip() for entry in re.split(r"[,;\n]", text(value).translate(_MINUSES)) if entry.strip()]
    return [] if [entry.lower() for entry in found] == ["none"] else found


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _check_count(source: object, count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"{source} has more than the limit of {most:,} {things}.")


def _lines(source: str, rows: Iterable[Iterable[Any]]) -> Lines:
    lines: Lines = {}
    for number, row in enumerate(rows, 1):
        if not all(map(_is_blank, cells := list(row))):
            lines[number] = cells
            _check_count(source, len(lines), MAX_ROWS, "rows")
    return lines


def _csv(file: Path) -> Sheet:
    content = read_text(file)
    try:
        readers = (csv.reader(io.StringIO(content, newline=""), delimiter=mark) for mark in ",;\t")
        return Sheet(file.stem, [_lines(str(file), reader) for reader in readers])
    except csv.Error as error:
        raise InputError(f"{file} is not a CSV file: {error}.") from None


def _workbook(path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:  # It never unpacks more than a member declares.
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_count(path, unpacked, MAX_UNPACKED_BYTES, "bytes once unpacked")
        content = path.read_bytes()
        with warnings.catch_warnings(action="ignore"):  # Of formatting that it does not keep.
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False)
            )
            _check_count(path, len(values.worksheets), MAX_SHEETS, "sheets")
            pairs = zip(values.worksheets, formulas.worksheets, strict=True)
            return [
                Sheet(each.title, [_lines(f"{path}: {each.title}", _stored(each, twin))])
                for each, twin in pairs
            ]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except Exception as error:  # openpyxl raises whatever its parsers do.
        raise InputError(f"{path} is not an .xlsx workbook: {error!s:.200}.") from None


def _stored(values: Any, formulas: Any) -> Iterator[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs declare them wrongly.
    for row, sources in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        yield [
            _UNCALCULATED
            if cell.value is None and source.data_type == "f" and cell.data_type != "str"
            else cell.value
            for cell, source in zip(row[:MAX_COLUMNS], sources, strict=False)
        ]
