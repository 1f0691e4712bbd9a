"""Records and arrays as traced code sees them: their cells and their indices may depend on the view."""

from itertools import product
from typing import Any

import numpy as np

from commonground.agents.export import scalars as s
from commonground.agents.export.scalars import Scalar, Untraceable, Value
from commonground.envs.core.records import Array

Path = tuple[str, ...]


class Store:
    """One array. Each plain field is held apart, with an axis for every index on the way to it."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.writes = 0
        self._fields: dict[Path, Array] = {}
        self._read: dict[Path, dict[tuple[Value, ...], Value]] = {}

    def cells(self, path: Path) -> Array:
        if path not in self._fields:
            field = self.array
            for name in path:
                field = field[name]
            if field.dtype.kind not in "biuO" and field.dtype != np.float64:
                raise Untraceable(f"{'.'.join(path) or 'an array'} holds {field.dtype}")
            self._fields[path], self._read[path] = field.astype(object), {}
        return self._fields[path]

    def read(self, path: Path, indices: tuple[Value, ...], dtype: np.dtype) -> Value:
        cells = self.cells(path)
        if (found := self._read[path].get(indices)) is None:
            found = self._read[path][indices] = _wrapped(_looked_up(cells, indices), dtype)
        return found

    def write(self, path: Path, indices: tuple[Value, ...], value: Value, when: Value, adds: bool) -> None:
        cells = self.cells(path)
        self.writes += 1
        self._read[path].clear()
        for places in product(*map(_reached, indices, cells.shape)):
            cell, tests = tuple(place for place, _ in places), [test for _, test in places]
            hit = s.least(when, *tests)
            cells[cell] = cells[cell] + s.where(hit, value, 0) if adds else s.where(hit, value, cells[cell])


class Place:
    """A record, an array or one number in a store. Getting a number gives its value."""

    __slots__ = ("_dtype", "_indices", "_path", "_store", "shape")

    def __init__(
        self, store: Store, path: Path, indices: tuple[Value, ...], dtype: np.dtype, shape: tuple[int, ...]
    ) -> None:
        for name, value in zip(self.__slots__, (dtype, indices, path, store, shape), strict=True):
            object.__setattr__(self, name, value)

    def __getattr__(self, name: str) -> Any:
        return got(part_of(self, name))

    def __getitem__(self, key: Any) -> Any:
        return got(part_of(self, key))

    def __setattr__(self, name: str, value: Value) -> None:
        put(part_of(self, name), value)

    def __setitem__(self, key: Any, value: Value) -> None:
        put(part_of(self, key), value)

    def __len__(self) -> int:
        return int(self.shape[0])


def place_of(array: Array) -> Any:
    return Place(Store(array), (), (), array.dtype, array.shape)


def fields_in(record: Place) -> tuple[str, ...]:
    return tuple(record._dtype.names or ())


def numbers_in(place: Any) -> list[Value]:
    """In the order in which they are stored."""
    if type(place) is not Place:
        return [place]
    keys = range(len(place)) if place.shape else fields_in(place)
    return [number for key in keys for number in numbers_in(place[key])]


def part_of(place: Place, key: Any) -> Place:
    store, path, indices, dtype = place._store, place._path, place._indices, place._dtype
    if type(key) is str:
        if place.shape or key not in (dtype.names or ()):
            raise Untraceable(f"`{key}` is no field of one record")
        return Place(store, (*path, key), indices, dtype[key].base, dtype[key].shape)
    keys = key if type(key) is tuple else (key,)
    if len(keys) > len(place.shape) or not all(map(s.is_whole, keys)):
        raise Untraceable("its indices are not one whole number for each axis")
    return Place(store, path, indices + keys, dtype, place.shape[len(keys) :])


def got(place: Place) -> Any:
    if place.shape or place._dtype.names:
        return place
    return place._store.read(place._path, place._indices, place._dtype)


def put(place: Place, value: Value, when: Value = 1) -> None:
    if place.shape or place._dtype.names or not isinstance(value, Scalar | int | float):
        raise Untraceable("it assigns more than one number at once")
    kind = place._dtype.kind
    value = s.truth(value) if kind == "b" else s.truncated(value) if kind in "iu" else value
    place._store.write(place._path, place._indices, value, when, adds=False)


def add_to(place: Place, amount: Value, when: Value) -> None:
    """`+=`. Integers wrap round when they are read, so a long sum stays one sum."""
    if place._dtype.kind == "i" and s.is_whole(amount):
        place._store.write(place._path, place._indices, amount, when, adds=True)
    else:
        put(place, got(place) + amount, when)


def either(test: Value, first: Place, second: Place) -> Place | None:
    """None if they differ by more than their indices."""
    if (first._store, first._path, first.shape) != (second._store, second._path, second.shape):
        return None
    indices = tuple(s.where(test, *pair) for pair in zip(first._indices, second._indices, strict=True))
    return Place(first._store, first._path, indices, first._dtype, first.shape)


def contents_key(place: Place) -> tuple[Any, ...]:
    """Equal only for places that hold the same."""
    return place._store, place._store.writes, place._path, place._indices


def _looked_up(cells: Array, indices: tuple[Value, ...]) -> Value:
    """An index out of range gives the nearest cell: bounds are loose, and paths not taken are traced too."""
    indices = tuple(s.within(index, -size, size - 1) for index, size in zip(indices, cells.shape, strict=True))
    found = cells[tuple(slice(None) if type(index) is Scalar else int(index) for index in indices)]
    if not (unknown := [index for index in indices if type(index) is Scalar]):
        return found
    found, flat, start = found[np.ix_(*map(s.places_of, unknown))], 0, 0
    for axis, index in enumerate(unknown):
        if ((first := found.take([0], axis)) == found).all():
            found = first
        else:
            flat, start = flat * found.shape[axis] + index, start * found.shape[axis] + int(index.low)
    reached = s.places_of(flat)
    return s.select(flat, found.ravel()[reached.start - start : reached.stop - start].tolist())


def _reached(index: Value, size: int) -> list[tuple[int, Value]]:
    """Each cell that it may name, with the test that it does."""
    low, high = s.bounds(index)
    return [(place, s.equal(index, place)) for place in range(int(max(low, -size)), int(min(high + 1, size)))]


def _wrapped(value: Value, dtype: np.dtype) -> Value:
    if dtype.kind not in "iu":
        return value
    (low, high), limits = s.bounds(value), np.iinfo(dtype)
    if limits.min <= low and high <= limits.max:
        return value
    if dtype.itemsize == 8:
        raise Untraceable("a 64-bit integer may overflow")
    return s.apply("BitwiseAnd", value - limits.min, limits.max - limits.min) + limits.min
