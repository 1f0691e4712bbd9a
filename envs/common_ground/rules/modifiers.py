"""Lasting effects, and the prices, yields and limits that stand under them."""

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY


@kernel
def add_modifier(rules: Rules, public: Public, card: int, index: int, seats: int, round_number: int) -> None:
    if public.modifier_count == c.MAX_MODIFIERS:  # The oldest gives way.
        public.modifiers[0].last_round = 0
        drop_modifiers(public, 1)
    effect, modifier = rules.cards[card].effects[index], public.modifiers[public.modifier_count]
    modifier.card = card
    modifier.effect = index
    modifier.seats = seats
    modifier.first_round = round_number + effect.delay
    modifier.last_round = min(c.NEVER, round_number + effect.delay + effect.rounds - 1)
    public.modifier_count += 1


@kernel
def drop_modifiers(public: Public, round_number: int) -> None:
    """Those that end before this round."""
    kept = 0
    for index in range(public.modifier_count):
        if public.modifiers[index].last_round >= round_number:
            public.modifiers[kept] = public.modifiers[index]
            kept += 1
    public.modifier_count = kept


@kernel
def modified_in(
    rules: Rules, public: Public, round_number: int, operation: int, number: int, asset: int, value: int
) -> int:
    """`value` under that round's modifiers: sums first, then products. `number` and `asset` may be NOBODY."""
    factor = 1
    for index in range(public.modifier_count):
        modifier = public.modifiers[index]
        effect = rules.cards[modifier.card].effects[modifier.effect]
        if (
            effect.operation == operation
            and modifier.first_round <= round_number <= modifier.last_round
            and (number == NOBODY or has_bit(modifier.seats, number))
            and (asset == NOBODY or has_bit(effect.subject.assets, asset))
        ):
            if effect.multiplies:
                factor = min(c.MAX_PRICE, factor * int(effect.amount))
            else:
                value = value + int(effect.amount)
    return value * factor


@inlined
def modified(rules: Rules, public: Public, operation: int, number: int, asset: int, value: int) -> int:
    """For this round, and never below 0."""
    if public.modifier_count == 0:
        return int(value)
    value = modified_in(rules, public, public.round_number, operation, number, asset, int(value))
    return max(0, min(c.MAX_PRICE, value))


@inlined
def cost_of(rules: Rules, public: Public, number: int, asset: int) -> int:
    return modified(rules, public, c.COST, number, asset, rules.assets[asset].cost)


@inlined
def yield_of(rules: Rules, public: Public, number: int, asset: int) -> int:
    return modified(rules, public, c.YIELD, number, asset, rules.assets[asset].income)


@inlined
def is_banned(rules: Rules, public: Public, number: int, asset: int) -> bool:
    return modified(rules, public, c.BAN, number, asset, 0) > 0


@inlined
def defend_cost(rules: Rules, public: Public, number: int) -> int:
    return modified(rules, public, c.DEFEND_COST, number, NOBODY, rules.actions_defend_cost)


@inlined
def retire_cost(rules: Rules, public: Public, number: int) -> int:
    return modified(rules, public, c.RETIRE_COST, number, NOBODY, rules.actions_retire_cost)


@inlined
def seize_cost(rules: Rules, public: Public, number: int) -> int:
    """To propose, join or resist a Collective Action."""
    return modified(rules, public, c.SEIZE_COST, number, NOBODY, rules.collective_cost)


@inlined
def actions_a_turn(rules: Rules, public: Public, number: int) -> int:
    return min(c.MAX_ACTIONS, modified(rules, public, c.ACTIONS, number, NOBODY, rules.actions_per_turn))


@kernel
def roll_change(rules: Rules, public: Public, proposer: int) -> int:
    return modified_in(rules, public, public.round_number, c.ROLL, proposer, NOBODY, 0)


@inlined
def may_propose(rules: Rules, public: Public, number: int) -> bool:
    """A ban outweighs a permission."""
    if modified(rules, public, c.BAN_SEIZURES, number, NOBODY, 0) > 0:
        return False
    allowed = modified(rules, public, c.ALLOW_SEIZURES, number, NOBODY, 0) > 0
    return allowed or public.round_number <= rules.collective_last_round


@kernel
def reckoning_follows(rules: Rules, public: Public) -> bool:
    called = modified(rules, public, c.RECKONING, NOBODY, NOBODY, 0) > 0
    return called or rules.reckoning_after[public.round_number] > 0


@kernel
def saving_on(rules: Rules, public: Public, number: int, action: int) -> int:
    """The Capital by which a move costs less than its printed price."""
    verb, asset = a.VERBS[action], a.ASSETS[action]
    if verb == a.BUILD or verb == a.BUY:
        return rules.assets[asset].cost - cost_of(rules, public, number, asset)
    if verb == a.DEFEND:
        return rules.actions_defend_cost - defend_cost(rules, public, number)
    if verb == a.RETIRE:
        return rules.actions_retire_cost - retire_cost(rules, public, number)
    if verb == a.SEIZE or verb == a.DO_JOIN or verb == a.DO_SUPPORT:
        return rules.collective_cost - seize_cost(rules, public, number)
    return 0


@inlined
def fair_weather_income(rules: Rules, public: Public, number: int) -> int:
    seat = public.seats[number]
    income = int(seat.asset_income) + int(seat.shares) * int(rules.income_community)
    return income + change_of_income(rules, public, number) if public.modifier_count else income


@kernel
def change_of_income(rules: Rules, public: Public, number: int) -> int:
    change = 0
    for asset in range(rules.asset_count):
        tiles = int(public.seats[number].by_asset[asset])
        if tiles:
            change += tiles * (yield_of(rules, public, number, asset) - int(rules.assets[asset].income))
    return change
