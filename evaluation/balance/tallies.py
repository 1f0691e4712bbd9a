"""Running sums from which a figure and its interval follow, so that memory does not grow with the games.

Every figure is a total count over total chances. A game may hold several chances (its seats, its votes),
and those are not independent, so the spread is always taken between games.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from commonground.envs.core.records import Array
from commonground.evaluation.statistics import CONFIDENCE, Estimate, number, percent, rate, wilson

_COUNT, _CHANCES, _GAME = range(3)


@dataclass(frozen=True)
class Tally:
    """One figure, or an array of them that can be indexed. Tallies of different games add up."""

    products: Array  # [..., 3, 3]: sums over games of the products of count, chances and "had a chance".
    is_share: bool
    least: float = -math.inf  # Where a mean's interval stops.

    def __add__(self, other: "Tally") -> "Tally":
        return replace(self, products=self.products + other.products)

    def __getitem__(self, index: Any) -> "Tally":
        return replace(self, products=self.products[index])

    def __len__(self) -> int:
        return len(self.products)

    @property
    def games(self) -> int:
        return int(self.products[_GAME, _GAME])

    def estimate(self, confidence: float = CONFIDENCE) -> Estimate:
        games = self.games
        if games == 0:
            return rate([])
        chances = float(self.products[_CHANCES, _GAME])
        value = float(self.products[_COUNT, _GAME]) / chances
        slopes = _slopes(self.products)
        variance = max(0.0, float(slopes @ self.products @ slopes))
        if self.is_share:
            # Worth as many independent trials as would spread this much, and never more than there were.
            trials = min(chances, value * (1 - value) / variance) if variance > 1e-15 else games
            low, high = wilson(value, trials, confidence)
            return Estimate(value=value, low=low, high=high, games=games)
        if games == 1:
            return Estimate(value=value, low=None, high=None, games=1)
        reach = (
            float(special.stdtrit(games - 1, 0.5 + confidence / 2)) * (variance * games / (games - 1)) ** 0.5
        )
        return Estimate(value=value, low=max(self.least, value - reach), high=value + reach, games=games)

    def estimates(self) -> list[Estimate]:
        return [self[index].estimate() for index in range(len(self))]

    def __str__(self) -> str:
        estimate = self.estimate()
        if self.is_share:
            return percent(estimate)
        return number(estimate, 2 if abs(estimate["value"] or 0) < 10 else 1)


@dataclass(frozen=True)
class Contrast:
    """Two shares from the same games, and the first less the second."""

    products: Array  # [..., 6, 6]: as a Tally's, for both at once.

    def __add__(self, other: "Contrast") -> "Contrast":
        return Contrast(self.products + other.products)

    def __getitem__(self, index: Any) -> "Contrast":
        return Contrast(self.products[index])

    @property
    def first(self) -> Tally:
        return Tally(self.products[..., :3, :3], True)

    @property
    def second(self) -> Tally:
        return Tally(self.products[..., 3:, 3:], True)

    def estimate(self, confidence: float = CONFIDENCE) -> Estimate:
        correlation = 0.0
        if self.first.games and self.second.games:
            slopes = np.zeros((2, 6))
            slopes[0, :3], slopes[1, 3:] = _slopes(self.first.products), _slopes(self.second.products)
            (first, shared), (_, second) = slopes @ self.products @ slopes.T
            if min(first, second) > 1e-15:
                correlation = float(shared / (first * second) ** 0.5)
        return difference(self.first, self.second, confidence, correlation)

    def estimates(self) -> list[Estimate]:
        return [self[index].estimate() for index in range(len(self.products))]

    def __str__(self) -> str:
        return percent(self.estimate(), signed=True)


def shares(counts: ArrayLike, chances: ArrayLike = 1) -> Tally:
    """From arrays [game, ...]. Where a game has no chances, its count is ignored."""
    return Tally(_products(_columns(counts, chances)), True)


def share_of(count: int, games: int) -> Tally:
    """Of games in which something either happened or did not."""
    return Tally(np.array([[count] * 3, [count, games, games], [count, games, games]], np.float64), True)


def means(totals: ArrayLike, chances: ArrayLike = 1) -> Tally:
    return Tally(_products(_columns(totals, chances)), False)


def mean_counts(counts: ArrayLike, chances: ArrayLike = 1) -> Tally:
    """Means of what cannot be negative."""
    return replace(means(counts, chances), least=0.0)


def contrast(counts: ArrayLike, chances: ArrayLike, other_counts: ArrayLike, others: ArrayLike) -> Contrast:
    return Contrast(_products(_columns(counts, chances) + _columns(other_counts, others)))


def with_and_without(happened: Array, present: Array, counted: Any = True) -> Contrast:
    """How often something happened in the counted games where each thing was present, and in the rest."""
    return contrast(happened, present & counted, happened, ~present & counted)


def difference(first: Tally, second: Tally, confidence: float = CONFIDENCE, correlation: float = 0) -> Estimate:
    """`first` less `second`, by Newcombe's joining of their intervals, which holds near 0% and 100% too."""
    one, other = first.estimate(confidence), second.estimate(confidence)
    games = min(one["games"], other["games"])
    figures = np.array([(each["low"], each["value"], each["high"]) for each in (one, other)], np.float64)
    if np.isnan(figures).any():
        return Estimate(value=None, low=None, high=None, games=games)
    (down, up), (other_down, other_up) = np.diff(figures).tolist()

    def joined(a: float, b: float) -> float:
        return float(max(0.0, a * a + b * b - 2 * correlation * a * b) ** 0.5)

    value = float(figures[0, 1] - figures[1, 1])
    low, high = value - joined(down, other_up), value + joined(up, other_down)
    return Estimate(value=value, low=low, high=high, games=games)


def counts_by(shape: tuple[int, ...], *indices: Array) -> Array:
    """How often each combination of the indices occurs."""
    cells = np.ravel(np.ravel_multi_index(indices, shape))
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)


def _columns(counts: ArrayLike, chances: ArrayLike) -> list[Array]:
    had = np.asarray(chances) > 0
    return [np.asarray(counts) * had, np.asarray(chances), had]


def _products(columns: list[Array]) -> Array:
    stacked = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float64)
    products: Array = np.einsum("g...i,g...j->...ij", stacked, stacked)
    return products


def _slopes(products: Array) -> Array:
    """How count over chances moves with each of the three sums (the delta method)."""
    count, chances = products[_COUNT, _GAME], products[_CHANCES, _GAME]
    return np.array([1 / chances, -count / chances**2, 0])
