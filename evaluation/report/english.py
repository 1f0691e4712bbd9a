"""Small pieces of plain English."""

from collections.abc import Iterable

from commonground.envs.core.game import Table

PLACES = ("1st", "2nd", "3rd", "4th", "5th", "6th")


def listed(things: Iterable[object]) -> str:
    """'2, 3 and 4'."""
    *others, last = map(str, things)
    return f"{', '.join(others)} and {last}" if others else last


def seats(*counts: int) -> str:
    return "1 seat" if counts == (1,) else f"{listed(counts)} seats"


def option_text(table: Table) -> str:
    """Every option but the table size: 'baron on, difficulty standard, ...'."""
    options = table.options.model_dump(exclude={"players"})
    return ", ".join(f"{name.replace('_', ' ')} {on_or_off(value)}" for name, value in options.items())


def on_or_off(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
