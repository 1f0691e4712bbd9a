"""Actions in detail: what a seat does with its turn."""

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.board import (
    add_defences,
    add_tiles,
    place_from_supply,
    return_to_supply,
    take_tile,
    tally,
)
from commonground.envs.common_ground.rules.collective import propose
from commonground.envs.common_ground.rules.modifiers import actions_a_turn, cost_of, defend_cost, retire_cost
from commonground.envs.core.kernel import kernel
from commonground.envs.core.seats import clockwise


@kernel
def begin_turn(rules: Rules, public: Public, number: int) -> None:
    public.turn = number
    # A seat with no action is still asked, and can only pass: a round never goes by without a decision.
    public.actions_left = max(1, actions_a_turn(rules, public, number))
    public.phase = c.ACTION


@kernel
def take_action(rules: Rules, public: Public, action: int) -> None:
    number, seat = public.turn, public.seats[public.turn]
    verb, asset, district = a.VERBS[action], a.ASSETS[action], a.SITES[action]
    if verb == a.PASS:
        tally(seat, c.ACTIONS_PASSED, min(public.actions_left, actions_a_turn(rules, public, number)))
        public.actions_left = 0
        return
    public.actions_left -= 1
    if verb == a.FUNDRAISE:
        seat.capital += rules.actions_fundraise
    elif verb == a.DEFEND:
        seat.capital -= defend_cost(rules, public, number)
        add_defences(seat, asset, district, 1)
    elif verb == a.RETIRE:
        seat.capital -= retire_cost(rules, public, number)
        return_to_supply(rules, public, number, asset, district)
        tally(seat, c.DIRTY_RETIRED, 1)
    elif verb == a.SEIZE:
        propose(rules, public, owner_at(public, number, a.TARGETS[action]), asset, district)
    else:
        acquire(rules, public, asset, district, verb == a.BUY)


@kernel
def acquire(rules: Rules, public: Public, asset: int, district: int, unowned: bool) -> None:
    """Buy an unowned asset where it stands, or build one from the supply."""
    seat, tile = public.seats[public.turn], rules.assets[asset]
    seat.capital -= cost_of(rules, public, public.turn, asset)
    if unowned:
        take_tile(rules, public, c.BANK, asset, district)
        add_tiles(rules, public, public.turn, asset, district, 1)
    else:
        place_from_supply(rules, public, public.turn, asset, district)
    if tile.heat != c.NEUTRAL:
        tally(seat, c.DIRTY_ACQUIRED if tile.heat == c.DIRTY else c.CLEAN_ACQUIRED, 1)


@kernel
def owner_at(public: Public, number: int, places: int) -> int:
    """Whom a "seize" names. Nobody may target their own asset, so 0 places means the bank."""
    return clockwise(number, places, public.setup.players) if places else c.BANK
