"""A neural bot with random weights, for tests that must not depend on a champion."""

from itertools import pairwise

import numpy as np

from commonground.agents.botfile import BotInfo
from commonground.agents.head import head_of
from commonground.agents.network import Network, columns_read
from commonground.agents.neural import NeuralBot
from commonground.envs.registry import find_game


def untrained(name="common-ground", seed=0):
    game, random, weights = find_game(name), np.random.default_rng(seed), {}
    for layer, (inputs, outputs) in enumerate(pairwise([len(columns_read(game)), 12, head_of(game).size])):
        weights[f"layers.{layer}.weight"] = random.normal(0, inputs**-0.5, (outputs, inputs))
        weights[f"layers.{layer}.bias"] = random.normal(0, 0.1, outputs)
    info = BotInfo(
        game=game.name,
        environment=game.env_name,
        layout=game.layout.fingerprint,
        ruleset_hash=game.ruleset.default().fingerprint,
        roles=list(game.roles),
        decisions=0,
        config={},
    )
    return NeuralBot("untrained", Network(game, weights), info, seed)
