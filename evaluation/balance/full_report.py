"""The report that `--out` writes: the page, its JSON and the per-game table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from commonground.evaluation.balance.basis import basis_part
from commonground.evaluation.balance.comparing import match_document, outcome_grid, size_label
from commonground.evaluation.balance.findings import Part, findings_of
from commonground.evaluation.balance.headline import summary
from commonground.evaluation.balance.seat_order import seat_part
from commonground.evaluation.balance.skill import skill_part
from commonground.evaluation.balance.study import Study
from commonground.evaluation.balance.wording import listed, seats
from commonground.evaluation.report import Finding, Page, Section, line_chart, write_csv, write_json


def write_report(study: Study, headline: dict[str, Any], out: Path) -> dict[str, Any]:
    """Returns the JSON: the headline, with the findings and each section's figures."""
    parts = [
        _outcome_part(study),
        seat_part(study),
        *study.analysis.parts(study),
        skill_part(study),
        basis_part(study),
    ]
    checks = [check for part in parts for check in part.checks]
    findings = findings_of(checks)
    document = headline | {
        "comparisons": len(checks),
        "findings": findings,
        "sections": {part.key: part.figures for part in parts},
    }
    titles = {check.key: part.title for part in parts for check in part.checks}
    Page(
        title=f"Balance report: {study.table.game.title}",
        facts=_facts(study),
        summary=summary(study),
        findings=[_told(finding, titles[finding["key"]]) for finding in findings],
        findings_note=_findings_note(len(findings), len(checks)),
        sections=[Section(part.title, part.blocks) for part in parts],
    ).write(out / "report.html")
    write_json(out / "report.json", document)
    rows = _game_rows(study)
    write_csv(out / "games.csv", next(rows), rows)
    return document


def _outcome_part(study: Study) -> Part:
    counts = study.table.game.seat_counts
    sizes = [study.at(players=count) for count in counts]
    grid = outcome_grid("Outcomes by table size", "Seats", {size_label(match): match for match in sizes})
    figures = {"by_size": [match_document(match) for match in sizes]}
    if own := study.analysis.outcome_part(study):
        return Part("outcomes", own.title, figures | own.figures, [grid, *own.blocks], own.checks)
    rewards = {"": [match["mean_reward"].estimate() for match in sizes]}
    chart = line_chart("Rewards by table size", counts, rewards, "Seats", "Mean reward", scale=1)
    return Part("outcomes", "Outcomes", figures, [grid, chart])


def _facts(study: Study) -> dict[str, object]:
    ruleset = study.table.ruleset
    facts: dict[str, object] = {
        "Games": f"{sum(match.games for match in study.sizes):,}",
        "Tables": seats(*(match.table.players for match in study.sizes)),
        "In detail": seats(study.table.players),
        "Bots": listed(dict.fromkeys(study.bot_names().values())),
        "Ruleset": f"yours ({ruleset.fingerprint})" if ruleset.changes() else "default",
        "Seed": study.seed,
    }
    return facts | ({"Status": listed(labels)} if (labels := study.analysis.labels()) else {})


def _findings_note(findings: int, comparisons: int) -> str:
    opening = "Largest first, by how many percentage points a figure is past the mark that we set for it."
    if not findings:
        opening = "None: no figure is clearly past the mark that we set for it."
    return (
        f"{opening} {comparisons} figures were checked, and each had to clear an interval widened for that "
        "number, so luck alone raises a finding in at most one report in twenty. Fewer games find less."
    )


def _told(finding: dict[str, Any], section: str) -> Finding:
    mark = f"our mark of {finding['mark']:.0%}"
    if finding["gap"]:
        mark = f"the {100 * abs(finding['mark']):.0f}-point gap that we allow"
    size = f"That is {100 * finding['size']:.0f} points past {mark} ({finding['estimate']['games']:,} games)."
    tag = "correlation, not proof of cause" if finding["correlation"] else ""
    related = [_told(other, section) for other in finding["related"]]
    return Finding(finding["claim"], f"{finding['evidence']} {size}", finding["advice"], section, tag, related)


def _game_rows(study: Study) -> Iterator[list[Any]]:
    """The header, then a row for each game. A seat's columns are empty at a table without that seat."""
    most, names = max(match.table.players for match in study.sizes), study.analysis.names()
    header = ["players"]
    for name, column in study.focus.rows[0].items():
        header += [name] if column.ndim == 1 else [f"{name}_{seat}" for seat in range(most)]
    yield header
    for match in study.sizes:
        players = match.table.players
        for chunk in match.rows:
            columns = []
            for name, column in chunk.items():
                cells = (column.astype(np.float64).round(4) if column.dtype.kind == "f" else column).astype(
                    object
                )
                if name in names:
                    cells = np.array([*names[name], None], object)[column]  # NOBODY indexes the None.
                if column.ndim == 2:
                    cells = cells[:, :most]
                    cells[:, players:] = None
                columns.append(cells)
            for row in np.column_stack(columns).tolist():
                yield [players, *row]
