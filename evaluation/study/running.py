"""`study`: train, attack, play, judge, tell."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.budgets import STUDY_MINUTES, STUDY_SEEDS
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.panels import MAX_MEMBERS, PANEL, dealt_roles
from commonground.evaluation.lab.arms import Arm, in_turn
from commonground.evaluation.lab.running import Lab, Progress, log
from commonground.evaluation.lab.topics import Survey, Topic, analysis_of, details_of
from commonground.evaluation.report.english import seats
from commonground.evaluation.scoring.exploitability import store_exploitability
from commonground.evaluation.scoring.exploiters import (
    OWN_WEIGHTS,
    SCRATCH,
    SLEEPER,
    Attempt,
    BestAttempt,
    attacks_on,
    best_of,
    run_attack,
)
from commonground.evaluation.study.budgeting import workload_for
from commonground.evaluation.study.judging import FEWEST_TO_ATTACK, exploiter_reach, study_findings
from commonground.evaluation.study.report import study_report
from commonground.evaluation.study.results import Seed, Study, Workload
from commonground.evaluation.study.seeds import Seeds

MAX_MINUTES = 100_000


def study(
    game: str | Game,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    minutes: float | None = None,
    seeds: int | None = None,
    from_scratch: bool = False,
    metrics: Sequence[Metric] = (),
    topics: Sequence[Topic] = (),
    seed: int | None = None,
    resume: bool = True,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """The findings about one table, each firm or unsettled, as `commonground study --json` prints them.

    Args:
        game: Its name.
        out: A folder for the report, the trained bots and the work so far. A study that is there goes on,
            with its own bots, and its own minutes, seeds and seed where none is given.
        ruleset: A TOML file, a mapping of the rule values that differ, or a name such as "lean".
        minutes: How much work to do, as the time that it takes on two cores; 10 by default.
        seeds: Training runs; 4 by default. Each starts from its own member of the panel, while those last.
        from_scratch: Start none from the panel.
        metrics: Your own, which are measured beside the game's.
        topics: Your own sections of the report, with their metrics and checks.
        seed: Makes the result repeatable.
        resume: False is the same as `overwrite`.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total, in seconds of one core.
        **options: The game's options.
    """
    table = find_game(game).table(ruleset, **options)
    metrics, topics, roles = metrics_of(table, metrics), topics_of(table, topics), dealt_roles(table)
    lab = Lab("study", table, out, overwrite or not resume, workers, scheduler, progress)
    minutes, starts = (
        _checked_minutes(lab.cache.setting("minutes", minutes, STUDY_MINUTES)),
        _starts(lab, seeds, from_scratch),
    )
    attacks = len(roles) + (len(roles) > 1 and table.game.hints.before_endgame is not None)
    planned, costs = workload_for(table, minutes, len(starts), attacks, SCRATCH in starts)
    seed, each = lab.seed(seed), Workload(**lab.cache.setting("budget", None, planned))
    training = Seeds(lab, {"minutes": minutes, "starts": starts, "seed": seed, "budget": each})
    log.info(
        f"{len(starts)} seeds will each train for {each.decisions:,} decisions, face {attacks} "
        f"exploiter{'s' * (attacks > 1)} and play {each.games:,} games."
    )
    if done := len(lab.cache.state.results):
        log.info(f"Going on, with {done} of those {len(starts) * (1 + attacks)} trainings done.")

    total = len(starts) * (costs.training + attacks * costs.attack + each.games * costs.game)
    rehearsed = [Lineup(table.game, DEFAULT_BOT if panel_names(table.game) else "random")]
    with warnings.catch_warnings(action="ignore", category=RulesetWarning), lab.working(rehearsed, total):
        bots = list(lab.counting(training.trained(each.decisions, seed), costs.training))
        exploiters = _attacked(lab, bots, each, seed, costs.attack)
        lineups = [Lineup(table.game, bot) for bot in bots]
        runs = in_turn(lineups, each.games * len(bots), derived_seed(seed, "deals"))
        arm = Arm(
            "the seeds",
            table,
            runs,
            metrics,
            f"at {seats(table.players)}",
            details_of(table, topics),
            stored=False,
        )
        (figures,) = lab.run([arm], costs.game)

    survey = Survey(figures, [figures], dict.fromkeys(table.game.roles, PANEL))
    checks = {topic: list(topic.check(survey)) for topic in topics}
    every_check = [check for own in checks.values() for check in own]
    sections = {topic: topic.tell(survey) for topic in topics if topic.vary is None}
    reach = exploiter_reach(exploiters, analysis_of(table.game).rewards_are_shares(table))
    result = Study(
        game=table.game.name,
        options=table.options.model_dump(),
        ruleset=RulesetFacts.of(table),
        seed=seed,
        minutes=minutes,
        budget=each,
        seeds=[
            Seed(name=name, start=start, metrics=figures.estimates(member), exploiters=exploiters[member])
            for member, (name, start) in enumerate(training.starts.items())
        ],
        metrics=figures.estimates(),
        exploiter_reach=reach,
        checked=len(every_check),
        findings=study_findings(every_check, reach, minutes, each.exploiter_decisions >= FEWEST_TO_ATTACK),
        sections={topic.key: told.figures for topic, told in sections.items()},
    )
    titles = {check.name: topic.title for topic in sections for check in checks[topic]}
    return lab.publish(study_report(result, figures, sections, titles))


def _checked_minutes(minutes: Any) -> float:
    if isinstance(minutes, bool) or not (isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES):
        raise InputError(f"minutes is above 0 and at most {MAX_MINUTES:,}, not {minutes!r:.60}.")
    return minutes


def _starts(lab: Lab, seeds: int | None, from_scratch: bool) -> list[str]:
    stored: list[str] = lab.cache.setting("starts", None, [])
    seeds = checked_count("seeds", (len(stored) or STUDY_SEEDS) if seeds is None else seeds, 2, MAX_MEMBERS)
    if len(stored) == seeds and not from_scratch:
        return stored
    panel = [] if from_scratch else panel_names(lab.table.game, lab.table.ruleset)[:seeds]
    # Two seeds from one member would share its luck, so any further seeds begin afresh.
    return panel + [SCRATCH] * (seeds - len(panel))


def _attacked(
    lab: Lab, bots: Sequence[NeuralBot], each: Workload, seed: int, cost: float
) -> list[dict[str, BestAttempt]]:
    """For each bot and role, the best exploiter. They are also kept beside the bot's file."""
    table, effort = lab.table, (each.exploiter_decisions, each.exploiter_games)
    attacks = [(bot, attack) for bot in bots for attack in attacks_on(table, bot, [OWN_WEIGHTS, SLEEPER])]
    jobs = {
        f"{bot.name}, {attack.role}, {attack.start}": partial(
            run_attack, table, bot, *effort, derived_seed(seed, bot.name, "attack"), attack
        )
        for bot, attack in attacks
    }
    attempts: dict[NeuralBot, dict[str, list[Attempt]]] = {bot: {} for bot in bots}
    for (bot, attack), attempt in zip(attacks, lab.counting(lab.do(jobs, Attempt), cost), strict=True):
        attempts[bot].setdefault(attack.role, []).append(attempt)
    found = [{role: best_of(own) for role, own in by_role.items()} for by_role in attempts.values()]
    for bot, best in zip(bots, found, strict=True):
        store_exploitability(table, bot, each.exploiter_decisions, seed, best)
    return found
