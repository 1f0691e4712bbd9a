"""The Reckoning."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import charge, is_unmasked, tally
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def open_reckoning(public: Public) -> None:
    for number in range(public.setup.players):
        seat = public.seats[number]
        seat.suspect = NOBODY
        seat.accused = NOBODY
        seat.accusation_tokens = 0
    public.phase = c.SUSPECT


@kernel
def may_accuse(rules: Rules, public: Public, accuser: int, target: int) -> bool:
    seat = public.seats[target]
    again = rules.rulings_revealed_baron_pays_again and seat.known_role == c.BARON
    return target != accuser and (again or not seat.revealed)


@kernel
def has_someone_to_accuse(rules: Rules, public: Public, accuser: int) -> bool:
    for target in range(public.setup.players):
        if may_accuse(rules, public, accuser, target):
            return True
    return False


@kernel
def open_the_commitments(state: State) -> None:
    """Only now do the sealed commitments touch anything public."""
    public = state.public
    for number in range(public.setup.players):
        seat, private = public.seats[number], state.private[number]
        seat.accused = private.sealed_target
        seat.accusation_tokens = private.sealed_tokens
        seat.votes -= private.sealed_tokens
        private.sealed_target = NOBODY
        private.sealed_tokens = 0
        if public.setup.talk and seat.suspect != seat.accused and not is_unmasked(public, number):
            tally(seat, c.SUSPECTS_SWITCHED, 1)
        if seat.accused != NOBODY:
            tally(seat, c.ACCUSATIONS_MADE, seat.accusation_tokens)
            tally(public.seats[seat.accused], c.ACCUSATIONS_RECEIVED, seat.accusation_tokens)
            announce(state.log, c.ACCUSED, number, seat.accused, seat.accusation_tokens)


@kernel
def confront(rules: Rules, state: State) -> None:
    """Only a unique highest total confronts a player."""
    public = state.public
    public.confronted = NOBODY
    highest = 0
    for target in range(public.setup.players):
        total = 0
        for number in range(public.setup.players):
            if public.seats[number].accused == target:
                total += public.seats[number].accusation_tokens
        if total >= highest:
            public.confronted, highest = target if total > highest else NOBODY, total
    forced = public.confronted != NOBODY and not may_pay_off(rules, public)
    forced = forced and not public.seats[public.confronted].revealed
    announce(state.log, c.CONFRONTED, public.confronted, 1 if forced else 0, highest)
    public.phase = c.CONFRONT


@kernel
def may_pay_off(rules: Rules, public: Public) -> bool:
    """It is everyone or nobody, and `unmasking` allows no payment."""
    owed = 0
    for number in range(public.setup.players):
        if public.seats[number].accused == public.confronted:
            owed += rules.reckoning_payoff
    return not public.setup.unmasking and public.seats[public.confronted].capital >= owed


@kernel
def pay_off_accusers(rules: Rules, state: State) -> None:
    public = state.public
    open_accounts(state)
    confronted = public.seats[public.confronted]
    for number in range(public.setup.players):
        if public.seats[number].accused == public.confronted:
            public.seats[number].capital += charge(confronted, rules.reckoning_payoff)
    tally(confronted, c.PAYOFFS, 1)
    close_accounts(state, c.PAID_OFF)
    public.confronted = NOBODY


@kernel
def settle_unanswered(rules: Rules, state: State) -> None:
    """The confronted seat did not choose to pay. With nothing left to reveal, it pays what it can."""
    if state.public.seats[state.public.confronted].revealed:
        pay_off_accusers(rules, state)
    else:
        reveal_to_accusers(rules, state)


@kernel
def reveal_to_accusers(rules: Rules, state: State) -> None:
    public = state.public
    confronted = public.seats[public.confronted]
    show_role(state, public.confronted)
    open_accounts(state)
    for number in range(public.setup.players):
        accuser = public.seats[number]
        if accuser.accused != public.confronted:
            continue
        if confronted.known_role == c.BARON:
            accuser.awards += rules.reckoning_legacy
        else:
            confronted.capital += charge(accuser, rules.reckoning_apology)
    close_accounts(state, c.REVEAL_SETTLED)
    public.confronted = NOBODY


@kernel
def show_role(state: State, number: int) -> None:
    seat = state.public.seats[number]
    seat.revealed = True
    seat.known_role = state.private[number].role
    announce(state.log, c.REVEALED, number, seat.known_role, 0)
