"""Small kernels, traced into a graph and held to what Python makes of the same source."""

from itertools import product
from typing import Annotated

import numpy as np
import pytest
from onnx import TensorProto, helper
from pydantic import BaseModel, Field

from commonground.agents.export.batching import write_circuit
from commonground.agents.export.graph import Graph
from commonground.agents.export.inputs import Inputs, flattened, starts_of
from commonground.agents.export.places import numbers_in, place_of
from commonground.agents.export.proof import evaluated
from commonground.agents.export.scalars import needed_for
from commonground.agents.export.tracing import Tracer
from commonground.envs import InputError
from tests.agents.onnx_client import session_of

TABLE = np.array([[3, -1, 4], [1, 5, -9], [2, 6, 5], [-3, 5, 8]])


class Pair(BaseModel):
    a: Annotated[int, Field(ge=-7, le=7)]
    b: Annotated[int, Field(ge=0, le=3)]


def arithmetic(a, b, out):
    out[0], out[1], out[2] = a // (b + 1), a % (b + 1), int(a / 3 * b)
    out[3], out[4], out[5] = a >> b, (a << b) ^ 21, ~a & 12 | b
    out[6] = a / b * 2 if b else abs(a)
    out[7] = (a or b) + 10 * (a and b) + 50 * (-2 < a <= b)


def early_exits(a, b, out):
    total = 0
    for row in range(b, 4):
        if row == a:
            continue
        for column in range(3):
            if TABLE[row, column] < a:
                break
            total += TABLE[row, column]
            if total > 14:
                out[1] = row
                return
            out[2 + column] += 1
        out[5] += total
    out[0] = total


def steps_to(start, goal):
    steps = 0
    while start < goal:
        start, steps = start + 2, steps + 1
        if start == 0:
            return -steps, start
    return steps, start


def bump(out, place):
    out[place] += 1
    return out[place]


def calls(a, b, out):
    out[6], out[7] = steps_to(a, b)
    if a > 0 and bump(out, b) + bump(out, b) > 2:
        out[5] = bump(out, a % 4) if b else 9
    out[4] = out[b - 1]


def chosen_rows(a, b, out):
    row = TABLE[b] if a > 0 else TABLE[-1]
    out[0], out[1] = row[a % 3], TABLE[b, TABLE[b, 0] % 3]
    out[b - 4] = len(row) + a


@pytest.mark.parametrize("kernel", [arithmetic, early_exits, calls, chosen_rows])
def test_the_graph_gives_what_python_does_for_every_input(kernel):
    views, due = [{"a": a, "b": b} for a, b in product(range(-7, 8), range(4))], np.zeros((60, 8), np.int16)
    for view, row in zip(views, due, strict=True):
        kernel(view["a"], view["b"], row)
    values = traced(kernel, np.int16)
    assert evaluated(values, views).tolist() == due.tolist()

    graph, (starts, size) = Graph(), starts_of(needed_for(values))
    result = write_circuit(graph, values, "view", starts, size)
    given = helper.make_tensor_value_info("view", TensorProto.FLOAT, [size])
    found = helper.make_tensor_value_info(result, TensorProto.DOUBLE, [8])
    whole = helper.make_graph(graph.nodes, "test", [given], [found], graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    session = session_of(model.SerializeToString())
    assert [session.run(None, {"view": flattened(x, starts, size)})[0].tolist() for x in views] == due.tolist()


def traced(kernel, dtype):
    view, out = Inputs(Pair, {}, {}).view, place_of(np.zeros(8, dtype))
    Tracer()(kernel, view.a(0), view.b(0), out)
    return numbers_in(out)


def overflowing(a, b, out):
    out[0] = 40 * a
    out[0] += 100 * b


def test_a_small_integer_wraps_round_as_in_compiled_code():
    views = [{"a": a, "b": 3} for a in range(-7, 8)]
    due = (40 * np.arange(-7, 8) + 300).astype(np.int8)
    assert evaluated(traced(overflowing, np.int8), views)[:, 0].tolist() == due.tolist()


def power(a, b, out):
    out[0] = a**b


def library_call(a, b, out):
    out[0] = np.sqrt(b)


def sliced(a, b, out):
    out[:2] = a


def whole_row(a, b, out):
    out[0] = TABLE[b] + 1


def stepped_loop(a, b, out):
    for index in range(0, 8, 2):
        out[index] = a


def endless_loop(a, b, out):
    while a != b:
        a = -a


def two_arrays(a, b, out):
    out[0] = (out if a else TABLE[0])[1]


def wide_bits(a, b, out):
    out[0] = (a << 60) & b


def inverted_truth(a, b, out):
    out[0] = ~(a > b)


def rounding(a, b, out):
    out[0] = round(a / 2)


@pytest.mark.parametrize(
    ("kernel", "said"),
    [
        (power, "the operator Pow"),
        (library_call, "no kernel"),
        (rounding, "no kernel"),
        (sliced, "`:2` is not understood"),
        (whole_row, "`TABLE[b]` is not one number"),
        (stepped_loop, "`for index in range(0, 8, 2):` is not understood"),
        (endless_loop, "may run more than 64 times"),
        (two_arrays, "is not understood"),
        (wide_bits, "may pass 2**53"),
        (inverted_truth, "`~`"),
    ],
)
def test_what_cannot_be_traced_is_refused_with_its_line(kernel, said):
    with pytest.raises(InputError) as refusal:
        traced(kernel, np.int16)
    line = kernel.__code__.co_firstlineno + 1
    assert str(refusal.value).startswith(f"{kernel.__name__} ({__file__}, line {line}) cannot be exported: ")
    assert said in str(refusal.value)
