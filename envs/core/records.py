"""Records are declared once, as annotated classes: mypy checks the kernels, and the dtype is derived."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MAX_SEATS = 6
NOBODY = -1


class Record:
    """Base of record declarations. They are never instantiated: values live in NumPy arrays."""


@dataclass(frozen=True)
class Stored:
    """How a field is stored. `list[SomeRecord]` fields need only a shape."""

    dtype: Any = None
    shape: tuple[int, ...] = ()
    seldom_read: bool = field(default=False, kw_only=True)  # So a batch does not fetch it ahead of each step.


Flag = Annotated[bool, Stored(np.bool_)]  # Numba has no nested arrays of these: use int8.
Int8 = Annotated[int, Stored(np.int8)]
Int16 = Annotated[int, Stored(np.int16)]
Int32 = Annotated[int, Stored(np.int32)]
Int64 = Annotated[int, Stored(np.int64)]
Float64 = Annotated[float, Stored(np.float64)]


def fields_of(record: type[Record]) -> dict[str, tuple[Any, Stored]]:
    """Each field's element (a NumPy type or another record) and how it is stored."""
    fields = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        declared, stored = get_args(hint) if get_origin(hint) is Annotated else (hint, Stored())
        element = get_args(declared)[0] if get_origin(declared) is list else stored.dtype or declared
        fields[name] = (element, stored)
    return fields


@cache
def dtype_of(record: type[Record]) -> np.dtype[Any]:
    fields = []
    for name, (element, stored) in fields_of(record).items():
        if hasattr(np.record, name):
            raise TypeError(f"{record.__name__}.{name} would resolve to a NumPy attribute without the JIT.")
        fields.append((name, dtype_of(element) if issubclass(element, Record) else element, stored.shape))
    return np.dtype((np.record, fields), align=True)


def busy_bytes(record: type[Record]) -> Array:
    """For each byte of the record, whether a step usually reads it."""
    dtype = dtype_of(record)  # type: ignore[arg-type]  # mypy doubts that a class hashes.
    places: Any = dtype.fields
    busy = np.zeros(dtype.itemsize, np.bool_)
    for name, (element, stored) in fields_of(record).items():
        own = busy_bytes(element) if issubclass(element, Record) else np.ones(1, np.bool_)
        kind, start = places[name][:2]
        busy[start : start + kind.itemsize] = np.resize(own, kind.itemsize) & (not stored.seldom_read)
    return busy


def blank(record: type[Record], count: int = 1) -> Array:
    """Zeroed records. Hold the array, not one record of it: kernels take arrays six times faster."""
    dtype = dtype_of(record)  # type: ignore[arg-type]  # mypy doubts that a class hashes.
    if count == 1:  # np.zeros would go through the fields, which takes ten times as long.
        return np.ndarray(1, dtype, bytearray(dtype.itemsize))
    return np.zeros(count, dtype)


def joined(records: Sequence[Array]) -> Array:
    """`np.concatenate`, which would compare their types field by field."""
    return np.ndarray(
        sum(map(len, records)), records[0].dtype, bytearray().join([each.tobytes() for each in records])
    )


def taken(records: Array, rows: Array) -> Array:
    """`records[rows]` as one copy of bytes a record; NumPy would copy field by field."""
    return records.view(np.dtype((np.void, records.dtype.itemsize)))[rows].view(records.dtype)
