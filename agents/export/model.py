"""Assembles a bot's ONNX model: the encoding, the network, the mask and the description."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, checker, helper

from commonground import __version__
from commonground.agents.bot import Bot, ByRole
from commonground.agents.export.inputs import ABSENT, RULE, Encoding, Inputs
from commonground.agents.export.tensors import Graph, Tensor
from commonground.agents.head import part_table
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array

_OPSET, _IR_VERSION = 18, 8
_OUTPUTS = {
    "probabilities": "The chance of each of `actions`; exactly 0 for one that is not in the view's `legal`.",
    "value": "The reward that the seat expects, on a scale of about 0 to 1.",
    "beliefs": "The chance that each of seats 0 to 5 is the Baron, and last that nobody is.",
    "observation": "What the network saw, in the slices that `observation` names.",
}


def export_bot(bot: Bot, table: Table) -> tuple[ModelProto, dict[str, Any]]:
    """The model and its description. It has the table's ruleset built in, and takes any options."""
    inputs = Inputs(graph := Graph())
    outputs = _outputs(bot, table, inputs)
    for players in table.game.seat_counts:
        if table.ruleset.at(players).flat() != table.ruleset.flat():
            own = _outputs(bot, table.game.table(table.ruleset, players=players), inputs)
            is_seated = inputs.field("seats").equals(players)
            outputs = {name: is_seated.pick(own[name], others) for name, others in outputs.items()}
    description = _description(table, inputs, outputs)
    return _model(graph, inputs, outputs, description), description


def _outputs(bot: Bot, table: Table, inputs: Inputs) -> dict[str, Tensor]:
    """Under the values in play at this table."""
    encode = table.game.require("onnx")
    networks, graph = _networks(bot, table), inputs.graph
    encoding: Encoding = encode(inputs, table)
    mask = inputs.choice("legal.*", table.game.action_count, names=table.action_names).max(0)
    observation = _observation(graph, encoding, table)

    towers = [network.towers[min(role, len(network.towers) - 1)] for role, network in enumerate(networks)]
    scaled = observation * table.game.layout.scale
    head = _last_layer(towers[0], scaled)
    for role, layers in enumerate(towers[1:], start=1):
        assert encoding.role is not None
        head = encoding.role[role].pick(_last_layer(layers, scaled), head)
    network = networks[0]
    parts = np.arange(network.head.parts.stop)[:, None, None] == part_table(network.game)
    outputs = {
        "probabilities": _softmax(head[network.head.parts] @ parts.sum(axis=2), mask),
        "value": head[network.head.value].reshape(1),
        "observation": observation,
    }
    if encoding.suspects is not None:
        logits = head[network.head.beliefs]
        by_seat = graph.joined([logits[:MAX_SEATS] @ encoding.clockwise, logits[NOBODY]])
        outputs["beliefs"] = _softmax(by_seat, encoding.suspects)
    return outputs


def _networks(bot: Bot, table: Table) -> list[Network]:
    """One for every role, or one for each."""
    networks = []
    for each in bot.bots if isinstance(bot, ByRole) else [bot]:
        if isinstance(each, NeuralBot) and each.network.factory is not None:
            raise InputError(f"'{each.name}' has a network of your own, which torch.onnx can export.")
        if not isinstance(each, NeuralBot):
            raise InputError(f"'{each.name}' is not a trained network, and only those can be exported.")
        each.check_ruleset(table)
        networks.append(each.network_at(table))
    return networks if isinstance(bot, ByRole) else networks * len(networks[0].towers)


def _observation(graph: Graph, encoding: Encoding, table: Table) -> Tensor:
    """Laid out by the game's own slices, so a slice that the encoding lacks is an error here."""
    seen = {name: encoding.clockwise @ values for name, values in encoding.seen.items()}
    pieces = []
    for name, piece in table.game.layout.slices.items():
        *_, place, field = ["", *name.split(".")]
        pieces.append(seen[field][int(place)] if place else graph.constant(encoding.sight[name]))
        assert np.prod(pieces[-1].shape) == piece.size, name
    return graph.joined(pieces).within(-LIMIT, LIMIT)


def _last_layer(layers: list[tuple[Array, Array]], values: Tensor) -> Tensor:
    for matrix, bias in layers[:-1]:
        values = (values @ matrix + bias).apply("Relu")
    matrix, bias = layers[-1]
    return values @ matrix + bias


def _softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    return allowed.pick(logits, -1e30).apply("Softmax") * allowed


def _description(table: Table, inputs: Inputs, outputs: Mapping[str, Tensor]) -> dict[str, Any]:
    return {
        "format": "commonground-onnx",
        "version": 1,
        "game": table.game.name,
        "ruleset_hash": table.ruleset.fingerprint,
        "rules": table.ruleset.changes(),
        "input": {"name": "view", "size": inputs.size, "absent": ABSENT, "rule": RULE, "fields": inputs.fields},
        "outputs": {name: {"size": each.shape[0], "meaning": _OUTPUTS[name]} for name, each in outputs.items()},
        "actions": table.action_names,
        "observation": [
            {"name": piece.name, "start": piece.start, "size": piece.size, "meaning": piece.meaning}
            for piece in table.game.layout.slices.values()
        ],
    }


def _model(
    graph: Graph, inputs: Inputs, outputs: Mapping[str, Tensor], description: dict[str, Any]
) -> ModelProto:
    named = [helper.make_node("Identity", [each.name], [name]) for name, each in outputs.items()]
    whole = helper.make_graph(
        graph.nodes + named,
        description["game"],
        [helper.make_tensor_value_info("view", TensorProto.FLOAT, [inputs.size], RULE)],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, each.shape, _OUTPUTS[name])
            for name, each in outputs.items()
        ],
        graph.constants,
    )
    model = helper.make_model(
        whole,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="commonground",
        producer_version=__version__,
    )
    helper.set_model_props(model, {"commonground": json.dumps(description)})
    checker.check_model(model, full_check=True)
    return model
