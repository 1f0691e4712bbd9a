"""What cards and Agendas count and compare. All of it is public."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Condition, Conditions, Public, Quantity, Rules, Seat
from commonground.envs.common_ground.rules.board import has_bit, legacy_so_far
from commonground.envs.common_ground.rules.modifiers import fair_weather_income
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.core.seats import places_after


@inlined
def covered(cover: int, tiles: int, defended: int) -> int:
    return int(tiles) * int(cover != c.DEFENDED) + int(defended) * (
        int(cover == c.DEFENDED) - int(cover == c.UNDEFENDED)
    )


@kernel
def tiles_in(rules: Rules, seat: Seat, quantity: Quantity, district: int) -> int:
    count = 0
    for asset in range(rules.asset_count):
        if has_bit(quantity.assets, asset):
            count += covered(quantity.cover, seat.tiles[asset, district], seat.defended[asset, district])
    return count


@inlined
def held(rules: Rules, public: Public, number: int, quantity: Quantity, district: int) -> int:
    """One seat's quantity. Assets are counted in `district`, or everywhere if that is NOBODY."""
    seat = public.seats[number]
    if quantity.assets == c.ALL_ASSETS and district != NOBODY:
        return covered(quantity.cover, seat.by_district[district], seat.defended_by_district[district])
    return (
        int(seat.nature)
        if quantity.measure == c.OF_NATURE
        else looked_up(rules, public, number, quantity, district)
    )


@kernel
def looked_up(rules: Rules, public: Public, number: int, quantity: Quantity, district: int) -> int:
    seat, measure = public.seats[number], quantity.measure
    if measure == c.OF_ASSETS:
        if district != NOBODY:
            return tiles_in(rules, seat, quantity, district)
        count = 0
        for each in range(c.DISTRICT_COUNT):
            count += tiles_in(rules, seat, quantity, each) if seat.by_district[each] else 0
        return count
    if measure == c.OF_CONDUCT:
        return int(seat.conduct[quantity.tally])
    if measure == c.OF_CAPITAL:
        return int(seat.capital)
    if measure == c.OF_VOTES:
        return int(seat.votes)
    if measure == c.OF_LEGACY:
        return int(legacy_so_far(seat))
    if measure == c.OF_INCOME:
        return fair_weather_income(rules, public, number)
    if measure == c.OF_SHARES:
        return int(seat.shares)
    if measure == c.OF_SEIZURES:
        return int(seat.seizures)
    if measure == c.OF_FIRST_SEIZURE:
        return int(seat.first_seizure_round) if seat.first_seizure_round else c.NEVER
    if measure == c.OF_DIRTY_ROUNDS:
        return int(seat.dirty_income_rounds)
    if measure == c.OF_LOSSES:
        return 1 if seat.lost_to_weather else 0
    if measure == c.OF_VOTE:
        return max(0, int(seat.vote))
    if measure == c.OF_ORDER:
        return int(places_after(public.narrator, number, public.setup.players))
    if measure == c.OF_DIAL:
        return int(public.ppm)
    return int(public.round_number) if measure == c.OF_ROUND else int(public.setup.players)


@inlined
def counted(rules: Rules, public: Public, number: int, quantity: Quantity, district: int) -> int:
    if quantity.on_the_board:
        return totalled(rules, public, quantity, district)
    return held(rules, public, number, quantity, district)


@kernel
def totalled(rules: Rules, public: Public, quantity: Quantity, district: int) -> int:
    total = held(rules, public, c.BANK, quantity, district) if quantity.measure == c.OF_ASSETS else 0
    for each in range(public.setup.players):
        total += held(rules, public, each, quantity, district)
    return total


@kernel
def measured(rules: Rules, public: Public, number: int, quantity: Quantity) -> int:
    if quantity.district != c.ONE_DISTRICT:
        return counted(rules, public, number, quantity, quantity.district)
    most = 0
    for district in range(c.DISTRICT_COUNT):
        most = max(most, counted(rules, public, number, quantity, district))
    return most


@inlined
def gap_in(rules: Rules, public: Public, number: int, condition: Condition, district: int) -> int:
    quantity, direction = condition.quantity, int(condition.direction)
    short = int(condition.number) - counted(rules, public, number, quantity, district)
    if not condition.against_others:
        return direction * short if direction else abs(short)
    gap = 0
    for other in range(public.setup.players):
        gap = max(
            gap, int(other != number) * direction * (short + held(rules, public, other, quantity, district))
        )
    return gap


@kernel
def gap_to(rules: Rules, public: Public, number: int, conditions: Conditions) -> int:
    """How many steps the seat is short of the furthest condition; 0 if it meets them all."""
    furthest = 0
    for index in range(conditions.count):
        condition = conditions.each[index]
        named, gap = int(condition.quantity.district), 1 << 30
        first, last = (0, c.DISTRICT_COUNT - 1) if named == c.ONE_DISTRICT else (named, named)
        for district in range(first, last + 1):
            gap = min(gap, gap_in(rules, public, number, condition, district))
        if condition.quantity.measure == c.OF_FIRST_SEIZURE:  # A date is kept or missed, in no steps.
            gap = min(gap, 1)
        furthest = max(furthest, gap)
    return furthest
