"""Runs a kernel's Python source on values that depend on the view, which leaves a circuit of what it computes.

Where a test depends on the view, both arms are run and their results merged. Loops are unrolled as far as their
bounds can reach. Whatever is not understood here is refused, with its file and line. A traced kernel may use:

- assignment, `if`, `for` over `range` without a step, `while` with a counter, `break`, `continue`, `return`;
- integers below 2^53, float64, tuples, records, and single cells of arrays;
- arithmetic but for `**`, bits, comparisons and logic; `min`, `max`, `abs`, `len`, `int`, `float`, `bool`;
- calls to other kernels.
"""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.export import places
from commonground.agents.export import scalars as s
from commonground.agents.export.places import Place
from commonground.agents.export.scalars import Scalar, Untraceable, Value
from commonground.envs.core.errors import InputError

_MOST_TURNS, _MOST_WHILE_TURNS, _DEEPEST = 4096, 64, 40
_NUMBERS = (Scalar, int, float, bool)
_UNSETTLED = object()  # A variable that holds different arrays on different paths.


def _bitwise(kind: str, of_truths: Callable[..., Value]) -> Callable[[Value, Value], Value]:
    return lambda a, b: of_truths(a, b) if s.is_truth(a) and s.is_truth(b) else s.apply(kind, a, b)


def _unchanged(value: Value) -> Value:
    return value


def _magnitude(value: Value) -> Value:
    return s.greatest(value, 0 - value)


def _inverted(value: Value) -> Value:
    if s.is_truth(value):
        raise Untraceable("`~` of what may be a truth means one thing to Python and another to Numba")
    return -1 - value


_OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: partial(s.apply, "Add"),
    ast.Sub: partial(s.apply, "Sub"),
    ast.Mult: partial(s.apply, "Mul"),
    ast.Div: s.divided,
    ast.FloorDiv: s.floor_divided,
    ast.Mod: lambda a, b: a - s.floor_divided(a, b) * b,
    ast.LShift: lambda a, b: a * s.power_of_two(b),
    ast.RShift: lambda a, b: s.floor_divided(a, s.power_of_two(b)),
    ast.BitAnd: _bitwise("BitwiseAnd", s.least),
    ast.BitOr: _bitwise("BitwiseOr", s.greatest),
    ast.BitXor: partial(s.apply, "BitwiseXor"),
    ast.USub: lambda a: 0 - a,
    ast.UAdd: _unchanged,
    ast.Not: s.negation,
    ast.Invert: _inverted,
    ast.Eq: s.equal,
    ast.NotEq: lambda a, b: s.negation(s.equal(a, b)),
    ast.Lt: s.less,
    ast.Gt: lambda a, b: s.less(b, a),
    ast.LtE: lambda a, b: s.negation(s.less(b, a)),
    ast.GtE: lambda a, b: s.negation(s.less(a, b)),
}
_FUNCTIONS: dict[Any, Callable[..., Value]] = {
    min: s.least,
    max: s.greatest,
    abs: _magnitude,
    bool: s.truth,
    **dict.fromkeys((float, np.float64), _unchanged),
    **dict.fromkeys((int, np.int64, np.intp, np.uintp), s.truncated),
}


class Tracer:
    def __init__(self) -> None:
        self.guards: list[Value] = []  # What must hold for the running call to be made at all.
        self.writes = 0
        self._results: dict[tuple[Any, ...], Any] = {}
        self._arrays: dict[int, Place] = {}
        self._calls: list[FunctionType] = []

    def __call__(self, kernel: Any, *arguments: Any) -> Any:
        """A call that wrote nothing is not traced again."""
        function = getattr(kernel, "py_func", kernel)
        if type(function) is not FunctionType:
            raise Untraceable("it calls what is no kernel")
        key = (function, *map(_key_of, arguments))
        if key in self._results:
            return self._results[key]
        if len(self._calls) > _DEEPEST:
            raise Untraceable("it calls itself without a known end")
        writes = self.writes
        self._calls.append(function)
        result = _Call(self, function, arguments).run()
        self._calls.pop()
        if writes == self.writes:
            self._results[key] = result
        return result

    def constant(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if id(value) not in self._arrays:
                self._arrays[id(value)] = places.place_of(value)
            return self._arrays[id(value)]
        return value.item() if isinstance(value, np.generic) else value


def _key_of(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_key_of, value))
    return places.contents_key(value) if type(value) is Place else value


@cache
def _source_of(function: FunctionType) -> ast.FunctionDef:
    try:
        lines, first = inspect.getsourcelines(function.__code__)
        tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body[0]
    except (OSError, SyntaxError):
        tree = None
    if not isinstance(tree, ast.FunctionDef):
        raise Untraceable(f"the source of {function.__name__} cannot be read")
    return tree


def _merged(test: Value, first: Any, second: Any) -> Any:
    if first is second:
        return first
    if type(first) in _NUMBERS and type(second) in _NUMBERS:
        return s.where(test, first, second)
    if type(first) is type(second) is tuple and len(first) == len(second):
        return tuple(_merged(test, *pair) for pair in zip(first, second, strict=True))
    place = places.either(test, first, second) if type(first) is type(second) is Place else None
    return _UNSETTLED if place is None else place


class _Path(NamedTuple):
    """One way through a call."""

    taken: Value
    variables: dict[str, Any]


class _Call:
    def __init__(self, tracer: Tracer, function: FunctionType, arguments: Sequence[Any]) -> None:
        self.tracer, self.function, self.source = tracer, function, _source_of(function)
        names = [each.arg for each in self.source.args.args]
        if len(names) != len(arguments):
            raise Untraceable(f"{function.__name__} is not given each of its arguments")
        self.variables = dict(zip(names, arguments, strict=True))
        self.taken: Value = 1  # Whether the call gets to the statement in hand.
        self.returns: list[tuple[Value, Any]] = []
        self.breaks: list[_Path] = []
        self.continues: list[_Path] = []

    def run(self) -> Any:
        self.block(self.source.body)
        result = self.returns.pop()[1] if self.taken == 0 else None
        for taken, value in reversed(self.returns):
            result = _merged(taken, value, result)
        return result

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.taken == 0:
                return
            try:
                self.execute(statement)
            except Untraceable as error:
                place = f"{self.function.__code__.co_filename}, line {statement.lineno}"
                raise InputError(f"{self.function.__name__} ({place}) cannot be exported: {error}.") from None

    def execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value):
                found = self.value(value)
                for target in targets:
                    self.assign(target, found)
            case ast.If(test, body, orelse):
                self.branch(self.test(test), partial(self.block, body), partial(self.block, orelse))
            case ast.Return(value):
                self.returns.append((self.taken, value and self.value(value)))
                self.taken = 0
            case ast.AugAssign(
                ast.Attribute() | ast.Subscript() as target, ast.Add() | ast.Sub() as sign, value
            ):
                place = self.place(target)
                places.add_to(place, _OPERATORS[type(sign)](0, self.number(value)), self.writing())
            case ast.AugAssign(target, operator, value):
                self.assign(target, self.operate(operator, target, value))
            case ast.For(target, ast.Call(function, [_] | [_, _] as ends, []), body, []) if (
                self.value(function) is range
            ):
                self.loop(partial(self.count, target, body, *[0, *map(self.number, ends)][-2:]))
            case ast.While(test, body, []):
                self.loop(partial(self.repeat, test, body, 0))
            case ast.Break() | ast.Continue():
                leaving = self.breaks if isinstance(statement, ast.Break) else self.continues
                leaving.append(_Path(self.taken, dict(self.variables)))
                self.taken = 0
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Expr(value):
                self.value(value)
            case _:
                raise Untraceable(f"`{ast.unparse(statement).splitlines()[0]}` is not understood")

    def branch(self, test: Value, if_true: Callable[[], None], if_false: Callable[[], None]) -> None:
        if type(test) is not Scalar:
            return if_true() if test else if_false()
        before, exits, arms = _Path(self.taken, self.variables), self.exits(), []
        for holds, arm in ((test, if_true), (s.negation(test), if_false)):
            self.taken, self.variables = s.least(before.taken, holds), dict(before.variables)
            arm()
            arms.append(_Path(self.taken, self.variables))
        self.join(arms[0], test)
        if self.exits() == exits:
            self.taken = before.taken

    def exits(self) -> tuple[int, int, int]:
        return len(self.returns), len(self.breaks), len(self.continues)

    def join(self, path: _Path, test: Value) -> None:
        """With the path in hand. `test` tells the two apart."""
        if self.taken == 0:
            self.taken, self.variables = path
        elif path.taken != 0:
            self.taken = s.greatest(self.taken, path.taken)
            for name, value in path.variables.items():
                self.variables[name] = _merged(test, value, self.variables.get(name, value))

    def rejoin(self, run: Callable[[], None], paths: list[_Path]) -> None:
        """Those of `paths` that leave `run` early come in again after it."""
        taken, exits, first = self.taken, self.exits(), len(paths)
        run()
        while len(paths) > first:
            path = paths.pop()
            self.join(path, path.taken)
        if self.exits() == exits:
            self.taken = taken

    def loop(self, run: Callable[[], None]) -> None:
        self.rejoin(run, self.breaks)

    def turn(self, body: Sequence[ast.stmt]) -> None:
        self.rejoin(partial(self.block, body), self.continues)

    def count(self, target: ast.expr, body: Sequence[ast.stmt], start: Value, stop: Value) -> None:
        numbers = range(int(s.bounds(start)[0]), int(s.bounds(stop)[1]))
        if numbers[_MOST_TURNS:]:
            raise Untraceable(f"its loop may run more than {_MOST_TURNS} times")

        def turn(number: int) -> None:
            self.assign(target, number)
            self.turn(body)

        for number in numbers:
            inside = s.least(s.negation(s.less(number, start)), s.less(number, stop))
            self.branch(inside, partial(turn, number), lambda: None)

    def repeat(self, test: ast.expr, body: Sequence[ast.stmt], turns: int) -> None:
        """As tests within tests, so that a counter's bounds move on until they end the loop."""
        if turns > _MOST_WHILE_TURNS:
            raise Untraceable(f"its loop may run more than {_MOST_WHILE_TURNS} times")

        def again() -> None:
            self.turn(body)
            if self.taken != 0:
                self.repeat(test, body, turns + 1)

        self.branch(self.test(test), again, lambda: None)

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        elif isinstance(target, ast.Tuple) and type(value) in (tuple, Place) and len(value) == len(target.elts):
            for index, each in enumerate(target.elts):
                self.assign(each, value[index])
        else:
            places.put(self.place(target), value, self.writing())

    def writing(self) -> Value:
        self.tracer.writes += 1
        return s.least(*self.tracer.guards, self.taken)

    def place(self, target: ast.expr) -> Place:
        if (
            isinstance(target, ast.Attribute | ast.Subscript)
            and type(whole := self.value(target.value)) is Place
        ):
            return places.part_of(whole, target.attr if isinstance(target, ast.Attribute) else self.key(target))
        raise Untraceable(f"`{ast.unparse(target)}` cannot be assigned to")

    def key(self, item: ast.Subscript) -> Any:
        if isinstance(item.slice, ast.Tuple):
            return tuple(map(self.number, item.slice.elts))
        return key if type(key := self.value(item.slice)) is str else self.checked(key, item.slice)

    def value(self, expression: ast.expr) -> Any:
        match expression:
            case ast.Name(name):
                return self.variable(name)
            case ast.Attribute(whole, name):
                if type(found := self.value(whole)) is Place:
                    return getattr(found, name)
                if isinstance(found, ModuleType):
                    return self.tracer.constant(getattr(found, name))
            case ast.Constant(constant):
                return constant
            case ast.Subscript(whole):
                found, key = self.value(whole), self.key(expression)
                if type(found) is Place:
                    return found[key]
                if type(found) is tuple and type(key) is int:
                    return self.tracer.constant(found[key])
            case ast.Call(function, arguments, []):
                return self.call(self.value(function), arguments)
            case ast.BinOp(left, operator, right):
                return self.operate(operator, left, right)
            case ast.UnaryOp(operator, operand):
                return self.operate(operator, operand)
            case ast.Compare(left, [comparison], [right]):
                return self.operate(comparison, left, right)
            case ast.Compare(left, comparisons, [*others]) if not _has_call(others[:-1]):
                pairs = zip([left, *others], comparisons, others, strict=False)
                return self.logic(True, [ast.Compare(a, [comparison], [b]) for a, comparison, b in pairs])
            case ast.BoolOp(operator, operands):
                return self.logic(isinstance(operator, ast.And), operands)
            case ast.IfExp(test, if_true, if_false):
                if type(holds := self.test(test)) is not Scalar:
                    return self.value(if_true if holds else if_false)
                first = self.guarded(holds, self.value, if_true)
                return _merged(holds, first, self.guarded(s.negation(holds), self.value, if_false))
            case ast.Tuple(items):
                return tuple(map(self.value, items))
        raise Untraceable(f"`{ast.unparse(expression)}` is not understood")

    def variable(self, name: str) -> Any:
        if name in self.variables:
            return self.variables[name]
        for scope in (self.function.__globals__, vars(builtins)):
            if name in scope and name not in self.function.__code__.co_freevars:
                return self.tracer.constant(scope[name])
        raise Untraceable(f"`{name}` is neither its own variable nor a global")

    def number(self, expression: ast.expr) -> Value:
        return self.checked(self.value(expression), expression)

    def checked(self, value: Any, expression: ast.expr) -> Value:
        if type(value) not in _NUMBERS:
            raise Untraceable(f"`{ast.unparse(expression)}` is not one number")
        return value

    def test(self, expression: ast.expr) -> Value:
        return s.truth(self.number(expression))

    def operate(self, operator: ast.AST, *operands: ast.expr) -> Value:
        if type(operator) not in _OPERATORS:
            raise Untraceable(f"the operator {type(operator).__name__} is not understood")
        return _OPERATORS[type(operator)](*map(self.number, operands))

    def logic(self, is_and: bool, operands: Sequence[ast.expr]) -> Value:
        first = self.number(operands[0])
        goes_on = s.truth(first) if is_and else s.negation(first)
        if len(operands) == 1 or goes_on == 0:
            return first
        rest = self.guarded(goes_on, self.logic, is_and, operands[1:])
        if s.is_truth(first) and s.is_truth(rest):
            return s.least(first, rest) if is_and else s.greatest(first, rest)
        return s.where(goes_on, rest, first)

    def call(self, function: Any, arguments: Sequence[ast.expr]) -> Any:
        if function is len and type(whole := self.value(arguments[0])) in (tuple, Place):
            return len(whole)
        if function in _FUNCTIONS:
            return _FUNCTIONS[function](*map(self.number, arguments))
        return self.guarded(self.taken, self.tracer, function, *map(self.value, arguments))

    def guarded(self, test: Value, function: Callable[..., Any], *arguments: Any) -> Any:
        self.tracer.guards.append(test)
        result = function(*arguments)
        self.tracer.guards.pop()
        return result


def _has_call(expressions: Sequence[ast.expr]) -> bool:
    return any(isinstance(node, ast.Call) for each in expressions for node in ast.walk(each))
