"""Runs small enough for tests."""

import torch
from torch import nn

from commonground.envs.core.files import merged
from commonground.training import train

TINY = {
    "evaluation_games": 0,
    "options": {"players": 4},
    "vary": False,
    "ppo": {"hidden": [16], "games_per_batch": 6, "minibatch": 256},
    "league": {"styles": {"citizen": ["random"], "baron": ["random"]}},
}


def quick(decisions=1500, seed=3, out=None, config=None, **arguments):
    return train("common-ground", decisions, seed, out, config=merged(TINY, config or {}), **arguments)


def same_weights(first, second):
    ours, theirs = first.network.weights, second.network.weights
    return all((ours[name] == theirs[name]).all() for name in ours)


class Remembering(nn.Module):
    """The network of the stored sample run_v3."""

    state_size = 2

    def __init__(self, size):
        super().__init__()
        self.layer = nn.Linear(size + 2, 2)

    def forward(self, observations, state):
        state = self.layer(torch.cat([observations, state], dim=1)).tanh()
        return state, state
