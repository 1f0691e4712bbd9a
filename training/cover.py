"""What each move of a hidden role gives away, measured against how an ordinary seat would have played."""

import numpy as np

from commonground.agents.network import Network
from commonground.envs.core.records import Array
from commonground.training.buffer import Decisions

_MOST_EVIDENCE = 10.0  # Nats. A move that no ordinary seat makes must not swamp its batch.


def evidence(decisions: Decisions, rows: Array, ordinary: Network) -> Array:
    """By decision: in `rows`, the log of how much likelier the move was than from `ordinary`; else 0."""
    disguise = ordinary.game.hints.disguise
    assert disguise is not None
    observations, masks = decisions.observations[rows], decisions.masks[rows]
    disguise(observations, masks)
    chances = ordinary.probabilities(ordinary.outputs(observations), masks)
    if_ordinary = np.log(chances[np.arange(len(rows)), decisions.actions[rows]] + 1e-30)
    nats = np.zeros(len(decisions), np.float32)
    nats[rows] = np.clip(decisions.log_chances[rows] - if_ordinary, -_MOST_EVIDENCE, _MOST_EVIDENCE)
    return nats
