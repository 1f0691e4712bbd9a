"""The area under the ROC curve, taken within each case so that a game stays the unit of every interval."""

from collections.abc import Callable

import numpy as np

from commonground.envs.core.records import Array
from commonground.evaluation.scoring.scenarios import Columns

_FOLDS = 5


def auroc(scores: Array, candidates: Array, truth: Array) -> Array:
    """Along the last axis: the share of the false candidates that the true one outscores, a tie being half.

    It is NaN unless the true one and a false one are both among the candidates.
    """
    own = (scores * truth).sum(axis=-1, keepdims=True)
    rivals = candidates & ~truth
    beaten = (rivals * (np.sign(own - scores) + 1) / 2).sum(axis=-1)
    return np.where(in_doubt(candidates, truth), beaten / np.maximum(rivals.sum(axis=-1), 1), np.nan)


def cross_validated(judge: Callable[[Columns, Columns], Array], evidence: Columns, games: int) -> Array:
    """Each game's figure, by a fit to the others. `judge` takes the evidence to fit, and that to judge."""
    found, folds = np.full(games, np.nan), np.arange(games) % _FOLDS
    for judged in (folds == fold for fold in range(min(games, _FOLDS))):
        found[judged] = judge(
            *({name: each[rows] for name, each in evidence.items()} for rows in (~judged, judged))
        )
    return found


def in_doubt(candidates: Array, truth: Array) -> Array:
    return np.asarray((candidates & truth).any(axis=-1) & (candidates & ~truth).any(axis=-1))
