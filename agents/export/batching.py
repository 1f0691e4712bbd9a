"""Writes a circuit as a graph. A node costs far more than a number, so like operations share one."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from commonground.agents.export.graph import Graph
from commonground.agents.export.inputs import Field
from commonground.agents.export.scalars import Scalar, Value, needed_for

_ASSOCIATIVE = ("Add", "Min", "Max", "BitwiseOr")
_WORTH_NOT_COPYING = 256  # Numbers. Copying fewer is quicker than one more node.


def write_circuit(
    graph: Graph, values: Sequence[Value], view: str, starts: Mapping[Field, int], size: int
) -> str:
    """A float64 vector of the values."""
    values = _balanced(values)
    writer, scalars = _Writer(graph), needed_for(values)
    numbers = graph.cast(view, np.float64)
    writer.sizes[numbers] = size
    for each in scalars:
        if each.kind == "Input":
            writer.places[each] = numbers, starts[each.operands[0]] + each.operands[1]
    for batch in _batches(scalars):
        writer.write(batch)
    return writer.vector(values)


def _balanced(values: Sequence[Value]) -> list[Value]:
    """The same values, with each chain such as a + b + c + d as a tree, which takes fewer steps."""
    scalars = needed_for(values)
    uses = Counter([*values, *(operand for each in scalars for operand in each.operands)])
    links = {
        operand
        for each in scalars
        if each.kind in _ASSOCIATIVE and each.whole
        for operand in each.operands
        if type(operand) is Scalar and operand.kind == each.kind and operand.whole and uses[operand] == 1
    }
    twins: dict[Value, Value] = {}
    depths: dict[Value, int] = {}

    def twin_of(like: Scalar, operands: Sequence[Value]) -> Scalar:
        twin = Scalar(like.circuit, like.kind, tuple(operands), like.low, like.high, like.whole)
        depths[twin] = 1 + max(depths.get(operand, 0) for operand in operands)
        return twin

    for each in scalars:
        if each in links:
            continue
        terms, waiting = [], list(each.operands[::-1])
        while waiting:
            if (operand := waiting.pop()) in links:
                waiting += operand.operands
            else:
                terms.append(twins.get(operand, operand))
        if len(terms) > len(each.operands):
            heap = sorted((depths.get(term, 0), order, term) for order, term in enumerate(terms))
            while len(heap) > 2:
                (_, order, first), (_, _, second) = heapq.heappop(heap), heapq.heappop(heap)
                pair = twin_of(each, (first, second))
                heapq.heappush(heap, (depths[pair], order, pair))
            terms = [term for _, _, term in heap]
        twins[each] = twin_of(each, terms)
    return [twins.get(value, value) for value in values]


def _batches(scalars: Sequence[Scalar]) -> list[list[Scalar]]:
    """Next is always the kind of operation that has the longest chain waiting for it."""
    users: dict[Scalar, list[Scalar]] = defaultdict(list)
    missing, chain = Counter[Scalar](), dict.fromkeys(scalars, 0)
    for each in reversed(scalars):
        for operand in dict.fromkeys(each.operands):
            if type(operand) is Scalar and operand.kind != "Input":
                users[operand].append(each)
                missing[each] += 1
                chain[operand] = max(chain[operand], chain[each] + 1)
    ready: dict[str, list[Scalar]] = defaultdict(list)
    urgency, batches = Counter[str](), []
    freed = [each for each in scalars if not missing[each] and each.kind != "Input"]
    while freed or ready:
        for each in freed:
            ready[each.kind].append(each)
            urgency[each.kind] = max(urgency[each.kind], chain[each])
        kind = max(ready, key=urgency.__getitem__)
        batches.append(ready.pop(kind))
        urgency[kind], freed = 0, []
        for each in batches[-1]:
            for user in users[each]:
                missing[user] -= 1
                freed += [user] * (not missing[user])
    return batches


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.places: dict[Scalar, tuple[str, int]] = {}  # Each one's vector, and its index there.
        self.sizes: dict[str, int] = {}

    def write(self, batch: Sequence[Scalar]) -> None:
        graph, kind, sizes = self.graph, batch[0].kind, [1] * len(batch)
        if kind == "Bin":
            for each in batch:
                bins, start = self.places[each.operands[0]]
                self.places[each] = bins, start + each.operands[1]
            return
        if kind == "Tally":
            sizes = [each.operands[0] for each in batch]
            result = self._tallies(batch, sizes)
        elif kind == "Select":
            result = self._selections(batch)
        else:
            operands = [self.vector(column) for column in zip(*(each.operands for each in batch), strict=True)]
            if kind.startswith("Bitwise"):
                operands = [graph.cast(operand, np.int64) for operand in operands]
            result = graph.node(kind, *operands)
            if kind.startswith("Bitwise") or kind in ("Less", "Equal"):
                result = graph.cast(result, np.float64)
        self.sizes[result] = sum(sizes)
        self.places |= {each: (result, start) for each, start in zip(batch, _starts(sizes), strict=True)}

    def _tallies(self, batch: Sequence[Scalar], sizes: Sequence[int]) -> str:
        keys, weights, offsets = list[Value](), list[Value](), []
        for each, start in zip(batch, _starts(sizes), strict=True):
            count = len(each.operands) // 2
            keys += each.operands[1 : 1 + count]
            weights += each.operands[1 + count :]
            offsets += [start] * count
        return self.graph.summed(self.vector(weights), self._indices(keys, offsets), sum(sizes), np.float64)

    def _selections(self, batch: Sequence[Scalar]) -> str:
        lists = dict.fromkeys(each.operands[1:] for each in batch)
        starts = dict(zip(lists, _starts([len(options) for options in lists]), strict=True))
        options = self.vector([option for each in lists for option in each])
        offsets = [starts[each.operands[1:]] - int(each.operands[0].low) for each in batch]
        return self.graph.node("Gather", options, self._indices([each.operands[0] for each in batch], offsets))

    def _indices(self, values: Sequence[Value], offsets: Sequence[int]) -> str:
        graph = self.graph
        return graph.node("Add", graph.cast(self.vector(values), np.int32), graph.constant(offsets, np.int32))

    def vector(self, values: Sequence[Value]) -> str:
        graph = self.graph
        if Scalar not in map(type, values):
            return graph.constant(values, np.float64)
        wanted = [self.places[each] if type(each) is Scalar else ("", each) for each in values]
        used: dict[str, dict[Value, None]] = defaultdict(dict)
        for source, index in wanted:
            used[source][index] = None
        pieces: list[str] = []
        size, found = 0, {}
        for source, indices in used.items():
            if not source:
                piece, kept = graph.constant(list(indices), np.float64), list(indices)
            elif len(used) > 1 and self.sizes[source] > len(indices) + _WORTH_NOT_COPYING:
                piece, kept = graph.taken(source, list(indices)), list(indices)
            else:
                piece, kept = source, list(range(self.sizes[source]))
            found[source] = {index: size + place for place, index in enumerate(kept) if index in indices}
            pieces.append(piece)
            size += len(kept)
        places, pool = [found[source][index] for source, index in wanted], graph.joined(*pieces)
        return pool if places == list(range(size)) else graph.taken(pool, places)


def _starts(sizes: Sequence[int]) -> list[int]:
    return [0, *accumulate(sizes)][:-1]
