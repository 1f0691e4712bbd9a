"""Numba's cache, keyed by all that a kernel is compiled from. Numba alone watches only the kernel's file."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache

_DAMAGED = (OSError, EOFError, UnpicklingError)


class KernelCache(FunctionCache):
    """A full disk or a damaged file costs a compile, and never the run."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return signature, codegen.magic_tuple(), fingerprint(self._py_func)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except _DAMAGED:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(*_DAMAGED):
            super().save_overload(signature, compiled)


class PartCache(KernelCache):
    """Of a kernel as other kernels call it."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), "part"


@cache
def fingerprint(function: FunctionType) -> str:
    """A hash of the function's code and of every constant and kernel that it reaches, wherever they live."""
    codes = list(_codes(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    parts: list[Any] = [function.__defaults__, names]
    for code in codes:
        parts += [code.co_code, code.co_names, [each for each in code.co_consts if type(each) is not CodeType]]
    parts += [_described(function.__globals__[name], names) for name in names if name in function.__globals__]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _described(value: Any, names: list[str]) -> Any:
    """Numba freezes a global's value into the compiled code. `names` may be read from a module."""
    if isinstance(value, ModuleType):
        found = vars(value)
        return [(name, _described(found[name], [])) for name in names if name in found]
    if hasattr(value, "py_func"):
        return fingerprint(value.py_func)
    if isinstance(value, np.ndarray):
        return value.dtype.descr, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return [_described(each, []) for each in value]
    if isinstance(value, int | float | str | np.generic):
        return value
    if isinstance(value, FunctionType) and "overload" in value.__globals__:  # Compiled from beside it.
        return Path(value.__code__.co_filename).read_bytes()
    return getattr(value, "__name__", None)
