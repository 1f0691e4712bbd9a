"""How one bot of a lineup fares, game by game. These scripts' bots never fail."""

from functools import partial

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Match, Measured, Played, play_match
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array


def seat_scores(table: Table, lineup: Lineup, role: str, games: int, seed: int) -> Measured:
    """Columns "win" and "reward": the means over the seats of the role's first bot, in games where it sat."""
    scores = play_match(Match(table, lineup, games, seed, partial(_scores, lineup.index(role))))
    assert not scores.failures, scores.failures[0].reason
    return Measured({name: column[scores["seats"] > 0] for name, column in scores.columns.items()}, [])


def paired_gain(after: Measured, before: Measured, column: str) -> Array:
    """`after` less `before`, in each game that both have."""
    _, rows_after, rows_before = np.intersect1d(after["number"], before["number"], return_indices=True)
    gains: Array = after[column][rows_after] - before[column][rows_before]
    return gains


def _scores(bot: int, played: Played) -> dict[str, Array]:
    own = played.seating == bot
    parts = own / np.maximum(own.sum(axis=1, keepdims=True), 1)
    win, reward = ((each * parts).sum(axis=1) for each in (played.games.wins, played.games.rewards))
    return {"seats": own.sum(axis=1), "win": win, "reward": reward}
