"""Reads the games that people played: records from our tables, and score sheets from cardboard."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from commonground.envs.core import sheets
from commonground.envs.core.aec import replay
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.envs.core.sheets import Problems, Row
from commonground.evaluation.core.metrics import Description

Ending = Mapping[str, Any]  # What `env.result()` gives, or as much of it as was noted.
_SCORE_COLUMNS = [f"score_{seat}" for seat in range(1, 7)]
_COLUMNS = {"seats": ("players",), "scores": ("legacy",)} | {
    name: (name.replace("_", ""),) for name in _SCORE_COLUMNS
}


class Measure(NamedTuple):
    description: Description  # Its tolerance is the gap within which people and bots count as alike.
    of: Callable[[Ending], float | None]  # None where the ending does not say.


@dataclass(frozen=True)
class ScoreSheet:
    """Besides the seats and the scores."""

    measures: Mapping[str, Measure]
    columns: Mapping[str, Collection[str]]  # With their other names.
    read: Callable[[Row, Table], dict[str, Any]]


class Playtest(NamedTuple):
    table: Table
    ending: Ending
    recorded: bool


def read_playtests(
    table: Table, options: Mapping[str, Any], paths: Sequence[PathLike]
) -> tuple[list[Playtest], int]:
    """The finished games, and how many records were of another game or unfinished.

    A record says its own table. A row is of `table`'s ruleset and of `options`, with its own seats.
    """
    found: list[Playtest] = []
    problems, skipped, seen = Problems(), 0, set()
    for file in _files(paths):
        if sheets.is_sheets(file):
            found += _noted(table, options, file, problems)
            continue
        try:
            env = replay(file)
        except InputError as error:
            problems.add("", str(error) if str(file) in str(error) else f"{file}: {error}")
            continue
        record = env.record()
        if env.table.game.name != table.game.name or record["result"] is None or repr(record) in seen:
            skipped += 1
        else:
            found.append(Playtest(env.table, record["result"], True))
        seen.add(repr(record))
    problems.raise_any("The playtests' data")
    if not found:
        raise InputError(f"Those files hold no finished game of {table.game.name}.")
    return found, skipped


def _files(paths: Sequence[PathLike]) -> list[Path]:
    files = [
        file
        for path in map(Path, paths)
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file == path
        or (file.suffix.lower() in (".json", *sheets.SUFFIXES) and not file.name.startswith(("~", ".")))
    ]
    return list({file.resolve(): file for file in files}.values())


def _noted(table: Table, options: Mapping[str, Any], file: Path, problems: Problems) -> Iterator[Playtest]:
    form: ScoreSheet = table.game.require("playtests")
    columns = {**_COLUMNS, **form.columns}
    # A workbook may hold other sheets too, so only one that has none of ours is at fault.
    held = [each for each in sheets.read_sheets(file) if sheets.rows_of(each, columns, ["seats"], Problems())]
    if not held:
        problems.add(str(file), "no sheet has games under a column headed seats.")
    for row in (row for sheet in held for row in sheets.rows_of(sheet, columns, ["seats"], problems)):
        own = row.read(
            "seats",
            lambda cell: table.game.table(table.ruleset, **{**options, "players": sheets.whole_number(cell)}),
        )
        if own is not None:
            yield Playtest(own, form.read(row, own) | _scores(row, own.players), False)


def _scores(row: Row, players: int) -> dict[str, Any]:
    if row.has("scores"):
        scores: Any = row.read(
            "scores",
            lambda cell: [
                sheets.whole_number(each)
                for entry in sheets.entries(cell)
                for each in entry.replace("/", " ").split()
            ],
        )
    else:
        scores = [row.read(column, sheets.whole_number) for column in _SCORE_COLUMNS if row.has(column)]
    if scores and len(scores) != players:
        row.problems.add(row.where("scores"), f"{players} seats have {len(scores)} scores.")
    return {"scores": scores} if scores else {}


def score_measures(points: str, tolerance: float) -> dict[str, Measure]:
    def mean(ending: Ending) -> float | None:
        return sum(scores) / len(scores) if (scores := ending.get("scores")) else None

    def lead(ending: Ending) -> float | None:
        scores = sorted(ending.get("scores") or [])
        return scores[-1] - scores[-2] if len(scores) > 1 else None

    return {
        "score": Measure(Description(f"A seat's {points}", False, tolerance, True), mean),
        "margin": Measure(Description("The best score's lead over the next", False, tolerance, True), lead),
    }
