"""A study on one screen, with the rest below it."""

from collections.abc import Mapping, Sequence

from commonground.evaluation.balance.provenance import ruleset_blocks, ruleset_name, table_caveats
from commonground.evaluation.core.figures import Estimate, percent
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.lab.groups import group_of
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Told, Topic, analysis_of, measures_of
from commonground.evaluation.report import (
    Block,
    Bullets,
    Details,
    Finding,
    Grid,
    Page,
    Report,
    Section,
    interval_chart,
)
from commonground.evaluation.report.english import listed, option_text, seats
from commonground.evaluation.scoring.exploitability import gain_text, short_trend
from commonground.evaluation.study.examining import verdict_metric
from commonground.evaluation.study.machine import VARIABLE
from commonground.evaluation.study.pace import PACE
from commonground.evaluation.study.results import Problem, Remedy, Study, StudyFinding

_BAR, _MOST_SIDE_EFFECTS = 25, 2


def study_report(result: Study, figures: Figures, sections: Mapping[Topic, Told]) -> Report[Study]:
    table, name = figures.table, verdict_metric(figures)
    about, by_group = figures.listed[name], {group: each[name] for group, each in result.groups.items()}
    findings = {each.key: each for each in result.findings}

    def page() -> Page:
        first = [topic for topic in sections if topic is PACE or topic in analysis_of(table.game).play]
        chart = interval_chart(
            about.meaning, [*by_group], {"": [*by_group.values()]}, "%" * about.share, scale=about.scale
        )
        return Page(
            f"Study: {table.game.title}",
            [" ".join(result.verdict)],
            {
                "Table": seats(table.players),
                "Ruleset": ruleset_name(table),
                "Games for each group": f"{figures.games:,}",
            },
            [_problem(each, findings[each.key]) for each in result.problems],
            "" if result.problems else "None was found.",
            [
                *_other_findings(result),
                *(Section(topic.title, sections[topic].blocks) for topic in first),
                *[Section("One typical game", [Bullets("", result.typical_game)])] * bool(result.typical_game),
                Section("Each group and each bot", _by_group_and_seed(result, figures), folded=True),
                *(
                    Section(each.title, told.blocks, folded=True)
                    for each, told in sections.items()
                    if each not in first
                ),
                Section("What it rests on", [*_method(result, figures), *ruleset_blocks(table)], folded=True),
            ],
            findings_title="The worst problems",
            beside=[chart],
        )

    text: list[str | Grid | Bullets] = [" ".join(result.verdict), "", f"{about.meaning}, with 95% intervals:"]
    for group, each in by_group.items():
        bar = "#" * round(_BAR * (each.value or 0)) if about.share else ""
        text.append(f"  {group:<10}{bar:<{_BAR + 1}}{about.figure(each)}")
    for number, problem in enumerate(result.problems, 1):
        text += ["", f"{number}. {problem.claim} {_evidence(findings[problem.key])}"]
        text += [_tried(problem.remedy), f"   {problem.remedy.command}"] if problem.remedy else []
    return Report(result, text, page)


def _evidence(finding: StudyFinding) -> str:
    """Whose figures they are goes without saying if it holds for one group."""
    return finding.evidence + f" ({finding.group.capitalize()} group.)" * (len(finding.groups) > 1)


def _problem(problem: Problem, finding: StudyFinding) -> Finding:
    evidence = f"{_evidence(finding)} {finding.test.words if finding.test else ''}".strip()
    if (remedy := problem.remedy) is None:
        return Finding(problem.claim, evidence, finding.advice)
    return Finding(problem.claim, evidence, f"`{remedy.command}`", remedy=_tried(remedy))


def _tried(remedy: Remedy) -> str:
    named = [
        f"{each.description.meaning} "
        f"({each.span}{f', {each.group} group' * (each.group != remedy.effect.group)})"
        for each in remedy.side_effects[:_MOST_SIDE_EFFECTS]
    ]
    if more := len(remedy.side_effects) - len(named):
        named.append(f"and {more} more")
    how = ", and still moving" * (not remedy.settled) if remedy.helped else ", which is no clear gain"
    others = f"It also moves: {'; '.join(named)}." if named else "Nothing else clearly moves."
    return f"Tried: {remedy.edit.words}. {remedy.effect.words}{how}. {others}"


def _other_findings(result: Study) -> list[Section]:
    told = [problem.key for problem in result.problems]
    firm = [each for each in result.findings if each.status == "firm"]
    unsettled = [each for each in result.findings if each.status != "firm"]
    causes = [each for each in unsettled if not each.correlation]
    lists = {
        "Other firm findings": [
            " ".join([each.claim, _evidence(each), each.test.words if each.test else ""]).strip()
            for each in firm
            if each.side != "within" and each.key not in told
        ],
        "Every side effect of the changes tried": [
            f"{problem.remedy.edit.words}. {each.words}, in the {each.group} group."
            for problem in result.problems
            if problem.remedy
            for each in problem.remedy.side_effects
        ],
        "What is fine": [
            *(f"{each.claim} {_evidence(each)}" for each in firm if each.side == "within"),
            f"Of the {result.checked} figures that were checked, those not named on this page are inside our "
            "marks.",
        ],
        "Where the bots disagree": [_disagreement(each) for each in causes if each.failed == "agreement"],
        "Not settled": [_open_question(each) for each in causes if each.failed != "agreement"],
        "Appendix: correlations": [_open_question(each) for each in unsettled if each.correlation],
    }
    return [Section(title, [Bullets("", lines)], folded=True) for title, lines in lists.items() if lines]


def _disagreement(finding: StudyFinding) -> str:
    by_seed = listed(percent(Estimate(value), finding.gap) for value in finding.by_seed)
    figure = "gaps, in points," if finding.gap else "figures"
    return f'The bots disagree on whether this is so: "{finding.claim}" Their {figure} are {by_seed}.'


def _open_question(finding: StudyFinding) -> str:
    return f'Not established: "{finding.claim}" {finding.evidence} {finding.settle}'


def _by_group_and_seed(result: Study, figures: Figures) -> list[Block]:
    metrics, by_seed = figures.listed, {seed.name: seed.metrics for seed in result.seeds}
    had = [name for name in metrics if result.metrics[name].games]
    headline = [name for name in measures_of(figures.table) if name in had]
    attacks = [
        [seed.name, role, gain_text(best), short_trend(best)]
        for seed in result.seeds
        for role, best in seed.exploiters.items()
    ]
    note = "What one seat gains by learning to beat that seed's bots. Better play may gain more."
    return [
        _grid("By group", metrics, headline, result.groups),
        _grid(f"By seed, in the {group_of(figures.table)} group", metrics, headline, by_seed),
        Grid("Exploiters", ["Seed", "Role", "Gain", "At the end"], attacks, note),
        Details(
            "Every metric",
            [_grid("By group", metrics, had, result.groups), _grid("By seed", metrics, had, by_seed)],
        ),
    ]


def _grid(
    title: str,
    metrics: Mapping[str, Description],
    names: Sequence[str],
    columns: Mapping[str, Mapping[str, Estimate]],
) -> Grid:
    rows = [
        [metrics[name].meaning, *(metrics[name].figure(each[name]) for each in columns.values())]
        for name in names
    ]
    return Grid(title, ["Outcome", *columns], rows)


def _method(result: Study, figures: Figures) -> list[str]:
    budget, table = result.budget, figures.table
    return [
        f"Each of {len(result.seeds)} seeds trained for {budget.decisions:,} decisions at this table, starting "
        f"from {listed(dict.fromkeys(seed.start for seed in result.seeds))}, and played {budget.games:,} deals "
        f"for each group. The options are {option_text(table)}. Each exploiter had up to "
        f"{budget.exploiter_decisions:,} decisions, and each control or remedy {budget.trial_decisions:,}. "
        f"--seed {result.seed} repeats this study, with {VARIABLE}={result.speed:g} on another machine.",
        "A finding is firm if every seed shows it, it has stopped moving as they train, its margin is wider "
        "than "
        f"the {100 * result.exploiter_reach:.1f} points that the exploiters gain, and it passes its own test: "
        "a "
        "control, a seat that is paid to try, or restricted play. Brackets hold 95% intervals, over seeds and "
        "deals.",
        " ".join(["People may play otherwise than these bots.", *table_caveats([table])]),
    ]
