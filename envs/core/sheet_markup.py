"""What calamine does not tell of a workbook. It gives a broken formula as a blank, and no merges of an .ods."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

from commonground.envs.core.cells import Unreadable

Place = tuple[int, int]  # Row and column, from 0.
_UNCALCULATED = Unreadable("the formula has no stored value. Open the workbook and save it again.")
_BROKEN = Unreadable("it holds an error, such as #REF!, in place of a value.")
_MOST_REPEATS = 5000
_TIME_TO_WRITE = timedelta(seconds=10)


@dataclass
class Markup:
    unreadable: dict[Place, Unreadable] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    end: Place = (0, 0)  # The last row and the last column that hold anything.

    def reach(self, row: int, column: int) -> None:
        self.end = max(self.end[0], row), max(self.end[1], column)


def markup_of(content: bytes) -> dict[str, Markup]:
    """By the name of each sheet."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return _xls(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return _ods(archive) if "content.xml" in archive.namelist() else _xlsx(archive)


def was_never_edited(properties: Any) -> bool:
    """Of a workbook that release 1 wrote. It did so with openpyxl, and no later one does."""
    created, modified = properties.created, properties.modified
    if properties.creator != "openpyxl" or properties.last_modified_by or not (created and modified):
        return False
    return bool(abs(modified.replace(tzinfo=None) - created.replace(tzinfo=None)) < _TIME_TO_WRITE)


def _xls(content: bytes) -> dict[str, Markup]:
    import xlrd

    found: dict[str, Markup] = {}
    for sheet in xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True).sheets():
        markup = found[sheet.name] = Markup(end=(sheet.nrows - 1, sheet.ncols - 1))
        for row in range(sheet.nrows):
            for column, kind in enumerate(sheet.row_types(row)):
                if kind == xlrd.XL_CELL_ERROR:
                    markup.unreadable[row, column] = _BROKEN
    return found


def _xlsx(archive: zipfile.ZipFile) -> dict[str, Markup]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    targets = {each.get("Id"): each.attrib["Target"] for each in _part(archive, "xl/_rels/workbook.xml.rels")}
    found: dict[str, Markup] = {}
    for sheet in _part(archive, "xl/workbook.xml").iterfind(".//{*}sheet"):
        markup = found[sheet.attrib["name"]] = Markup()
        cells = _part(archive, "xl/" + re.sub(r"^/?xl/", "", targets[_attributes(sheet)["id"]]))
        row = 0
        for line in cells.iterfind("{*}sheetData/{*}row"):
            row, column = int(line.get("r", row + 1)), 0
            for cell in line:
                column = xl_cell_to_rowcol(cell.attrib["r"])[1] + 1 if "r" in cell.attrib else column + 1
                if len(cell):
                    markup.reach(row - 1, column - 1)
                if cell.get("t") == "e":
                    markup.unreadable[row - 1, column - 1] = _BROKEN
                elif cell.find("{*}f") is not None and not cell.findtext("{*}v") and cell.get("t") != "str":
                    markup.unreadable[row - 1, column - 1] = _UNCALCULATED
    return found


def _ods(archive: zipfile.ZipFile) -> dict[str, Markup]:
    found: dict[str, Markup] = {}
    for sheet in _part(archive, "content.xml").iterfind(".//{*}spreadsheet/{*}table"):
        markup = found[_attributes(sheet)["name"]] = Markup()
        row = 0
        for line in sheet.iterfind(".//{*}table-row"):
            column, rows = 0, int(_attributes(line).get("number-rows-repeated", 1))
            for cell in line:
                own = _attributes(cell)
                columns = int(own.get("number-columns-repeated", 1))
                tall, wide = (int(own.get(f"number-{each}-spanned", 1)) for each in ("rows", "columns"))
                if tall * wide > 1:
                    markup.merges.append(((row, column), (row + tall - 1, column + wide - 1)))
                if "value-type" in own:
                    markup.reach(row + rows - 1, column + columns - 1)
                if own.get("value-type") == "error":  # LibreOffice's own attribute, which comes last.
                    for repeat in range(min(rows * columns, _MOST_REPEATS)):
                        markup.unreadable[row + repeat // columns, column + repeat % columns] = _BROKEN
                column += columns
            row += rows
    return found


def _part(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(name))


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
