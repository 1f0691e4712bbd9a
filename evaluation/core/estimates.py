"""The one estimator. Every figure is a total count over total chances, and is kept as running sums.

A game may hold several chances (its seats, its votes), and those are not independent, so the luck of the
deal is taken between games. Where games come from several independent training runs, the luck of training is
taken between those, and the interval is the wider of the two: a few runs may agree by chance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from commonground.envs.core.records import Array
from commonground.evaluation.core.figures import Estimate, Share, number, percent, points

CONFIDENCE = 0.95
_COUNT, _CHANCES, _GAME = range(3)
_FEW_DIFFERING = 12.5  # Games.


@dataclass(frozen=True)
class _Sums:
    """One figure, or an array of them that can be indexed. Sums of the same runs' games add up."""

    products: Array  # [..., run, k, k]: sums over games of the products of count, chances and "had a chance".
    is_share: bool = True

    def __add__(self, other: Self) -> Self:
        return replace(self, products=self.products + other.products)

    def __getitem__(self, index: Any) -> Self:
        return replace(self, products=self.products[index])

    def __len__(self) -> int:
        return len(self.products)

    def estimate(self, confidence: float = CONFIDENCE, of_runs: float | None = None) -> Estimate:
        """`of_runs` is another confidence for the luck of training than for that of the deal."""
        raise NotImplementedError

    def estimates(self) -> list[Estimate]:
        return [self[index].estimate() for index in range(len(self))]

    def pooled(self) -> Self:
        """As one run, whose interval is then of the deals alone."""
        return replace(self, products=self.products.sum(axis=-3, keepdims=True))

    def by_run(self) -> list[Self]:
        return [replace(self, products=each) for each in np.split(self.products, self.products.shape[-3], -3)]


@dataclass(frozen=True)
class Tally(_Sums):
    """A share, or a mean of figures from 0 to 1, has Wilson's interval. Any other mean has Student's."""

    bounds: tuple[float, float] = (-math.inf, math.inf)  # Where a mean's interval stops.

    @property
    def games(self) -> int:
        return int(self.products[:, _GAME, _GAME].sum())

    @property
    def chances(self) -> float:
        return float(self.products[:, _CHANCES, _GAME].sum())

    def values(self) -> Array:
        """A vector's figures without their intervals; 0 where there was no chance."""
        totals = self.products[..., _GAME].sum(axis=-2)
        values: Array = totals[..., _COUNT] / np.maximum(totals[..., _CHANCES], 1e-300)
        return values

    def estimate(self, confidence: float = CONFIDENCE, of_runs: float | None = None) -> Estimate:
        if (games := self.games) == 0:
            return Estimate()
        count, chances, _ = self.products[:, :, _GAME].sum(axis=0).tolist()
        value, luck = count / chances, _luck(self.products, _slopes(self.products), of_runs or confidence)
        reach = max(_student(luck.of_games, games, confidence), luck.reach_of_runs) if games > 1 else 0.0
        if self.is_share or self.bounds == (0, 1):

            def trials_within(reach: float) -> float:
                """As many independent trials as would spread this much (Korn and Graubard)."""
                return value * (1 - value) * (_normal(confidence) / reach) ** 2 if reach else math.inf

            trials = trials_within(reach) if luck.of_games else games
            if self.is_share:  # Never more than there were, and fewer than the games only if runs differ.
                trials = min(chances, max(trials, min(games, trials_within(luck.reach_of_runs))))
            low, high = wilson(value, trials, confidence)
            return Share(value=value, low=low, high=high, games=games)
        if games == 1:
            return Estimate(value, games=1)
        return Estimate(value, max(self.bounds[0], value - reach), min(self.bounds[1], value + reach), games)

    def __str__(self) -> str:
        estimate = self.estimate()
        return percent(estimate) if self.is_share else number(estimate, 1 + (abs(estimate.value or 0) < 10))


@dataclass(frozen=True)
class Contrast(_Sums):
    """Two figures from the same deals, and the first less the second."""

    @property
    def first(self) -> Tally:
        return Tally(self.products[..., :3, :3], self.is_share)

    @property
    def second(self) -> Tally:
        return Tally(self.products[..., 3:, 3:], self.is_share)

    def estimate(self, confidence: float = CONFIDENCE, of_runs: float | None = None) -> Estimate:
        sides = self.first, self.second
        if not all(side.games for side in sides):
            return Estimate()
        slopes = np.concatenate([_slopes(self.first.products), -_slopes(self.second.products)])
        luck = _luck(self.products, slopes, of_runs or confidence)
        pooled = [side.pooled() for side in sides]
        games = sum(side.games for side in sides) - int(self.products[:, _GAME, 3 + _GAME].sum())
        if self.is_share:
            paired = _paired_shares(pooled[0], pooled[1], luck.of_games, games, confidence)
            value, low, high, reach = paired["value"], paired["low"], paired["high"], luck.reach_of_runs
            return Estimate(
                value, max(-1, min(low, value - reach)), min(1, max(high, value + reach)), paired.games
            )
        value = pooled[0].estimate()["value"] - pooled[1].estimate()["value"]
        if games == 1:
            return Estimate(value, games=1)
        reach = max(_student(luck.of_games, games, confidence), luck.reach_of_runs)
        return Estimate(value, value - reach, value + reach, games)

    def __str__(self) -> str:
        return points(self.estimate())


@dataclass(frozen=True)
class Gap:
    """One figure less another from other games. Either may have been played by one bot for every run."""

    first: Tally
    second: Tally

    def estimate(self, confidence: float = CONFIDENCE, of_runs: float | None = None) -> Estimate:
        return difference(self.first, self.second, confidence, of_runs=of_runs)

    def by_run(self) -> list["Gap"]:
        return [Gap(*pair) for pair in zip(self.first.by_run(), cycle(self.second.by_run()))]


def over_members(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of several training runs' figures from the same deals, whose luck they therefore share."""
    figures = np.array([(each.low, each.value, each.high) for each in estimates if each.games], np.float64)
    if len(figures) == 0:
        return Estimate()
    (low, value, high), runs = figures.mean(axis=0).tolist(), len(figures)
    games = sum(each.games for each in estimates)
    if runs == 1 or math.isnan(low + high):
        return Estimate(value, games=games)
    reach = reach_of_mean(figures[:, 1].tolist())
    low, high = min(low, value - reach), max(high, value + reach)
    if any(isinstance(each, Share) for each in estimates):
        return Share(value=value, low=max(0.0, low), high=min(1.0, high), games=games)
    return Estimate(value, low, high, games)


def reach_of_mean(by_run: Sequence[float]) -> float:
    """Half of Student's interval; 0 for fewer than two runs."""
    return _student(float(np.var(by_run)) / len(by_run), len(by_run), CONFIDENCE) if len(by_run) > 1 else 0.0


def over_runs(runs: Sequence[Any]) -> Any:
    """Tallies or contrasts of independent training runs, each with its own games, as one."""
    return replace(runs[0], products=np.concatenate([run.products for run in runs], axis=-3))


def shares(counts: ArrayLike, chances: ArrayLike = 1) -> Tally:
    """From arrays [game, ...]. A game counts for nothing where it has no chances, or either is NaN."""
    return Tally(_summed(_columns(counts, chances)))


def share_of(count: ArrayLike, games: ArrayLike) -> Tally:
    """Of games in which something either happened or did not. Arrays are [..., run]."""
    count, games = np.broadcast_arrays(np.atleast_1d(count), games)
    products = np.array([[count] * 3, [count, games, games], [count, games, games]], np.float64)
    return Tally(np.moveaxis(products, (0, 1), (-2, -1)))


def means(totals: ArrayLike, chances: ArrayLike = 1, least: float = -math.inf, most: float = math.inf) -> Tally:
    return Tally(_summed(_columns(totals, chances)), is_share=False, bounds=(least, most))


def contrast(
    counts: ArrayLike, chances: ArrayLike, other_counts: ArrayLike, others: ArrayLike, *, is_share: bool = True
) -> Contrast:
    return Contrast(_summed(_columns(counts, chances) + _columns(other_counts, others)), is_share=is_share)


def rate(happened: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """A share of games. For fractional wins the interval errs on the wide side."""
    return shares(happened).estimate(confidence)


def ratio(counts: ArrayLike, chances: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """A share of chances, where one game may hold several."""
    return shares(counts, chances).estimate(confidence)


def mean(values: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """A mean over games. For a paired comparison, pass the differences. Shares have `contrast`."""
    return means(values).estimate(confidence)


def difference(
    first: Tally,
    second: Tally,
    confidence: float = CONFIDENCE,
    correlation: float = 0,
    of_runs: float | None = None,
) -> Estimate:
    """`first` less `second`, by Newcombe's joining of their intervals, which holds near 0% and 100% too."""
    one, other = first.estimate(confidence, of_runs), second.estimate(confidence, of_runs)
    games = min(one.games, other.games)
    figures = np.array([(each.low, each.value, each.high) for each in (one, other)], np.float64)
    if np.isnan(figures).any():
        return Estimate(games=games)
    (down, up), (other_down, other_up) = np.diff(figures).tolist()

    def joined(a: float, b: float) -> float:
        return float(max(0.0, a * a + b * b - 2 * correlation * a * b) ** 0.5)

    value = float(figures[0, 1] - figures[1, 1])
    return Estimate(value, value - joined(down, other_up), value + joined(up, other_down), games)


def wilson(share: float, trials: float, confidence: float = CONFIDENCE) -> tuple[float, float]:
    z = _normal(confidence)
    centre = (share + z * z / (2 * trials)) / (1 + z * z / trials)
    reach = z * (share * (1 - share) / trials + z * z / (4 * trials**2)) ** 0.5 / (1 + z * z / trials)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def allowing_for(comparisons: int) -> float:
    """The confidence at which so many intervals all hold 95 times in 100 (Bonferroni)."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)


def _paired_shares(first: Tally, second: Tally, variance: float, games: int, confidence: float) -> Estimate:
    """Newcombe's paired interval. `variance` is that of the difference, over all `games` of either side.

    Where the sides go together and few games differ, it is still too narrow, so it is widened to Bonett and
    Price's, which imagines one more game that differs each way. SciPy has neither.
    """
    one, other = (_luck(side.products, _slopes(side.products), confidence).of_games for side in (first, second))
    covariance = (one + other - variance) / 2 if one * other else 0.0
    together = covariance > 1e-9 * (one + other)
    if together:
        covariance = max(covariance - 1 / (2 * games**2), 0.0)  # Newcombe's continuity term.
    joined = difference(first, second, confidence, covariance / (one * other) ** 0.5 if covariance else 0)
    value, more = joined["value"], games + 2
    differing = games**2 * variance + games * value**2
    if not together or differing > _FEW_DIFFERING:
        return joined
    centre = value * games / more
    reach = _normal(confidence) * (differing + 2 - more * centre**2) ** 0.5 / more
    return Estimate(
        value, min(joined["low"], centre - reach), max(joined["high"], centre + reach), joined.games
    )


class _Luck(NamedTuple):
    of_games: float  # A variance.
    reach_of_runs: float  # Half an interval's width; 0 with one run.


def _luck(products: Array, slopes: Array, confidence: float) -> _Luck:
    total = products.sum(axis=0)
    variance = float(slopes @ total @ slopes)
    if variance <= 1e-13 * (abs(slopes) @ abs(total) @ abs(slopes)):  # Only rounding is left.
        return _Luck(0.0, 0.0)
    columns = np.arange(len(slopes))
    totals = products[:, columns, columns // 3 * 3 + _GAME]
    pulls = (totals @ slopes)[totals.any(axis=1)]
    return _Luck(variance, _student(float(pulls @ pulls), len(pulls), confidence) if len(pulls) > 1 else 0.0)


def _student(variance: float, units: int, confidence: float) -> float:
    return float(special.stdtrit(units - 1, 0.5 + confidence / 2) * (variance * units / (units - 1)) ** 0.5)


def _normal(confidence: float) -> float:
    return float(special.ndtri(0.5 + confidence / 2))


def _columns(counts: ArrayLike, chances: ArrayLike) -> list[Array]:
    had = (np.asarray(chances) > 0) & ~np.isnan(counts)
    return [np.where(had, counts, 0), np.where(had, chances, 0), had]


def sums_of(column: Array) -> Array:
    """[..., k, k], of a metric's column."""
    parts = np.moveaxis(column, -1, 0)
    return _summed([each for pair in zip(parts[::2], parts[1::2], strict=True) for each in _columns(*pair)])[
        ..., 0, :, :
    ]


def _summed(columns: list[Array]) -> Array:
    stacked = np.moveaxis(np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float64), 0, -1)
    products: Array = np.einsum("...ig,...jg->...ij", stacked, stacked)[..., None, :, :]
    return products


def _slopes(products: Array) -> Array:
    """How count over chances moves with each of the three sums (the delta method)."""
    count, chances, _ = products[:, :, _GAME].sum(axis=0)
    return np.array([1 / chances, -count / chances**2, 0])
