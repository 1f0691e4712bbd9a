"""The effects that Scenario, Initiative and Wildcard cards are made of."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Card, Effect, Public, Rules, State
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import (
    add_defences,
    add_tiles,
    charge,
    has_bit,
    place_from_supply,
    recount_community,
    return_to_supply,
)
from commonground.envs.common_ground.rules.dial import move_needle
from commonground.envs.common_ground.rules.modifiers import add_modifier
from commonground.envs.common_ground.rules.quantities import covered, gap_to, measured
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY
from commonground.envs.core.seats import clockwise


@kernel
def pick_seats(rules: Rules, public: Public, card: Card) -> int:
    """For each effect in turn, a bit for each seat that it befalls.

    All are picked before any applies, so that "the poorest gains Capital and a token" is about one seat.
    """
    picked, left_out = 0, 0
    for index in range(card.effect_count):
        effect, seats = card.effects[index], (1 << int(public.setup.players)) - 1
        if effect.option:  # It befalls whoever chooses it.
            continue
        for number in range(public.setup.players if effect.conditions.count else 0):
            if gap_to(rules, public, number, effect.conditions) > 0:
                seats ^= 1 << number
        if effect.otherwise:
            seats &= left_out
        else:
            left_out = ~seats
        picked |= seats << (index * MAX_SEATS)
    return picked


@kernel
def seats_of(picked: int, index: int) -> int:
    return (picked >> (index * MAX_SEATS)) & ((1 << MAX_SEATS) - 1)


@inlined
def amount_for(rules: Rules, public: Public, number: int, effect: Effect) -> int:
    if effect.step == 0:
        return int(effect.amount)
    amount = max(0, measured(rules, public, number, effect.subject)) // int(effect.step) * int(effect.amount)
    return max(-int(effect.limit), min(int(effect.limit), amount))


@kernel
def apply_effects(rules: Rules, state: State, picked: int, failed: bool, first: int) -> bool:
    """Apply the card in play from its effect `first` on, in the order written, and stop at an offer.

    Returns whether another Story card is to be drawn.
    """
    public, card, again = state.public, rules.cards[state.public.card], False
    open_accounts(state)
    for index in range(first, card.effect_count):
        seats, operation = seats_of(picked, index), card.effects[index].operation
        if public.phase == c.OVER or seats == 0 or card.effects[index].on_fail != failed:
            continue
        if operation == c.OFFER_OPTIONS or operation == c.OFFER_SEATS:
            public.offer.picked, public.offer.effect, public.offer.failed = picked, index, failed
            public.phase = c.CHOOSE
            break
        again = operation == c.DRAW
        apply_effect(rules, state, index, seats)
    close_accounts(state, c.CARD_PAID)
    return again


@kernel
def apply_effect(rules: Rules, state: State, index: int, seats: int) -> None:
    public = state.public
    effect = rules.cards[public.card].effects[index]
    if effect.rounds:
        add_modifier(rules, public, public.card, index, seats, public.round_number)
        announce(state.log, c.MODIFIED, NOBODY, int(public.card) * c.MAX_EFFECTS + index, seats)
    elif effect.operation == c.DIAL:
        move_needle(rules, state, amount_for(rules, public, 0, effect), c.DIAL_MOVED)
    elif effect.operation == c.SPAWN:
        spawn(rules, state, effect.asset, effect.subject.district)
    elif effect.operation == c.CLOSE:
        close_unowned(rules, state)
    elif effect.operation == c.PRIVATISE:
        privatise(rules, state)
    elif effect.operation == c.GIVE:
        give(rules, public, effect, seats)
    elif effect.operation == c.DESTROY or effect.operation == c.PROTECT:
        if effect.operation == c.DESTROY and effect.subject.on_the_board:
            seats |= 1 << c.BANK
        for owner in range(c.BANK + 1):
            if has_bit(seats, owner):
                touch_tiles(rules, state, effect, owner)
    elif effect.operation != c.DRAW:
        pay_out(rules, state, effect, seats)


@kernel
def pay_out(rules: Rules, state: State, effect: Effect, seats: int) -> None:
    public, amounts = state.public, state.accounts.due
    for number in range(public.setup.players):  # All at once, since one seat's may count another's.
        amounts[number] = amount_for(rules, public, number, effect) if has_bit(seats, number) else 0
    for number in range(public.setup.players):
        seat = public.seats[number]
        if effect.operation == c.VOTES:
            seat.votes = max(0, seat.votes + amounts[number])
        elif effect.operation == c.LEGACY:
            seat.awards = max(-c.MAX_AWARDS, min(c.MAX_AWARDS, seat.awards + amounts[number]))
        else:
            seat.capital = max(0, seat.capital + amounts[number])


@kernel
def give(rules: Rules, public: Public, effect: Effect, givers: int) -> None:
    """Of takers who tie, the first from the Narrator who is no giver takes it all."""
    for places in range(public.setup.players):
        taker = clockwise(public.narrator, places, public.setup.players)
        if not has_bit(givers, taker) and gap_to(rules, public, taker, effect.taker) == 0:
            for giver in range(public.setup.players):
                if has_bit(givers, giver):
                    public.seats[taker].capital += charge(public.seats[giver], effect.amount)
            return


@kernel
def touch_tiles(rules: Rules, state: State, effect: Effect, owner: int) -> None:
    """Destroy an owner's tiles, the cheapest first, or defend them, the dearest first."""
    public, seat, tiles = state.public, state.public.seats[owner], effect.subject
    destroys, count = effect.operation == c.DESTROY, 0
    cover = tiles.cover if destroys else c.UNDEFENDED
    while effect.amount == 0 or count < effect.amount:
        chosen, place, best = NOBODY, NOBODY, 0
        for asset in range(rules.asset_count):
            rank = int(rules.assets[asset].cost) * (-1 if destroys else 1)
            for district in range(c.DISTRICT_COUNT):
                named = has_bit(tiles.assets, asset) and (
                    tiles.district == NOBODY or tiles.district == district
                )
                there = covered(cover, seat.tiles[asset, district], seat.defended[asset, district]) > 0
                if named and there and (chosen == NOBODY or rank > best):
                    chosen, place, best = asset, district, rank
        if chosen == NOBODY:
            break
        count += 1
        if cover == c.DEFENDED or not destroys:
            add_defences(seat, chosen, place, -1 if destroys else 1)
        if destroys:
            return_to_supply(rules, public, owner, chosen, place)
    if count:
        who = NOBODY if owner == c.BANK else owner
        announce(state.log, c.DESTROYED if destroys else c.PROTECTED, who, count, 0)


@kernel
def spawn(rules: Rules, state: State, asset: int, district: int) -> None:
    if state.public.supply[asset] > 0:
        place_from_supply(rules, state.public, c.BANK, asset, district)
        announce(state.log, c.SPAWNED, NOBODY, asset, district)


@kernel
def close_unowned(rules: Rules, state: State) -> None:
    for district in range(c.DISTRICT_COUNT):
        for asset in range(rules.asset_count):
            if state.public.seats[c.BANK].tiles[asset, district] > 0 and rules.assets[asset].heat == c.DIRTY:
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
