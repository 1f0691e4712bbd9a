"""Ratings from a cross-play table."""

import numpy as np
from scipy.special import expit

from commonground.envs.core.records import Array
from commonground.evaluation.core.figures import Estimate

ELO_PER_LOGIT = 400 / np.log(10)
_RESAMPLES, _STEPS = 400, 25


def ratings(wins: Array, seed: int = 0) -> tuple[list[Estimate], list[Estimate]]:
    """Elo-scale ratings of the rows and of the columns, each side centred on 0, with 95% intervals.

    `wins[row, column, game]` is the row's win in a game, and a column is strong where rows lose. Game k is
    the same deal in every cell, so the intervals come from reweighting deals (the Bayesian bootstrap).
    """
    games = wins.shape[2]
    random = np.random.default_rng(seed)
    # Half a win and half a loss keep a bot that always wins, or never, finite. Drawn, they keep it uncertain.
    rates = [(wins.sum(axis=2) + 0.5) / (games + 1)]
    for _ in range(_RESAMPLES):
        weights, (won, lost) = random.exponential(size=(games,)), random.gamma(0.5, size=(2, *wins.shape[:2]))
        rates.append((wins @ weights + won) / (weights.sum() + won + lost))
    rows, columns = _bradley_terry(np.stack(rates))
    return _with_intervals(rows, games), _with_intervals(columns, games)


def _bradley_terry(rates: Array) -> tuple[Array, Array]:
    """The likeliest strengths for [sample, row, column] win rates, by Newton's method.

    Unlike a mean of log-odds, it gives a cell near 0 or 100% almost no weight.
    """
    samples, rows, columns = rates.shape
    design = np.hstack([np.repeat(np.eye(rows), columns, 0), -np.tile(np.eye(columns), (rows, 1))])
    strengths = np.zeros((samples, rows + columns))
    for _ in range(_STEPS):
        chances = expit(strengths @ design.T)
        slope = (rates.reshape(samples, -1) - chances) @ design
        curvature = (design.T * (chances * (1 - chances))[:, None]) @ design + 1e-9 * np.eye(rows + columns)
        strengths += np.linalg.solve(curvature, slope[..., None])[..., 0].clip(-1, 1)
    of_rows, of_columns = (
        ELO_PER_LOGIT * (side - side.mean(1, keepdims=True)) for side in np.split(strengths, [rows], 1)
    )
    return of_rows, of_columns


def _with_intervals(samples: Array, games: int) -> list[Estimate]:
    lows, highs = np.quantile(samples[1:], [0.025, 0.975], axis=0)
    return [Estimate(value, low, high, games) for value, low, high in zip(samples[0], lows, highs, strict=True)]
