"""Judges a survey, and tells the result: the terminal's tables, the page and its JSON."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from commonground.agents.llm.bot import conditions_of
from commonground.evaluation.balance.game_rows import game_rows
from commonground.evaluation.balance.marks import checked_section, nearly, told
from commonground.evaluation.balance.outcomes import grid_by_size, summary_of
from commonground.evaluation.balance.provenance import Basis, RulesetFacts, basis_section, caveats, ruleset_name
from commonground.evaluation.core.findings import Judged, by_subject, judge
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.lab.edits import advice_of
from commonground.evaluation.lab.topics import Survey, Told, Topic, labels_of, measures_of
from commonground.evaluation.report import Bullets, Document, Grid, Page, Report, Section
from commonground.evaluation.report.english import listed, seats
from commonground.evaluation.report.failures import SavedFailure

_NEAREST = 5


class Balance(Document):
    """What `commonground balance --json` prints."""

    format: str = "commonground-balance"
    version: int = 1
    game: str
    seed: int
    games: int
    decisions: int = 0  # For which each bot adapted.
    bots: dict[str, str]
    panel: list[str]
    ruleset: RulesetFacts
    sizes: list[dict[str, Any]]
    verdict: list[str]
    failed_games: int
    failures: list[SavedFailure]
    models: dict[str, Any]


class FullBalance(Balance):
    comparisons: int
    findings: list[Judged]
    checks: list[Judged]  # Every one that had enough games, raised or not.
    sections: dict[str, Any]


def balance_report(
    survey: Survey, topics: Sequence[Topic], basis: Basis, failed: int, failures: list[SavedFailure]
) -> Report[Balance]:
    table, is_full = survey.table, bool(survey.every_size)
    headlines = [topic.announce([each for each in survey.sizes if each.games]) for topic in topics]
    rests_on, metrics = caveats(survey, basis), _metrics(survey)
    result = Balance(
        game=table.game.name,
        seed=basis.seed,
        games=basis.games,
        decisions=basis.decisions,
        bots=dict(survey.bots),
        panel=basis.panel,
        ruleset=RulesetFacts.of(table),
        sizes=list(map(summary_of, survey.sizes)),
        verdict=[*(sentence for each in headlines for sentence in each.sentences), rests_on],
        failed_games=failed,
        failures=failures,
        models=conditions_of(bot for _, bot in basis.bots),
    )
    checks = [(check, topic.title) for topic in topics if is_full for check in topic.check(survey)]
    judged, titles = judge([check for check, _ in checks]), {check.name: title for check, title in checks}
    by_name = {check.name: check for check, _ in checks}
    for each in judged:
        each.advice = advice_of(by_name[each.key], by_name[each.key].flag(each.side)) if each.raised else ""
    findings = by_subject([each for each in judged if each.raised])
    nearest = [nearly(each) for each in by_subject([each for each in judged if not each.raised])[:_NEAREST]]
    sections = {(topic.key, topic.title): topic.tell(survey) for topic in topics if is_full}
    if is_full:
        sections["metrics", "Every metric"] = Told(metrics, [_metric_grid("By table size", survey, [*metrics])])
        sections["basis", "What it rests on"] = basis_section(survey, basis)
        figures = {key: each.figures for (key, _), each in sections.items()}
        result = FullBalance(
            **result, comparisons=len(checks), findings=findings, checks=judged, sections=figures
        )

    def page() -> Page:
        return Page(
            title=f"Balance report: {table.game.title}",
            facts=_facts(survey, basis.seed),
            summary=[*headlines[0].sentences, rests_on],
            findings=[told(finding, titles[finding.key]) for finding in findings],
            findings_note=_findings_note(len(findings), len(checks)),
            sections=[
                checked_section(judged, nearest),
                *(Section(title, each.blocks) for (_, title), each in sections.items()),
            ],
        )

    claims = [
        " ".join(each.claim + " (A correlation.)" * each.correlation for each in (finding, *finding.related))
        for finding in findings
    ]
    others = [name for name, each in metrics.items() if each.headline and name not in measures_of(table)]
    grids = [grid_by_size(survey.sizes), *(grid for each in headlines for grid in each.grids)]
    text: list[str | Grid | Bullets] = [
        *(grid for grid in (*grids, _metric_grid("Other metrics", survey, others)) if grid.rows),
        f"In brackets are 95% intervals. --seed {basis.seed} repeats these games.",
        Bullets("Findings, largest first", claims),
        Bullets(f"Nearest to a mark, of the other figures among the {len(checks)} checked", nearest),
        Bullets("Verdict", result.verdict),
    ]
    return Report(result, text, page, {"games.csv": partial(game_rows, survey.sizes, basis.panel)})


def _metrics(survey: Survey) -> dict[str, Description]:
    return {name: each for figures in (survey.focus, *survey.sizes) for name, each in figures.listed.items()}


def _metric_grid(title: str, survey: Survey, names: Sequence[str]) -> Grid:
    """Without the metrics that no game had."""
    metrics, sizes = _metrics(survey), [each.estimates() for each in survey.sizes]
    rows = [
        [
            f"{metrics[name].meaning} ({name})",
            *(metrics[name].figure(at[name]) if name in at else "" for at in sizes),
        ]
        for name in names
        if any(name in at and at[name].games for at in sizes)
    ]
    return Grid(title, ["Metric", *(seats(each.table.players) for each in survey.sizes)], rows)


def _facts(survey: Survey, seed: int) -> dict[str, object]:
    facts: dict[str, object] = {
        "Games": f"{sum(each.games for each in survey.sizes):,}",
        "Tables": seats(*(each.table.players for each in survey.sizes)),
        "In detail": seats(survey.table.players),
        "Bots": listed(dict.fromkeys(survey.bots.values())),
        "Ruleset": ruleset_name(survey.table),
        "Seed": seed,
    }
    return facts | ({"Status": listed(labels)} if (labels := labels_of(survey.table)) else {})


def _findings_note(findings: int, comparisons: int) -> str:
    opening = "Largest first, by how many percentage points a figure is past the mark that we set for it."
    if not findings:
        opening = "None: no figure is clearly past the mark that we set for it."
    return (
        f"{opening} {comparisons} figures were checked, and each had to clear an interval widened for that "
        "number, with every member of a panel past the mark. Fewer games find less."
    )
