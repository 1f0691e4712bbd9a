"""Small pieces of plain English."""

import shlex
from collections.abc import Iterable

from commonground.envs.core.game import Table, option_flag

PLACES = ("1st", "2nd", "3rd", "4th", "5th", "6th")
PLAYERS = ("Seat 1", "Seat 2", "Seat 3", "Seat 4", "Seat 5", "Seat 6")  # In the first round's order.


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


def command(verb: str, table: Table, *flags: str, ruleset: str | None = None) -> str:
    """A command, between backticks, that works on this very table. `ruleset` names a user's own file."""
    game, box, words = table.game, table.ruleset.unsized, []
    if box.changes():
        words += ["--ruleset", box.box if box == box.boxes()[box.box] else ruleset or "YOURS.toml"]
    usual = dict(game.table(players=table.players).options) | {"players": game.table().players}
    for name, value in table.options.model_dump().items():
        if value != usual[name]:
            flag = option_flag(name).removeprefix("--")
            words += (
                [f"--{'no-' * (not value)}{flag}"] if isinstance(value, bool) else [f"--{flag}", str(value)]
            )
    return f"`{shlex.join(['commonground', verb, game.name, *words, *flags])}`"
