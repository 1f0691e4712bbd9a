"""Story cards: the draw, Wildcards and Weather."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Card, Public, Rules, Seat, State
from commonground.envs.common_ground.rules.board import charge, has_bit, return_to_supply, undefended
from commonground.envs.common_ground.rules.effects import apply_effects, pick_seats
from commonground.envs.core.chance import below
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY


@kernel
def shuffle(rules: Rules, public: Public, wildcards: bool) -> None:
    """Refill the Wildcard deck or the Story deck."""
    for index in range(rules.card_count):
        card = rules.cards[index]
        if (card.deck == c.WILDCARD) == wildcards:
            public.undrawn[index] = card.copies
            public.deck_left[card.deck] += card.copies


@kernel
def cards_left(public: Public, wildcards: bool) -> int:
    left = public.deck_left
    return int(left[c.WILDCARD] + 0 if wildcards else left[c.WEATHER] + left[c.SCENARIO] + left[c.INITIATIVE])


@kernel
def draw(rules: Rules, state: State, wildcards: bool) -> int:
    public = state.public
    if cards_left(public, wildcards) == 0:
        shuffle(rules, public, wildcards)
    stream = c.WILDCARD_STREAM if wildcards else c.STORY_STREAM
    depth = below(state.hidden.streams, stream, cards_left(public, wildcards))
    index = -1
    while depth >= 0:
        index += 1
        if (rules.cards[index].deck == c.WILDCARD) == wildcards:
            depth -= int(public.undrawn[index])
    public.undrawn[index] -= 1
    public.deck_left[rules.cards[index].deck] -= 1
    return index


@kernel
def tell_the_story(rules: Rules, state: State) -> None:
    """Draw until a card asks for no other. An Initiative waits for Income; Weather rolls for a district."""
    public = state.public
    again = True
    while again:
        index = draw(rules, state, False)
        if rules.cards[index].deck == c.SCENARIO and public.round_number >= rules.story_wildcard_round:
            announce(state.log, c.CARD_REPLACED, NOBODY, index, 0)
            index = draw(rules, state, True)
        public.card = index
        announce(state.log, c.CARD_DRAWN, NOBODY, index, 0)
        card = rules.cards[index]
        if card.deck == c.WEATHER:
            public.struck = rules.weather_die[below(state.hidden.streams, c.WEATHER_STREAM, 6)]
        at_once = card.deck == c.SCENARIO or card.deck == c.WILDCARD
        again = at_once and apply_effects(rules, state, pick_seats(rules, public, card), False, 0)


@kernel
def weather_strikes(rules: Rules, state: State) -> None:
    """Repairs, then a severe card's destruction. Lost yields are settled in the Income step."""
    public = state.public
    card, district = rules.cards[public.card], public.struck
    announce(state.log, c.STRUCK, NOBODY, district, 0)
    for number in range(public.setup.players):
        seat = public.seats[number]
        paid = charge(seat, rules.story_repair) if seat.by_district[district] > 0 else 0
        if paid > 0:
            announce(state.log, c.REPAIRED, number, 0, -paid)
        asset = cheapest_exposed(rules, card, seat, district) if card.severe else NOBODY
        if asset != NOBODY:
            return_to_supply(rules, public, number, asset, district)
            seat.lost_to_weather = True
            announce(state.log, c.ASSET_LOST, number, asset, district)


@inlined
def exposed(card: Card, seat: Seat, asset: int, district: int) -> int:
    """How many of these tiles the Weather card would touch."""
    return undefended(seat, asset, district) if has_bit(card.assets, asset) else 0


@kernel
def cheapest_exposed(rules: Rules, card: Card, seat: Seat, district: int) -> int:
    cheapest = NOBODY
    for asset in range(rules.asset_count):
        if exposed(card, seat, asset, district) > 0 and (
            cheapest == NOBODY or rules.assets[asset].cost < rules.assets[cheapest].cost
        ):
            cheapest = asset
    return cheapest
