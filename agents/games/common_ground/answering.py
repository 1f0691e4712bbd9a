"""How scripted bots answer a card's offer. Worth is in Legacy, and declining is worth 0."""

from commonground.agents.games.common_ground.reading import suspicion
from commonground.agents.games.common_ground.spending import COOL_THE_WORLD, HEAT_THE_WORLD
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.board import legacy_so_far
from commonground.envs.common_ground.rules.offers import option_taken
from commonground.envs.common_ground.view.v2 import changes
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array
from commonground.envs.core.seats import clockwise

_COIN, _VOTE, _TILE, _FAVOUR = 0.15, 0.3, 1.5, 0.2


@kernel
def best_answer(rules: Rules, public: Public, number: int, aim: int, mask: Array) -> int:
    best, best_worth = a.PASS, 0.0 if mask[a.PASS] else -1e9
    per_ppm = -0.75 if aim == COOL_THE_WORLD else 1.0 if aim == HEAT_THE_WORLD else -0.05
    for action in range(a.DO_CHOOSE, len(mask)):
        if not mask[action]:
            continue
        verb, option = a.VERBS[action], option_taken(rules, public, action)
        befallen = clockwise(number, max(0, a.TARGETS[action]), public.setup.players)
        worth = worth_to_a_seat(rules, public, befallen, option)
        ppm = changes.option_sum(rules, public, befallen, option, changes.PPM)
        if befallen != number:
            worth *= -rivalry(public, number, befallen, aim)
        if verb == a.DO_SELL:
            tile, rounds = rules.assets[a.ASSETS[action]], changes.rounds_left(rules, public)
            worth -= tile.legacy + _COIN * rules.digest.coins * tile.income * rounds
            ppm -= changes.heat_of(rules, a.ASSETS[action]) * rounds
        if worth + per_ppm * ppm > best_worth:
            best, best_worth = action, worth + per_ppm * ppm
    return best


@kernel
def worth_to_a_seat(rules: Rules, public: Public, number: int, option: int) -> float:
    return float(
        changes.option_sum(rules, public, number, option, changes.LEGACY)
        + _COIN * rules.digest.coins * changes.option_sum(rules, public, number, option, changes.COINS)
        + _VOTE * changes.option_sum(rules, public, number, option, changes.VOTES)
        + _TILE * changes.option_sum(rules, public, number, option, changes.TILES)
        + _FAVOUR * changes.option_sum(rules, public, number, option, changes.FAVOUR)
    )


@kernel
def rivalry(public: Public, number: int, other: int, aim: int) -> float:
    """From 0 to 1: most toward the leader and, for one who would save the world, a likely Baron."""
    threat = float(legacy_so_far(public.seats[other]) - legacy_so_far(public.seats[number]))
    if aim == COOL_THE_WORLD:
        threat += max(0.0, suspicion(public.seats[other]))
    return 0.5 + 0.4 * threat / (abs(threat) + 5.0)
