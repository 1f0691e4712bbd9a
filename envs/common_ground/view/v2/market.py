"""What is for sale, and what each asset is worth. Only sums and extremes pool them, so their order is lost."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.view.v2.changes import rounds_left
from commonground.envs.common_ground.view.v2.layout import ObservationV2
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.layout import rounded


@inlined
def in_coins(rules: Rules, capital: int) -> int:
    return rounded(capital * rules.digest.coins)


@inlined
def on_sale(obs: ObservationV2, asset: int) -> bool:
    return obs.supply[asset] > 0 and not obs.banned[asset]


@kernel
def see_the_market(rules: Rules, public: Public, number: int, obs: ObservationV2) -> float:
    """Returns the most Legacy that one Capital buys."""
    capital, most = public.seats[number].capital, 0.0
    for heat in range(len(c.HEATS)):
        tiles, spent, legacies, cheapest, profit, best, reach = 0, 0, 0, 1000, -1000, -1000, 0
        best_yield, rate = 0.0, -1000.0
        for place in range(rules.digest.heat_starts[heat], rules.digest.heat_starts[heat + 1]):
            asset = rules.digest.by_heat[place]
            if not on_sale(obs, asset):
                continue
            cost, income, legacy = int(obs.costs[asset]), int(obs.yields[asset]), int(obs.legacies[asset])
            left, for_one = int(obs.supply[asset]), 1.0 / max(1, cost)
            tiles, spent, legacies = tiles + left, spent + left * cost, legacies + left * legacy
            cheapest, profit, best = min(cheapest, cost), max(profit, income - cost), max(best, legacy)
            best_yield, rate = max(best_yield, income * for_one), max(rate, legacy * for_one)
            reach = max(reach, (1 + max(0, legacy)) * int(cost <= capital))
        if tiles == 0:
            continue
        obs.tiles_left[heat] = min(24, tiles)
        obs.cheapest[heat] = in_coins(rules, cheapest)
        obs.mean_price[heat] = rounded(spent / tiles * rules.digest.coins)
        obs.best_yield[heat] = rounded(min(80.0, 16 * best_yield))
        obs.best_rate[heat] = rounded(max(-64.0, min(64.0, 64 * rate / rules.digest.coins)))
        obs.best_legacy[heat], obs.within_reach[heat] = best, reach
        if heat == c.DIRTY:
            obs.dirty_profit, obs.dirty_legacy = in_coins(rules, profit), rounded(4 * legacies / tiles)
        else:
            most = max(most, rate)
    return most


@inlined
def award_for(rules: Rules, public: Public, asset: int) -> int:
    matures = rounds_left(rules, public) >= rules.collective_full_rounds
    return abs(rules.assets[asset].legacy) if matures else rules.collective_early_legacy


@kernel
def see_each_asset(rules: Rules, public: Public, number: int, obs: ObservationV2) -> None:
    digest, capital = rules.digest, int(public.seats[number].capital)
    twelfths = 12 / max(1, capital)
    for place in range(digest.heat_starts[len(c.HEATS)]):
        asset = digest.by_heat[place]
        tile, cost = rules.assets[asset], int(obs.costs[asset])
        obs.kinds[asset] = 1 + tile.kind
        obs.prices[asset] = in_coins(rules, cost)
        obs.storms[asset], obs.wrecks[asset] = digest.storms[asset], digest.wrecks[asset]
        if tile.heat == c.DIRTY:
            obs.fossil[asset] = tile.kind == c.FOSSIL
            obs.dirty_yields[asset] = in_coins(rules, obs.yields[asset])
            obs.dirty_legacies[asset] = tile.legacy
            obs.awards[asset] = award_for(rules, public, asset)
        else:
            obs.cools[asset] = tile.heat == c.CLEAN
            obs.paybacks[asset] = in_coins(rules, obs.yields[asset] * rounds_left(rules, public))
            obs.lasting_legacies[asset] = tile.legacy
        if cost <= capital:
            obs.price_shares[asset] = rounded(cost * twelfths)
            obs.last_tiles[asset] = obs.supply[asset] == 1
            obs.card_coins[asset] = digest.card_capital[asset]
            obs.follow_ups[asset] = best_legacy_for(rules, obs, capital - cost, asset)
            obs.outclassed[asset] = is_outclassed(rules, obs, asset)
    for district in range(c.DISTRICT_COUNT):
        obs.storm_faces[district] = digest.storm_faces[district]


@inlined
def best_legacy_for(rules: Rules, obs: ObservationV2, capital: int, taken: int) -> int:
    best = 0
    for place in range(rules.digest.heat_starts[c.CLEAN], rules.digest.heat_starts[len(c.HEATS)]):
        asset = rules.digest.by_heat[place]
        there = (obs.supply[asset] > int(asset == taken)) & (obs.banned[asset] == 0)
        best = max(best, int(obs.legacies[asset]) * int(there & (obs.costs[asset] <= capital)))
    return best


@inlined
def is_outclassed(rules: Rules, obs: ObservationV2, asset: int) -> bool:
    heat = rules.assets[asset].heat
    for place in range(rules.digest.heat_starts[heat], rules.digest.heat_starts[heat + 1]):
        twin = rules.digest.by_heat[place]
        if has_bit(rules.digest.twins[asset], twin) and on_sale(obs, twin):
            saving = int(obs.costs[asset]) - int(obs.costs[twin])
            income = int(obs.yields[twin]) - int(obs.yields[asset])
            legacy = int(obs.legacies[twin]) - int(obs.legacies[asset])
            if min(saving, income, legacy) >= 0 and saving + income + legacy > 0:
                return True
    return False
