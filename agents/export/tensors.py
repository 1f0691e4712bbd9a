"""Arithmetic that writes an ONNX graph as it goes. All is float32 with fixed shapes; true is 1, false 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

Shape = tuple[int, ...]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._known: dict[tuple[Any, ...], Tensor] = {}

    def node(self, operator: str, inputs: Sequence["Tensor"], shape: Shape, **attributes: Any) -> "Tensor":
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [each.name for each in inputs], [name], **attributes))
        return Tensor(self, name, shape)

    def constant(self, value: "Operand", dtype: type = np.float32) -> "Tensor":
        if isinstance(value, Tensor):
            return value
        array: Any = np.array(value, dtype)
        key = (dtype, array.shape, array.tobytes())
        if key not in self._known:
            self._known[key] = Tensor(self, f"constant_{len(self.constants)}", array.shape)
            self.constants.append(numpy_helper.from_array(array, self._known[key].name))
        return self._known[key]

    def joined(self, pieces: Sequence["Operand"]) -> "Tensor":
        """One vector of them all."""
        flat = [self.constant(piece).reshape(-1) for piece in pieces]
        return self.node("Concat", flat, (sum(piece.shape[0] for piece in flat),), axis=0)

    def columns(self, vectors: Sequence["Tensor"]) -> "Tensor":
        shape = (vectors[0].shape[0], len(vectors))
        return self.node("Concat", [vector[:, None] for vector in vectors], shape, axis=1)


class Tensor:
    """Broadcasts and indexes as a NumPy array does. Write it on the left of an array."""

    def __init__(self, graph: Graph, name: str, shape: Shape) -> None:
        self.graph = graph
        self.name = name
        self.shape = shape

    def _with(self, operator: str, other: "Operand") -> "Tensor":
        right = self.graph.constant(other)
        return self.graph.node(operator, [self, right], np.broadcast_shapes(self.shape, right.shape))

    def _test(self, operator: str, other: "Operand") -> "Tensor":
        return self._with(operator, other).apply("Cast", to=TensorProto.FLOAT)

    def _reduced(self, operator: str, axis: int) -> "Tensor":
        axes, shape = self.graph.constant([axis], np.int64), np.zeros(self.shape).sum(axis).shape
        return self.graph.node(operator, [self, axes], shape, keepdims=0)

    def __add__(self, other: "Operand") -> "Tensor":
        return self._with("Add", other)

    def __sub__(self, other: "Operand") -> "Tensor":
        return self._with("Sub", other)

    def __rsub__(self, other: float) -> "Tensor":
        return self.graph.constant(other) - self

    def __mul__(self, other: "Operand") -> "Tensor":
        return self._with("Mul", other)

    def __floordiv__(self, other: "Operand") -> "Tensor":
        return self._with("Div", other).apply("Floor")

    def __mod__(self, other: "Operand") -> "Tensor":
        return self - self // other * other

    def __matmul__(self, other: "Operand") -> "Tensor":
        right = self.graph.constant(other)
        return self.graph.node("MatMul", [self, right], np.shape(np.zeros(self.shape) @ np.zeros(right.shape)))

    def __lt__(self, other: "Operand") -> "Tensor":
        return self._test("Less", other)

    def __gt__(self, other: "Operand") -> "Tensor":
        return self._test("Greater", other)

    def __ge__(self, other: "Operand") -> "Tensor":
        return self._test("GreaterOrEqual", other)

    def __invert__(self) -> "Tensor":
        return 1 - self

    def __getitem__(self, key: Any) -> "Tensor":
        size = int(np.prod(self.shape))
        places = np.arange(size).reshape(self.shape)[key]
        if np.array_equal(places.ravel(), np.arange(size)):
            return self.reshape(*places.shape)
        return self.graph.node(
            "Gather", [self.reshape(-1), self.graph.constant(places, np.int64)], places.shape
        )

    def reshape(self, *shape: int) -> "Tensor":
        whole = np.empty(self.shape).reshape(shape).shape
        if whole == self.shape:
            return self
        return self.graph.node("Reshape", [self, self.graph.constant(whole, np.int64)], whole)

    def apply(self, operator: str, **attributes: Any) -> "Tensor":
        return self.graph.node(operator, [self], self.shape, **attributes)

    def equals(self, other: "Operand") -> "Tensor":
        return self._test("Equal", other)

    def at_least(self, other: "Operand") -> "Tensor":
        return self._with("Max", other)

    def at_most(self, other: "Operand") -> "Tensor":
        return self._with("Min", other)

    def within(self, low: "Operand", high: "Operand") -> "Tensor":
        return self.at_least(low).at_most(high)

    def sum(self, axis: int = -1) -> "Tensor":
        return self._reduced("ReduceSum", axis)

    def max(self, axis: int = -1) -> "Tensor":
        return self._reduced("ReduceMax", axis)

    def min(self, axis: int = -1) -> "Tensor":
        return self._reduced("ReduceMin", axis)

    def one_hot(self, size: int) -> "Tensor":
        """A new last axis; all zeros where the value is out of range."""
        return self[..., None].equals(np.arange(size))

    def pick(self, if_true: "Operand", if_false: "Operand") -> "Tensor":
        return self * if_true + ~self * if_false


Operand = Tensor | ArrayLike
