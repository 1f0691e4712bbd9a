"""The data files that go beside a report."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

from commonground.envs.core.files import PathLike, write_atomically


def json_text(document: Any) -> str:
    return json.dumps(document, indent=2, allow_nan=False, default=dict) + "\n"


def plain_json(document: Any) -> Any:
    """As it would be read back."""
    return json.loads(json_text(document))


def write_json(path: PathLike, document: Any) -> None:
    write_atomically(path, json_text(document))


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """None is an empty cell. The byte order mark makes Excel read the file as UTF-8."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, encoding="utf-8-sig", newline="", write_through=True) as text:
        writer = csv.writer(text)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)
        return content.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r")):
        return "'" + cell
    return cell
