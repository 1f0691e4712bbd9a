"""Events in words."""

from typing import Any

from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c

_PASTURES = ("its private pasture", "the common")


def describe_event(table: Table, event: Any) -> str:
    kind, seat, _, round_number, what, amount = event.item()
    who = "The dummy" if seat == table.players else f"player_{seat}"
    match kind:
        case c.ROUND_BEGAN:
            return f"Round {round_number} begins with {what} of {amount} cows in the common; {who} starts."
        case c.DREW:
            return f"{who} draws {_cows(what)}."
        case c.PLACED:
            return f"{who} places a card in {_PASTURES[what]}."
        case c.CLAIMED:
            return f"{who} says nothing." if what == NOBODY else f"{who} claims {_cows(what)}."
        case c.SHOWN:
            return f"{who} shows {_cows(what)} in {_PASTURES[amount]}."
        case c.HELD:
            banked = ", which are banked" if table.options.limit == "round" and amount else ""
            return f"The common holds, with {_cows(amount)}{banked}."
        case c.BUST:
            return f"The common overflows at {amount} and loses this round's {_cows(what)}."
        case c.BONUS:
            return f"{who} earns the {c.PILES[what]} bonus of {amount}."
    return f"{who} scores {what}{' and wins' if amount and table.players > 1 else ''}."


def _cows(count: int) -> str:
    return f"{count} cow{'s' * (count != 1)}"
