"""What is for sale, and what each asset is worth. Only sums and extremes pool them, so their order is lost."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.view.v2.changes import rounds_left
from commonground.envs.common_ground.view.v2.sight import SightV2
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.layout import rounded


@inlined
def in_coins(rules: Rules, capital: int) -> int:
    return rounded(capital * rules.digest.coins)


@inlined
def on_sale(sight: SightV2, asset: int) -> bool:
    return sight.supply[asset] > 0 and not sight.banned[asset]


@kernel
def see_the_market(rules: Rules, public: Public, number: int, sight: SightV2) -> float:
    """Returns the most Legacy that one Capital buys."""
    capital, most = public.seats[number].capital, 0.0
    for heat in range(len(c.HEATS)):
        tiles, spent, legacies, cheapest, profit, best, reach = 0, 0, 0, 1000, -1000, -1000, 0
        best_yield, rate = 0.0, -1000.0
        for place in range(rules.digest.heat_starts[heat], rules.digest.heat_starts[heat + 1]):
            asset = rules.digest.by_heat[place]
            if not on_sale(sight, asset):
                continue
            cost, income, legacy = int(sight.costs[asset]), int(sight.yields[asset]), int(sight.legacies[asset])
            left, for_one = int(sight.supply[asset]), 1.0 / max(1, cost)
            tiles, spent, legacies = tiles + left, spent + left * cost, legacies + left * legacy
            cheapest, profit, best = min(cheapest, cost), max(profit, income - cost), max(best, legacy)
            best_yield, rate = max(best_yield, income * for_one), max(rate, legacy * for_one)
            reach = max(reach, (1 + max(0, legacy)) * int(cost <= capital))
        if tiles == 0:
            continue
        sight.tiles_left[heat] = min(24, tiles)
        sight.cheapest[heat] = in_coins(rules, cheapest)
        sight.mean_price[heat] = rounded(spent / tiles * rules.digest.coins)
        sight.best_yield[heat] = rounded(min(80.0, 16 * best_yield))
        sight.best_rate[heat] = rounded(max(-64.0, min(64.0, 64 * rate / rules.digest.coins)))
        sight.best_legacy[heat], sight.within_reach[heat] = best, reach
        if heat == c.DIRTY:
            sight.dirty_profit, sight.dirty_legacy = in_coins(rules, profit), rounded(4 * legacies / tiles)
        else:
            most = max(most, rate)
    return most


@inlined
def award_for(rules: Rules, public: Public, asset: int) -> int:
    matures = rounds_left(rules, public) >= rules.collective_full_rounds
    return abs(rules.assets[asset].legacy) if matures else rules.collective_early_legacy


@kernel
def see_each_asset(rules: Rules, public: Public, number: int, sight: SightV2) -> None:
    digest, capital = rules.digest, int(public.seats[number].capital)
    twelfths = 12 / max(1, capital)
    for place in range(digest.heat_starts[len(c.HEATS)]):
        asset = digest.by_heat[place]
        tile, cost = rules.assets[asset], int(sight.costs[asset])
        sight.kinds[asset] = 1 + tile.kind
        sight.prices[asset] = in_coins(rules, cost)
        sight.storms[asset], sight.wrecks[asset] = digest.storms[asset], digest.wrecks[asset]
        if tile.heat == c.DIRTY:
            sight.fossil[asset] = tile.kind == c.FOSSIL
            sight.dirty_yields[asset] = in_coins(rules, sight.yields[asset])
            sight.dirty_legacies[asset] = tile.legacy
            sight.awards[asset] = award_for(rules, public, asset)
        else:
            sight.cools[asset] = tile.heat == c.CLEAN
            sight.paybacks[asset] = in_coins(rules, sight.yields[asset] * rounds_left(rules, public))
            sight.lasting_legacies[asset] = tile.legacy
        if cost <= capital:
            sight.price_shares[asset] = rounded(cost * twelfths)
            sight.last_tiles[asset] = sight.supply[asset] == 1
            sight.card_coins[asset] = digest.card_capital[asset]
            sight.follow_ups[asset] = best_legacy_for(rules, sight, capital - cost, asset)
            sight.outclassed[asset] = is_outclassed(rules, sight, asset)
    for district in range(c.DISTRICT_COUNT):
        sight.storm_faces[district] = digest.storm_faces[district]


@inlined
def best_legacy_for(rules: Rules, sight: SightV2, capital: int, taken: int) -> int:
    best = 0
    for place in range(rules.digest.heat_starts[c.CLEAN], rules.digest.heat_starts[len(c.HEATS)]):
        asset = rules.digest.by_heat[place]
        there = (sight.supply[asset] > int(asset == taken)) & (sight.banned[asset] == 0)
        best = max(best, int(sight.legacies[asset]) * int(there & (sight.costs[asset] <= capital)))
    return best


@inlined
def is_outclassed(rules: Rules, sight: SightV2, asset: int) -> bool:
    heat = rules.assets[asset].heat
    for place in range(rules.digest.heat_starts[heat], rules.digest.heat_starts[heat + 1]):
        twin = rules.digest.by_heat[place]
        if has_bit(rules.digest.twins[asset], twin) and on_sale(sight, twin):
            saving = int(sight.costs[asset]) - int(sight.costs[twin])
            income = int(sight.yields[twin]) - int(sight.yields[asset])
            legacy = int(sight.legacies[twin]) - int(sight.legacies[asset])
            if min(saving, income, legacy) >= 0 and saving + income + legacy > 0:
                return True
    return False
