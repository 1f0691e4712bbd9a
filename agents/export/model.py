"""Assembles a bot's ONNX model: the traced observation, the networks, the mask and the description."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, checker, helper

from commonground import __version__
from commonground.agents.bot import Bot
from commonground.agents.export.batching import write_circuit
from commonground.agents.export.graph import Graph
from commonground.agents.export.inputs import RULE, described, starts_of
from commonground.agents.export.networks import policy_of, write_policy
from commonground.agents.export.places import numbers_in
from commonground.agents.export.position import Reader, TracedPosition
from commonground.agents.export.proof import check_observations
from commonground.agents.export.scalars import Value, needed_for, within
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.registry import first_version

_OPSET, _IR_VERSION = 18, 8
_OUTPUTS = {
    "probabilities": "The chance of each of `actions`; exactly 0 for one that is not in the view's `legal`.",
    "value": "The reward that the seat expects, on a scale of about 0 to 1, or as an SB3 model was rewarded.",
    "observation": "What the network saw, in the slices that `observation` names.",
    "beliefs": "The chance that each of seats 0 to 5 is the Baron, and last that nobody is.",
}


def export_bot(bot: Bot, table: Table) -> tuple[ModelProto, dict[str, Any]]:
    """The model and its description. It has the table's box built in, and takes any size, options and type."""
    game, roles = table.game, range(len(table.game.roles))
    reader: Reader = game.require("onnx")
    tables = [game.table(table.ruleset, players=players) for players in game.seat_counts]
    policies = [policy_of(bot, role, each) for each in tables for role in roles]
    read = {policy.game for policy in policies}
    versions = [each for each in first_version(game).versions if each in read or each is tables[0].game]
    tables = [each.in_version(versions[-1]) for each in tables]
    shown = [each for each in versions if each in read][-1]

    position, graph = TracedPosition(tables, reader), Graph()
    observed = {each: position.observation(each) for each in versions if each in read}
    observations = {each: numbers_in(obs) for each, obs in observed.items()}
    check_observations(tables, observations)
    parts = {version.env_name: values for version, values in observations.items()}
    parts["mask"] = position.mask
    parts["policy"] = [position.size * len(roles) + within(position.private.role, 0, roles[-1])]
    if reader.suspects and all(policy.critic is None for policy in policies):
        parts["suspects"] = reader.suspects(observed[shown])
        parts["places"] = [*position.places_from_the_seat(), MAX_SEATS]
    vectors, inputs = _write_parts(graph, parts)

    def of_the_policy_in_play(tensors: Sequence[Any]) -> Any:
        distinct = list(dict.fromkeys(tensors))
        rows = graph.joined(*(graph.node("Unsqueeze", x, graph.constant([0], np.int64)) for x in distinct))
        number = graph.taken(graph.cast(vectors["policy"], np.int32), 0)
        row = graph.node("Gather", graph.constant(list(map(distinct.index, tensors)), np.int32), number)
        return graph.node("Gather", rows, row) if distinct[1:] else distinct[0]

    actions = versions[-1].action_count
    written = [write_policy(graph, each, vectors[each.game.env_name], actions) for each in policies]
    logits, values, beliefs = zip(*written, strict=True)
    outputs = {
        "probabilities": (_softmax(graph, of_the_policy_in_play(logits), vectors["mask"]), actions),
        "value": (of_the_policy_in_play(values), 1),
        "observation": (vectors[shown.env_name], shown.layout.size),
    }
    if "suspects" in vectors:
        clockwise = _softmax(graph, of_the_policy_in_play(beliefs), vectors["suspects"])
        outputs["beliefs"] = (
            graph.node("Gather", clockwise, graph.cast(vectors["places"], np.int32)),
            MAX_SEATS + 1,
        )

    description = {
        "format": "commonground-onnx",
        "version": 1,
        "game": game.name,
        "environment": shown.env_name,
        "ruleset_hash": table.ruleset.fingerprint,
        "rules": table.ruleset.changes(),
        "plays_skills": all(each.hints.player_types is not None for each in read),
        "input": inputs,
        "outputs": {name: {"size": size, "meaning": _OUTPUTS[name]} for name, (_, size) in outputs.items()},
        "actions": tables[0].action_names,
        "observation": [
            {"name": piece.name, "start": piece.start, "size": piece.size, "meaning": piece.meaning}
            for piece in shown.layout.slices.values()
        ],
    }
    return _model(graph, outputs, description), description


def _write_parts(graph: Graph, parts: Mapping[str, Sequence[Value]]) -> tuple[dict[str, str], dict[str, Any]]:
    """A float32 vector for each part, and the description of the input that they need."""
    values = [value for part in parts.values() for value in part]
    starts, size = starts_of(needed_for(values))
    whole = graph.cast(write_circuit(graph, values, "view", starts, size), np.float32)
    ends = pairwise([0, *accumulate(map(len, parts.values()))])
    vectors = {name: graph.taken(whole, range(*each)) for name, each in zip(parts, ends, strict=True)}
    return vectors, described(starts, size)


def _softmax(graph: Graph, logits: str, allowed: str) -> str:
    masked = graph.node("Where", graph.cast(allowed, np.bool_), logits, graph.constant(-1e30))
    return graph.node("Mul", graph.node("Softmax", masked), allowed)


def _model(graph: Graph, outputs: Mapping[str, tuple[str, int]], description: dict[str, Any]) -> ModelProto:
    nodes, constants = graph.needed_for([tensor for tensor, _ in outputs.values()])
    whole = helper.make_graph(
        nodes + [helper.make_node("Identity", [tensor], [name]) for name, (tensor, _) in outputs.items()],
        description["game"],
        [helper.make_tensor_value_info("view", TensorProto.FLOAT, [description["input"]["size"]], RULE)],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [size], _OUTPUTS[name])
            for name, (_, size) in outputs.items()
        ],
        constants,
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
