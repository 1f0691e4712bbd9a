"""A hidden role's cover: what each of its moves gives away, and a start from which it gives away nothing."""

import numpy as np

from commonground.agents.network import Network, columns_read, role_column, role_prefixes
from commonground.envs.core.records import Array
from commonground.training.decisions import Decisions

_MOST_EVIDENCE = 10.0  # Nats. A move that no ordinary seat makes must not swamp its batch.


def evidence(decisions: Decisions, rows: Array, ordinary: Network) -> Array:
    """By decision: in `rows`, the log of how much likelier the move was than from `ordinary`; else 0."""
    disguise = ordinary.game.hints.disguise
    assert disguise is not None
    observations, masks = decisions.observations[rows], decisions.masks_of(rows)
    disguise(observations, masks)
    chances = ordinary.head.probabilities(ordinary.outputs(observations), observations, masks)
    if_ordinary = np.log(chances[np.arange(len(rows)), decisions.actions[rows]] + 1e-30)
    nats = np.zeros(len(decisions), np.float32)
    nats[rows] = np.clip(decisions.log_chances[rows] - if_ordinary, -_MOST_EVIDENCE, _MOST_EVIDENCE)
    return nats


def as_a_sleeper(network: Network) -> Network:
    """Every role plays as the first does. Training from there finds plans that keep their cover.

    From its own play it would not, since one overt move gives it away.
    """
    game = network.game
    first = {name: array.copy() for name, array in network.weights.items() if name.startswith("layers.")}
    first["layers.0.weight"][:, columns_read(game) == role_column(game)] = 0
    return Network(game, {prefix + name: first[name] for prefix in role_prefixes(game) for name in first})
