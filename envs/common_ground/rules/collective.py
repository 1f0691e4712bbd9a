"""Collective Action, and the Baron's claim on a fossil asset that survives one."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import (
    add_community_asset,
    add_tiles,
    recount_community,
    take_tile,
    tally,
)
from commonground.envs.common_ground.rules.modifiers import roll_change, seize_cost
from commonground.envs.common_ground.rules.reckoning import show_role
from commonground.envs.core.chance import below
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def propose(rules: Rules, public: Public, owner: int, asset: int, district: int) -> None:
    """The owner, or the bank, is the first defender and pays nothing."""
    seizure = public.seizure
    seizure.asset = asset
    seizure.district = district
    seizure.owner = owner
    seizure.defenders = 1
    attack(rules, public, public.turn)
    public.phase = c.JOIN


@kernel
def attack(rules: Rules, public: Public, number: int) -> None:
    seat = public.seats[number]
    seat.capital -= seize_cost(rules, public, number)
    seat.attacking = True
    public.seizure.attackers += 1
    tally(seat, c.PROPOSALS if number == public.turn else c.JOINS, 1)


@kernel
def support_the_owner(rules: Rules, public: Public, number: int) -> None:
    seat = public.seats[number]
    seat.capital -= seize_cost(rules, public, number)
    seat.defending = True
    public.seizure.defenders += 1
    tally(seat, c.DEFENCES, 1)


@kernel
def roll_needed(rules: Rules, public: Public) -> int:
    needed = rules.collective_needed - (public.seizure.attackers - 1) + (public.seizure.defenders - 1)
    needed += roll_change(rules, public, public.turn)
    return max(rules.collective_easiest, min(rules.collective_hardest, needed))


@kernel
def resolve_collective_action(rules: Rules, state: State) -> None:
    public, streams = state.public, state.hidden.streams
    roll = 2 + below(streams, c.SEIZURE_STREAM, 6) + below(streams, c.SEIZURE_STREAM, 6)
    needed = roll_needed(rules, public)
    announce(state.log, c.DICE_ROLLED, public.turn, roll, needed)
    if roll >= needed:
        open_accounts(state)
        seize(rules, public)
        close_accounts(state, c.SEIZURE_SETTLED)
    elif may_be_claimed(rules, public):
        public.phase = c.CLAIM
        return
    close_collective_action(public)


@kernel
def seize(rules: Rules, public: Public) -> None:
    seizure = public.seizure
    take_tile(rules, public, seizure.owner, seizure.asset, seizure.district)
    seizers = 0
    for number in range(public.setup.players):
        seat = public.seats[number]
        if seat.attacking:
            seizers |= 1 << number
            seat.seizures += 1
            if seat.first_seizure_round == 0:
                seat.first_seizure_round = public.round_number
    add_community_asset(public, seizure.asset, seizure.district, public.round_number, seizers)
    recount_community(rules, public)


@kernel
def may_be_claimed(rules: Rules, public: Public) -> bool:
    """Decided from public facts alone, so that being asked gives nothing away."""
    for number in range(public.setup.players):
        if public.seats[number].revealed and public.seats[number].known_role == c.BARON:
            return False
    return public.setup.baron and rules.assets[public.seizure.asset].kind == c.FOSSIL


@kernel
def claim(rules: Rules, state: State, number: int) -> None:
    public, seizure = state.public, state.public.seizure
    show_role(state, number)
    open_accounts(state)
    take_tile(rules, public, seizure.owner, seizure.asset, seizure.district)
    add_tiles(rules, public, number, seizure.asset, seizure.district, 1)
    tally(public.seats[number], c.DIRTY_ACQUIRED, 1)
    close_accounts(state, c.SEIZURE_SETTLED)
    close_collective_action(public)


@kernel
def close_collective_action(public: Public) -> None:
    seizure = public.seizure
    seizure.asset = NOBODY
    seizure.district = seizure.owner = seizure.attackers = seizure.defenders = 0
    seizure.recruiting = False
    for number in range(public.setup.players):
        public.seats[number].attacking = False
        public.seats[number].defending = False
    public.phase = c.ACTION
