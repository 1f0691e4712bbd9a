"""The Dial and tipping points."""

from commonground.envs.common_ground.constants import DRIFT, LOWEST_PPM, OVER, TIPPED, WORLD_TURNED
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.modifiers import modified_in
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def baseline(rules: Rules, public: Public, round_number: int) -> int:
    """The part of a world turn that players cannot change."""
    setup = public.setup
    row = 0 if not setup.baron else 2 if setup.unmasking else 1
    extra_seats = max(0, setup.players - rules.dial_free_seats)
    fixed = extra_seats * rules.dial_per_extra_seat + setup.difficulty + rules.dial_ice_loss
    if public.modifier_count:
        fixed = modified_in(rules, public, round_number, DRIFT, NOBODY, NOBODY, fixed)
    return int(rules.baselines[row, round_number]) + fixed


@kernel
def world_movement(rules: Rules, public: Public, round_number: int, tipped: int) -> int:
    from_assets = max(-rules.dial_asset_cap, min(rules.dial_asset_cap, public.net_heat))
    return baseline(rules, public, round_number) + from_assets + tipped * rules.dial_per_tipping_token


@kernel
def drift(rules: Rules, public: Public) -> int:
    """What the next world turn would add as things stand; 0 in the last round."""
    if public.round_number == rules.setup_rounds:
        return 0
    return world_movement(rules, public, public.round_number + 1, public.tipped)


@kernel
def projected_ppm(rules: Rules, public: Public) -> int:
    """The Dial after the last world turn, with today's assets and no more cards."""
    ppm, tipped = public.ppm + 0, public.tipped + 0
    for round_number in range(public.round_number + 1, rules.setup_rounds + 1):
        ppm += world_movement(rules, public, round_number, tipped)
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
