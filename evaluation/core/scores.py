"""How one bot of a lineup fares, game by game. A game that it fails in is its loss, so failing never pays."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Measured, Played, measure_games
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array

MISSED = "missed a move"  # A column: games played on, though a bot named no move and had one made for it.


def seat_scores(
    table: Table, lineup: Lineup, role: str, games: int, seed: int, executor: Executor | None = None
) -> Measured:
    """Columns "win" and "reward": the means over the seats of the role's first bot, in games where it sat."""
    scores = measure_games(
        table, lineup, games, seed, partial(bot_scores, lineup.index(role)), executor=executor
    )
    seated = scores.columns.pop("seated") & ~np.isnan(scores["win"])
    return Measured({name: column[seated] for name, column in scores.columns.items()}, scores.failures)


def paired_gain(after: Measured, before: Measured, column: str) -> Array:
    """`after` less `before`, in each game that both have."""
    _, rows_after, rows_before = np.intersect1d(after["number"], before["number"], return_indices=True)
    gains: Array = after[column][rows_after].astype(np.float64) - before[column][rows_before]
    return gains


def bot_scores(bot: int, played: Played) -> dict[str, Array]:
    """For every deal. Both scores are 0 where it failed, and NaN where another bot stopped the game."""
    seats, held = played.seating == bot, played.dealt.seating == bot
    count = np.maximum(seats.sum(axis=1), 1)
    scores = {
        "win": (played.games.wins * seats).sum(axis=1) / count,
        "reward": (played.games.rewards * seats).sum(axis=1) / count,
    }
    columns = for_every_deal(played, scores)
    for name in scores:
        columns[name][failed_in(played, held)] = 0
    return columns | {"seated": held.any(axis=1)}


def for_every_deal(played: Played, columns: Mapping[str, Array]) -> dict[str, Array]:
    """With a row of NaN for each game that was stopped, and the column `MISSED`."""
    whole, finished = {}, ~stopped(played)
    for name, column in columns.items():
        whole[name] = np.full((len(finished), *column.shape[1:]), np.nan)
        whole[name][finished] = column
    return whole | {"number": played.dealt.numbers, MISSED: failed_in(played) & finished}


def missed(played: Played) -> dict[str, Array]:
    """The column `MISSED`, for the finished games."""
    return {MISSED: failed_in(played)[~stopped(played)]}


def stopped(played: Played) -> Array:
    """By deal."""
    return ~np.isin(played.dealt.numbers, played.numbers)


def failed_in(played: Played, seats: Array | bool = True) -> Array:
    """By deal: whether a bot failed in any of the seats that are marked by [deal, seat]."""
    return np.asarray((played.dealt.failed & seats).any(axis=1))


def with_forfeits(played: Played, wins: Array, own: Array | bool) -> Array:
    """A side's wins in the finished games, as its wins in every deal. `own` marks the seats that its bot held.

    It loses where it failed. Where another bot stopped the game it wins, or that bot could deny it its wins.
    """
    whole = np.ones(len(played.dealt.numbers))
    whole[~stopped(played)] = wins
    whole[failed_in(played, own)] = 0
    return whole


def games_failed(measured: Measured) -> int:
    """Of a match that has the column `MISSED`."""
    return len(measured.failures) + int(np.nansum(measured[MISSED]))
