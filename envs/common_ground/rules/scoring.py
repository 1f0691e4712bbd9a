"""Ending and scoring, and the rewards."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules.agendas import agenda_gap
from commonground.envs.common_ground.rules.board import is_unmasked, legacy_so_far
from commonground.envs.common_ground.rules.players import ambition_of
from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.core.seats import clockwise


@kernel
def end_the_game(rules: Rules, state: State) -> None:
    public, ending = state.public, state.public.ending
    public.to_act = NOBODY
    baron = NOBODY
    for number in range(public.setup.players):
        private = state.private[number]
        public.seats[number].known_role = private.role
        ending.agendas[number] = private.agenda
        announce(state.log, c.ROLE_SHOWN, number, private.role, private.agenda)
        if private.role == c.BARON and not is_unmasked(public, number):
            baron = number
    ending.outcome = outcome_of(rules, public, baron)
    score(rules, public, baron)
    for number in range(public.setup.players):
        secret_points = ending.scores[number] - legacy_so_far(public.seats[number])
        if secret_points != 0:
            announce(state.log, c.SCORED, number, secret_points, 0)
    ending.champion = NOBODY if public.ppm >= rules.dial_collapse else crown_the_champion(public)
    for number in range(public.setup.players):
        state.rewards[number] = reward_of(public, number, ambition_of(public, state.private[number]))
    announce(state.log, c.ENDED, ending.champion, ending.outcome, public.ppm)


@kernel
def outcome_of(rules: Rules, public: Public, baron: int) -> int:
    """`baron` is the seat of a Baron who can still win, or NOBODY."""
    if public.ppm >= rules.dial_collapse:
        qualified = baron != NOBODY and public.seats[baron].capital >= rules.baron_collapse_capital
        return c.BARON_WON if qualified else c.COLLAPSE
    if public.ppm >= rules.dial_danger:
        return c.FAILED if baron == NOBODY else c.BARON_WON
    return c.TABLE_WON


@kernel
def score(rules: Rules, public: Public, baron: int) -> None:
    ending = public.ending
    for number in range(public.setup.players):
        agenda = ending.agendas[number]
        ending.completed[number] = agenda != NOBODY and agenda_gap(rules, public, number, agenda) == 0
        ending.scores[number] = legacy_so_far(public.seats[number])
        if ending.completed[number]:
            ending.scores[number] += rules.agendas[agenda].legacy
        if number == baron and rules.dial_danger <= public.ppm < rules.dial_collapse:
            ending.scores[number] += rules.baron_legacy


@kernel
def crown_the_champion(public: Public) -> int:
    """Highest Legacy, then most Community contributions, most votes, and first from the Narrator."""
    champion = NOBODY
    for places in range(public.setup.players):
        number = clockwise(public.narrator, places, public.setup.players)
        if is_unmasked(public, number):
            continue
        if champion == NOBODY or standing(public, number) > standing(public, champion):
            champion = number
    return champion


@kernel
def standing(public: Public, number: int) -> tuple[int, int, int]:
    return public.ending.scores[number], public.seats[number].seizures, public.seats[number].votes


@kernel
def reward_of(public: Public, number: int, ambition: float) -> float:
    outcome = public.ending.outcome
    if public.seats[number].known_role == c.BARON:
        return 1.0 if outcome == c.BARON_WON else 0.0
    shared = 1.0 - ambition if outcome == c.TABLE_WON else 0.0
    return shared + (ambition if public.ending.champion == number and outcome != c.BARON_WON else 0.0)
