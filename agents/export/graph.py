"""An ONNX graph under construction. A tensor is its name."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper


class Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._known: dict[tuple[Any, ...], str] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        key = (operator, inputs, *attributes.items())
        if key not in self._known:
            self._known[key] = f"n{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, inputs, [self._known[key]], **attributes))
        return self._known[key]

    def constant(self, value: ArrayLike, dtype: type = np.float32) -> str:
        array: Any = np.array(value, dtype)
        key = (dtype, array.shape, array.tobytes())
        if key not in self._known:
            self._known[key] = f"c{len(self.constants)}"
            self.constants.append(numpy_helper.from_array(array, self._known[key]))
        return self._known[key]

    def needed_for(self, tensors: Iterable[str]) -> tuple[list[NodeProto], list[TensorProto]]:
        needed, nodes = set(tensors), []
        for node in reversed(self.nodes):
            if node.output[0] in needed:
                nodes.append(node)
                needed.update(node.input)
        return nodes[::-1], [each for each in self.constants if each.name in needed]

    def cast(self, tensor: str, dtype: type) -> str:
        return self.node("Cast", tensor, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def taken(self, tensor: str, places: ArrayLike) -> str:
        return self.node("Gather", tensor, self.constant(places, np.int32))

    def joined(self, *tensors: str) -> str:
        return self.node("Concat", *tensors, axis=0) if tensors[1:] else tensors[0]

    def summed(self, terms: str, places: str, size: int, dtype: type) -> str:
        """A vector in which each term is added at its place."""
        return self.node(
            "ScatterElements", self.constant(np.zeros(size), dtype), places, terms, reduction="add"
        )
