"""What happened in a game's latest step. Histories and statistics are both read from these events."""

from typing import Annotated

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Flag, Int8, Int16, Record, Stored

MAX_EVENTS_A_STEP = 168


class Event(Record):
    kind: Int8
    seat: Int8
    secret: Flag  # Seen by `seat` alone.
    round_number: Int8
    what: Int16
    amount: Int16


class Log(Record):
    count: Int16
    round_number: Int16  # Stamped on each event; the game keeps it current.
    events: Annotated[list[Event], Stored(shape=(MAX_EVENTS_A_STEP,))]


@kernel
def announce(log: Log, kind: int, seat: int, what: int, amount: int) -> None:
    """Log an event that the whole table sees."""
    if log.count == MAX_EVENTS_A_STEP:
        raise OverflowError("too many events in one step")
    event = log.events[log.count]
    event.kind = kind
    event.seat = seat
    event.secret = False
    event.round_number = log.round_number
    event.what = what
    event.amount = amount
    log.count += 1


@kernel
def confide(log: Log, kind: int, seat: int, what: int, amount: int) -> None:
    """Log an event that only `seat` sees."""
    announce(log, kind, seat, what, amount)
    log.events[log.count - 1].secret = True
