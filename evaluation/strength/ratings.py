"""Ratings from a cross-play table."""

import numpy as np
from scipy.special import logit

from commonground.envs.core.records import Array

ELO_PER_LOGIT = 400 / np.log(10)
_RESAMPLES = 400


def ratings(wins: Array, seed: int = 0) -> tuple[list[dict[str, float]], list[dict[str, float]]]:
    """Elo-scale ratings of the rows and of the columns, each side centred on 0, with 95% intervals.

    `wins[row, column, game]` is the row's win in a game, and a column is strong where rows lose. Game k is
    the same deal in every cell, so the intervals come from resampling deals. The fit is additive in log-odds.
    """
    games = wins.shape[2]
    random = np.random.default_rng(seed)
    draws = [
        np.ones(games),
        *(np.bincount(random.integers(games, size=games), minlength=games) for _ in range(_RESAMPLES)),
    ]
    # Half a win and half a loss keep a cell of all wins, or none, finite.
    odds = ELO_PER_LOGIT * logit((np.stack([wins @ draw for draw in draws]) + 0.5) / (games + 1))
    odds -= odds.mean(axis=(1, 2), keepdims=True)
    return _with_intervals(odds.mean(axis=2)), _with_intervals(-odds.mean(axis=1))


def _with_intervals(samples: Array) -> list[dict[str, float]]:
    lows, highs = np.quantile(samples[1:], [0.025, 0.975], axis=0)
    return [
        {"value": float(value), "low": float(low), "high": float(high)}
        for value, low, high in zip(samples[0], lows, highs, strict=True)
    ]
