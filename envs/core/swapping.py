"""Replacing several files of a folder as one step."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import write_atomically

_PLAN = "plan.json"


@contextmanager
def swapping(folder: Path, name: str, leaving: Callable[[list[Path]], Iterable[Path]]) -> Iterator[Path]:
    """A hidden folder to write in. Its files then enter `folder`, once all the old ones have left.

    `leaving` is told where they will go, and gives what must leave or raises. After an error the old files are
    back. After a kill among the renames, `finish_swaps` under the same `name` makes the rest of them.
    """
    work = folder / f".{name}.{os.getpid()}.swap"
    try:
        finish_swaps(folder, name)
        shutil.rmtree(work, ignore_errors=True)
        for side in ("old", "new"):
            (work / side).mkdir(parents=True)
        yield work / "new"
        (work / "old").stat()  # It is gone if another command has swapped meanwhile, and taken our draft.
        new = sorted(path.relative_to(work / "new") for path in (work / "new").rglob("*") if path.is_file())
        old = sorted({path.relative_to(folder) for path in leaving([folder / each for each in new])})
        write_atomically(work / _PLAN, json.dumps([list(map(str, old)), list(map(str, new))]))
        _move(folder, work)
        for killed in _swaps(folder, name):
            shutil.rmtree(killed, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {os.strerror(error.errno) if error.errno else error}."
        ) from None
    except InputError as error:
        raise InputError(str(error).replace(str(work / "new"), str(folder))) from None
    finally:
        if not (work / _PLAN).exists():
            shutil.rmtree(work, ignore_errors=True)


def finish_swaps(folder: Path, name: str) -> None:
    for work in _swaps(folder, name):
        if (work / _PLAN).exists():
            _move(folder, work)
            shutil.rmtree(work, ignore_errors=True)


def _swaps(folder: Path, name: str) -> list[Path]:
    return list(folder.glob(f".{escape(name)}.*.swap"))


def _move(folder: Path, work: Path) -> None:
    old, new = json.loads((work / _PLAN).read_bytes())
    if any(Path(each).anchor or ".." in Path(each).parts for each in old + new):
        raise InputError(f"{work} is damaged. Delete it.")
    moves = [(folder / each, work / "old" / each) for each in old]
    moves += [(work / "new" / each, folder / each) for each in new]
    made = []
    try:
        for source, target in moves:
            if os.path.lexists(source) and not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                made.append((source, target))
                source.replace(target)
    except BaseException:
        for source, target in reversed(made):
            if os.path.lexists(target):
                target.replace(source)
        if not any(os.path.lexists(work / "old" / each) for each in old):
            (work / _PLAN).unlink()
        raise
    (work / _PLAN).unlink()
    for emptied in sorted({parent for each in old for parent in Path(each).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
