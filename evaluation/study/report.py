"""A study in words, tables and a page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from commonground.evaluation.balance.provenance import ruleset_blocks, ruleset_name, table_caveats
from commonground.evaluation.core.figures import Estimate, percent
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Told, Topic, measures_of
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
from commonground.evaluation.study.results import Study, StudyFinding

_MOST_UNSETTLED_PRINTED = 5


def study_report(
    result: Study, figures: Figures, sections: Mapping[Topic, Told], titles: Mapping[str, str]
) -> Report[Study]:
    """`titles` gives the section of each check that has one."""
    table, metrics = figures.table, figures.listed
    firm, unsettled = (
        _grouped([each for each in result.findings if each.status == status])
        for status in ("firm", "unsettled")
    )
    headline = [name for name in measures_of(table) if result.metrics[name].games]
    outcomes = _metric_grid(f"Outcomes at {seats(table.players)}", result, metrics, headline)
    summary = [
        f"{len(result.seeds)} training seeds played {figures.games:,} games at {seats(table.players)}, with "
        f"{option_text(table)}. Figures checked: {result.checked}. Firm findings: {sum(map(len, firm))}. "
        f"Unsettled: {sum(map(len, unsettled))}.",
        "Firm means that every seed agrees, and that the margin is wider than the "
        f"{100 * result.exploiter_reach:.1f} points by which better play might move it.",
    ]
    caveats = ["People may play otherwise than these bots.", *table_caveats([table])]

    def page() -> Page:
        every = _metric_grid(
            "Every metric", result, metrics, [name for name in metrics if result.metrics[name].games]
        )
        seeds: list[Block] = [
            *_seed_charts(result, metrics, headline[:2]),
            outcomes,
            _exploiter_grid(result),
            Details("Every metric, by seed", [every]),
        ]
        return Page(
            f"Study: {table.game.title}",
            summary,
            {
                "Table": seats(table.players),
                "Ruleset": ruleset_name(table),
                "Training seeds": len(result.seeds),
                "Games": f"{figures.games:,}",
                "Seed": result.seed,
            },
            [
                replace(_told(first, titles), related=[_told(each, titles) for each in others])
                for first, *others in firm + unsettled
            ],
            "Firm ones first. In brackets are 95% intervals, over seeds and deals.",
            [
                Section("Each seed", seeds),
                *(Section(topic.title, told.blocks) for topic, told in sections.items()),
                Section("What it rests on", [_method(result), " ".join(caveats), *ruleset_blocks(table)]),
            ],
        )

    open_lines = [f"{first.claim} {_evidence(first)} {first.settle}" for first, *_ in unsettled]
    if (more := len(open_lines) - _MOST_UNSETTLED_PRINTED) > 0:
        open_lines[_MOST_UNSETTLED_PRINTED:] = [f"The page has {more} more."]
    firm_lines = [
        " ".join([_claim(first), _evidence(first), first.advice, *map(_claim, others)]).strip()
        for first, *others in firm
    ]
    text: list[str | Grid | Bullets] = [
        outcomes,
        _exploiter_grid(result),
        " ".join(summary),
        Bullets("Firm", firm_lines or ["Nothing yet."]),
        Bullets("Unsettled", open_lines),
        " ".join([*caveats, f"In brackets are 95% intervals. Seed {result.seed}."]),
    ]
    return Report(result, text, page)


def _grouped(findings: Sequence[StudyFinding]) -> list[list[StudyFinding]]:
    groups: dict[str, list[StudyFinding]] = {}
    for each in findings:
        groups.setdefault(each.subject, []).append(each)
    return list(groups.values())


def _claim(finding: StudyFinding) -> str:
    return finding.claim + " (A correlation.)" * finding.correlation


def _evidence(finding: StudyFinding) -> str:
    by_seed = [percent(Estimate(value), finding.gap) for value in finding.by_seed]
    return f"{finding.evidence} By seed{', the gap in points' * finding.gap}: {listed(by_seed)}."


def _told(finding: StudyFinding, titles: Mapping[str, str]) -> Finding:
    measured = f"What-ifs measure it as {finding.outcome}."
    advice = " ".join(filter(None, [finding.settle, finding.advice, measured]))
    tag = finding.status + "; a correlation" * finding.correlation
    return Finding(finding.claim, _evidence(finding), advice, titles.get(finding.key, "Each seed"), tag)


def _metric_grid(title: str, result: Study, metrics: Mapping[str, Description], names: Sequence[str]) -> Grid:
    rows = [
        [
            metrics[name].meaning,
            metrics[name].figure(result.metrics[name]),
            *(metrics[name].bare(seed.metrics[name].value) for seed in result.seeds),
        ]
        for name in names
    ]
    return Grid(title, ["Outcome", "All seeds", *(seed.name for seed in result.seeds)], rows)


def _seed_charts(result: Study, metrics: Mapping[str, Description], names: Sequence[str]) -> list[Block]:
    return [
        interval_chart(
            metrics[name].meaning,
            [*(seed.name for seed in result.seeds), "all seeds"],
            {"": [*(seed.metrics[name] for seed in result.seeds), result.metrics[name]]},
            "%" * metrics[name].share,
            scale=metrics[name].scale,
        )
        for name in names
    ]


def _exploiter_grid(result: Study) -> Grid:
    rows = [
        [seed.name, role, gain_text(best), short_trend(best)]
        for seed in result.seeds
        for role, best in seed.exploiters.items()
    ]
    note = "What one seat gains by learning to beat that seed's bots. Better play may gain more."
    return Grid("Exploiters", ["Seed", "Role", "Gain", "At the end"], rows, note)


def _method(result: Study) -> str:
    budget = result.budget
    return (
        f"Each seed trained for {budget.decisions:,} decisions at this table, starting from "
        f"{listed(dict.fromkeys(seed.start for seed in result.seeds))}. Each exploiter had up to "
        f"{budget.exploiter_decisions:,} decisions, and was judged on {budget.exploiter_games:,} deals. "
        "The allowance for better play is the seeds' mean gain in the role that gains most, at the top of "
        f"its interval; a gain still climbing counts twice. Each seed played {budget.games:,} deals of its own."
    )
