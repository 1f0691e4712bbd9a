"""Logs each change of Capital or Legacy that no move explains, so that a history adds up."""

from commonground.envs.common_ground.records import State
from commonground.envs.common_ground.rules.board import legacy_so_far
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel


@kernel
def open_accounts(state: State) -> None:
    for number in range(state.public.setup.players):
        state.accounts.capital[number] = state.public.seats[number].capital
        state.accounts.legacy[number] = legacy_so_far(state.public.seats[number])


@kernel
def close_accounts(state: State, kind: int) -> None:
    for number in range(state.public.setup.players):
        capital = state.public.seats[number].capital - state.accounts.capital[number]
        legacy = legacy_so_far(state.public.seats[number]) - state.accounts.legacy[number]
        if capital != 0 or legacy != 0:
            announce(state.log, kind, number, legacy, capital)
