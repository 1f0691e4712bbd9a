"""How scripted bots value the actions of their turn. Passing is worth 0."""

from commonground.agents.games.common_ground.reading import suspicion
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.agendas import agenda_gap
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.rules.dial import projected_ppm
from commonground.envs.common_ground.rules.turns import owner_at
from commonground.envs.core.chance import uniform
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY, Array

COOL_THE_WORLD, GET_AHEAD, HEAT_THE_WORLD = range(3)
_FUNDRAISING = 0.5


@kernel
def best_action(
    rules: Rules, public: Public, number: int, agenda: int, aim: int, mask: Array, streams: Array
) -> int:
    overshoot = projected_ppm(rules, public) - rules.dial_danger
    if agenda != NOBODY and agenda_gap(rules, public, number, agenda) == 0:
        agenda = NOBODY
    best, best_worth = a.PASS, 0.0
    for action in range(a.FUNDRAISE, len(mask)):
        if not mask[action]:
            continue
        if action == a.FUNDRAISE:
            worth = _FUNDRAISING
        elif aim == HEAT_THE_WORLD:
            worth = worth_to_a_polluter(rules, public, number, action, overshoot)
        else:
            worth = worth_to_a_citizen(rules, public, number, action, aim, overshoot)
            worth += worth_to_an_agenda(rules, public, number, action, agenda)
        worth += 0.05 * uniform(streams, 0)  # Breaks ties, mostly between districts.
        if worth > best_worth:
            best, best_worth = action, worth
    return best


@kernel
def worth_to_a_citizen(
    rules: Rules, public: Public, number: int, action: int, aim: int, overshoot: int
) -> float:
    verb, tile = a.VERBS[action], rules.assets[a.ASSETS[action]]
    rounds_left = rules.setup_rounds - public.round_number
    # Each round left, Initiatives and new clean assets usually take about 5 ppm off the projection.
    worried = aim == COOL_THE_WORLD and rounds_left > 0 and overshoot > 3 * rounds_left - 12
    if verb == a.SEIZE:
        owner = owner_at(public, number, a.TARGETS[action])
        grudge = 0.0 if owner == c.BANK else max(-1.0, min(1.0, 0.2 * suspicion(public.seats[owner])))
        return 6.0 + 0.3 * abs(tile.legacy) + grudge
    if verb == a.RETIRE:
        return 5.0 if worried else -float(tile.legacy) if rounds_left <= 1 else -1.0
    if verb == a.DEFEND:
        return -1.0
    if tile.heat == c.DIRTY:
        return 7.0 + 0.1 * tile.income if aim == GET_AHEAD and public.round_number <= 3 else -9.0
    cooling = 3.0 + 0.5 * rounds_left if worried and tile.heat == c.CLEAN else 0.0
    return 8.0 * (tile.legacy + 0.3 * tile.income * rounds_left + cooling) / (tile.cost + 8.0)


@kernel
def worth_to_an_agenda(rules: Rules, public: Public, number: int, action: int, agenda: int) -> float:
    """It works toward the first goal, if that is to own something."""
    if agenda == NOBODY:
        return 0.0
    goal, verb = rules.agendas[agenda].goals.each[0], a.VERBS[action]
    wanted, here = goal.quantity, public.seats[number].by_district[a.SITES[action]]
    if goal.direction <= 0 or not has_bit(wanted.assets, a.ASSETS[action]):
        return 0.0
    if verb == a.DEFEND:
        return 2.0 if wanted.cover == c.DEFENDED and here >= goal.number else 0.0
    if verb != a.BUILD and verb != a.BUY:
        return 0.0
    if wanted.district == c.ONE_DISTRICT:
        return 0.2 * min(3, here)
    return 1.0 if wanted.district == NOBODY or wanted.district == a.SITES[action] else 0.0


@kernel
def worth_to_a_polluter(rules: Rules, public: Public, number: int, action: int, overshoot: int) -> float:
    verb, tile = a.VERBS[action], rules.assets[a.ASSETS[action]]
    if verb != a.BUILD or tile.heat != c.DIRTY or public.round_number == rules.setup_rounds:
        return -1.0
    collapse_is_near = (
        public.ppm + 45 >= rules.dial_collapse and overshoot + rules.dial_danger >= rules.dial_collapse
    )
    if collapse_is_near and public.seats[number].capital - tile.cost < rules.baron_collapse_capital:
        return -1.0
    # Every dirty tile heats alike, so cheap ones are best, and they pay seizers least.
    return 4.0 + (tile.income + 1.0) / (tile.cost + 1.0)
