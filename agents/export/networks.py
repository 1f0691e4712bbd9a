"""A bot's network in the graph, from the observation to its logits, value and beliefs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Bot, ByRole
from commonground.agents.export.graph import Graph
from commonground.agents.head import Head
from commonground.agents.network import columns_read
from commonground.agents.neural import NeuralBot
from commonground.agents.sb3_bot import ACTIVATIONS, Layers, Sb3Bot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array


class Policy(NamedTuple):
    """The layers that play one role at one table."""

    game: Game  # The version whose observation they read.
    head: Head
    columns: Array
    scale: Array
    activation: str
    layers: Layers
    critic: Layers | None = None  # Without one, the value and the beliefs are in the head.


class Outputs(NamedTuple):
    logits: str
    value: str
    beliefs: str | None  # Logits: each seat clockwise from the observer, then nobody.


def policy_of(bot: Bot, role: int, table: Table) -> Policy:
    if isinstance(bot, ByRole):
        return policy_of(bot.bots[role], role, table)
    if isinstance(bot, Sb3Bot):
        game, mlp = bot.sees(table).game, bot.network
        activation = ACTIVATIONS[mlp.activation].onnx
        return Policy(game, bot.head, np.arange(game.layout.size), mlp.scale, activation, mlp.actor, mlp.critic)
    if not isinstance(bot, NeuralBot):
        raise InputError(f"'{bot.name}' is not a trained network, and only those can be exported.")
    if bot.network.factory is not None:
        raise InputError(f"'{bot.name}' has a network of your own, which torch.onnx can export.")
    bot.check_ruleset(table)
    network = bot.network_at(table)
    game, layers = network.game, network.towers[min(role, len(network.towers) - 1)]
    return Policy(game, network.head, columns_read(game), game.layout.scale, "Relu", layers)


def write_policy(graph: Graph, policy: Policy, observation: str, actions: int) -> Outputs:
    """The graph shares like nodes, so a policy that serves several roles or sizes is in it once."""
    scale, head = graph.constant(policy.scale[policy.columns]), policy.head
    inputs = graph.node("Mul", graph.taken(observation, policy.columns), scale)
    outputs = _write_layers(graph, policy.layers, policy.activation, inputs)

    # As in `weigh_legal`: an action of a later version has no terms, and so the logit 0.
    terms, owners = head.terms, np.repeat(np.arange(len(head.starts) - 1), np.diff(head.starts))
    factors = graph.node("Mul", graph.taken(observation, terms["column"]), graph.constant(terms["scale"]))
    factors = graph.node("Add", factors, graph.constant(terms["constant"]))
    products = graph.node("Mul", graph.taken(outputs, terms["output"]), factors)
    logits = graph.summed(products, graph.constant(owners, np.int32), actions, np.float32)
    if policy.critic is not None:
        return Outputs(logits, _write_layers(graph, policy.critic, policy.activation, inputs), None)
    beliefs = np.arange(head.size)[head.beliefs]
    return Outputs(
        logits, graph.taken(outputs, [head.value]), graph.taken(outputs, beliefs) if len(beliefs) else None
    )


def _write_layers(graph: Graph, layers: Sequence[tuple[Array, Array]], activation: str, values: str) -> str:
    for number, (matrix, bias) in enumerate(layers):
        values = graph.node(activation, values) if number else values
        values = graph.node("Add", graph.node("MatMul", values, graph.constant(matrix)), graph.constant(bias))
    return values
