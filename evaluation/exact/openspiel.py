"""Our engine's game tree as an OpenSpiel game, so that OpenSpiel's own compiled algorithms judge it."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.records import Array
from commonground.evaluation.exact.tree import Chance, Tree

try:
    import pyspiel
except ImportError:
    raise InputError('This needs OpenSpiel. In the clone, run: pip install ".[openspiel]"') from None


class SpielGame:
    """`game` is a `pyspiel.Game`. A policy here is [information set, action] chances, in the tree's order."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.game = pyspiel.load_efg_game("\n".join(_efg_lines(tree)))

    def policy(self, chances: Array) -> Any:
        """As a `pyspiel.Policy`."""
        table = {}
        # OpenSpiel ends each information set's name with ours, and keeps its actions in our order.
        for name, moves in self.uniform().policy_table().items():
            row = int(name.rpartition("-")[2])
            legal = chances[row, self.tree.masks[row]].tolist()
            table[name] = [(action, chance) for (action, _), chance in zip(moves, legal, strict=True)]
        return pyspiel.TabularPolicy(table)

    def uniform(self) -> Any:
        return pyspiel.UniformRandomPolicy(self.game)

    def cfr(self, iterations: int) -> Any:
        """The average policy of OpenSpiel's CFR."""
        solver = pyspiel.CFRSolver(self.game)
        for _ in range(iterations):
            solver.evaluate_and_update_policy()
        return solver.tabular_average_policy()

    def nash_conv(self, policy: Any) -> float:
        return float(pyspiel.nash_conv(self.game, policy))


def _efg_lines(tree: Tree) -> Iterator[str]:
    """Gambit's extensive-form text, which lists nodes depth first."""
    players = " ".join(f'"player_{seat}"' for seat in range(tree.table.players))
    yield f'EFG 2 R "tragedy" {{ {players} }} ""'
    numbers = [count(1) for _ in range(tree.table.players)]  # Each seat's sets are numbered apart.
    choices = [
        f'p "" {seat + 1} {next(numbers[seat])} "{row}" {{ {_quoted(tree.table.names_of(mask))} }} 0'
        for row, (seat, mask) in enumerate(zip(tree.seats.tolist(), tree.masks, strict=True))
    ]
    lines, first_children = [], []
    for level in tree.levels:
        branches = level.weights if isinstance(level, Chance) else tree.masks[level.sets]
        first_children.append([0, *np.count_nonzero(branches, axis=1).cumsum().tolist()])
        if isinstance(level, Chance):
            lines.append([_chance_line(weights) for weights in level.weights.tolist()])
        else:
            lines.append([choices[row] for row in level.sets.tolist()])
    lines.append([f't "" 1 "" {{ {" ".join(map(repr, rewards))} }}' for rewards in tree.rewards.tolist()])
    stack = [(0, 0)]
    while stack:
        depth, node = stack.pop()
        yield lines[depth][node]
        if depth < len(tree.levels):
            first, end = first_children[depth][node : node + 2]
            stack += [(depth + 1, child) for child in reversed(range(first, end))]


def _chance_line(weights: list[int]) -> str:
    outcomes = (f'"{outcome}" {weight}/{sum(weights)}' for outcome, weight in enumerate(weights) if weight)
    return f'c "" 1 "" {{ {" ".join(outcomes)} }} 0'


def _quoted(names: list[str]) -> str:
    return " ".join(f'"{name}"' for name in names)
