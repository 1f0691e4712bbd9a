"""The graph's one input: a view's own values, laid out by one rule that any language can follow.

The fields, with their bounds, names and defaults, come from the view's model. Only those in use are laid out.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import BaseModel

from commonground.agents.export import scalars as s
from commonground.agents.export.places import Place, fields_in
from commonground.agents.export.scalars import Circuit, Scalar, Untraceable, Value
from commonground.envs.core.game import View
from commonground.envs.core.records import NOBODY, Array

ABSENT = -99_999
RULE = (
    "Start with every number set to `absent`. For each field, follow its dotted `path` through the view, where "
    "* stands for each item of a list, and write what is there from `start` on, row by row in `shape`, which "
    "has an axis for each *. Write a number as it is, true as 1, false as 0, a string as its index in `names` "
    "and a list as its length. Write nothing for null, or where the path does not exist."
)
_LARGEST = 2**24  # A float32 holds every integer up to this.
_MILLIONTHS = 1e6  # Rounding to these gives back the float64 that a client's 0.335 stood for.


@dataclass(frozen=True)
class Field:
    """One entry of the description."""

    path: str
    shape: tuple[int, ...]
    names: tuple[str, ...]


class Inputs:
    """`names` gives the strings of fields that the model leaves open, and `lengths` less room than it allows.

    Both go by the last name in a path.
    """

    def __init__(
        self, model: type[BaseModel], names: Mapping[str, Sequence[str]], lengths: Mapping[str, int]
    ) -> None:
        self.schema, self.names, self.lengths = model.model_json_schema(), names, lengths
        self.circuit = Circuit()
        self.view = Entry(self, self.schema, (), (), ())


class Entry:
    """A place in the view: `view.seats[2].capital`. Call it for its number, which for a list is its length."""

    def __init__(
        self, inputs: Inputs, schema: Any, path: tuple[str, ...], shape: tuple[int, ...], at: tuple[int, ...]
    ) -> None:
        schema = {**schema, **next((x for x in schema.get("anyOf", ()) if x.get("type") != "null"), {})}
        if "$ref" in schema:
            schema |= inputs.schema["$defs"][schema["$ref"].rpartition("/")[-1]]
        self._inputs, self._schema, self._path, self._shape, self._at = inputs, schema, path, shape, at
        self._name = next((step for step in reversed(path) if step != "*"), "")

    def __getattr__(self, name: str) -> "Entry":
        if name not in self._schema.get("properties", ()):
            raise AttributeError(f"The view has no {'.'.join((*self._path, name))}.")
        return Entry(self._inputs, self._schema["properties"][name], (*self._path, name), self._shape, self._at)

    def __len__(self) -> int:
        """The room in a list."""
        if (room := self._inputs.lengths.get(self._name, self._schema.get("maxItems"))) is None:
            raise Untraceable(f"The game's Reader gives no length for the view's {'.'.join(self._path)}.")
        return int(room)

    def __getitem__(self, index: int) -> "Entry":
        return Entry(
            self._inputs,
            self._schema["items"],
            (*self._path, "*"),
            (*self._shape, len(self)),
            (*self._at, index),
        )

    def __iter__(self) -> Iterator["Entry"]:
        return map(self.__getitem__, range(len(self)))

    def __call__(self, default: Value = None) -> Value:
        """Where it is absent: `default`, or else the model's, or else NOBODY."""
        if default is None:
            default = self._schema.get("default")
            default = names_of(self).index(default) if isinstance(default, str) else default
            default = 0 if self._schema["type"] == "array" else NOBODY if default is None else default + 0
        number, (low, high) = self._raw(), self._bounds()
        if self._schema["type"] == "number":
            number = s.divided(s.floor(number * _MILLIONTHS + 0.5), _MILLIONTHS)
        if type(default) is not Scalar and default in (low - 1, low) and default > ABSENT:
            return s.within(number, default, high)
        return s.where(given(self), s.within(number, low, high), default)

    def _raw(self) -> Value:
        field = Field(".".join(self._path), self._shape, names_of(self))
        place = int(np.ravel_multi_index(self._at, self._shape)) if self._at else 0
        whole = self._schema["type"] != "number"
        return self._inputs.circuit.scalar("Input", (field, place), -math.inf, math.inf, whole)

    def _bounds(self) -> tuple[float, float]:
        schema = self._schema
        if schema["type"] in ("integer", "number"):
            low = schema.get("minimum", -_LARGEST)
            return low, schema.get("maximum", schema.get("exclusiveMaximum", _LARGEST + 1) - 1)
        if schema["type"] == "array":
            return 0, len(self)
        return 0, 1 if schema["type"] == "boolean" else len(names_of(self)) - 1


def given(entry: Entry) -> Value:
    return s.negation(s.equal(entry._raw(), ABSENT))


def names_of(entry: Entry) -> tuple[str, ...]:
    if entry._schema["type"] != "string":
        return ()
    if (names := entry._inputs.names.get(entry._name) or entry._schema.get("enum")) is None:
        raise Untraceable(f"The game's Reader gives no names for the view's {'.'.join(entry._path)}.")
    return tuple(names)


def values_of(entry: Entry) -> Sequence[Any]:
    """All that a switch, a name or a whole number may be, in order. It is empty for a fraction."""
    kind, (low, high) = entry._schema["type"], entry._bounds()
    choices = {"boolean": (False, True), "string": names_of(entry), "integer": range(int(low), int(high) + 1)}
    return choices.get(kind, ())


def copy_namesakes(entry: Entry, record: Place, *, but: Iterable[str] = ()) -> None:
    """Fill each of the record's plain fields from the view's field of that name, if there is one."""
    for name in fields_in(record):
        if name in entry._schema["properties"] and name not in but:
            source = getattr(entry, name)
            if source._schema["type"] not in ("array", "object") and type(getattr(record, name)) is not Place:
                setattr(record, name, source())


def counts(items: Iterable[Entry], size: int) -> list[Value]:
    """How often each number below `size` is in a list."""
    keys = [item(NOBODY) for item in items]
    return s.tally(keys, [1] * len(keys), size)


def starts_of(scalars: Iterable[Scalar]) -> tuple[dict[Field, int], int]:
    """Where each field that they read lies in the input, and its size."""
    starts, size = {}, 0
    for field in dict.fromkeys(each.operands[0] for each in scalars if each.kind == "Input"):
        starts[field], size = size, size + math.prod(field.shape)
    return starts, size


def described(starts: Mapping[Field, int], size: int) -> dict[str, Any]:
    fields = [
        {"path": field.path, "start": start, "shape": field.shape}
        | ({"names": field.names} if field.names else {})
        for field, start in starts.items()
    ]
    return {"name": "view", "size": size, "absent": ABSENT, "rule": RULE, "fields": fields}


def flattened(view: View, starts: Mapping[Field, int], size: int) -> Array:
    """By the RULE."""
    numbers = np.full(size, ABSENT, np.float32)
    for field, start in starts.items():
        found: list[tuple[int, Any]] = [(0, view)]
        lengths = iter(field.shape)
        for step in field.path.split("."):
            if step == "*":
                room = next(lengths)
                found = [(at * room + index, item) for at, items in found for index, item in enumerate(items)]
            else:
                found = [(at, part.get(step)) for at, part in found]
            found = [each for each in found if each[1] is not None]
        for at, value in found:
            number = field.names.index(value) if field.names else value
            numbers[start + at] = len(number) if isinstance(number, list) else number
    return numbers
