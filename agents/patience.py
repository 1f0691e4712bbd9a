"""A server's fault is not a bot's: it is waited out, or else the run stops."""

import threading
import time
from collections.abc import Iterator

WAITS = (0, 1, 2, 4, 8, 16, 32)  # Seconds. Rate limits are mostly by the minute.
_LONGEST = 600  # Seconds in all, since an attempt that hangs takes minutes.


class RunStopped(Exception):
    """No fault of a bot's, so no game is charged with it."""


def attempts(given_up: threading.Event | None = None) -> Iterator[None]:
    """Yields for each attempt, with ever longer waits between."""
    start, given_up = time.monotonic(), given_up or threading.Event()
    yield
    for wait in WAITS:
        if time.monotonic() - start > _LONGEST or given_up.wait(wait):
            return
        yield
