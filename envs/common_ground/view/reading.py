"""Reads a view from anywhere into the records that kernels take."""

from functools import lru_cache
from typing import Any

import numpy as np
from pydantic_core import from_json

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.description import GAME
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.records import Private, Public
from commonground.envs.common_ground.rules.players import EXPERT, SKILLS
from commonground.envs.common_ground.view.form import VIEW_FORM, facts_of
from commonground.envs.common_ground.view.laying_out import lay_out
from commonground.envs.common_ground.view.model import PlayerType, ViewModel
from commonground.envs.core.errors import suggestion
from commonground.envs.core.forms import Form
from commonground.envs.core.game import Position, Table
from commonground.envs.core.records import blank
from commonground.envs.core.scanning import WAS_LEFT_OUT, WAS_NULL
from commonground.envs.core.view_reader import Fault, ViewReader, check_listed, quoted
from commonground.envs.core.views import refusal, table_for

__all__ = ["ViewModel", "read_json", "read_view"]

_PARTS_REPORTED = ("", "offer", "seats.*", "seats.*.progress", "seats.*.conduct")
# Null is no value of these, so it counts as leaving them out.
_NEVER_NULL = (
    *("options", "tipped", "supply", "drawn", "legal", "offer.seats", "offer.later"),
    *("seats.*.legacy", "seats.*.revealed", "seats.*.progress", "seats.*.conduct"),
)
# Where these are needed they are required, so leaving one out says "none" and nothing is filled in.
_NULL_IS_PLAIN = (
    *("version", "game", "rules", "agenda", "sealed", "actions_left", "seizure", "seats.*.role", "result"),
    *("modifiers", "terms", "offer", "type"),
)


def _read(form: Form) -> Position:
    own_type = PlayerType.model_validate(from_json(text)) if (text := form.part("type")) else None
    table, options_filled = _table_in(form.part("options"), form.part("rules"), form.number("seats"))
    facts, names = facts_of(table)
    public, private, notes = blank(Public), blank(Private), form.notes
    mask, has_offer = np.zeros(len(names.actions), np.int8), form.number("offer")
    try:
        agrees = lay_out(form.letters, form.records, table.rules, facts, *names, public, private, mask, notes)
    except Fault as fault:
        raise fault.worded(form, **_words(form, table)) from None
    filled = _left_out(form.missing.tobytes()) + options_filled
    if not has_offer and form.number("offer"):
        filled = ("offer", *filled)
    skill = ""
    if own_type is not None:
        private["own_ambition"] = 0 if own_type.ambition is None else 1 + int(100 * own_type.ambition + 0.5)
        private["inexperience"] = EXPERT - SKILLS.index(own_type.skill)
        skill = own_type.skill * (own_type.skill != SKILLS[EXPERT])
    elif table.options.group != "expert":
        filled = ("type", *filled)
    position = Position(table, public, private, form.number("seat"), filled, skill)
    if not agrees:
        check_listed(position, form)
    return position


_READER = ViewReader(VIEW_FORM, _read)
read_view, read_json = _READER.read_view, _READER.read_json


@lru_cache(maxsize=128)
def _table_in(options_text: bytes, rules_text: bytes, players: int) -> tuple[Table, tuple[str, ...]]:
    """With the options that were left out."""
    given = from_json(options_text or b"{}")
    options = CommonGroundOptions.model_validate({"players": players} | given)
    if options.players != players:
        raise refusal("seats", f"options.players is {options.players}, but {players} seats are listed.")
    unasked = ("group", "ambition") if options.group != "expert" else ("group",)
    left_out = [name for name in CommonGroundOptions.model_fields if name not in (*given, *unasked)]
    table = table_for(GAME, options, from_json(rules_text or b"{}"))
    return table, tuple(f"options.{name}" for name in left_out if options_text)


@lru_cache(maxsize=1024)
def _left_out(missing: bytes) -> tuple[str, ...]:
    return tuple(
        path
        for path, how in zip(VIEW_FORM.paths, missing, strict=True)
        if path.rpartition(".")[0] in _PARTS_REPORTED
        and ((how & WAS_LEFT_OUT and path not in _NULL_IS_PLAIN) or (how & WAS_NULL and path in _NEVER_NULL))
    )


def _words(form: Form, table: Table) -> dict[str, Any]:
    """For the templates of the checks."""
    view, ruleset, text = form.records[0], table.ruleset, quoted(form)
    effects, number, players = ruleset.effects_of(text), int(form.notes[1]), table.players
    no_seat = f"the seats are 0 to {players - 1}, so there is no seat {number}."
    return {
        "view": view,
        "ruleset": ruleset,
        "phase": c.PHASES[view.phase],
        "role": c.ROLES[view.role],
        "seizure_district": c.DISTRICTS[view.seizure.district],
        "misseated": no_seat if number >= players else "a seat is listed twice.",
        "near_asset": suggestion(text, ruleset.assets),
        "near_card": suggestion(text, [key for _, key, _ in ruleset.cards]),
        "agendas": ", ".join(ruleset.agenda_keys),
        "effect": dict(enumerate(effects)).get(number),
        "offers": " or ".join(str(place) for place, effect in enumerate(effects) if effect.options),
    }
