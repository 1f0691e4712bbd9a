"""Every bot against every other on the same deals, with ratings by role."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain, product
from typing import Any
from zlib import crc32

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names, load_bot
from commonground.agents.match import Failure, Match, Played, play_matches
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.estimates import rate
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.scores import for_every_deal, games_failed, with_forfeits
from commonground.evaluation.report import Document
from commonground.evaluation.strength.ratings import ratings


class Tournament(Document):
    format: str = "commonground-tournament"
    version: int = 1
    game: str
    options: dict[str, Any]
    ruleset_hash: str
    seed: int
    bots: list[str]
    wins: dict[str, list[list[Estimate]]]  # By role, row and column.
    ratings: dict[str, dict[str, Any]]
    same_as: dict[str, dict[str, str]]  # By role: bots that played every game as an earlier one did.
    failed_games: int
    models: dict[str, Any]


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
    executor: Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> tuple[Tournament, list[Failure]]:
    """The cross-play tables and ratings, and the games that a bot stopped by failing, which it lost.

    With a hidden role, the row plays it and the column plays all the other seats, and only deals that
    seat it count. Otherwise the row takes one seat among copies of the column.

    Args:
        table: The game with its options and ruleset.
        bots: Two or more.
        games: For each pairing.
        seed: Makes the result repeatable.
        executor: Where the games are played; in this process by default.
        progress: Is told each number of games that has been played.
    """
    game, seed = table.game, checked_seed(seed)
    names = [load_bot(game, bot).name for bot in bots]
    if len(set(names)) < max(2, len(names)):
        raise InputError("A tournament needs two or more bots, each named once.")
    crowd, lone = game.roles[0], game.roles[-1]
    matches = []
    for (row, row_name), (column, column_name) in product(zip(bots, names, strict=True), repeat=2):
        lineup = Lineup(game, column, **{lone: [row, column]})
        measure = partial(_wins, lineup.index(lone), row_name == column_name)
        matches.append(Match(table, lineup, games, seed, measure))
    cells = list(play_matches(matches, executor, progress))
    if not cells[0]["seated"].any():
        raise InputError(f"No {lone} was seated in these games, so there is nothing to rate.")
    counted = [{key: column[cell["seated"]] for key, column in cell.columns.items()} for cell in cells]
    failed = sum(map(games_failed, cells))
    failures = [failure for cell in cells for failure in cell.failures]

    table_of = np.array([hash(cell["ending"].tobytes()) for cell in counted]).reshape(len(bots), len(bots))
    firsts = {role: _first_alike(lines) for role, lines in ((crowd, table_of.T), (lone, table_of))}
    if failed:  # Bots that failed in the same games are not thereby alike.
        firsts = {role: list(range(len(bots))) for role in firsts}

    def grid(side: str) -> list[list[Any]]:
        estimates = [rate(cell[side]) for cell in counted]
        return [estimates[start : start + len(bots)] for start in range(0, len(cells), len(bots))]

    def rated(side: str, axis: int) -> dict[str, Any]:
        wins = np.stack([cell[side] for cell in counted]).reshape(len(bots), len(bots), -1)
        rows, columns = (sorted(set(firsts[role])) for role in (lone, crowd))
        wins = wins[np.ix_(rows, columns)]  # A style that several bots share counts once.
        found = dict(zip((rows, columns)[axis], ratings(1 - wins if axis else wins, seed)[axis], strict=True))
        return {name: found[first] for name, first in zip(names, firsts[(lone, crowd)[axis]], strict=True)}

    report = Tournament(
        game=game.name,
        options=table.options.model_dump(),
        ruleset_hash=table.ruleset.fingerprint,
        seed=seed,
        bots=names,
        wins={lone: grid("row")} | ({crowd: grid("column")} if crowd != lone else {}),
        ratings={lone: rated("row", 0)} | ({crowd: rated("column", 1)} if crowd != lone else {}),
        same_as={
            role: {name: names[first] for name, first in zip(names, own, strict=True) if name != names[first]}
            for role, own in firsts.items()
        },
        failed_games=failed,
        models=conditions_of(bots),
    )
    return report, failures


def _first_alike(lines: Array) -> list[int]:
    return [lines.tolist().index(line) for line in lines.tolist()]


def _wins(row_bot: int, plays_itself: bool, played: Played) -> dict[str, Array]:
    """A bot that plays itself loses on both sides by failing on either, or it could hand itself a win."""
    row, wins = played.seating == row_bot, played.games.wins
    column, held = (played.seating >= 0) & ~row, played.dealt.seating == row_bot
    endings = np.array([crc32(public.tobytes()) for public in played.games.states["public"]], np.int64)
    of_column = (wins * column).sum(axis=1) / np.maximum(column.sum(axis=1), 1)
    return for_every_deal(played, {"ending": endings}) | {
        "seated": held.any(axis=1),
        "row": with_forfeits(played, (wins * row).sum(axis=1), held | plays_itself),
        "column": with_forfeits(played, of_column, ~held | plays_itself),
    }
