"""Vector instructions that Numba does not find by itself. The Python bodies are what runs without the JIT.

Most of an observation, of a ReLU layer and of a mask is zeros, so a network lists the rest and reads only that.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from commonground.envs.core.kernel import inlined
from commonground.envs.core.records import Array

LANES = 64
_HIGH_HALF = 0xFFFF0000
_NO_HEAP: Any = {"_nrt": False}  # As kernels are compiled.


def nonzero_bits(values: Array, start: int) -> np.uint64:
    """A bit for each of LANES contiguous values that is not 0."""
    return np.packbits(values[start : start + LANES] != 0, bitorder="little").view("<u8")[0]


def lowest_bit(bits: np.uint64) -> int:
    return (int(bits) & -int(bits)).bit_length() - 1


def weigh_rows(block: Array, rows: Array, amounts: Array, count: int, floor: np.float32, sums: Array) -> None:
    """`sums` gets the block's first row plus each amount times its row, or else `floor`.

    The block is [row, LANES] of float32, or what `halved` makes of that.
    """
    if block.dtype == np.uint32:
        block = np.hstack([block << 16, block & _HIGH_HALF]).view(np.float32)
    sums[:LANES] = np.maximum(block[0] + amounts[:count] @ block[rows[:count]], floor)


def halved(blocks: Array) -> Array:
    """Two weights to a word, if all are bfloat16 numbers. The sums wait on memory, so it halves their time."""
    bits = blocks.view(np.uint32)
    return blocks if (bits << 16).any() else bits[..., : LANES // 2] >> 16 | bits[..., LANES // 2 :]


def in_bfloat16(weights: Array) -> Array:
    """Rounded to those, and still float32."""
    rounded: Array = (np.ascontiguousarray(weights, np.float32).view(np.uint32) + 0x8000) & _HIGH_HALF
    return rounded.view(np.float32)


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any, lanes: int = LANES) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), ir.VectorType(data.type.pointee, lanes).as_pointer())


def _in_every_lane(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))


def _weights_at(builder: Any, address: Any) -> Any:
    words = builder.load(address, align=4)
    if words.type.count == LANES:
        return words
    halves = builder.shl(words, words.type(16)), builder.and_(words, words.type(_HIGH_HALF))
    both = builder.shuffle_vector(*halves, ir.VectorType(cgutils.int32_t, LANES)(list(range(LANES))))
    return builder.bitcast(both, ir.VectorType(ir.FloatType(), LANES))


@intrinsic
def _nonzero_bits(typing: Any, values: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_vector_at(context, builder, values, *arguments), align=1)
        compare = builder.fcmp_ordered if isinstance(values.dtype, types.Float) else builder.icmp_signed
        return builder.bitcast(compare("!=", lanes, lanes.type(None)), ir.IntType(LANES))

    return types.uint64(values, types.int64), generate


@intrinsic
def _lowest_bit(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


@intrinsic
def _weigh_rows(typing: Any, block: Any, rows: Any, amounts: Any, count: Any, floor: Any, sums: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = LANES if isinstance(block.dtype, types.Float) else LANES // 2
        first = _vector_at(context, builder, block, arguments[0], cgutils.intp_t(0), lanes)
        results = _vector_at(context, builder, sums, arguments[5], cgutils.intp_t(0))
        lists = [context.make_array(signature.args[each])(context, builder, arguments[each]) for each in (1, 2)]
        total = cgutils.alloca_once_value(builder, _weights_at(builder, first))
        with cgutils.for_range(builder, arguments[3]) as loop:
            row, amount = (builder.load(builder.gep(each.data, [loop.index])) for each in lists)
            weights = _weights_at(builder, builder.gep(first, [row]))
            term = builder.fmul(weights, _in_every_lane(builder, amount), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        found, least = builder.load(total), _in_every_lane(builder, arguments[4])
        builder.store(builder.select(builder.fcmp_ordered(">", found, least), found, least), results, align=4)
        return context.get_dummy_value()

    return types.none(block, rows, amounts, types.int64, types.float32, sums), generate


@overload(nonzero_bits, jit_options=_NO_HEAP)
def _compiled_nonzero_bits(values, start):  # type: ignore[no-untyped-def]
    return lambda values, start: _nonzero_bits(values, start)


@overload(lowest_bit, jit_options=_NO_HEAP)
def _compiled_lowest_bit(bits):  # type: ignore[no-untyped-def]
    return lambda bits: _lowest_bit(bits)


@overload(weigh_rows, jit_options=_NO_HEAP)
def _compiled_weigh_rows(block, rows, amounts, count, floor, sums):  # type: ignore[no-untyped-def]
    return lambda block, rows, amounts, count, floor, sums: _weigh_rows(
        block, rows, amounts, count, floor, sums
    )


@inlined
def list_nonzero(values: Array, wanted: Array, size: int, places: Array) -> int:
    """List the places below `size` that are not 0 and have a bit in `wanted`, and return how many."""
    count = 0
    for word in range(size // LANES):
        bits = nonzero_bits(values, word * LANES) & wanted[np.uintp(word)]
        while bits:
            places[np.uintp(count)] = word * LANES + lowest_bit(bits)
            bits &= bits - np.uint64(1)
            count += 1
    for place in range(size - size % LANES, size):  # Without a branch, which would be mispredicted.
        places[np.uintp(count)] = place
        bit = wanted[np.uintp(place // LANES)] >> np.uint64(place % LANES) & np.uint64(1)
        count += int(values[np.uintp(place)] != 0) * int(bit != 0)
    return count


EVERY_PLACE = np.full(1024, np.iinfo(np.uint64).max)  # As `wanted`.
