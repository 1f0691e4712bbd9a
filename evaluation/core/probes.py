"""What must be tried before a finding counts as being about the game. `study/probing.py` tries them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from commonground.agents.match import Played
from commonground.envs.core.records import Array


class Control(NamedTuple):
    """Makes the blamed piece neutral. The effect must go."""

    values: Mapping[str, Any]
    words: str  # Such as "With every Agenda worth nothing".


class Pursuit(NamedTuple):
    """Pays one seat for what nobody does: by the `values` of a box that it alone is shown, or for a `verb`."""

    name: str  # Such as "to complete Smokestack".
    done: Callable[[Played], tuple[Array, Array]]  # By [game, seat]: whether it did, and whether it could.
    values: Mapping[str, Any] = {}
    verb: str = ""


class Restraint(NamedTuple):
    """Forbids one seat a piece that seems too good. That must cost it."""

    name: str  # Such as "the Landmark".
    moves: Sequence[str]
    # As a Pursuit's `done`: whether the seat ends with the best score. It tells where hardly any seat is paid.
    leads: Callable[[Played], tuple[Array, Array]]


Probe = Control | Pursuit | Restraint
