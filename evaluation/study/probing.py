"""Puts the worst findings to their own tests: a control, a seat that is paid, or one that is restricted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Played, play_games
from commonground.agents.misled import MisledBot
from commonground.agents.neural import NeuralBot
from commonground.agents.restricted import RestrictedBot, forbidden_actions
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.figures import number, percent, points
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.probes import Control, Probe, Pursuit, Restraint
from commonground.evaluation.core.shifts import shift
from commonground.evaluation.lab.adapting import ALONE, FEWEST_TO_SETTLE, Adapted, Trainees, adapt
from commonground.evaluation.lab.arms import Arm
from commonground.evaluation.lab.groups import group_of
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.study.budgeting import PROBES
from commonground.evaluation.study.examining import Examined, Inquiry
from commonground.evaluation.study.judging import Case
from commonground.evaluation.study.results import Tested
from commonground.evaluation.what_if.values import varied

_WITHIN_REACH = 0.25  # A paid seat must do it so often.
_PAY, _NUDGES, _PILOT_GAMES = 1.0, range(0, 21, 4), 64
_EAGER = 2 * _WITHIN_REACH  # A seat nudged only as far as that mark would fall short of it half the time.
_NOTICED, _LITTLE_TO_LOSE = 0.01, 0.1  # Of reward.


def trials_for(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Cases that need the same trial share it."""
    trials: dict[str, list[Case]] = {}
    for case in cases:
        if case.awaits_its_probe and ((key := _key_of(case)) in trials or len(trials) < PROBES):
            trials.setdefault(key, []).append(case)
    return trials


def probe(inquiry: Inquiry, examined: Examined) -> None:
    if inquiry.each.trial_decisions < FEWEST_TO_SETTLE:
        return
    trials = trials_for(examined.cases)
    tests = inquiry.lab.once("probes", dict[str, Tested], partial(_tried, inquiry, examined.bots, trials))
    for case in examined.cases:
        case.tested = tests.get(case.key)


def _probe_of(case: Case) -> Probe:
    assert case.lead.flag.probe is not None
    return case.lead.flag.probe


def _key_of(case: Case) -> str:
    own, table = _probe_of(case), case.lead.table
    return f"{own.words if isinstance(own, Control) else own.name}, {table.players}, {group_of(table)}"


def _tried(inquiry: Inquiry, bots: Sequence[NeuralBot], trials: dict[str, list[Case]]) -> dict[str, Tested]:
    each, controls, alone = inquiry.each, [], []
    for key, (case, *_) in trials.items():
        if isinstance(own := _probe_of(case), Control):
            controls.append(
                inquiry.trainees(key, [varied(case.lead.table, own.values)], bots, each.trial_games)
            )
        else:
            alone.append(_one_seat(inquiry, key, case.lead.table, own, bots))
    adapted = adapt(inquiry.lab, controls, each.trial_decisions)
    adapted += adapt(inquiry.lab, alone, int(each.trial_decisions / ALONE), in_halves=False)
    by_key = {trainees.key: done for trainees, done in zip(controls + alone, adapted, strict=True)}
    return {case.key: _tested(case, by_key[key]) for key, cases in trials.items() for case in cases}


def _tested(case: Case, adapted: Adapted) -> Tested:
    own = _probe_of(case)
    if isinstance(own, Control):
        return _controlled(case, own, adapted)
    before, after = adapted.figures
    if isinstance(own, Restraint):
        return _restrained(own, before, after)
    moved, change = shift(before["reward"], after["reward"], 0), after.less(before, "reward").estimate()
    gain = f"its reward changes by {number(change, 3, signed=True)}"
    achieved = after["achieved"].estimate()
    verdict = "overlooked" if change.sign > 0 else "not worth it"
    verdict = verdict if (achieved.value or 0) >= _WITHIN_REACH else "out of reach"
    words = f"A seat that is paid {own.name} does so in {percent(achieved)} of games, and unpaid {gain}."
    words += " The bots had overlooked it." * (verdict == "overlooked")
    passed = verdict != "overlooked"
    return Tested(kind="pursuit", verdict=verdict, passed=passed, words=words, shift=moved, achieved=achieved)


def _restrained(own: Restraint, before: Figures, after: Figures) -> Tested:
    """A piece can be so tempting that every table loses by it. Rewards then show nothing, and scores do."""
    by_score = (before["reward"].estimate().value or 0) < _LITTLE_TO_LOSE
    name = "achieved" if by_score else "reward"
    moved, change = shift(before[name], after[name], 0), after.less(before, name).estimate()
    costs = change.sign < 0 and moved.size < -_NOTICED and max(moved.by_seed) < 0
    effect = (
        f"its chance of the best score changes by {points(change)} points"
        if by_score
        else f"its reward changes by {number(change, 3, signed=True)}"
    )
    words = f"When one seat must do without {own.name}, {effect}" + ", which shows no cause" * (not costs)
    verdict = "costs" if costs else "free"
    return Tested(kind="restriction", verdict=verdict, passed=costs, words=f"{words}.", shift=moved)


def _controlled(case: Case, control: Control, adapted: Adapted) -> Tested:
    """At least half of what is past the mark must go, in a control that has itself settled."""
    lead, (figures,) = case.lead, adapted.figures
    name, way = lead.check.metric, -1 if lead.side == "above" else 1
    moved, drift = shift(lead.check.figures[name], figures[name], 0), figures.drift(name)
    goes = moved.sign == way and abs(moved.size) >= lead.margin / 2
    is_moving = drift is not None and drift.sign != 0
    verdict = "moving" if is_moving else "goes" if goes else "stays"
    before, after = (percent(each, lead.judged.gap).value for each in (moved.before, moved.after))
    ending = {
        "goes": f"so {100 * abs(moved.size):.0f} points are its doing",
        "stays": "so the effect may be the bots' habit",
        "moving": "and is still moving; a longer study would tell",
    }
    words = f"{control.words}, {'the gap in points' if lead.judged.gap else 'it'} goes from {before} to {after}"
    return Tested(
        kind="control",
        verdict=verdict,
        passed=verdict == "goes",
        words=f"{words}, {ending[verdict]}.",
        shift=moved,
    )


def _one_seat(
    inquiry: Inquiry, key: str, table: Table, own: Pursuit | Restraint, bots: Sequence[NeuralBot]
) -> Trainees:
    """It learns among the frozen seeds, and is set against the seed itself in that seat."""
    game, role = table.game, table.game.roles[0]
    shown = varied(table, own.values) if isinstance(own, Pursuit) else table
    settings: list[dict[str, Any]] = [
        {"frozen": dict.fromkeys(game.roles, MisledBot(bot, table)), "lone_role": role} for bot in bots
    ]
    starts, done = list(bots), own.done if isinstance(own, Pursuit) else own.leads
    if isinstance(own, Restraint):
        settings = [each | {"forbid": own.moves} for each in settings]
    elif own.verb:
        moves = forbidden_actions(bots[0].sees(table), [own.verb])
        starts = [_nudged(bot, table, moves, own) for bot in bots]
        settings = [each | {"extra_reward": partial(_paid_for, moves)} for each in settings]

    def seated(bot: NeuralBot) -> Any:
        if isinstance(own, Restraint):
            return RestrictedBot(bot, forbidden_actions(table, own.moves), 0)
        return MisledBot(bot, shown)

    def arm(guests: Sequence[Any]) -> Arm:
        lineups = [Lineup(game, bot).with_guest(role, guest) for bot, guest in zip(bots, guests, strict=True)]
        metrics = [
            Metric("reward", "Its reward", partial(_of_the_guest, done, True), share=False),
            Metric("achieved", "It does so", partial(_of_the_guest, done, False)),
        ]
        played = inquiry.arm(key, table, lineups, inquiry.each.trial_games)
        return replace(played, key=f"{played.key}, {guests is bots}", metrics=metrics, details=(), paired=True)

    trainees = inquiry.trainees(key, [shown], starts, 0)
    return trainees._replace(arms=lambda now: [arm(bots), arm(list(map(seated, now)))], settings=settings)


def _of_the_guest(done: Any, its_reward: bool, played: Played) -> tuple[Array, Array]:
    """In the games where it could."""
    did, could = done(played)
    seat = could & (played.seating[:, : could.shape[1]] == 0)
    return over_seats(played.games.rewards if its_reward else did, seat)


def _paid_for(moves: Array, games: Games, decisions: Any) -> Array:
    paid, made = np.zeros(games.rewards.shape), moves[decisions.actions]
    paid[decisions.games[made], decisions.seats[made]] = _PAY
    return paid


def _nudged(bot: NeuralBot, table: Table, moves: Array, own: Pursuit) -> NeuralBot:
    """A move that it never makes can earn it nothing, so it starts with a liking for it."""
    for nudge in _NUDGES:
        eager = NeuralBot(bot.name, bot.network.favouring(int(moves.argmax()), nudge), bot.info, 0)
        lineup = Lineup(table.game, bot).with_guest(table.game.roles[0], eager)
        did, could = _of_the_guest(own.done, False, play_games(table, lineup, _PILOT_GAMES, 0, events=True))
        if np.sum(did) >= _EAGER * np.sum(could):
            break
    return eager
