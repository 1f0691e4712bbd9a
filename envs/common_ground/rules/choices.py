"""Who has a choice, which depends on public facts alone, and what that seat may choose."""

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Private, Public, Rules, Seat
from commonground.envs.common_ground.rules.board import is_unmasked, undefended
from commonground.envs.common_ground.rules.modifiers import (
    actions_a_turn,
    cost_of,
    defend_cost,
    is_banned,
    may_propose,
    retire_cost,
    seize_cost,
)
from commonground.envs.common_ground.rules.offers import allow_answers, is_offered
from commonground.envs.common_ground.rules.reckoning import has_someone_to_accuse, may_accuse, may_pay_off
from commonground.envs.common_ground.rules.turns import owner_at
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.seats import clockwise


@kernel
def first_to_ask(public: Public) -> int:
    """The seat from which this phase goes round the table."""
    if public.phase == c.ACTION or public.phase == c.JOIN or public.phase == c.CLAIM:
        return public.turn
    if public.phase == c.RECRUIT or public.phase == c.SUPPORT:
        return public.seizure.owner
    return public.narrator


@kernel
def has_choice(rules: Rules, public: Public, number: int) -> bool:
    """False where the whole table can see that the seat has no say or only one answer."""
    phase, seat = public.phase, public.seats[number]
    if phase == c.STRIKE:
        undecided = rules.cards[public.card].deck == c.WEATHER and public.struck == NOBODY
        return number == public.narrator and undecided
    if is_unmasked(public, number):
        return False
    if phase == c.ACTION:
        return number == public.turn and public.actions_left > 0
    if phase == c.JOIN and rules.rulings_known_baron_is_shunned and seat.known_role == c.BARON:
        return False
    if phase == c.JOIN or phase == c.SUPPORT:
        can_pay = seat.capital >= seize_cost(rules, public, number)
        return number != public.seizure.owner and not seat.attacking and can_pay
    if phase == c.RECRUIT:
        return number == public.seizure.owner
    if phase == c.CLAIM:
        return number != public.seizure.owner and not seat.revealed
    if phase == c.PLEDGE:
        return public.setup.talk
    if phase == c.VOTE:
        return seat.votes > 0
    if phase == c.SUSPECT:
        return public.setup.talk and has_someone_to_accuse(rules, public, number)
    if phase == c.ACCUSE:
        return seat.votes > 0 and has_someone_to_accuse(rules, public, number)
    if phase == c.CHOOSE:
        return is_offered(rules, public, number)
    confronted = phase == c.CONFRONT and number == public.confronted
    return confronted and not seat.revealed and may_pay_off(rules, public)


@kernel
def legal(rules: Rules, public: Public, private: Private, number: int, mask: Array) -> None:
    """Mark the legal actions of the seat to act in a blank mask."""
    phase, seat = public.phase, public.seats[number]
    mask[a.PASS] = phase != c.STRIKE and phase != c.CONFRONT
    if phase == c.ACTION:
        if actions_a_turn(rules, public, number) > 0:
            mask[a.FUNDRAISE] = True
            allow_asset_actions(rules, public, number, mask)
            allow_seizures(rules, public, number, mask)
    elif phase == c.JOIN:
        mask[a.DO_JOIN] = True
    elif phase == c.RECRUIT:
        mask[a.DO_RECRUIT] = True
    elif phase == c.SUPPORT:
        mask[a.DO_SUPPORT] = True
    elif phase == c.CLAIM:
        mask[a.DO_CLAIM] = private.role == c.BARON
    elif phase == c.STRIKE:
        allow_run(mask, a.DO_STRIKE, c.DISTRICT_COUNT)
    elif phase == c.PLEDGE:
        allow_run(mask, a.DO_PLEDGE, rules.vote_max_tokens)
    elif phase == c.VOTE:
        allow_run(mask, a.DO_VOTE, min(seat.votes, rules.vote_max_tokens))
    elif phase == c.CONFRONT:
        mask[a.REVEAL] = mask[a.PAY] = True
    elif phase == c.CHOOSE:
        allow_answers(rules, public, number, mask)
    else:
        allow_accusations(rules, public, number, mask)


@inlined
def allow_run(mask: Array, first: int, count: int) -> None:
    for offset in range(count):
        mask[np.uintp(first + offset)] = True  # Unsigned, so Numba need not test for a negative index.


@kernel
def allow_asset_actions(rules: Rules, public: Public, number: int, mask: Array) -> None:
    seat, bank = public.seats[number], public.seats[c.BANK]
    may_defend = seat.capital >= defend_cost(rules, public, number)
    may_retire = seat.capital >= retire_cost(rules, public, number)
    for asset in range(rules.asset_count):
        affords = seat.capital >= cost_of(rules, public, number, asset)
        builds = affords & (public.supply[asset] > 0) & (not is_banned(rules, public, number, asset))
        for district in range(c.DISTRICT_COUNT):
            mask[np.uintp(a.BUILDING[asset] + district)] = builds
            mask[np.uintp(a.BUYING[asset] + district)] = affords & (bank.tiles[asset, district] > 0)
        if seat.by_asset[asset] == 0:
            continue
        if may_defend:
            for district in range(c.DISTRICT_COUNT):
                mask[a.DEFENDING[asset] + district] = undefended(seat, asset, district) > 0
        if may_retire and rules.assets[asset].heat == c.DIRTY:
            allow_where_held(mask, a.RETIRING[asset], seat, asset)


@inlined
def allow_where_held(mask: Array, first: int, owner: Seat, asset: int) -> None:
    """With no branch on what is held, which would be mispredicted."""
    for district in range(c.DISTRICT_COUNT):
        mask[np.uintp(first + district)] = owner.tiles[asset, district] > 0


@kernel
def allow_seizures(rules: Rules, public: Public, number: int, mask: Array) -> None:
    if not may_propose(rules, public, number) or public.seats[number].capital < seize_cost(
        rules, public, number
    ):
        return
    for places in range(public.setup.players):
        owner = public.seats[owner_at(public, number, places)]
        if owner.dirty == 0:
            continue
        for asset in range(rules.dirty_count):
            if rules.assets[asset].heat == c.DIRTY:
                allow_where_held(mask, a.SEIZING[places, asset], owner, asset)


@kernel
def allow_accusations(rules: Rules, public: Public, number: int, mask: Array) -> None:
    tokens = min(public.seats[number].votes, rules.reckoning_max_tokens)
    for places in range(1, public.setup.players):
        if not may_accuse(rules, public, number, clockwise(number, places, public.setup.players)):
            continue
        if public.phase == c.SUSPECT:
            mask[a.DO_SUSPECT + places - 1] = True
        else:
            allow_run(mask, a.DO_ACCUSE + (places - 1) * c.MAX_TOKENS, tokens)
