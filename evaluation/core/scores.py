"""How one bot of a lineup fares, game by game."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Measured, Played, measure_games
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array


def seat_scores(
    table: Table, lineup: Lineup, role: str, games: int, seed: int, executor: Executor | None = None
) -> Measured:
    """Columns "win" and "reward": the means over the seats of the role's first bot, in games where it sat."""
    scores = measure_games(
        table, lineup, games, seed, partial(bot_scores, lineup.index(role)), executor=executor
    )
    seated = scores.columns.pop("seated")
    return Measured({name: column[seated] for name, column in scores.columns.items()}, scores.failures)


def paired_gain(after: Measured, before: Measured, column: str) -> Array:
    """`after` less `before`, in each game that both have."""
    _, rows_after, rows_before = np.intersect1d(after["number"], before["number"], return_indices=True)
    gains: Array = after[column][rows_after].astype(np.float64) - before[column][rows_before]
    return gains


def bot_scores(bot: int, played: Played) -> dict[str, Array]:
    seats = played.seating == bot
    count = np.maximum(seats.sum(axis=1), 1)
    return {
        "seated": seats.any(axis=1),
        "win": (played.games.wins * seats).sum(axis=1) / count,
        "reward": (played.games.rewards * seats).sum(axis=1) / count,
    }
