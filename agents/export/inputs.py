"""The graph's one input: a view's own values, laid out by one rule that any language can follow."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.export.tensors import Graph, Operand, Tensor
from commonground.envs.core.records import MAX_SEATS

ABSENT = -99_999
RULE = (
    "Start with every number set to `absent`. For each field, follow its dotted `path` through the view, where "
    "* stands for each item of a list, and write what is there from `start` on, row by row in `shape`, which "
    "has an axis for each *. Write a number as it is, true as 1, false as 0, a string as its index in `names` "
    "and a list as its length. Write nothing for null, or where the path does not exist."
)


class Encoding(NamedTuple):
    """What a game's module makes of the input."""

    sight: Mapping[str, Operand]  # By the name of an observation slice.
    seen: Mapping[str, Tensor]  # The same for each "seats.N.name", with a row for each seat in seat order.
    clockwise: Tensor  # [places from the observer, seat]
    role: Tensor | None = None  # One-hot.
    suspects: Tensor | None = None  # Who may hold the hidden role: each seat, then nobody.


class Inputs:
    """Each field that an encoding asks for takes the next free places of the input, and is described."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.fields: list[dict[str, Any]] = []
        self.size = 0
        self._starts: dict[tuple[Any, ...], int] = {}  # So that a field that is asked for again is read once.

    def field(
        self, path: str, *shape: int, names: Sequence[str] = (), default: Operand | None = None
    ) -> Tensor:
        """The seats' axis need not be given. Without `default`, what is absent stays far below zero."""
        shape = (MAX_SEATS, *shape) if path.startswith("seats.*") else shape
        if (start := self._starts.setdefault((path, shape, tuple(names)), self.size)) == self.size:
            self.fields.append(
                {"path": path, "start": start, "shape": shape} | ({"names": names} if names else {})
            )
            self.size += math.prod(shape)
        ends = [self.graph.constant([end], np.int64) for end in (start, start + math.prod(shape))]
        values = self.graph.node("Slice", [Tensor(self.graph, "view", ()), *ends], (math.prod(shape),))
        values = values.reshape(*shape)
        return values if default is None else values.equals(ABSENT).pick(default, values)

    def choice(self, path: str, *shape: int, names: Sequence[str], default: Operand | None = None) -> Tensor:
        """A name, one-hot; all zeros where it is absent."""
        return self.field(path, *shape, names=names, default=default).one_hot(len(names))


def clockwise_from(seat: Tensor, count: Tensor) -> Tensor:
    """[places, seat]: multiplying by it lists `count` seats from `seat` on, and zeros for the others."""
    places = np.arange(MAX_SEATS)
    return ((seat + places) % count).one_hot(MAX_SEATS) * (count > places)[:, None]


def places_after(first: Tensor, count: Tensor) -> Tensor:
    """For each seat, how far clockwise it sits from `first`."""
    return (count - first + np.arange(MAX_SEATS)) % count
