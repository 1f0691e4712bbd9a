"""`study`: examine the box for every group, probe the worst findings, try remedies, and tell."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.neural import RulesetWarning
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.budgets import STUDY_MINUTES
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.lab.edits import compare_command
from commonground.evaluation.lab.groups import group_of, groups_of, reseated
from commonground.evaluation.lab.running import Lab, Progress, log
from commonground.evaluation.lab.topics import Told, Topic, analysis_of
from commonground.evaluation.study.budgeting import (
    PROBLEMS,
    Rates,
    checked_minutes,
    for_the_work,
    say_if_too_short,
    workload_for,
)
from commonground.evaluation.study.examining import Examined, Inquiry, attacks_at, examine, survey_of
from commonground.evaluation.study.judging import Case
from commonground.evaluation.study.machine import speed_for
from commonground.evaluation.study.pace import PACE
from commonground.evaluation.study.probing import probe, trials_for
from commonground.evaluation.study.remedies import problems_in, remedies_for
from commonground.evaluation.study.report import study_report
from commonground.evaluation.study.results import Problem, Remedy, Seed, Study, Workload
from commonground.evaluation.study.seeds import Seeds, starts_for
from commonground.evaluation.study.typical import typical_game
from commonground.evaluation.study.verdict import verdict_of

BOX_FILE = "box.toml"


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
    """The verdict on one table and its findings, as `commonground study --json` prints them.

    Args:
        game: Its name.
        out: A folder for the report, the trained bots and the work so far. A study that is there goes on,
            with its own bots, and its own minutes, seeds and seed where none is given.
        ruleset: A TOML file, a mapping of the rule values that differ, or a name such as "lean".
        minutes: How much work to do, as its time on two of this machine's cores; 10 by default.
        seeds: Training runs; 4 by default. Each starts from its own member of the panel, while those last.
        from_scratch: Start none from the panel.
        metrics: Your own, which are measured beside the game's.
        topics: Your own sections of the report, with their metrics and checks.
        seed: Makes the result repeatable.
        resume: False is the same as `overwrite`.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: The game's options.
    """
    table = find_game(game).table(ruleset, **options)
    topics, _ = topics_of(table, topics), metrics_of(table, metrics)  # Each refuses what is not one.
    lab = Lab("study", table, out, overwrite or not resume, workers, scheduler, progress)
    minutes = checked_minutes(lab.cache.setting("minutes", minutes, STUDY_MINUTES))
    starts, seed, speed = starts_for(lab, seeds, from_scratch), lab.seed(seed), speed_for(lab)
    rates = Rates.at(table, speed or 1)
    tables = [table, *(reseated(table, group) for group in groups_of(table.game) if group != group_of(table))]
    working = for_the_work(minutes, table.game)
    budget = lab.cache.setting(
        "budget", None, workload_for(rates, working, len(starts), attacks_at(table), len(tables))
    )
    training = Seeds(
        lab, {"minutes": minutes, "speed": speed, "starts": starts, "seed": seed, "budget": budget}
    )
    inquiry = Inquiry(lab, topics, Workload(**budget), minutes, seed, metrics)
    log.info(
        "Going on with the work that is done."
        if lab.cache.state.results
        else f"{len(starts)} bots will each train for {inquiry.each.decisions:,} decisions, and then be tested."
    )
    say_if_too_short(inquiry.each, minutes)

    lab.cost_a_game, bot = rates.a_game, DEFAULT_BOT if panel_names(table.game) else "random"
    with (
        warnings.catch_warnings(action="ignore", category=RulesetWarning),
        lab.working([Lineup(table.game, bot)], rates.a_minute * working),
    ):
        at = tables if inquiry.each.trial_games else [table]
        examined = examine(inquiry, at, training.bots, [*training.starts], _trials_needed)
        probe(inquiry, examined)
        remedies = remedies_for(inquiry, examined)
        sections = _sections(inquiry, examined)
        story = typical_game(table, examined.bots[0], derived_seed(seed, "story"))

    focus, findings = examined.figures[0], [case.finding() for case in examined.cases]
    result = Study(
        game=table.game.name,
        options=table.options.model_dump(),
        ruleset=RulesetFacts.of(table),
        seed=seed,
        minutes=minutes,
        speed=speed or 1,
        budget=examined.each,
        verdict=verdict_of(examined),
        groups={
            group: figures.estimates()
            for group in groups_of(table.game)
            for figures in examined.figures
            if group_of(figures.table) == group
        },
        problems=_problems(lab, examined, remedies),
        typical_game=story,
        seeds=[
            Seed(
                name=name, start=start, metrics=focus.estimates(member), exploiters=examined.exploiters[member]
            )
            for member, (name, start) in enumerate(training.starts.items())
        ],
        metrics=focus.estimates(),
        exploiter_reach=examined.reach,
        checked=len(inquiry.checks(focus)),
        findings=sorted(findings, key=lambda each: each.status != "firm"),
        sections={topic.key: told.figures for topic, told in sections.items()},
    )
    return lab.publish(study_report(result, focus, sections))


def _trials_needed(cases: Sequence[Case]) -> int:
    """At most: the exploiters and the probes may yet rule some out."""
    faulty = {case.lead.check.piece for case in cases if case.severity and not case.lead.failed}
    return len(trials_for(cases)) + min(len(faulty), PROBLEMS)


def _sections(inquiry: Inquiry, examined: Examined) -> dict[Topic, Told]:
    """How the game is played, from games of its own, and then each topic that needs no other table."""
    focus = examined.figures[0]
    on_play = replace(inquiry, topics=[*analysis_of(focus.table.game).play, PACE])
    (played,) = inquiry.lab.run([on_play.arm("play", focus.table, examined.bots, inquiry.each.games // 2 + 1)])
    sections = {topic: topic.tell(survey_of(played)) for topic in on_play.topics}
    return sections | {topic: topic.tell(survey_of(focus)) for topic in inquiry.topics if topic.vary is None}


def _problems(lab: Lab, examined: Examined, remedies: dict[str, Remedy]) -> list[Problem]:
    """A designer's own box is saved with the report, so that each command runs as it stands."""
    problems, box = [], None
    if lab.cache.path and lab.table.ruleset.changes():
        lab.cache.output.drafts[BOX_FILE], box = lab.table.ruleset.to_toml(), str(lab.cache.path / BOX_FILE)
    for case in problems_in(examined.cases)[:PROBLEMS]:
        finding, remedy = case.finding(), remedies.get(case.key)
        if remedy:
            change = remedy.edit.key, remedy.edit.after, finding.outcome
            remedy.command = compare_command(case.lead.table, *change, box).strip("`")
        problems.append(Problem(key=case.key, claim=finding.claim, evidence=finding.evidence, remedy=remedy))
    return problems
