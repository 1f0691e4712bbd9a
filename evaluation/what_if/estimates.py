"""Intervals over repeated fine-tunes, each of which played its own block of deals."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from commonground.envs.core.records import Array
from commonground.evaluation.statistics import CONFIDENCE, Estimate, mean, rate, ratio

Blocks = Sequence[Array]  # For each repeat, [game, 2]: an outcome's counts and chances.


def level(blocks: Blocks, adapted: bool, share: bool) -> Estimate:
    """The outcome over all blocks."""
    counts, chances = np.concatenate(blocks).astype(np.float64).T
    if not chances.any():
        return rate([])
    value, pulls = _linear(blocks)
    estimate = _interval(value, pulls, adapted, CONFIDENCE, int(np.count_nonzero(chances)))
    if share and counts.min() >= 0 and estimate["low"] is not None and estimate["high"] is not None:
        if value in (0, 1):  # No spread to measure, yet no certainty either.
            return ratio(counts, chances)
        estimate["low"], estimate["high"] = max(estimate["low"], 0.0), min(estimate["high"], 1.0)
    return estimate


def difference(before: Blocks, after: Blocks, adapted: bool, confidence: float = CONFIDENCE) -> Estimate:
    """`after` less `before`, paired deal by deal and repeat by repeat."""
    counted = [np.concatenate(blocks)[:, 1] > 0 for blocks in (before, after)]
    if not all(side.any() for side in counted):
        return rate([])
    (old, old_pulls), (new, new_pulls) = _linear(before), _linear(after)
    pulls = [new_pull - old_pull for old_pull, new_pull in zip(old_pulls, new_pulls, strict=True)]
    return _interval(new - old, pulls, adapted, confidence, int(np.count_nonzero(counted[0] | counted[1])))


def verdict(before: Blocks, after: Blocks, adapted: bool, comparisons: int) -> str:
    """ "clear" allows for the number of comparisons (Bonferroni); "possible" does not; else "none"."""
    for word, confidence in (("clear", 1 - (1 - CONFIDENCE) / comparisons), ("possible", CONFIDENCE)):
        change = difference(before, after, adapted, confidence)
        if change["low"] is not None and change["high"] is not None and change["low"] * change["high"] > 0:
            return word
    return "none"


def _linear(blocks: Blocks) -> tuple[float, list[Array]]:
    """The ratio of the totals, and how far each game pulls it (the delta method)."""
    counts, chances = np.concatenate(blocks).mean(axis=0, dtype=np.float64)
    value = counts / chances
    return float(value), [(block[:, 0] - value * block[:, 1].astype(np.float64)) / chances for block in blocks]


def _interval(value: float, pulls: Sequence[Array], adapted: bool, confidence: float, games: int) -> Estimate:
    """Repeats are independent, so their spread holds the luck of both the deals and the fine-tuning.

    A few of them may agree by chance, so the interval is never narrower than the deals alone make it.
    """
    if games < 2:
        return Estimate(value=value, low=None, high=None, games=games)
    every = np.concatenate(pulls)
    reach = float(special.stdtrit(games - 1, 0.5 + confidence / 2) * every.std(ddof=1) / len(every) ** 0.5)
    if adapted:
        over_repeats = mean([pull.mean() for pull in pulls], confidence)
        if over_repeats["low"] is None or over_repeats["high"] is None:
            return Estimate(value=value, low=None, high=None, games=games)
        reach = max(reach, (over_repeats["high"] - over_repeats["low"]) / 2)
    return Estimate(value=value, low=value - reach, high=value + reach, games=games)
