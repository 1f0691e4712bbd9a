"""Estimates with intervals. The unit is always a game: seats of one game are not independent."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95


class Estimate(TypedDict):
    """Plain JSON. With no games, the figures are None; with one, a mean has no interval."""

    value: float | None
    low: float | None
    high: float | None
    games: int


def rate(happened: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """A share of games, with Wilson's interval. For fractional wins the interval errs on the wide side."""
    values = np.asarray(happened, np.float64)
    games = len(values)
    if games == 0:
        return Estimate(value=None, low=None, high=None, games=0)
    share = float(values.mean())
    low, high = wilson(share, games, confidence)
    return Estimate(value=share, low=low, high=high, games=games)


def wilson(share: float, trials: float, confidence: float = CONFIDENCE) -> tuple[float, float]:
    z = float(special.ndtri(0.5 + confidence / 2))
    centre = (share + z * z / (2 * trials)) / (1 + z * z / trials)
    reach = z * (share * (1 - share) / trials + z * z / (4 * trials**2)) ** 0.5 / (1 + z * z / trials)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def mean(values: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """A mean over games, with Student's interval. For a paired comparison, pass the differences."""
    values = np.asarray(values, np.float64)
    games = len(values)
    if games < 2:
        return Estimate(value=float(values[0]) if games else None, low=None, high=None, games=games)
    centre = float(values.mean())
    reach = float(special.stdtrit(games - 1, 0.5 + confidence / 2) * values.std(ddof=1) / games**0.5)
    return Estimate(value=centre, low=centre - reach, high=centre + reach, games=games)


def ratio(counts: ArrayLike, chances: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """Total count over total chances, where one game may hold several chances (the delta method)."""
    counts, chances = np.asarray(counts, np.float64), np.asarray(chances, np.float64)
    counts, chances = counts[chances > 0], chances[chances > 0]
    if len(counts) == 0:
        return rate([])
    value = counts.sum() / chances.sum()
    if value in (0, 1):  # No spread to measure, yet no certainty either.
        return rate(counts / chances, confidence)
    return mean(value + (counts - value * chances) / chances.mean(), confidence)


def percent(estimate: Estimate, signed: bool = False) -> str:
    """'41.2% (39.1 to 43.4)'."""
    return _written(estimate, 100, "+.1f" if signed else ".1f", "" if signed else "%")


def number(estimate: Estimate, digits: int = 1, signed: bool = False) -> str:
    """'531.2 (530.1 to 532.3)'."""
    return _written(estimate, 1, f"{'+' * signed}.{digits}f", "")


def _written(estimate: Estimate, scale: float, form: str, unit: str) -> str:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    if value is None:
        return "-"
    interval = "" if low is None or high is None else f" ({low * scale:{form}} to {high * scale:{form}})"
    return f"{value * scale:{form}}{unit}{interval}"
