"""Cards that offer a choice: of options, or of a seat. Seats answer in turn from the Narrator, openly."""

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Effect, Public, Rules, State
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import add_defences, has_bit, return_to_supply
from commonground.envs.common_ground.rules.effects import amount_for, apply_effect, seats_of
from commonground.envs.common_ground.rules.quantities import covered, measured
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.seats import clockwise


@inlined
def the_offer(rules: Rules, public: Public) -> Effect:
    return rules.cards[public.card].effects[public.offer.effect]


@kernel
def end_of_offer(rules: Rules, public: Public) -> int:
    """The place on the card that follows its options' effects."""
    card, index = rules.cards[public.card], public.offer.effect + 1
    while index < card.effect_count and card.effects[index].option:
        index += 1
    return index


@kernel
def sale_in(rules: Rules, public: Public, option: int) -> int:
    """The place on the card of the option's `sell`, or NOBODY."""
    for index in range(public.offer.effect + 1, end_of_offer(rules, public)):
        effect = rules.cards[public.card].effects[index]
        if effect.option == option and effect.operation == c.SELL:
            return index
    return NOBODY


@kernel
def can_bear(rules: Rules, public: Public, number: int, option: int) -> bool:
    """Whether the seat has all that the option takes from it. Otherwise being poor would make it free."""
    capital, votes = int(public.seats[number].capital), int(public.seats[number].votes)
    for index in range(public.offer.effect + 1, end_of_offer(rules, public)):
        effect = rules.cards[public.card].effects[index]
        if effect.option != option:
            continue
        operation, amount = effect.operation, amount_for(rules, public, number, effect)
        if operation == c.CAPITAL or operation == c.PER_ASSET or operation == c.SELL:
            capital += amount
        elif operation == c.GIVE:
            capital -= amount
        elif operation == c.VOTES:
            votes += amount
        tiles = 1 if operation == c.SELL else max(1, amount) if operation == c.DESTROY else 0
        if capital < 0 or votes < 0 or (tiles and measured(rules, public, number, effect.subject) < tiles):
            return False
    return True


@kernel
def open_options(rules: Rules, public: Public, number: int) -> int:
    """A bit for each option that the seat may take. One that must choose and can bear none pays what it has."""
    offer, borne, forced = the_offer(rules, public), 0, 0
    for option in range(1, offer.amount + 1):
        borne |= int(can_bear(rules, public, number, option)) << option
        forced |= int(sale_in(rules, public, option) == NOBODY) << option
    return borne if borne or offer.may_decline else forced


@kernel
def is_offered(rules: Rules, public: Public, number: int) -> bool:
    if not has_bit(seats_of(public.offer.picked, public.offer.effect), number):
        return False
    return the_offer(rules, public).operation == c.OFFER_SEATS or open_options(rules, public, number) > 0


@kernel
def allow_answers(rules: Rules, public: Public, number: int, mask: Array) -> None:
    offer = the_offer(rules, public)
    mask[a.PASS] = offer.may_decline
    if offer.operation == c.OFFER_SEATS:
        for places in range(1 if offer.not_self else 0, public.setup.players):
            mask[a.DO_PICK + places] = True
        return
    options = open_options(rules, public, number)
    for option in range(1, offer.amount + 1):
        sale = sale_in(rules, public, option)
        if has_bit(options, option) and sale == NOBODY:
            mask[a.DO_CHOOSE + option - 1] = True
        elif has_bit(options, option):
            allow_sales(rules, public, number, rules.cards[public.card].effects[sale], mask)


@kernel
def allow_sales(rules: Rules, public: Public, number: int, sale: Effect, mask: Array) -> None:
    seat, wanted = public.seats[number], sale.subject
    for asset in range(rules.asset_count):
        for district in range(c.DISTRICT_COUNT):
            named = has_bit(wanted.assets, asset) and (wanted.district == NOBODY or wanted.district == district)
            held = covered(wanted.cover, seat.tiles[asset, district], seat.defended[asset, district])
            mask[a.SELLING[asset] + district] = named and held > 0


@kernel
def option_taken(rules: Rules, public: Public, action: int) -> int:
    """An offer has one option at most that sells, so a tile names it."""
    if a.VERBS[action] == a.DO_SELL:
        for option in range(1, the_offer(rules, public).amount + 1):
            if sale_in(rules, public, option) != NOBODY:
                return option
    return int(a.TOKENS[action]) if a.VERBS[action] == a.DO_CHOOSE else 1


@kernel
def take_option(rules: Rules, state: State, number: int, action: int) -> None:
    public = state.public
    option = option_taken(rules, public, action)
    if a.VERBS[action] == a.DO_PICK:
        number = clockwise(number, a.TARGETS[action], public.setup.players)
    open_accounts(state)
    for index in range(public.offer.effect + 1, end_of_offer(rules, public)):
        effect = rules.cards[public.card].effects[index]
        if effect.option != option or public.phase == c.OVER:
            continue
        if effect.operation == c.SELL:
            sell(rules, public, number, effect, a.ASSETS[action], a.SITES[action])
        else:
            apply_effect(rules, state, index, 1 << number)
    close_accounts(state, c.CARD_PAID)


@kernel
def sell(rules: Rules, public: Public, number: int, sale: Effect, asset: int, district: int) -> None:
    if sale.subject.cover == c.DEFENDED:
        add_defences(public.seats[number], asset, district, -1)
    return_to_supply(rules, public, number, asset, district)
    public.seats[number].capital += sale.amount
