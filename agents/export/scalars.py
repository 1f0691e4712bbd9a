"""Numbers that depend on the view, as a circuit. What is known beforehand stays a plain Python number.

Every value is a float64, which holds the engine's floats and its integers exactly; true is 1. Each has bounds
that hold for any input and on every path, taken or not. They decide tests, end loops and keep indices in range.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

from commonground.envs.core.errors import InputError

_EXACT = 2**53
_HUGE = 1e100

Value = Any  # A Scalar, or a Python number.


class Untraceable(InputError):
    """Code does something that a graph cannot."""


# By ONNX's names. Besides these there are Input, Select, Tally and Bin.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "Floor": math.floor,
    "Min": min,
    "Max": max,
    "Less": lambda a, b: int(a < b),
    "Equal": lambda a, b: int(a == b),
    "BitwiseAnd": lambda a, b: int(a) & int(b),
    "BitwiseOr": lambda a, b: int(a) | int(b),
    "BitwiseXor": lambda a, b: int(a) ^ int(b),
}
_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1, "BitwiseOr": 0, "BitwiseXor": 0}
_ORDERED = ("Sub", "Div", "Less")


class Circuit:
    """Makes each distinct scalar once, and numbers it after its operands."""

    def __init__(self) -> None:
        self.known: dict[tuple[Any, ...], Value] = {}
        self.count = 0

    def scalar(self, kind: str, operands: tuple[Any, ...], low: float, high: float, whole: bool) -> Value:
        if low == high:
            return low
        if (found := self.known.get(key := (kind, operands))) is None:
            found = self.known[key] = Scalar(self, kind, operands, max(low, -_HUGE), min(high, _HUGE), whole)
        return found


class Scalar:
    """Has Python's arithmetic and order. `==` is identity, so that it can be a key: use `equal`."""

    __slots__ = ("circuit", "high", "is_table", "kind", "low", "number", "operands", "whole")

    def __init__(
        self, circuit: Circuit, kind: str, operands: tuple[Any, ...], low: float, high: float, whole: bool
    ) -> None:
        self.circuit, self.kind, self.operands = circuit, kind, operands
        self.low, self.high, self.whole = low, high, whole
        self.is_table = kind == "Select" and Scalar not in map(type, operands[1:])
        self.number = circuit.count = circuit.count + 1

    def __bool__(self) -> bool:
        raise Untraceable("a truth that depends on the view needs `where`")

    def __add__(self, other: Value) -> Value:
        return apply("Add", self, other)

    def __sub__(self, other: Value) -> Value:
        return apply("Sub", self, other)

    def __rsub__(self, other: Value) -> Value:
        return apply("Sub", other, self)

    def __mul__(self, other: Value) -> Value:
        return apply("Mul", self, other)

    def __floordiv__(self, other: Value) -> Value:
        return floor_divided(self, other)

    def __lt__(self, other: Value) -> Value:
        return less(self, other)

    def __gt__(self, other: Value) -> Value:
        return less(other, self)

    def __le__(self, other: Value) -> Value:
        return negation(less(other, self))

    def __ge__(self, other: Value) -> Value:
        return negation(less(self, other))

    __radd__, __rmul__ = __add__, __mul__


def bounds(value: Value) -> tuple[Any, Any]:
    return (value.low, value.high) if type(value) is Scalar else (value, value)


def is_whole(value: Value) -> bool:
    return bool(value.whole if type(value) is Scalar else value % 1 == 0)


def is_truth(value: Value) -> bool:
    low, high = bounds(value)
    return low >= 0 and high <= 1 and is_whole(value)


def apply(kind: str, *operands: Value) -> Value:
    first = operands[0] if type(operands[0]) is Scalar else operands[-1]
    if type(first) is not Scalar:
        return OPERATIONS[kind](*operands)
    if (found := first.circuit.known.get(key := (kind, operands))) is None:
        found = first.circuit.known[key] = _simplified(first.circuit, kind, operands)
    return found


def _simplified(circuit: Circuit, kind: str, operands: tuple[Value, ...]) -> Value:
    if (table := _as_one_table(kind, operands)) is not None:
        return table
    if kind == "Floor":
        (a,) = operands
        return a if a.whole else circuit.scalar(kind, operands, math.floor(a.low), math.floor(a.high), True)
    a, b = operands
    if kind not in _ORDERED and (type(a) is not Scalar or (type(b) is Scalar and b.number < a.number)):
        a, b = b, a
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if type(b) is not Scalar and b == _NEUTRAL.get(kind):
        return a
    if kind in ("Min", "Max") and (a is b or a_high <= b_low or b_high <= a_low):
        return a if (a_high <= b_low) == (kind == "Min") else b
    if a is b and kind in ("Sub", "Less", "Equal"):
        return int(kind == "Equal")
    whole = kind in ("Less", "Equal") or (kind != "Div" and is_whole(a) and is_whole(b))
    return circuit.scalar(kind, (a, b), *_bounds_of(kind, a, b), whole)


def _as_one_table(kind: str, operands: tuple[Value, ...]) -> Value:
    """What follows from one index alone is worked out for each place, which drops what a box never needs."""
    scalars = [each for each in operands if type(each) is Scalar]
    index = next((each.operands[0] for each in scalars if each.is_table), None)
    if index is None or not all(x is index or (x.is_table and x.operands[0] is index) for x in scalars):
        return None
    places = places_of(index)
    columns = [
        places if x is index else x.operands[1:] if type(x) is Scalar else [x] * len(places) for x in operands
    ]
    return select(index, list(map(OPERATIONS[kind], *columns)))


def _bounds_of(kind: str, a: Value, b: Value) -> tuple[float, float]:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if kind == "Equal":
        return 0, int(a_low <= b_high and b_low <= a_high)
    if kind == "Div" and b_low <= 0 <= b_high:
        most = max(-a_low, a_high) if is_whole(b) else _HUGE
        return -most, most
    if kind.startswith("Bitwise"):
        top = 1 << int(max(-a_low, -b_low, a_high, b_high)).bit_length()
        if top > _EXACT:
            raise Untraceable("it takes the bits of a number that may pass 2**53")
        if kind == "BitwiseAnd" and max(a_low, b_low) >= 0:
            return 0, min(high for low, high in (bounds(a), bounds(b)) if low >= 0)
        return 0 if min(a_low, b_low) >= 0 else -top, top - 1
    corners = [OPERATIONS[kind](x, y) for x in (a_low, a_high) for y in (b_low, b_high)]
    return min(corners), max(corners)


def places_of(index: Value) -> range:
    low, high = bounds(index)
    return range(int(low), int(high) + 1)


def select(index: Value, options: Sequence[Value]) -> Value:
    """`options` has an entry for each of `places_of(index)`."""
    if type(index) is not Scalar:
        return options[0]
    known = Scalar not in map(type, options)
    if index.is_table and (known or len(index.operands) <= len(options) + 1):
        return select(index.operands[0], [options[int(place - index.low)] for place in index.operands[1:]])
    if not known:
        options = [
            each.operands[1 + place]
            if type(each) is Scalar and each.kind == "Select" and each.operands[0] is index
            else each
            for place, each in enumerate(options)
        ]
    if len(distinct := set(options)) == 1:
        return options[0]
    if list(options) == list(places_of(index)):
        return index
    lows, highs = zip(*map(bounds, distinct), strict=True)
    return index.circuit.scalar(
        "Select", (index, *options), min(lows), max(highs), all(map(is_whole, distinct))
    )


def where(test: Value, if_true: Value, if_false: Value) -> Value:
    if type(test := truth(test)) is not Scalar:
        return if_true if test else if_false
    if if_true is if_false:
        return if_true
    # Choosing the term, and not the running total, lets all of a loop's terms be worked out at once.
    for total, before, flipped in ((if_true, if_false, False), (if_false, if_true, True)):
        if type(before) is type(total) is Scalar and total.kind == "Add" and before in total.operands:
            term = total.operands[total.operands[0] is before]
            return before + select(test, (term, 0) if flipped else (0, term))
    return select(test, (if_false, if_true))


def tally(keys: Sequence[Value], weights: Sequence[Value], size: int) -> list[Value]:
    """For each number below `size`, the sum of the weights with that key. Weights are whole, from 0."""
    keys = [within(key, -1, size) + 1 for key in keys]
    circuit = next((each.circuit for each in (*keys, *weights) if type(each) is Scalar), None)
    if circuit is None:
        return [sum(w for key, w in zip(keys, weights, strict=True) if key == x + 1) for x in range(size)]
    most = sum(bounds(weight)[1] for weight in weights)
    bins = circuit.scalar("Tally", (size + 2, *keys, *weights), 0, most, True)
    return [circuit.scalar("Bin", (bins, place + 1), 0, most, True) for place in range(size)]


less, equal, floor = partial(apply, "Less"), partial(apply, "Equal"), partial(apply, "Floor")


def truth(value: Value) -> Value:
    return value if is_truth(value) else negation(equal(value, 0))


def negation(value: Value) -> Value:
    if not is_truth(value):
        return equal(value, 0)
    return select(value, (1, 0)) if type(value) is Scalar else 1 - value


def least(*values: Value) -> Value:
    """Also `and`, of truths."""
    return reduce(partial(apply, "Min"), values)


def greatest(*values: Value) -> Value:
    """Also `or`, of truths."""
    return reduce(partial(apply, "Max"), values)


def within(value: Value, low: Value, high: Value) -> Value:
    return least(greatest(value, low), high)


def divided(a: Value, b: Value) -> Value:
    """Only a path that is not taken can divide by 0, and it must not make a NaN."""
    return apply("Div", a, where(equal(b, 0), 1, b))


def floor_divided(a: Value, b: Value) -> Value:
    return floor(divided(a, b))


def truncated(value: Value) -> Value:
    return value if is_whole(value) else where(less(value, 0), 0 - floor(0 - value), floor(value))


def power_of_two(exponent: Value) -> Value:
    exponent = within(exponent, 0, 63)
    return select(exponent, [1 << place for place in places_of(exponent)])


def needed_for(values: Iterable[Value]) -> list[Scalar]:
    """All that they are made from, operands first."""
    found = {each for each in values if type(each) is Scalar}
    waiting = list(found)
    while waiting:
        for operand in waiting.pop().operands:
            if type(operand) is Scalar and operand not in found:
                found.add(operand)
                waiting.append(operand)
    return sorted(found, key=operator.attrgetter("number"))
