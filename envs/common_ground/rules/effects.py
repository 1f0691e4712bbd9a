"""The effects that Scenario, Initiative and Wildcard cards are made of."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Card, Effect, Rules, Seat, State
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import (
    add_tiles,
    has_bit,
    place_from_supply,
    recount_community,
    return_to_supply,
)
from commonground.envs.common_ground.rules.dial import move_needle
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def apply_effects(rules: Rules, state: State, card: Card) -> bool:
    """Apply them in the order written. Returns whether another Story card is to be drawn."""
    open_accounts(state)
    again = apply_each(rules, state, card)
    close_accounts(state, c.CARD_PAID)
    return again


@kernel
def apply_each(rules: Rules, state: State, card: Card) -> bool:
    public = state.public
    for index in range(card.effect_count):
        effect = card.effects[index]
        if public.phase == c.OVER:
            break
        if effect.operation == c.DRAW:
            return True
        if effect.operation == c.DIAL:
            move_needle(rules, state, effect.amount, c.DIAL_MOVED)
        elif effect.operation == c.SPAWN:
            spawn(rules, state, effect.asset, effect.district)
        elif effect.operation == c.CLOSE:
            close_unowned(rules, state)
        elif effect.operation == c.PRIVATISE:
            privatise(rules, state)
        else:
            for number in range(public.setup.players):
                seat = public.seats[number]
                seat.capital = max(0, seat.capital + capital_from(effect, seat))
                if effect.operation == c.VOTES:
                    seat.votes = max(0, seat.votes + effect.amount)
    return False


@kernel
def capital_from(effect: Effect, seat: Seat) -> int:
    if effect.operation == c.CAPITAL:
        return effect.amount
    count = 0
    if effect.operation == c.PER_ASSET:
        for asset in range(c.ASSET_SLOTS):
            if has_bit(effect.assets, asset):
                count += int(seat.by_asset[asset])
    return count * effect.amount


@kernel
def spawn(rules: Rules, state: State, asset: int, district: int) -> None:
    if state.public.supply[asset] > 0:
        place_from_supply(rules, state.public, c.BANK, asset, district)
        announce(state.log, c.SPAWNED, NOBODY, asset, district)


@kernel
def close_unowned(rules: Rules, state: State) -> None:
    for district in range(c.DISTRICT_COUNT):
        for asset in range(c.DIRTY_SLOTS):
            if state.public.seats[c.BANK].tiles[asset, district] > 0:
                return_to_supply(rules, state.public, c.BANK, asset, district)
                announce(state.log, c.CLOSED, NOBODY, asset, district)
                return


@kernel
def privatise(rules: Rules, state: State) -> None:
    public = state.public
    if public.community_count == 0:
        return
    oldest = public.community[0]
    add_tiles(rules, public, c.BANK, oldest.asset, oldest.district, 1)
    announce(state.log, c.PRIVATISED, NOBODY, oldest.asset, oldest.district)
    public.community_count -= 1
    for index in range(public.community_count):
        public.community[index] = public.community[index + 1]
    recount_community(rules, public)
