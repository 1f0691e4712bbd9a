"""The observer's Agenda, by its goals and not its name: how far off it is, and what each move does for it."""

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Condition, Conditions, Public, Rules
from commonground.envs.common_ground.rules.quantities import counted, held
from commonground.envs.common_ground.view.v2.changes import change_by, rounds_left
from commonground.envs.common_ground.view.v2.layout import DEEDS, GOALS, ObservationV2
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.layout import clipped, rounded
from commonground.envs.core.records import NOBODY, Array

_BY_MEASURE = dict.fromkeys(c.MEASURES, "table") | dict.fromkeys(("assets", "nature"), "assets")
_BY_MEASURE |= dict.fromkeys(("capital", "income"), "money") | dict.fromkeys(("votes", "vote"), "votes")
_BY_MEASURE |= dict.fromkeys(("shares", "seizures", "first_seizure_round"), "seizures")
_BY_MEASURE |= {"legacy": "legacy", "conduct": "conduct", "dirty_income_rounds": "dirty rounds"}
_BY_MEASURE |= {"lost_to_weather": "losses"}
_GOAL_OF = np.array([GOALS.index(_BY_MEASURE[measure]) for measure in c.MEASURES])
_DEFENCES = GOALS.index("defences")

_PHASE_OF = {"fundraise": c.ACTION, "seize": c.ACTION, "pass": NOBODY}  # The others have their phase's name.
_DEED_PHASES = np.array([_PHASE_OF.get(x) or c.PHASES.index(x.split()[0]) for x in DEEDS])
_deeds = [f"{action.verb} {action.tokens}".removesuffix(" 0") for action in a.ALL_ACTIONS]
_DEED_ACTIONS = np.array([_deeds.index(deed) for deed in DEEDS])

# A move that meets the Agenda earns the first for each Legacy. One that only leans its way earns the second.
_MEETING, _LEANING, _MOST_WORTH = 8.0, 3.0, 8


@kernel
def see_the_agenda(rules: Rules, public: Public, number: int, index: int, obs: ObservationV2) -> None:
    agenda, leads = rules.agendas[index], rules.digest.leads[index]
    if agenda.legacy == 0 or is_lost(rules, public, number, agenda.goals):
        return
    distance = 0.0
    for place in range(agenda.goals.count):
        goal = agenda.goals.each[place]
        steps = gap_of(goal, shortfall(rules, public, number, goal)[0]) / step_of(rules, goal)
        kind = _DEFENCES if goal.quantity.cover == c.DEFENDED else _GOAL_OF[goal.quantity.measure]
        if goal.quantity.measure != c.OF_FIRST_SEIZURE:
            obs.agenda_goals[kind] = 1 if goal.direction > 0 or (goal.direction == 0 and goal.number) else -1
        obs.agenda_short[kind] = rounded(min(40.0, obs.agenda_short[kind] + 4 * steps))
        obs.agenda_contested |= goal.against_others
        distance += steps
    obs.agenda_worth = min(agenda.legacy, 2 * _MOST_WORTH)
    obs.agenda_distance = rounded(min(48.0, 4 * distance))
    obs.agenda_done = obs.agenda_worth * (distance == 0)
    worth = float(min(agenda.legacy, _MOST_WORTH))
    for place in range(agenda.goals.count):
        see_the_moves(rules, public, number, agenda.goals.each[place], worth, max(1.0, distance), obs)
    for place in range(leads.count):
        see_the_moves(rules, public, number, leads.each[place], worth, 2 * max(2.0, distance), obs)


@kernel
def shortfall(rules: Rules, public: Public, number: int, goal: Condition) -> tuple[int, int]:
    """What the quantity must change by to reach the goal's number, and a bit for each district that counts."""
    named, best, districts = int(goal.quantity.district), 0, 0
    first, last = (0, c.DISTRICT_COUNT - 1) if named == c.ONE_DISTRICT else (named, named)
    for district in range(first, last + 1):
        short = int(goal.number) - counted(rules, public, number, goal.quantity, district)
        if goal.against_others:
            rival = -(1 << 20)
            for other in range(public.setup.players):
                if other != number:
                    rival = max(rival, goal.direction * held(rules, public, other, goal.quantity, district))
            short += goal.direction * rival
        if districts == 0 or signed_gap(goal, short) < signed_gap(goal, best):
            best, districts = short, 0
        if short == best:
            districts |= (1 << c.DISTRICT_COUNT) - 1 if district == NOBODY else 1 << district
    return (max(-1, best) if goal.quantity.measure == c.OF_FIRST_SEIZURE else best), districts


@inlined
def signed_gap(goal: Condition, short: int) -> int:
    """Below 0 where the goal is met with some to spare."""
    return int(goal.direction) * short if goal.direction else abs(short)


@inlined
def gap_of(goal: Condition, short: int) -> int:
    return max(0, signed_gap(goal, short))


@inlined
def step_of(rules: Rules, goal: Condition) -> float:
    """How much of the quantity is about one move's work."""
    measure = goal.quantity.measure
    if measure == c.OF_CAPITAL or measure == c.OF_INCOME:
        return max(1.0, (6.0 if measure == c.OF_CAPITAL else 2.0) / rules.digest.coins)
    return 6.0 if measure == c.OF_DIAL else 2.0 if measure == c.OF_LEGACY or measure == c.OF_VOTES else 1.0


@kernel
def is_lost(rules: Rules, public: Public, number: int, goals: Conditions) -> bool:
    """A date has gone by, or a tally, which never falls, has passed its ceiling."""
    for place in range(goals.count):
        goal = goals.each[place]
        measure = goal.quantity.measure
        if goal.against_others or not (measure == c.OF_CONDUCT or c.OF_SEIZURES <= measure <= c.OF_LOSSES):
            continue
        short = goal.number - counted(rules, public, number, goal.quantity, NOBODY)
        if measure == c.OF_FIRST_SEIZURE:
            if short < 0 and goal.direction <= 0 and public.round_number > goal.number:
                return True
        elif (short < 0 and goal.direction <= 0) or (
            measure == c.OF_DIRTY_ROUNDS and goal.direction >= 0 and short > rounds_left(rules, public) + 1
        ):
            return True
    return False


@inlined
def credit(goal: Condition, short: int, change: int, step: float, worth: float, distance: float) -> int:
    closed = (gap_of(goal, short) - gap_of(goal, short - change)) / step
    leans = (signed_gap(goal, short) - signed_gap(goal, short - change)) / step
    spare = 1.0 + max(0, -signed_gap(goal, short)) / step
    share = max(-1.0, min(1.0, closed / distance))
    return rounded(worth * (_MEETING * share + _LEANING * max(-1.0, min(1.0, leans)) / (spare * spare)))


@kernel
def see_the_moves(
    rules: Rules,
    public: Public,
    number: int,
    goal: Condition,
    worth: float,
    distance: float,
    obs: ObservationV2,
) -> None:
    short, districts = shortfall(rules, public, number, goal)
    step, quantity, seat = step_of(rules, goal), goal.quantity, public.seats[number]
    for deed in range(len(_DEED_PHASES)):
        if _DEED_PHASES[deed] == public.phase or _DEED_PHASES[deed] == NOBODY:
            change = change_by(rules, public, number, quantity, _DEED_ACTIONS[deed])
            earned = credit(goal, short, change, step, worth, distance) if change else 0
            obs.agenda_by_deed[deed] = clipped(obs.agenda_by_deed[deed] + earned)
    for option in range(c.MAX_OPTIONS if public.phase == c.CHOOSE else 0):
        change = change_by(rules, public, number, quantity, a.DO_CHOOSE + option)
        earned = credit(goal, short, change, step, worth, distance)
        obs.agenda_by_option[option] = clipped(obs.agenda_by_option[option] + earned)
    if public.phase != c.ACTION and public.phase != c.CHOOSE:
        return
    for asset in range(rules.asset_count):
        if rules.assets[asset].supply == 0:
            continue
        change = change_by(rules, public, number, quantity, a.BUILDING[asset])
        if change:
            earned = credit(goal, short, change, step, worth, distance)
            add_where(obs.agenda_by_owning, asset, districts, earned)
            nearer = public.supply[asset] > 0 and gap_of(goal, short - change) < gap_of(goal, short)
            if nearer and (obs.agenda_price == 0 or obs.prices[asset] < obs.agenda_price):
                obs.agenda_price = max(1, obs.prices[asset])
        if seat.by_asset[asset] == 0:
            continue
        change = change_by(rules, public, number, quantity, a.DEFENDING[asset])
        add_where(obs.agenda_by_defending, asset, districts, credit(goal, short, change, step, worth, distance))
        shedding = a.RETIRING[asset] if public.phase == c.ACTION else a.SELLING[asset]
        change = change_by(rules, public, number, quantity, shedding)
        add_where(obs.agenda_by_shedding, asset, districts, credit(goal, short, change, step, worth, distance))


@inlined
def add_where(places: Array, asset: int, districts: int, amount: int) -> None:
    for district in range(c.DISTRICT_COUNT):
        place = np.uintp(asset * c.DISTRICT_COUNT + district)
        places[place] = max(-127, min(127, places[place] + amount * (districts >> district & 1)))
