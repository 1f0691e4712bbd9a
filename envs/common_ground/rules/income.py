"""Income."""

from commonground.envs.common_ground.constants import DIRTY, INCOME_PAID
from commonground.envs.common_ground.records import Rules, State
from commonground.envs.common_ground.rules.modifiers import yield_of
from commonground.envs.common_ground.rules.story import exposed
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def collect_income(rules: Rules, state: State) -> None:
    public = state.public
    votes = rules.income_later_votes if public.round_number >= rules.income_later_round else rules.income_votes
    for number in range(public.setup.players):
        seat = public.seats[number]
        capital = seat.shares * rules.income_community
        dirty_paid = capital > 0 and rules.rulings_smokestack_counts_community
        for asset in range(rules.asset_count):
            working = int(seat.by_asset[asset])
            if public.struck != NOBODY:
                working = working - exposed(rules.cards[public.card], seat, asset, public.struck)
            paid = working * yield_of(rules, public, number, asset)
            capital += paid
            dirty_paid = dirty_paid or (paid > 0 and rules.assets[asset].heat == DIRTY)
        seat.capital += capital
        seat.votes += votes
        if dirty_paid:
            seat.dirty_income_rounds += 1
        announce(state.log, INCOME_PAID, number, votes, capital)
