"""Two processor instructions that Numba lacks. The Python bodies are what runs without the JIT.

Without the prefetch, a batch that outgrows the cache waits on memory. Without the atomic counter, the threads
of a small batch spend its step in waking and joining.
"""

from threading import Lock
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array

CACHE_LINE = 64
_ONE_AT_A_TIME = Lock()
_NO_HEAP: Any = {"_nrt": False}  # As kernels are compiled.


def fetch_add(counters: Array, index: int, amount: int) -> int:
    """Add to an int64 counter that threads share, and return what it held before."""
    with _ONE_AT_A_TIME:
        counters[index] += amount
        return int(counters[index]) - amount


def prefetch_byte(array: Array, byte: int) -> None:
    """A hint, which changes nothing."""


@intrinsic
def _fetch_add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(counters)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [arguments[1]]), arguments[2], "acq_rel")

    return types.int64(counters, types.int64, types.int64), generate


@intrinsic
def _prefetch(typing: Any, array: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # To read, into every level, data.
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@overload(fetch_add, jit_options=_NO_HEAP)
def _compiled_fetch_add(counters, index, amount):  # type: ignore[no-untyped-def]
    return lambda counters, index, amount: _fetch_add(counters, index, amount)


@overload(prefetch_byte, jit_options=_NO_HEAP)
def _compiled_prefetch_byte(array, byte):  # type: ignore[no-untyped-def]
    return lambda array, byte: _prefetch(array, byte)


@kernel
def prefetch(array: Array, row: int, offsets: Array) -> None:
    """Start loading those bytes of a row into the cache. A row past the end does no harm."""
    for index in range(len(offsets)):
        prefetch_byte(array, row * array.strides[0] + offsets[index])
