"""A detector of the Baron that is fitted to one pairing and reads public conduct only."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from commonground.agents.head import softmax
from commonground.envs.core.records import Array
from commonground.evaluation.scoring.auroc import auroc, in_doubt

_SHRINKAGE = 20.0
_STEPS = 30


@dataclass(frozen=True)
class Detector:
    """For each round, a conditional logit: which of a game's unrevealed seats is the Baron."""

    weights: Array  # [round, input]

    @classmethod
    def fitted(cls, conduct: Array, suspects: Array, barons: Array) -> "Detector":
        """`conduct` is [game, round, seat, feature], `suspects` [game, round, seat], `barons` [game, seat]."""
        weights = []
        for index in range(conduct.shape[1]):
            games = np.flatnonzero(in_doubt(suspects[:, index], barons))
            weights.append(_fit(_inputs(conduct[games], index), suspects[games, index], barons[games]))
        return cls(np.array(weights))

    def aurocs(self, conduct: Array, suspects: Array, barons: Array) -> Array:
        """[game, round], and NaN where the Baron is not in doubt."""
        return auroc(self.scores(conduct), suspects, barons[:, None])

    def scores(self, conduct: Array) -> Array:
        """[game, round, seat]: higher is more like the Baron."""
        rounds = enumerate(self.weights)
        # Summed row by row, so that seats that did the same get exactly the same score.
        return np.stack([(_inputs(conduct, index) * weights).sum(axis=2) for index, weights in rounds], axis=1)


def _inputs(conduct: Array, index: int) -> Array:
    """This round's counts, the totals so far, and whether each thing has been done at all."""
    totals = conduct[:, : index + 1].sum(axis=1, dtype=np.float32)
    return np.concatenate([conduct[:, index], totals, totals > 0], axis=-1, dtype=np.float32)


def _fit(inputs: Array, suspects: Array, barons: Array) -> Array:
    weights = np.zeros(inputs.shape[2], np.float32)
    if not len(inputs):
        return weights
    inputs = inputs - inputs.mean(axis=1, keepdims=True)
    spread = np.sqrt((inputs**2).mean(axis=(0, 1)))
    used = spread > 0
    if not used.any():
        return weights
    scale = 1 / np.maximum(spread[used], 0.3)  # The floor keeps a deed seen once from being trusted.
    rows = (inputs[..., used] * scale).reshape(-1, used.sum())

    def loss(trial: Array) -> tuple[float, Array]:
        chances = softmax((rows @ trial.astype(np.float32)).reshape(suspects.shape), suspects)
        slope = (chances - barons).ravel().astype(np.float32) @ rows
        surprise = -np.log(chances[barons] + 1e-300).sum()
        return surprise + _SHRINKAGE / 2 * trial @ trial, slope + _SHRINKAGE * trial

    found = minimize(loss, np.zeros(used.sum()), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    weights[used] = found.x * scale
    return weights
