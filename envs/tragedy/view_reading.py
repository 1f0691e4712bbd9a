"""Reads a view from anywhere into the records that kernels take."""

import json
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic_core import from_json

from commonground.envs.core.forms import Form, FormLayout
from commonground.envs.core.game import Position, Table
from commonground.envs.core.records import Array, blank
from commonground.envs.core.scanning import packed_names
from commonground.envs.core.view_reader import Fault, ViewReader, check_listed
from commonground.envs.core.views import refusal, table_for
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.description import GAME
from commonground.envs.tragedy.options import TragedyOptions
from commonground.envs.tragedy.records import Private, Public
from commonground.envs.tragedy.view import write_view
from commonground.envs.tragedy.view_checks import lay_out
from commonground.envs.tragedy.view_model import ViewModel

_FORM = FormLayout(ViewModel, opaque=("options", "rules", "result"), rows=("seats.*.conduct",))
_ACTIONS = packed_names(c.ACTIONS)
_OPTIONAL = (
    *("rounds", "private_limit", "common_limit", "common_cows", "busts", "legal"),
    *("seats.*.unseen", "seats.*.score", "seats.*.conduct", "dummy.unseen"),
)


def _read(form: Form) -> Position:
    table = _table_in(form.part("options"), form.part("rules"))
    public, private, notes, mask = (
        blank(Public),
        blank(Private),
        form.notes,
        np.zeros(len(_ACTIONS), np.int8),
    )
    position = Position(table, public, private, form.number("seat"), _left_out(form.missing.tobytes()))
    try:
        agrees = lay_out(
            form.letters, form.records, table.rules, table.setup, _ACTIONS, public, private, mask, notes
        )
    except Fault as fault:
        raise fault.worded(form, **_words(fault, position, notes)) from None
    if (result := form.part("result")) and from_json(result) != (due := _computed(position, "result")):
        raise refusal("result", f"the rest of the view makes it {json.dumps(due)}.")
    if not agrees:
        check_listed(position, form)
    return position


_READER = ViewReader(_FORM, _read)
read_view, read_json = _READER.read_view, _READER.read_json


@lru_cache(maxsize=128)
def _table_in(options: bytes, rules: bytes) -> Table:
    return table_for(GAME, TragedyOptions.model_validate(from_json(options)), from_json(rules or b"{}"))


@lru_cache(maxsize=1024)
def _left_out(missing: bytes) -> tuple[str, ...]:
    return tuple(path for path in _OPTIONAL if missing[_FORM.paths.index(path)])


def _computed(position: Position, field: str) -> Any:
    found: Any = write_view(position.table, position.public[0], position.private[0], position.seat, [])
    for step in field.split("."):
        found = found[int(step) if step.isdigit() else step]
    return found


def _words(fault: Fault, position: Position, notes: Array) -> dict[str, Any]:
    """For the templates of the checks."""
    field, reason = fault.args
    return {
        "deck": f"seats.{notes[0]}" if notes[0] < position.table.players else "dummy",
        "pile": c.PILES[notes[3]],
        "due": "{due}" in reason and json.dumps(_computed(position, field.format(*notes))),
    }
