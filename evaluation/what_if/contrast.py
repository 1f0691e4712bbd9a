"""Figures of one arm, and of two side by side. Each block of deals was played by one training run."""

from collections.abc import Mapping, Sequence

import numpy as np

from commonground.envs.core.records import Array
from commonground.evaluation.core import estimates
from commonground.evaluation.core.estimates import CONFIDENCE, allowing_for, means, over_runs, shares
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description, Metric
from commonground.evaluation.what_if.results import Change

Blocks = Sequence[Array]  # For each run, [game, 2]: a metric's counts and chances.
Columns = Mapping[str, Blocks]


def described(metrics: Mapping[str, Metric]) -> dict[str, Description]:
    return {name: metric.description for name, metric in metrics.items()}


def level(blocks: Blocks, adapted: bool, share: bool) -> Estimate:
    """The metric over all blocks. Unless `adapted`, one bot played them all."""
    runs = [(shares if share else means)(*block.T) for block in _runs(blocks, adapted)]
    estimate: Estimate = over_runs(runs).estimate()
    # One fine-tune says nothing of how far another would differ.
    return Estimate(estimate.value, games=estimate.games) if adapted and len(runs) == 1 else estimate


def difference(
    before: Blocks, after: Blocks, adapted: bool, confidence: float = CONFIDENCE, share: bool = False
) -> Estimate:
    """`after` less `before`, paired deal by deal and run by run."""
    pairs = zip(_runs(after, adapted), _runs(before, adapted), strict=True)
    change: Estimate = over_runs([estimates.contrast(*b.T, *a.T, is_share=share) for b, a in pairs]).estimate(
        confidence
    )
    return change


def verdict(before: Blocks, after: Blocks, adapted: bool, comparisons: int, share: bool = False) -> str:
    if difference(before, after, adapted, allowing_for(comparisons), share).sign:
        return "clear"
    # Two or three runs give so wide an interval that it can hide a change which each of them plainly shows.
    in_each = {
        difference([one], [other], False, share=share).sign for one, other in zip(before, after, strict=True)
    }
    return (
        "possible" if difference(before, after, adapted, share=share).sign or in_each in ({1}, {-1}) else "none"
    )


def contrast(
    metrics: Mapping[str, Metric], a: Columns, b: Columns, adapted: bool, contrasts: int = 1
) -> dict[str, Change]:
    """One correction covers every metric that had a figure, in each of `contrasts` such contrasts."""
    unmeasured = [np.zeros_like(block) for block in next(iter(a.values()))]
    sides = {name: (a.get(name, unmeasured), b.get(name, unmeasured)) for name in metrics}
    changes = {
        name: difference(*pair, adapted, share=metrics[name].is_proportion) for name, pair in sides.items()
    }
    comparisons = contrasts * sum(change.games > 0 for change in changes.values())
    return {
        name: Change(
            level(before, adapted, metrics[name].is_proportion),
            level(after, adapted, metrics[name].is_proportion),
            changes[name],
            verdict(before, after, adapted, comparisons, metrics[name].is_proportion),
        )
        for name, (before, after) in sides.items()
    }


def _runs(blocks: Blocks, adapted: bool) -> Blocks:
    return blocks if adapted else [np.concatenate(blocks)]
