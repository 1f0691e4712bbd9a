"""Reads a view through a form: it is scanned, checked and laid out by kernels, and only refused in Python."""

import json
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic_core import PydanticSerializationError, to_json

from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.forms import NOTES, Filled, Form, FormLayout
from commonground.envs.core.game import Position
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import Array
from commonground.envs.core.scanning import Text, spells
from commonground.envs.core.views import check_legal, refusal

_QUOTED = NOTES - 2  # The last two notes are where a string starts and ends.


class Fault(Exception):
    """A kernel's refusal: a field and a reason. Kernels raise only constants, so both are templates.

    {0}, {1} and {2} are the numbers last given to `note`, and {text} is the string last given to `quote`.
    """

    def worded(self, form: Form, **words: Any) -> InputError:
        return refusal(*(each.format(*form.notes.tolist(), text=quoted(form), **words) for each in self.args))


@inlined
def note(notes: Array, first: int, second: int, third: int) -> None:
    notes[0], notes[1], notes[2] = first, second, third


@inlined
def quote(notes: Array, span: Text) -> None:
    notes[_QUOTED], notes[_QUOTED + 1] = span.start, span.end


def quoted(form: Form) -> str:
    return str(json.loads(b'"%b"' % form.text[form.notes[_QUOTED] : form.notes[_QUOTED + 1]]))


@kernel
def lists_these_moves(text: Array, listed: Filled, mask: Array, names: Array) -> bool:
    """In our order."""
    count = 0
    for action in range(len(names)):
        if mask[action]:
            if count == listed.length:
                return False
            if not spells(text, listed.each[count].start, listed.each[count].end, names[action]):
                return False
            count += 1
    return bool(count == listed.length)


def check_listed(position: Position, form: Form) -> None:
    """For a `legal` that is not ours to the letter."""
    listed = form.records["legal"][0]
    spans = listed["each"][: listed["length"]].tolist()
    check_legal(
        position, json.loads(b"[%b]" % b",".join(form.text[start - 1 : end + 1] for start, end, _ in spans))
    )


class ViewReader(threading.local):
    """`read` turns a scanned form into a position. It raises a ValueError if an opaque part is not valid."""

    def __init__(self, layout: FormLayout, read: Callable[[Form], Position]) -> None:
        self._form = Form(layout)
        self._read = read

    def read_json(self, text: bytes) -> Position | None:
        """None if anything is wrong or unusual: `read_view` then takes it, or says why not."""
        form = self._form
        try:
            return self._read(form) if form.scan(text) else None
        except ValueError:
            return None

    def read_view(self, data: Any) -> Position:
        try:
            position = self.read_json(to_json(data))
        except PydanticSerializationError:
            position = None
        if position is not None:
            return position
        validated(self._form.layout.model, data, "view")
        try:
            text = to_json(data, fallback=np.generic.item)
        except PydanticSerializationError:
            text = b""
        if not self._form.scan(text, checked=True):
            raise InputError("view: it holds something that JSON cannot.")
        return self._read(self._form)
