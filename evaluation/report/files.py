"""The data files that go beside a report."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, write_atomically


def prepare_folder(folder: PathLike) -> Path:
    """Call before long work, so that a folder that cannot be written is refused at once."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    return Path(folder)


def write_json(path: PathLike, document: Any) -> None:
    write_atomically(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """None is an empty cell. The byte order mark makes Excel read the file as UTF-8."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, encoding="utf-8-sig", newline="", write_through=True) as text:
        writer = csv.writer(text)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)
        write_atomically(path, content.getvalue())


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r")):
        return "'" + cell
    return cell
