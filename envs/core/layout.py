"""An observation is a record of int8 fields, so every slice has a name, a meaning and a scale."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import Array, Record, Stored, dtype_of, fields_of

LIMIT = 127


@dataclass(frozen=True)
class Feature(Stored):
    meaning: str = ""
    unit: float = 1.0


def feature(meaning: str, size: int | None = None, unit: float = 1.0) -> Feature:
    """One observation field. Networks divide it by `unit`, its typical size."""
    return Feature(np.int8, () if size is None else (size,), meaning, unit)


@kernel
def clipped(value: int) -> int:
    return max(-LIMIT, min(LIMIT, value))


@inlined
def rounded(value: float) -> int:
    """Half up, and clipped."""
    return int(max(-LIMIT, min(LIMIT, value)) + (LIMIT + 1.5)) - (LIMIT + 1)


class Described(NamedTuple):
    """A part of an action that is scored by what it does: a policy's weights times these columns."""

    weights: str  # Parts that give one name share them.
    columns: tuple[int, ...]


@dataclass(frozen=True)
class Slice:
    name: str  # A field of a repeated record reads "seats.2.capital".
    start: int
    size: int
    meaning: str
    unit: float


@dataclass(frozen=True)
class Layout:
    """The observation of one game. Saved bots depend on it: changing it makes a new environment version."""

    record: type[Record]

    @cached_property
    def dtype(self) -> np.dtype:
        return dtype_of(self.record)  # type: ignore[arg-type]  # mypy doubts that a class hashes.

    @property
    def size(self) -> int:
        return self.dtype.itemsize

    @cached_property
    def slices(self) -> dict[str, Slice]:
        return {piece.name: piece for piece in _slices(self.record, "", 0)}

    @cached_property
    def scale(self) -> Array:
        """Multiply an observation by this to bring its values near -1 to 1."""
        pieces = self.slices.values()
        return np.repeat([1 / p.unit for p in pieces], [p.size for p in pieces]).astype(np.float32)

    @cached_property
    def fingerprint(self) -> str:
        shape = [(piece.name, piece.size) for piece in self.slices.values()]
        return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]

    def column(self, name: str, index: int = 0) -> int:
        return self.slices[name].start + index

    def is_scaled(self, floats: Any) -> bool:
        """Whether these observations were multiplied by `scale`, or only cast. Takes arrays and tensors."""
        return bool((floats % 1).any() or (abs(floats) <= 1).all())

    def named(self, observations: Array) -> Array:
        """Observations as records without a copy: `layout.named(observations)["seats"]["capital"]`."""
        if observations.flags.c_contiguous and observations.shape[-1] * observations.itemsize == self.size:
            return np.ndarray(
                observations.shape[:-1], self.dtype, observations
            )  # Ten times as quick as `view`.
        return observations.view(self.dtype)[..., 0]


def _slices(record: type[Record], prefix: str, start: int) -> Iterator[Slice]:
    for name, (element, stored) in fields_of(record).items():
        count = stored.shape[0] if stored.shape else 1
        if isinstance(stored, Feature):
            yield Slice(prefix + name, start, count, stored.meaning, stored.unit)
            start += count
            continue
        for index in range(count):
            yield from _slices(element, f"{prefix}{name}.{index}.", start)
            start += dtype_of(element).itemsize
