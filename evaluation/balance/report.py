"""Judges a survey, and tells the result: the terminal's tables, the page, its JSON and the per-game table."""

from functools import partial
from typing import Any

import numpy as np

from commonground.agents.llm.bot import conditions_of
from commonground.agents.match import CHUNK
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.comparing import match_document, outcome_grid, size_label
from commonground.evaluation.balance.headline import headline_grids, metric_grid, summary, verdict
from commonground.evaluation.balance.marks import checked_section, nearly, told
from commonground.evaluation.balance.provenance import basis_part, ruleset_name
from commonground.evaluation.balance.results import Part, Survey
from commonground.evaluation.balance.seat_order import seat_part
from commonground.evaluation.balance.skill import skill_part
from commonground.evaluation.core.findings import Judged, by_subject, judge
from commonground.evaluation.core.result import Result
from commonground.evaluation.report import Bullets, Grid, Page, Report, Rows, Section, line_chart
from commonground.evaluation.report.english import listed, seats
from commonground.evaluation.report.failures import SavedFailure

_NEAREST = 5


class RulesetFacts(Result):
    hash: str
    variant: bool
    changes: dict[str, Any]


class Balance(Result, kw_only=True):
    """What `commonground balance --json` prints. docs/balance.md explains the keys."""

    format: str = "commonground-balance"
    version: int = 1
    game: str
    seed: int
    games: int
    bots: dict[str, str]
    panel: list[str]
    ruleset: RulesetFacts
    sizes: list[dict[str, Any]]
    verdict: list[str]
    failed_games: int
    failures: list[SavedFailure]
    models: dict[str, Any]


class FullBalance(Balance, kw_only=True):
    comparisons: int
    findings: list[Judged]
    checks: list[Judged]  # Every one that had enough games, raised or not.
    sections: dict[str, Any]


def parts_of(survey: Survey) -> list[Part]:
    own = analysis_for(survey.table).parts(survey)
    metrics = Part(
        "metrics", "Every metric", survey.metrics, [metric_grid("By table size", survey, list(survey.metrics))]
    )
    order = seat_part(
        survey.focus, survey.sizes, [survey.at(players=count) for count in survey.table.game.seat_counts]
    )
    return [_outcome_part(survey), order, *own, skill_part(survey), metrics, basis_part(survey)]


def balance_report(survey: Survey, failures: list[SavedFailure], full: bool) -> Report[Balance]:
    ruleset = survey.table.ruleset
    result = Balance(
        game=survey.table.game.name,
        seed=survey.seed,
        games=survey.games,
        bots=dict(survey.focus.bots),
        panel=list(survey.panel),
        ruleset=RulesetFacts(ruleset.fingerprint, ruleset.is_variant(), ruleset.changes()),
        sizes=[match_document(match) for match in survey.sizes],
        verdict=verdict(survey),
        failed_games=len(survey.failures),
        failures=failures,
        models=conditions_of(bot for bots in survey.bots.values() for bot in bots),
    )
    parts = parts_of(survey) if full else []
    titles = {check.key: part.title for part in parts for check in part.checks}
    checks = [check for part in parts for check in part.checks]
    judged = judge(checks)
    findings = by_subject([each for each in judged if each.raised])
    nearest = [nearly(each) for each in by_subject([each for each in judged if not each.raised])[:_NEAREST]]
    if full:
        sections = {part.key: part.figures for part in parts}
        result = FullBalance(
            **result, comparisons=len(checks), findings=findings, checks=judged, sections=sections
        )

    def page() -> Page:
        return Page(
            title=f"Balance report: {survey.table.game.title}",
            facts=_facts(survey),
            summary=summary(survey),
            findings=[told(finding, titles[finding.key]) for finding in findings],
            findings_note=_findings_note(len(findings), len(checks)),
            sections=[checked_section(judged, nearest), *(Section(part.title, part.blocks) for part in parts)],
        )

    claims = [
        " ".join(each.claim + " (A correlation.)" * each.correlation for each in (finding, *finding.related))
        for finding in findings
    ]
    text: list[str | Grid | Bullets] = [
        *headline_grids(survey),
        f"In brackets are 95% intervals. Seed {survey.seed}.",
        Bullets("Findings, largest first", claims),
        Bullets(f"Nearest to a mark, of the other figures among the {len(checks)} checked", nearest),
        Bullets("Verdict", result.verdict),
    ]
    return Report(result, text, page, {"games.csv": partial(_game_rows, survey)})


def _outcome_part(survey: Survey) -> Part:
    counts = survey.table.game.seat_counts
    sizes = [survey.at(players=count) for count in counts]
    grid = outcome_grid("Outcomes by table size", "Seats", {size_label(match): match for match in sizes})
    figures = {"by_size": [match_document(match) for match in sizes]}
    if own := analysis_for(survey.table).outcome_part(survey):
        return Part("outcomes", own.title, figures | own.figures, [grid, *own.blocks], own.checks)
    key, meaning = next(iter(analysis_for(survey.table).measures.items()))
    series, is_share = {"": [match[key].estimate() for match in sizes]}, survey.focus[key].is_share
    chart = line_chart(
        meaning, counts, series, "Seats", meaning + ", %" * is_share, scale=100 if is_share else 1
    )
    return Part("outcomes", "Outcomes", figures, [grid, chart])


def _facts(survey: Survey) -> dict[str, object]:
    facts: dict[str, object] = {
        "Games": f"{sum(match.games for match in survey.sizes):,}",
        "Tables": seats(*(match.table.players for match in survey.sizes)),
        "In detail": seats(survey.table.players),
        "Bots": listed(dict.fromkeys(survey.focus.bots.values())),
        "Ruleset": ruleset_name(survey.table),
        "Seed": survey.seed,
    }
    return facts | ({"Status": listed(labels)} if (labels := analysis_for(survey.table).labels()) else {})


def _findings_note(findings: int, comparisons: int) -> str:
    opening = "Largest first, by how many percentage points a figure is past the mark that we set for it."
    if not findings:
        opening = "None: no figure is clearly past the mark that we set for it."
    return (
        f"{opening} {comparisons} figures were checked, and each had to clear an interval widened for that "
        "number, with every member of a panel past the mark. Fewer games find less."
    )


def _game_rows(survey: Survey) -> Rows:
    """A row for each game. A seat's columns are empty at a table without that seat."""
    most, names = max(match.table.players for match in survey.sizes), analysis_for(survey.table).names()
    header = ["players"]
    for name, column in survey.focus.rows.items():
        header += [name] if column.ndim == 1 else [f"{name}_{seat}" for seat in range(most)]
    yield [*header, "bots"]
    for match in survey.sizes:
        members = np.repeat(np.array(survey.panel, object), match.games_by_run)
        for first in range(0, match.games, CHUNK):
            columns = []
            for name, whole in match.rows.items():
                column = whole[first : first + CHUNK]
                cells = (column.astype(np.float64).round(4) if column.dtype.kind == "f" else column).astype(
                    object
                )
                if name in names:
                    cells = np.array([*names[name], None], object)[column]  # NOBODY indexes the None.
                if column.ndim == 2:
                    cells = cells[:, :most]
                    cells[:, match.table.players :] = None
                columns.append(cells)
            for row in np.column_stack([*columns, members[first : first + CHUNK]]).tolist():
                yield [match.table.players, *row]
