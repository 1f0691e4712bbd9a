"""Runs small enough for tests."""

from pathlib import Path

import torch
from torch import nn

from commonground.envs.core.files import merged
from commonground.training import train

SAMPLES = Path(__file__).parents[1] / "samples"
TINY = {
    "evaluation_games": 0,
    "options": {"players": 4},
    "mix": 0,
    "ppo": {"hidden": [16], "games_per_batch": 6, "minibatch": 256},
    "league": {"styles": {"citizen": ["random"], "baron": ["random"]}},
}


def quick(decisions=1500, seed=3, out=None, config=None, **arguments):
    return train("common-ground", decisions, seed, out, config=merged(TINY, config or {}), **arguments)


def first_batch(progress=0.0, **config):
    """A run that has just begun, a batch of its games, and their observations by name."""
    run = quick(10, config=merged({"ppo": {"games_per_batch": 48}}, config))
    batch = run.model.self_play.play(run.bot.network, progress)
    return run, batch, run.bot.game.layout.named(batch.decisions.observations)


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
