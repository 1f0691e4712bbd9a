"""Kernels that read JSON straight into a form, which `forms.py` lays out. Python objects would cost far more.

They take plain JSON that fits the schema, and decline all else without a reason: pydantic gives that. A text
ends with a zero byte, which no loop passes, so none reads beyond it.
"""

from collections.abc import Iterable
from typing import Annotated

import numpy as np

from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY, Array, Flag, Int32, Record, Stored, blank

OBJECT, LIST, MAP, NUMBER, FLAG, CHOICE, TEXT, OPAQUE = range(8)
HUGE = 10**9  # A number stops here, either way.
LEFT_OUT = -HUGE - 1
UNKNOWN = -2  # The index of a text that is none of the names.
WAS_LEFT_OUT, WAS_NULL = 1, 2
DECLINED = -1
LONGEST_NAME = 80
TEXT_SLOTS = 3

_QUOTE, _BACKSLASH, _COMMA, _COLON, _MINUS, _ZERO, _BRACE, _END_BRACE, _BRACKET, _END_BRACKET = b'"\\,:-0{}[]'
_IS_SPACE, _IS_DIGIT = (np.isin(range(256), list(kind)) for kind in (b" \t\n\r", b"0123456789"))
_IS_PLAIN = np.isin(range(256), [byte for byte in range(ord(" "), ord("~") + 1) if byte not in b'"\\'])
_IS_NO_BRACE = ~np.isin(range(256), list(b"{}\0"))
_NULL, _TRUE, _FALSE, _VIEW = (np.array(list(word), np.uint8) for word in (b"null", b"true", b"false", b"view"))


class Name(Record):
    length: Int32
    letters: Annotated[Array, Stored(np.uint8, (LONGEST_NAME,))]


class Text(Record):
    """Where a string, or a part that is left to Python, lies."""

    start: Int32  # NOBODY for null.
    end: Int32
    index: Int32  # Among the names that it has been looked up in.


class Node(Record):
    """One place in a schema."""

    name: Name
    kind: Int32
    offset: Int32  # Of its slots, from those of the object that holds it.
    slots: Int32
    required: Flag
    nullable: Flag
    null: Int32  # What its first slot then holds.
    low: Int32  # Of a number, or of a length.
    high: Int32
    first: Int32  # Its fields, its choices, its item, or its key and value, are nodes in a row.
    children: Int32
    first_default: Int32  # Rows of (slot, value), for when it is left out.
    defaults: Int32


def letters_of(text: bytes) -> Array:
    return np.frombuffer(text + b"\0", np.uint8)


def packed_names(names: Iterable[str | None]) -> Array:
    """None is a place that no text names."""
    listed = list(names)
    packed = blank(Name, len(listed))
    for row, name in enumerate(listed):
        letters = list((name or "").encode())
        packed["length"][row] = NOBODY if name is None else len(letters)
        packed["letters"][row, : len(letters)] = letters
    return packed


@inlined
def spells(text: Array, start: int, end: int, name: Name) -> bool:
    if end - start != name.length:
        return False
    differences = 0
    for place in range(end - start):
        differences |= text[np.uintp(start + place)] ^ name.letters[np.uintp(place)]
    return differences == 0


@kernel
def look_up(text: Array, span: Text, names: Array) -> None:
    span.index = NOBODY if span.start == NOBODY else UNKNOWN
    for index in range(len(names) if span.start != NOBODY else 0):
        if spells(text, span.start, span.end, names[index]):
            span.index = index
            return


@inlined
def _after_space(text: Array, at: int) -> int:
    while _IS_SPACE[text[np.uintp(at)]]:
        at += 1
    return at


@inlined
def _follows(text: Array, at: int, word: Array) -> bool:
    place = 0
    while place < len(word) and text[at + place] == word[place]:
        place += 1
    return place == len(word)


@inlined
def _closing_quote(text: Array, at: int, any_string: bool) -> int:
    """Of the string that opens here. It must be printable ASCII with no escape, unless `any_string`."""
    if text[np.uintp(at)] != _QUOTE:
        return DECLINED
    at += 1
    while True:
        while _IS_PLAIN[text[np.uintp(at)]]:
            at += 1
        if text[np.uintp(at)] == _QUOTE:
            return at
        at += int(text[at] == _BACKSLASH)
        if not any_string or text[at] == 0:
            return DECLINED
        at += 1


@kernel
def _end_of_object(text: Array, at: int) -> int:
    """Only braces and strings are heeded, so whoever reads the object must check it."""
    if text[at] != _BRACE:
        return DECLINED
    depth = 0
    while text[np.uintp(at)] != 0:
        byte = text[np.uintp(at)]
        if byte == _QUOTE:
            at = _closing_quote(text, at, True)
            if at == DECLINED:
                break
        depth += int(byte == _BRACE) - int(byte == _END_BRACE)
        at += 1
        if depth == 0:
            return at
    return DECLINED


@kernel
def _closing_brace(text: Array, at: int) -> int:
    """Just past it. A brace in a string misleads it, but what it then cuts out is not JSON, and is declined."""
    depth = 0
    while text[np.uintp(at)] == _BRACE or (depth > 0 and text[np.uintp(at)] == _END_BRACE):
        depth += 1 if text[np.uintp(at)] == _BRACE else -1
        at += 1
        if depth == 0:
            return at
        while _IS_NO_BRACE[text[np.uintp(at)]]:
            at += 1
    return DECLINED


@kernel
def find_views(text: Array, depth: int, spans: Array) -> int:
    """The start and end of each object under a key "view" at this depth, and how many there are."""
    at, count = 0, 0
    while text[at] != 0:
        byte = text[at]
        depth += int(byte == _END_BRACE or byte == _END_BRACKET) - int(byte == _BRACE or byte == _BRACKET)
        if byte != _QUOTE:
            at += 1
            continue
        end = _closing_quote(text, at, False)
        if end == DECLINED:
            return DECLINED
        is_view = depth == 0 and end - at - 1 == len(_VIEW) and _follows(text, at + 1, _VIEW)
        at = _after_space(text, end + 1)
        if is_view and text[at] == _COLON:
            start = _after_space(text, at + 1)
            at = _closing_brace(text, start)
            if count == len(spans) or at == DECLINED:
                return DECLINED
            spans[count, 0], spans[count, 1] = start, at
            count += 1
    return count


@inlined
def _scan_number(text: Array, at: int, node: Node, form: Array, slot: int) -> int:
    negative = text[at] == _MINUS
    start = at = at + int(negative)
    number = 0
    while _IS_DIGIT[text[np.uintp(at)]]:
        number = min(HUGE, 10 * number + (int(text[np.uintp(at)]) - _ZERO))
        at += 1
    form[slot] = number = -number if negative else number
    is_sound = at == start + 1 or (at > start and text[start] != _ZERO)
    return at if is_sound and node.low <= number <= node.high else DECLINED


@inlined
def _end_of_key(text: Array, at: int, name: Name) -> int:
    """The closing quote, if the string here is that name. Keys mostly come in the schema's order."""
    end = at + 1 + int(name.length)
    found = end < len(text) and text[at] == _QUOTE and text[np.uintp(end)] == _QUOTE
    return end if found and spells(text, at + 1, end, name) else DECLINED


@inlined
def _named(text: Array, start: int, end: int, nodes: Array, node: Node) -> int:
    """Which of the node's children has this name."""
    for child in range(node.children):
        if spells(text, start, end, nodes[np.uintp(node.first + child)].name):
            return child
    return DECLINED


@inlined
def _scan_leaf(text: Array, at: int, nodes: Array, node: Node, form: Array, slot: int, checked: bool) -> int:
    if node.kind == NUMBER:
        return _scan_number(text, at, node, form, slot)
    if node.kind == FLAG:
        form[slot] = holds = _follows(text, at, _TRUE)
        return at + len(_TRUE) if holds else at + len(_FALSE) if _follows(text, at, _FALSE) else DECLINED
    if node.kind == OPAQUE:
        end = _end_of_object(text, at)
        form[slot], form[slot + 1] = at, end
        return end
    end = _closing_quote(text, at, checked)
    if end == DECLINED:
        return DECLINED
    if node.kind == CHOICE:
        form[slot] = _named(text, at + 1, end, nodes, node)
        return DECLINED if form[slot] == DECLINED else end + 1
    form[slot], form[slot + 1] = at + 1, end
    return end + 1 if checked or end - at - 1 <= node.high else DECLINED


@inlined
def _leave_out(node: Node, defaults: Array, form: Array, slot: int) -> None:
    for row in range(node.first_default, node.first_default + node.defaults):
        form[slot + defaults[row, 0]] = defaults[row, 1]


@kernel
def scan(
    text: Array, checked: bool, nodes: Array, defaults: Array, stack: Array, form: Array, missing: Array
) -> bool:
    """Fill in the form, and note for each node whether it was ever left out or null.

    `checked` says that pydantic has passed it. The stack holds a row for each open object, list and map: its
    node, its slot, the fields seen or the items so far, and the field that should come next.
    """
    for row in range(len(missing)):
        missing[row] = 0
    at, depth, index, slot = _after_space(text, 0), -1, 0, 0
    while True:
        node, opens = nodes[np.uintp(index)], False
        if node.nullable and _follows(text, at, _NULL):
            _leave_out(node, defaults, form, slot)
            form[slot], at = node.null, at + len(_NULL)
            missing[index] |= WAS_NULL
        elif node.kind > MAP:
            at = _scan_leaf(text, at, nodes, node, form, slot, checked)
            if at == DECLINED:
                return False
        elif text[at] == (_BRACKET if node.kind == LIST else _BRACE):
            at, depth, opens = at + 1, depth + 1, True
            stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = index, slot, 0, 0
        else:
            return False

        while True:  # Close all that ends here.
            at = _after_space(text, at)
            if depth < 0:
                return at == len(text) - 1
            node, slot, seen = nodes[stack[depth, 0]], int(stack[depth, 1]), int(stack[depth, 2])
            if text[at] != (_END_BRACKET if node.kind == LIST else _END_BRACE):
                break
            if node.kind != OBJECT and seen < node.low:
                return False
            form[slot] = 1 if node.kind == OBJECT else seen
            for field in range(node.children if node.kind == OBJECT else 0):
                if not seen >> field & 1:
                    child = nodes[node.first + field]
                    if child.required:
                        return False
                    _leave_out(child, defaults, form, slot + child.offset)
                    missing[node.first + field] |= WAS_LEFT_OUT
            at, depth, opens = at + 1, depth - 1, False
        if not opens:
            if text[at] != _COMMA:
                return False
            at = _after_space(text, at + 1)

        if node.kind == OBJECT:
            field = int(stack[depth, 3])
            end = _end_of_key(text, at, nodes[node.first + min(field, node.children - 1)].name)
            if end == DECLINED or field == node.children:
                end = _closing_quote(text, at, False)
                field = DECLINED if end == DECLINED else _named(text, at + 1, end, nodes, node)
            if field == DECLINED or seen >> field & 1:
                return False
            stack[depth, 2], stack[depth, 3] = seen | 1 << field, field + 1
            index, at = int(node.first) + field, end + 1
            slot += int(nodes[index].offset)
        else:
            if seen == node.high:
                return False
            stack[depth, 2], index = seen + 1, int(node.first) + int(node.kind == MAP)
            slot += 1 + seen * (int(nodes[index].slots) + TEXT_SLOTS * int(node.kind == MAP))
        if node.kind == MAP:
            at = _scan_leaf(text, at, nodes, nodes[node.first], form, slot, checked)
            if at == DECLINED:
                return False
            slot += TEXT_SLOTS
        if node.kind != LIST:
            at = _after_space(text, at)
            if text[at] != _COLON:
                return False
            at = _after_space(text, at + 1)
