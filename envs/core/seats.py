"""Counting round the table, without the division that `%` costs."""

from commonground.envs.core.kernel import kernel


@kernel
def clockwise(seat: int, steps: int, players: int) -> int:
    """The seat that is `steps` places (0 to `players`) after `seat`."""
    target = seat + steps
    return target - players if target >= players else target


@kernel
def places_after(first: int, seat: int, players: int) -> int:
    """How many places clockwise `seat` sits from `first`."""
    steps = seat - first
    return steps + players if steps < 0 else steps
