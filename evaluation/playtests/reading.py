"""Reads the games that people played: records from our tables, and score sheets from cardboard."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from commonground.envs.core import sheets
from commonground.envs.core.aec import replay
from commonground.envs.core.cells import entries, is_blank, text, truth, whole_number, word
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.envs.core.headers import OWN_COLUMNS, Heading
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.core.rows import (
    IF_OWN_SHEET,
    Problems,
    Row,
    is_ignored,
    is_own,
    likeliest_header,
    rows_of,
)
from commonground.envs.core.sheets import Sheet
from commonground.evaluation.core.metrics import Description

Ending = Mapping[str, Any]  # What `env.result()` gives, or as much of it as was noted.
_COLOURS = (
    "red",
    "green",
    "blue",
    "yellow",
    "black",
    "white",
    "purple",
    "orange",
    "pink",
    "brown",
    "grey",
    "gray",
)
_HEADINGS = {
    "seats": Heading(
        ("players", "player count", "seat count", "table size", "people", "total players"),
        lambda cell: 1 <= whole_number(cell) <= MAX_SEATS,
    ),
    "scores": Heading(
        ("legacy", "points", "pts", "vp", "cows", "final scores", "final legacy", "legacy scores"),
        lambda cell: len(_numbers(cell)) > 1,
        optional=True,
        several=True,
        parts=("player", "seat", "p", "st", "nd", "rd", "th", *_COLOURS),
    ),
}
_NOT_NOTED = ("-", "?", "n/a", "na")
_FEWEST_TO_BE_A_COPY = 3


class Measure(NamedTuple):
    description: Description  # Its tolerance is the gap within which people and bots count as alike.
    of: Callable[[Ending], float | None]  # None where the ending does not say.


@dataclass(frozen=True)
class ScoreSheet:
    """Besides the seats and the scores."""

    measures: Mapping[str, Measure]
    columns: Mapping[str, Heading]
    read: Callable[[Row, Table], dict[str, Any]]
    check_scores: Callable[[Sequence[int], Table], None]  # Raises ValueError if no game could end so.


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
    sources: dict[str, str] = {}
    for file, needed in _files(paths).items():
        if sheets.is_sheets(file):
            for name, games in _noted(table, options, file, needed, problems):
                same = repr([(each.table.options, each.ending) for each in games])
                if len(games) >= _FEWEST_TO_BE_A_COPY and same in sources:
                    problems.add(name, f"its games are those of {sources[same]}. Give only one of the two.")
                sources[same] = name
                found += games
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
    measures = table.game.require("playtests").measures.values()
    if all(measure.of(each.ending) is None for measure in measures for each in found):
        raise InputError("Those games give no figure. Put their scores under a column headed scores.")
    return found, skipped


def _files(paths: Sequence[PathLike]) -> dict[Path, bool]:
    """Each once, with whether it has to hold games. A folder's .txt may be anything."""
    files = {
        file.resolve(): (file, file == path or file.suffix.lower() != ".txt")
        for path in map(Path, paths)
        for file in (sheets.files_in(path) if path.is_dir() else [path])
        if file == path or file.suffix.lower() == ".json" or sheets.is_sheets(file)
    }
    return dict(files.values())


def _noted(
    table: Table, options: Mapping[str, Any], file: Path, needed: bool, problems: Problems
) -> Iterator[tuple[str, list[Playtest]]]:
    """The games on each sheet, after where that is."""
    form: ScoreSheet = table.game.require("playtests")
    headings = {**_HEADINGS, **form.columns}
    taken = OWN_COLUMNS | {each for name, heading in headings.items() for each in (name, *heading.others)}
    settings = {
        name: truth if isinstance(value, bool) else text
        for name, value in table.options.model_dump().items()
        if isinstance(value, bool | str) and name not in taken
    }
    whole = [sheet for sheet in sheets.read_sheets(file) if not is_ignored(sheet)]
    held = [sheet for sheet in whole if _may_hold_games(sheet, headings)]
    if refused := needed and not held and not all(map(is_own, whole)):
        problems.add(str(file), f"no sheet has games under a column headed seats. {IF_OWN_SHEET}")
    for sheet in whole:
        if sheet in held:
            rows = rows_of(sheet, headings | dict.fromkeys(settings, Heading(optional=True)), problems)
            games = [game for row in rows if (game := _game(row, table, options, settings)) is not None]
            yield f"{file}: {sheet.name}" if len(whole) > 1 else str(file), games
        elif sheet.readings[0].lines and not refused:
            warnings.warn(f"{file}: {sheet.name!r:.60} has no column of seats, and is not read.", stacklevel=4)


def _may_hold_games(sheet: Sheet, headings: Mapping[str, Heading]) -> bool:
    """By its header or, if none of that is known, by a column that could be the seats."""
    named = likeliest_header(sheet, headings)[2]
    if (headed := "seats" in named or len(named) > 1) or is_own(sheet):
        return headed
    for lines in (list(reading.lines.values())[1:] for reading in sheet.readings):
        columns = [[cell for cell in column if not is_blank(cell)] for column in zip_longest(*lines)]
        if len(columns) > 1 and any(map(headings["seats"].fits_most, columns)):
            return True
    return False


def _game(
    row: Row, table: Table, options: Mapping[str, Any], settings: Mapping[str, Callable[[Any], Any]]
) -> Playtest | None:
    form: ScoreSheet = table.game.require("playtests")
    row.cells = {
        name: (at, None if word(cell) in _NOT_NOTED else cell) for name, (at, cell) in row.cells.items()
    }
    own = dict(options)

    def with_option(name: str, parse: Callable[[Any], Any], cell: Any) -> Table:
        changed = table.game.table(table.ruleset, **own | {name: parse(cell)})
        own[name] = parse(cell)
        return changed

    for name in filter(row.has, settings):
        row.read(name, partial(with_option, name, settings[name]))
    if (played_at := row.read("seats", partial(with_option, "players", _seats))) is None:
        return None
    ending = form.read(row, played_at)

    if row.has("scores"):
        ending["scores"] = row.read("scores", partial(_scores, played_at))
    return Playtest(played_at, ending, False)


def _scores(table: Table, cell: Any) -> list[int]:
    if len(scores := _numbers(cell)) != table.players:
        raise ValueError(f"{table.players} seats have {len(scores)} scores.")
    table.game.require("playtests").check_scores(scores, table)
    return scores


def _seats(cell: Any) -> int:
    return whole_number(re.sub(r"(?<=\d)\s*(p|players?|seats?)$", "", word(cell)))


def _numbers(cell: Any) -> list[int]:
    if isinstance(cell, list):
        return [whole_number(each) for each in cell if word(each) not in _NOT_NOTED]
    return [whole_number(each) for entry in entries(cell) for each in entry.replace("/", " ").split()]


def score_measures(points: str, tolerance: float) -> dict[str, Measure]:
    def mean(ending: Ending) -> float | None:
        return sum(scores) / len(scores) if (scores := ending.get("scores")) else None

    def lead(ending: Ending) -> float | None:
        scores = sorted(ending.get("scores") or [])
        return scores[-1] - scores[-2] if len(scores) > 1 else None

    return {
        "score": Measure(
            Description(meaning=f"A seat's {points}", share=False, tolerance=tolerance, headline=True), mean
        ),
        "margin": Measure(
            Description(
                meaning="The best score's lead over the next", share=False, tolerance=tolerance, headline=True
            ),
            lead,
        ),
    }
