"""The Dial and tipping points."""

from commonground.envs.common_ground.constants import DRIFT, LOWEST_PPM, OVER, TIPPED, WORLD_TURNED
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.modifiers import modified_in
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY


@inlined
def eras_of(public: Public) -> int:
    """Which row of the baselines is in play."""
    return 0 if not public.setup.baron else 2 if public.setup.unmasking else 1


@inlined
def steady_rise(rules: Rules, public: Public) -> int:
    """For the seats, the difficulty and Ice Loss."""
    extra_seats = max(0, public.setup.players - rules.dial_free_seats)
    return int(extra_seats * rules.dial_per_extra_seat + public.setup.difficulty + rules.dial_ice_loss)


@inlined
def from_assets(rules: Rules, public: Public) -> int:
    return int(max(-rules.dial_asset_cap, min(rules.dial_asset_cap, public.net_heat)))


@inlined
def from_cards(rules: Rules, public: Public, round_number: int) -> int:
    return modified_in(rules, public, round_number, DRIFT, NOBODY, NOBODY, 0) if public.modifier_count else 0


@inlined
def baseline(rules: Rules, public: Public, round_number: int) -> int:
    """The part of a world turn that players cannot change."""
    era = int(rules.baselines[eras_of(public), round_number])
    return era + steady_rise(rules, public) + from_cards(rules, public, round_number)


@inlined
def world_movement(rules: Rules, public: Public, round_number: int, tipped: int) -> int:
    tipping = int(tipped) * int(rules.dial_per_tipping_token)
    return baseline(rules, public, round_number) + from_assets(rules, public) + tipping


@kernel
def drift(rules: Rules, public: Public) -> int:
    """What the next world turn would add as things stand; 0 in the last round."""
    if public.round_number == rules.setup_rounds:
        return 0
    return world_movement(rules, public, public.round_number + 1, public.tipped)


@kernel
def projected_ppm(rules: Rules, public: Public) -> int:
    """The Dial after the last world turn, with today's assets and no more cards."""
    ppm, tipped, eras = int(public.ppm), int(public.tipped), eras_of(public)
    steady = steady_rise(rules, public) + from_assets(rules, public)  # Every observation runs this loop.
    for round_number in range(public.round_number + 1, rules.setup_rounds + 1):
        ppm += int(rules.baselines[eras, round_number]) + steady + tipped * int(rules.dial_per_tipping_token)
        ppm += from_cards(rules, public, round_number)
        while tipped < rules.tipping_count and ppm >= rules.tipping_marks[tipped]:
            tipped += 1
    return ppm


@kernel
def move_needle(rules: Rules, state: State, movement: int, cause: int) -> None:
    """Any movement can flip tipping tokens or end the game in Collapse."""
    public = state.public
    public.ppm = max(LOWEST_PPM, public.ppm + movement)
    announce(state.log, cause, NOBODY, movement, public.ppm)
    while public.tipped < rules.tipping_count and public.ppm >= rules.tipping_marks[public.tipped]:
        announce(state.log, TIPPED, NOBODY, rules.tipping_marks[public.tipped], 0)
        public.tipped += 1
    if public.ppm >= rules.dial_collapse:
        public.phase = OVER


@kernel
def turn_the_world(rules: Rules, state: State) -> None:
    public = state.public
    move_needle(rules, state, world_movement(rules, public, public.round_number, public.tipped), WORLD_TURNED)
