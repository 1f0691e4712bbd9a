"""Holds a traced circuit against the engine on seeded games, so that no wrong graph is ever written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from commonground.agents.export.inputs import flattened, starts_of
from commonground.agents.export.scalars import Scalar, Value, needed_for
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table, View
from commonground.envs.core.records import Array

_GAMES, _MOST_VIEWS = 12, 400
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Floor": np.floor,
    "Min": np.minimum,
    "Max": np.maximum,
    "Less": np.less,
    "Equal": np.equal,
    "BitwiseAnd": lambda a, b: np.int64(a) & np.int64(b),
    "BitwiseOr": lambda a, b: np.int64(a) | np.int64(b),
    "BitwiseXor": lambda a, b: np.int64(a) ^ np.int64(b),
}


def check_observations(tables: Sequence[Table], observations: Mapping[Game, Sequence[Value]]) -> None:
    """`tables` has one of each size, and `observations` the traced one of some versions of their game."""
    views = _sample_of_views(tables)
    positions = [tables[0].game.read_view(view) for view in views]
    for game, values in observations.items():
        by_size = {table.players: table.in_version(game) for table in tables}
        due = [by_size[x.table.players].look(x.public, x.private, np.array([x.seat]))[0][0] for x in positions]
        wrong = (evaluated(values, views) != np.array(due)[:, : len(values)]).any(axis=0)
        if names := [x.name for x in game.layout.slices.values() if wrong[x.start : x.start + x.size].any()]:
            raise InputError(
                f"The graph would not see what {game.env_name} shows in {', '.join(names[:8])}, so nothing is "
                f"written. {game.parts.onnx} may not read a field of the view that the observation needs."
            )


def evaluated(values: Sequence[Value], views: Sequence[View]) -> Array:
    """[view, value]."""
    scalars, rows = needed_for(values), np.arange(len(views))
    starts, size = starts_of(scalars)
    inputs = np.array([flattened(view, starts, size) for view in views], np.float64)
    found: dict[Value, Any] = {}
    last_user = {operand: each for each in scalars for operand in each.operands} | dict.fromkeys(values)

    def stacked(operands: Sequence[Value]) -> Array:
        return np.array(
            [found[x] if type(x) is Scalar else np.full(len(rows), x) for x in operands], np.float64
        )

    for each in scalars:
        first, *rest = each.operands
        if each.kind == "Input":
            found[each] = inputs[:, starts[first] + rest[0]]
        elif each.kind == "Select":
            index = (found[first] - first.low).astype(np.int64)
            found[each] = np.array(rest, np.float64)[index] if each.is_table else stacked(rest)[index, rows]
        elif each.kind == "Tally":
            keys, weights = np.split(stacked(rest), 2)
            found[each] = np.zeros((first, len(rows)))
            np.add.at(found[each], (keys.astype(np.int64), rows), weights)
        elif each.kind == "Bin":
            found[each] = found[first][rest[0]]
        else:
            found[each] = np.float64(_ON_ARRAYS[each.kind](*(found.get(x, x) for x in each.operands)))
        for operand in each.operands[: 1 if each.is_table else None]:
            if last_user[operand] is each:
                found.pop(operand, None)
    return stacked(values).T


def _sample_of_views(tables: Sequence[Table]) -> list[View]:
    """As many of a rare phase as of a common one, if there are."""
    random, by_phase = np.random.default_rng(0), dict[Any, list[View]]()
    for seed in range(_GAMES):
        table = tables[seed % len(tables)]
        mix = {name: list(each) for name, each in table.game.hints.option_mix.items() if name != "players"}
        with suppress(InputError):  # These options do not go together.
            options = {name: each[random.integers(len(each))] for name, each in mix.items()}
            table = table.game.table(table.ruleset, players=table.players, **options)
        for view in _random_game(table, seed, random):
            by_phase.setdefault(view.get("phase"), []).append(view)
    each = _MOST_VIEWS // max(1, len(by_phase))
    return [views[at] for views in by_phase.values() for at in random.permutation(len(views))[:each]]


def _random_game(table: Table, seed: int, random: np.random.Generator) -> Iterator[View]:
    env = GameEnv(table)
    env.reset(seed=seed)
    while legal := (view := env.view(env.agent_selection))["legal"]:
        yield view
        verbs = sorted({move.split()[0] for move in legal})  # Or the verb with most targets would win out.
        verb = verbs[random.integers(len(verbs))]
        moves = [move for move in legal if move.split()[0] == verb]
        env.step(moves[random.integers(len(moves))])
    yield view
