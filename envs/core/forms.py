"""A form is a pydantic model as one record of int32, which kernels can read. It is made from the JSON Schema.

| in the model | in the form |
| a whole number, a bool | itself. Null is NOBODY, or LEFT_OUT where a number may be negative. |
| a Literal of strings | its place among them |
| any other string | a `Text` |
| a list, a dict | `length`, NOBODY for null, and `each`. A dict's items have a `key` and a `value`. |
| a model | `given`, 0 for null, and its fields. A name that NumPy has taken ends in "_", as `round_` does. |

What is left out has its default.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from pydantic import BaseModel

from commonground.envs.core import scanning as s
from commonground.envs.core.records import NOBODY, blank, dtype_of

Filled = Any  # The record of a form, or a part of it.

_KINDS = {"array": s.LIST, "integer": s.NUMBER, "boolean": s.FLAG, "string": s.TEXT}
_BOUNDS = {
    "low": ("minimum", "minItems"),
    "high": ("maximum", "maxItems", "maxProperties", "maxLength"),
}
# A schema that asks for anything else would go unchecked, so it is refused.
_UNDERSTOOD = {
    *("type", "title", "description", "default", "const", "enum", "exclusiveMaximum", "items", "properties"),
    *("required", "additionalProperties", "propertyNames", *_BOUNDS["low"], *_BOUNDS["high"]),
}
_SLOT = np.dtype(np.int32)
NOTES = 6
_DEEPEST = 16
_Defaults = list[tuple[int, int]]


class FormLayout:
    """Places are named as "seats.*.conduct".

    Args:
        model: A strict one, that forbids other keys.
        opaque: Objects that are only found, as a `Text`. The caller must validate them.
        rows: Models of numbers whose fields are the array `each`, and LEFT_OUT if they were.
        undefaulted: Other numbers that are LEFT_OUT if they were.
    """

    def __init__(
        self,
        model: type[BaseModel],
        opaque: Collection[str] = (),
        rows: Collection[str] = (),
        undefaulted: Collection[str] = (),
    ) -> None:
        self.model = model
        self._opaque, self._rows, self._undefaulted = opaque, rows, undefaulted
        schema = model.model_json_schema()
        self._definitions = schema.pop("$defs", {})
        self._nodes: list[dict[str, Any]] = [{"path": "", "name": ""}]
        self._defaults: _Defaults = []
        self.dtype = self._lay_out(0, schema)[0]
        self.paths = [node["path"] for node in self._nodes]
        self.defaults = np.array(self._defaults)
        self.nodes = blank(s.Node, len(self._nodes))
        self.nodes["name"] = s.packed_names(node["name"] for node in self._nodes)
        for field in set(self.nodes.dtype.names or ()) - {"name"}:
            self.nodes[field] = [node.get(field, 0) for node in self._nodes]

    def _lay_out(self, index: int, schema: dict[str, Any]) -> tuple[np.dtype[Any], _Defaults]:
        """Fills in the node, and gives its type and the values of its slots when it is left out."""
        node = self._nodes[index]
        path, default, node["nullable"] = node["path"], schema.get("default"), "anyOf" in schema
        if node["nullable"]:
            (schema,) = (each for each in schema["anyOf"] if each != {"type": "null"})
        schema = self._definitions[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
        node["kind"] = kind = s.OPAQUE if path in self._opaque else _kind_of(schema, path)
        node["low"], node["high"] = _bounds_of(schema)
        node["null"] = 0 if kind == s.OBJECT else s.LEFT_OUT if kind == s.NUMBER and node["low"] < 0 else NOBODY
        dtype: np.dtype[Any] = _SLOT
        inner: _Defaults = []
        if kind == s.OBJECT:
            dtype, inner = self._lay_out_fields(node, schema)
        elif kind in (s.LIST, s.MAP):
            dtype, default = self._lay_out_items(node, schema), None if default is None else len(default)
        elif kind in (s.TEXT, s.OPAQUE):
            dtype, default = dtype_of(s.Text), None
        elif kind == s.CHOICE:
            choices = schema.get("enum") or [schema["const"]]
            self._add_children(node, choices)
            default = None if default is None else choices.index(default)
        if path in self._undefaulted or path.rpartition(".")[0] in self._rows:
            default = s.LEFT_OUT
        defaults = [(0, node["null"] if default is None else int(default)), *inner]
        node |= {"slots": _slots(dtype), "first_default": len(self._defaults), "defaults": len(defaults)}
        self._defaults += defaults
        return dtype, defaults

    def _lay_out_fields(self, node: dict[str, Any], schema: dict[str, Any]) -> tuple[np.dtype[Any], _Defaults]:
        fields, defaults, offset = {"given": _SLOT}, [], 1
        for index, name in self._add_children(node, schema["properties"]):
            self._nodes[index] |= {"offset": offset, "required": name in schema.get("required", ())}
            dtype, own = self._lay_out(index, schema["properties"][name])
            fields[name + "_" * hasattr(np.record, name)] = dtype
            defaults += [(offset + slot, value) for slot, value in own]
            offset += _slots(dtype)
        in_a_row = [("given", _SLOT), ("each", _SLOT, (offset - 1,))]
        return _record(in_a_row if node["path"] in self._rows else list(fields.items())), defaults

    def _lay_out_items(self, node: dict[str, Any], schema: dict[str, Any]) -> np.dtype[Any]:
        if node["kind"] == s.LIST:
            ((index, _),) = self._add_children(node, ["*"])
            item = self._lay_out(index, schema["items"])[0]
        else:
            parts = {
                "key": {"type": "string"} | schema["propertyNames"],
                "value": schema["additionalProperties"],
            }
            item = _record(
                [(name, self._lay_out(at, parts[name])[0]) for at, name in self._add_children(node, parts)]
            )
        return _record([("length", _SLOT), ("each", item, (node["high"],))])

    def _add_children(self, node: dict[str, Any], names: Collection[str]) -> list[tuple[int, str]]:
        node["first"], node["children"] = len(self._nodes), len(names)
        self._nodes += [{"name": name, "path": f"{node['path']}.{name}".lstrip(".")} for name in names]
        return list(enumerate(names, node["first"]))


class Form:
    """It holds the last text that it scanned, so each thread needs its own."""

    def __init__(self, layout: FormLayout) -> None:
        self.layout = layout
        self.records = np.zeros(1, layout.dtype)
        self.slots = self.records.view(_SLOT)
        self.missing = np.zeros(len(layout.nodes), np.uint8)
        self.text, self.letters = b"", s.letters_of(b"")
        self._tables = layout.nodes, layout.defaults, np.zeros((_DEEPEST, 4), np.int64)
        self._offsets = {
            name: place[1] // _SLOT.itemsize for name, place in (layout.dtype.fields or {}).items()
        }
        self._numbers = self.slots.data
        self.notes = np.zeros(NOTES, np.int64)  # For the kernels that check it.

    def scan(self, text: bytes, checked: bool = False) -> bool:
        self.text, self.letters = text, s.letters_of(text)
        self.notes.fill(0)
        return s.scan(self.letters, checked, *self._tables, self.slots, self.missing)

    def number(self, field: str) -> int:
        """Of a top-level field: its value, or a list's length."""
        return self._numbers[self._offsets[field]]

    def part(self, field: str) -> bytes:
        """The JSON of a top-level field that is opaque, or nothing."""
        at, numbers = self._offsets[field], self._numbers
        return b"" if numbers[at] == NOBODY else self.text[numbers[at] : numbers[at + 1]]


def _kind_of(schema: dict[str, Any], path: str) -> int:
    kind = _KINDS.get(schema["type"], s.OBJECT if "properties" in schema else s.MAP)
    unbounded = kind in (s.LIST, s.MAP) and _bounds_of(schema)[1] == s.HUGE
    if (
        unbounded
        or schema.keys() - _UNDERSTOOD
        or (kind == s.OBJECT and schema.get("additionalProperties", True))
    ):
        raise TypeError(f"A form has no place for {path}: {schema}")
    return s.CHOICE if kind == s.TEXT and schema.keys() & {"enum", "const"} else kind


def _bounds_of(schema: dict[str, Any]) -> tuple[int, int]:
    if isinstance(schema.get("const"), int):
        return schema["const"], schema["const"]
    low = max(schema.get(key, -s.HUGE) for key in _BOUNDS["low"])
    high = min(schema.get(key, s.HUGE) for key in _BOUNDS["high"])
    return low, min(high, schema.get("exclusiveMaximum", s.HUGE + 1) - 1)


def _record(fields: list[Any]) -> np.dtype[Any]:
    return np.dtype((np.record, fields), align=True)


def _slots(dtype: np.dtype[Any]) -> int:
    return dtype.itemsize // _SLOT.itemsize
