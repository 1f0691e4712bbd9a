"""The area under the ROC curve, taken within each case so that a game stays the unit of every interval."""

import numpy as np

from commonground.envs.core.records import Array

_FOLDS = 5


def auroc(scores: Array, candidates: Array, truth: Array) -> Array:
    """Along the last axis: the share of the false candidates that the true one outscores, a tie being half.

    It is NaN unless the true one and a false one are both among the candidates.
    """
    own = (scores * truth).sum(axis=-1, keepdims=True)
    rivals = candidates & ~truth
    beaten = (rivals * (np.sign(own - scores) + 1) / 2).sum(axis=-1)
    return np.where(in_doubt(candidates, truth), beaten / np.maximum(rivals.sum(axis=-1), 1), np.nan)


def folds(games: int) -> list[tuple[Array, Array]]:
    """Masks of the games to fit on and to judge, so that each is judged by a fit to the others."""
    fold = np.arange(games) % _FOLDS
    return [(fold != each, fold == each) for each in range(min(games, _FOLDS))]


def in_doubt(candidates: Array, truth: Array) -> Array:
    return np.asarray((candidates & truth).any(axis=-1) & (candidates & ~truth).any(axis=-1))
