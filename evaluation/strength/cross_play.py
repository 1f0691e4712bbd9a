"""`tournament`: every bot against every other on the same deals, with ratings by role."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np

from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names
from commonground.agents.match import Failure, Played, check_game_count
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.figures import Estimate, number, percent
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.report import Grid, Report, interval_chart
from commonground.evaluation.scoring.pooling import by_deal
from commonground.evaluation.scoring.ratings import ratings
from commonground.evaluation.scoring.scenarios import Scenario
from commonground.evaluation.scoring.scorer import Scorecard, Scorer
from commonground.evaluation.scoring.scores import WINS
from commonground.evaluation.strength.reports import plain_report

_SCORES = (replace(WINS, name="row"), replace(WINS, name="column", of_the_others=True))


class Tournament(Scorecard):
    format: str = "commonground-tournament"
    options: dict[str, Any]
    ruleset_hash: str
    seed: int
    bots: list[str]
    wins: dict[str, list[list[Estimate]]]  # By role, row and column.
    ratings: dict[str, dict[str, Estimate]]
    same_as: dict[str, dict[str, str]]  # By role: bots that played every game as an earlier one did.


def default_entrants(game: Game) -> list[str]:
    """The champion, the scripted styles of the game's league, and random play."""
    styles = game.hints.config.get("league", {}).get("styles", {})
    wanted = dict.fromkeys([DEFAULT_BOT, *chain(*styles.values()), "random"])
    return [name for name in wanted if name in bot_names(game)]


def tournament(
    table: Table,
    bots: Sequence[BotSource],
    games: int = 2000,
    seed: int | None = None,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Tournament, list[Failure]]:
    """The cross-play tables and ratings, and the games that a bot stopped by failing, which it lost.

    With a hidden role, the row plays it and the column plays all the other seats, and only deals that
    seat it count. Otherwise the row takes one seat among copies of the column.

    Args:
        table: The game with its options and ruleset.
        bots: Two or more. "panel" enters each of its members.
        games: For each pairing.
        seed: Makes the result repeatable.
        out: A folder for report.html and report.json.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        executor: Your own, in place of either.
        progress: Is told the work done and its total.
    """
    check_game_count(games)
    scorer = Scorer("tournament", table, out, overwrite, workers, scheduler, progress, executor)
    seed, crowd, lone = scorer.seed(seed), table.game.roles[0], table.game.roles[-1]
    players = scorer.enter(bots, seed)
    names = [player.name for player in players]
    if len(set(names)) < max(2, len(names)):
        raise InputError("A tournament needs two or more bots, each named once.")
    pairing = partial(Scenario, table, lone, scores=_SCORES, games=games, seed=seed, alone=True, rows=_endings)
    pairings = [[pairing(row, column) for column in players] for row in players]
    played = scorer.play(chain(*pairings), games=games, seed=seed)
    cells = [[played[each] for each in row] for row in pairings]
    if not cells[0][0]["row"].games:
        raise InputError(f"No {lone} was seated in these games, so there is nothing to rate.")

    rows, columns = _first_alike(cells), _first_alike(list(zip(*cells, strict=True)))
    if scorer.failed_games:  # Bots that failed in the same games are not thereby alike.
        rows = columns = list(range(len(names)))
    sides = {lone: "row"} | ({crowd: "column"} if crowd != lone else {})
    result = Tournament(
        **scorer.record(),
        options=table.options.model_dump(),
        ruleset_hash=table.ruleset.fingerprint,
        seed=seed,
        bots=names,
        wins={role: [[each[side].estimate() for each in row] for row in cells] for role, side in sides.items()},
        ratings={
            role: dict(zip(names, _rated(cells, side, rows, columns, seed), strict=True))
            for role, side in sides.items()
        },
        same_as={
            role: {
                name: names[first] for name, first in zip(names, firsts, strict=True) if name != names[first]
            }
            for role, firsts in ((crowd, columns), (lone, rows))
        },
    )
    return scorer.publish(_report(table, result)), scorer.failures


def _endings(played: Played) -> dict[str, Array]:
    """A checksum of the games that seat the last role."""
    seated = (played.games.roles == len(played.games.table.game.roles) - 1).any(axis=1)
    states = played.games.states["public"]
    return {"endings": np.array([crc32(states[row].tobytes()) for row in np.flatnonzero(seated)], np.int64)}


def _first_alike(lines: Sequence[Sequence[Figures]]) -> list[int]:
    """For each row or column, the first whose games all ended as its own did."""
    endings = [[cell.rows()["endings"].tobytes() for cell in line] for line in lines]
    return list(map(endings.index, endings))


def _rated(
    cells: list[list[Figures]], side: str, rows: list[int], columns: list[int], seed: int
) -> list[Estimate]:
    """A style that several bots share counts once."""
    own_rows, own_columns = sorted(set(rows)), sorted(set(columns))
    wins = np.array([[by_deal(cells[row][column], side) for column in own_columns] for row in own_rows])
    wins = wins[..., ~np.isnan(wins[0, 0])]
    of_rows, of_columns = ratings(wins if side == "row" else 1 - wins, seed)
    if side == "row":
        return [of_rows[own_rows.index(first)] for first in rows]
    return [of_columns[own_columns.index(first)] for first in columns]


def _report(table: Table, result: Tournament) -> Report[Tournament]:
    bots, (lone, *others) = result.bots, result.wins
    sides = (
        f"row as the {lone}, column as the {others[0]}s" if others else "row in one seat, column in the others"
    )

    def distinct(role: str) -> dict[int, str]:
        """Bots that play a role alike are listed as one."""
        same = result.same_as[role]
        return {
            index: " = ".join([bot, *(other for other, first in same.items() if first == bot)])
            for index, bot in enumerate(bots)
            if bot not in same
        }

    def ranked(role: str) -> dict[str, Estimate]:
        named = [(name, result.ratings[role][bots[index]]) for index, name in distinct(role).items()]
        return dict(sorted(named, key=lambda each: -each[1]["value"]))

    rows, columns = distinct(lone), distinct([lone, *others][-1])
    grids = [
        Grid(
            f"Wins of the {role} ({sides})",
            ["", *columns.values()],
            [[name, *(percent(cells[row][column]) for column in columns)] for row, name in rows.items()],
        )
        for role, cells in result.wins.items()
    ]
    rankings = {f"Ratings as a {role}": ranked(role) for role in result.ratings}
    grids += [
        Grid(title, ["bot", "Elo"], [[name, number(elo, 0, True)] for name, elo in elos.items()])
        for title, elos in rankings.items()
    ]
    charts = [
        interval_chart(title, list(elos), {"": list(elos.values())}, "Elo", scale=1, reference=0)
        for title, elos in rankings.items()
    ]
    summary = f"Each cell counts {result.wins[lone][0][0].games:,} games, with 95% intervals."
    return plain_report("Tournament", table, result, [summary], grids, charts)
