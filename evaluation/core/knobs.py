"""A knob is a rule value that bears on a finding, with the values to try."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from commonground.envs.core.game import Table

_STEPS_UP = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27)
_MOST_STEPS_DOWN = 10


class Knob(NamedTuple):
    """A rule value to turn.

    Args:
        key: Such as "vote.margin".
        values: To try, with the smallest change first.
    """

    key: str
    values: Sequence[Any]


def ladder(now: int, end: int) -> list[int]:
    """Whole numbers from beside `now` towards `end`. They are even on the way down, and widen on the way up."""
    if end >= now:
        return list(dict.fromkeys(min(end, now + step * max(1, now // 12)) for step in _STEPS_UP if end > now))
    steps = min(now - end, _MOST_STEPS_DOWN)
    return [now - round((now - end) * step / steps) for step in range(1, steps + 1)]


def raised(table: Table, key: str, most: int = 30) -> Knob:
    now = table.ruleset.flat_values[key]
    return Knob(key, ladder(now, max(now, most)))


def lowered(table: Table, key: str, least: int = 1) -> Knob:
    """It stops short of 0 unless told otherwise, since a piece that is switched off is not mended."""
    now = table.ruleset.flat_values[key]
    return Knob(key, ladder(now, min(now, least)))
