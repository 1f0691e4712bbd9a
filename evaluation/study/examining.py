"""A box put to a study's standard: train seeds at its tables, attack them, play them, and judge the checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from commonground.agents.lineup import Lineup
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.evaluation.core.findings import Check
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.panels import PANEL, dealt_roles
from commonground.evaluation.lab.adapting import ALONE, FEWEST_TO_SETTLE, Trainees, adapt
from commonground.evaluation.lab.arms import Arm, in_turn
from commonground.evaluation.lab.groups import across, group_of
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Lab
from commonground.evaluation.lab.topics import Survey, Topic, analysis_of, details_of, measures_of
from commonground.evaluation.report.english import seats
from commonground.evaluation.scoring.exploitability import store_exploitability
from commonground.evaluation.scoring.exploiters import (
    OWN_WEIGHTS,
    SLEEPER,
    Attempt,
    BestAttempt,
    attacks_on,
    best_of,
    run_attack,
)
from commonground.evaluation.study.budgeting import with_longer_attacks
from commonground.evaluation.study.judging import FEWEST_TO_ATTACK, Case, Standard, cases_of, exploiter_reach
from commonground.evaluation.study.results import Workload


@dataclass(frozen=True)
class Inquiry:
    """What the steps of one study share."""

    lab: Lab
    topics: Sequence[Topic]
    each: Workload
    minutes: float
    seed: int
    own_metrics: Sequence[Metric] = ()
    marks: Callable[[Check], Check] = lambda check: check  # Sets a designer's own in place of ours.

    def arm(self, key: str, table: Table, bots: Sequence[Any], games: int, deals: str = "deals") -> Arm:
        """Every metric of its topics. Each bot, or lineup, plays so many deals of its own."""
        lineups = [bot if isinstance(bot, Lineup) else Lineup(table.game, bot) for bot in bots]
        where = f"at {seats(table.players)}"
        return Arm(
            f"{key}, {where}, {group_of(table)}",
            table,
            in_turn(lineups, games * len(bots), derived_seed(self.seed, deals)),
            metrics_of(table, self.own_metrics),
            where,
            details_of(table, self.topics),
            stored=False,
        )

    def trainees(
        self, key: str, tables: Sequence[Table], bots: Sequence[Any], games: int, deals: str = "deals"
    ) -> Trainees:
        """Bots that learn all these tables at once, and are measured at each."""
        return Trainees(
            key,
            tables[0],
            bots,
            [derived_seed(self.seed, key, run) for run in range(len(bots))],
            lambda now: [self.arm(key, table, now, games, deals) for table in tables],
            [across(tables)] * len(bots),
        )

    def checks(self, figures: Figures) -> list[Check]:
        survey = survey_of(figures)
        own = (topic for topic in self.topics if topic.where(figures.table))
        return [self.marks(check) for topic in own for check in topic.check(survey)]


class Examined(NamedTuple):
    bots: Sequence[NeuralBot]
    figures: Sequence[Figures]  # By table.
    exploiters: Sequence[dict[str, BestAttempt]]  # By seed and role.
    reach: float
    cases: list[Case]
    each: Workload  # As it was spent.


def survey_of(figures: Figures) -> Survey:
    return Survey(figures, [figures], dict.fromkeys(figures.table.game.roles, PANEL))


def verdict_metric(figures: Figures) -> str:
    """The one that says whether the sides are in balance."""
    outcomes = analysis_of(figures.table.game).outcomes
    checks = outcomes.check(survey_of(figures)) if outcomes else ()
    return next((check.metric for check in checks if check.within), next(iter(measures_of(figures.table))))


def attacks_at(table: Table) -> int:
    roles = len(dealt_roles(table))
    return roles + (roles > 1 and table.game.hints.before_endgame is not None)


def examine(
    inquiry: Inquiry,
    tables: Sequence[Table],
    starts: Sequence[Any],
    names: Sequence[str],
    trials_needed: Callable[[Sequence[Case]], int] | None = None,
) -> Examined:
    """The seeds stay in the lab's folder under these names. They are attacked at the first table."""
    each, seeds = inquiry.each, [derived_seed(inquiry.seed, name) for name in names]
    trainees = inquiry.trainees("the seeds", tables, starts, each.games)._replace(seeds=seeds, names=names)
    ((bots, figures, _),) = adapt(inquiry.lab, [trainees], each.decisions, in_halves=each.trial_games > 0)
    checks = list(map(inquiry.checks, figures))
    trained = each.decisions >= FEWEST_TO_SETTLE and figures[0].halfway is not None
    if trials_needed:
        trials = trials_needed(cases_of(checks, Standard(0, inquiry.minutes, trained=trained)))
        each = with_longer_attacks(each, trials, attacks_at(tables[0]))
    exploiters = _attacked(replace(inquiry, each=each), tables[0], bots)
    standard = Standard(
        exploiter_reach(exploiters, analysis_of(tables[0].game).rewards_are_shares(tables[0])),
        inquiry.minutes,
        attacked=each.exploiter_decisions >= FEWEST_TO_ATTACK,
        trained=trained,
    )
    return Examined(bots, figures, exploiters, standard.reach, cases_of(checks, standard), each)


def _cost_of_an_attack(lab: Lab, each: Workload) -> float:
    return ALONE * each.exploiter_decisions + 2 * each.exploiter_games * lab.cost_a_game


def _attacked(inquiry: Inquiry, table: Table, bots: Sequence[NeuralBot]) -> list[dict[str, BestAttempt]]:
    """For each bot and role, the best exploiter. They are also kept beside the bot's file."""
    lab, each, seed = inquiry.lab, inquiry.each, inquiry.seed
    effort = each.exploiter_decisions, each.exploiter_games
    attacks = [(bot, attack) for bot in bots for attack in attacks_on(table, bot, [OWN_WEIGHTS, SLEEPER])]
    jobs = {
        f"{bot.name}, {attack.role}, {attack.start}": partial(
            run_attack, table, bot, *effort, derived_seed(seed, bot.name, "attack"), attack
        )
        for bot, attack in attacks
    }
    attempts: dict[NeuralBot, dict[str, list[Attempt]]] = {bot: {} for bot in bots}
    done = lab.counting(lab.do(jobs, Attempt), _cost_of_an_attack(lab, each))
    for (bot, attack), attempt in zip(attacks, done, strict=True):
        attempts[bot].setdefault(attack.role, []).append(attempt)
    found = [{role: best_of(own) for role, own in by_role.items()} for by_role in attempts.values()]
    for bot, best in zip(bots, found, strict=True):
        store_exploitability(table, bot, each.exploiter_decisions, seed, best)
    return found
