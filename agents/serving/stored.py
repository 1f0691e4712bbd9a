"""The web table's games on disk. A file gives away every secret, so only the server's user may read it."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import read_json, write_atomically

_log = logging.getLogger(__name__)


class Stored(BaseModel):
    """Version 1 has neither `notices` nor `dismissed`, and version 2 no `skill`."""

    format: Literal["commonground-table"] = "commonground-table"
    version: Literal[1, 2, 3] = 3
    record: dict[str, Any]
    bot: str
    skill: str | None = None  # Of every bot. With none, each has what its seat was dealt.
    host: int
    seats: dict[str, int]  # By the hash of a person's key.
    invitations: dict[str, int]  # Each is exchanged once for a key, so the host never holds a guest's.
    seeded: bool
    touched: float
    saved: bool = False  # Whether the finished game's record has been written.
    notices: list[str] = []  # Seats that have changed hands, which everyone is told.
    dismissed: dict[str, str] = {}  # By the hash of a key that holds a seat no longer: why not.


def read_stored(file: Path) -> Stored:
    stored = validated(Stored, read_json(file), str(file))
    stored.version = 3
    return stored


def write_stored(file: Path, stored: Stored) -> bool:
    return written(lambda: write_atomically(file, stored.model_dump_json(), private=True))


def stored_in(folder: Path) -> dict[Path, Stored]:
    """Also closes to other users what an earlier release left open. A file that cannot be read stays."""
    files, found = sorted(folder.glob("*.json")), {}
    for path in [folder, *files] if folder.is_dir() else ():
        try:
            path.chmod(0o700 if path.is_dir() else 0o600)
        except OSError as error:
            _log.warning("Cannot make %s private: %s.", path, error.strerror)
    for file in files:
        try:
            found[file] = read_stored(file)
        except InputError as error:
            _log.warning("%s", error)
    return found


def written(write: Callable[[], None]) -> bool:
    """A full disk must not stop the game, and the players can still download its record."""
    try:
        write()
    except InputError as error:
        _log.warning("%s", error)
        return False
    return True
