"""Income."""

from commonground.envs.common_ground.constants import ASSET_SLOTS, DIRTY_SLOTS, INCOME_PAID
from commonground.envs.common_ground.records import Rules, Seat, State
from commonground.envs.common_ground.rules.story import exposed
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def fair_weather_income(rules: Rules, seat: Seat) -> int:
    return seat.asset_income + seat.shares * rules.income_community


@kernel
def collect_income(rules: Rules, state: State) -> None:
    public = state.public
    votes = rules.income_later_votes if public.round_number >= rules.income_later_round else rules.income_votes
    for number in range(public.setup.players):
        seat = public.seats[number]
        capital = seat.shares * rules.income_community
        dirty_paid = capital > 0 and rules.rulings_smokestack_counts_community
        for asset in range(ASSET_SLOTS):
            working = int(seat.by_asset[asset])
            if working and public.struck != NOBODY:
                working = working - exposed(rules.cards[public.card], seat, asset, public.struck)
            paid = working * rules.assets[asset].income
            capital += paid
            dirty_paid = dirty_paid or (paid > 0 and asset < DIRTY_SLOTS)
        seat.capital += capital
        seat.votes += votes
        if dirty_paid:
            seat.dirty_income_rounds += 1
        announce(state.log, INCOME_PAID, number, votes, capital)
