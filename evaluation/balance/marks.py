"""Checked figures and their marks, in words."""

from collections.abc import Sequence

from commonground.evaluation.core.figures import percent
from commonground.evaluation.core.findings import Judged
from commonground.evaluation.report import Details, Finding, Grid, Section


def told(finding: Judged, section: str) -> Finding:
    size = (
        f"That is {100 * finding.size:.0f} points past {mark_of(finding)} ({finding.estimate.games:,} games)."
    )
    tag = "correlation, not proof of cause" if finding.correlation else ""
    related = [told(other, section) for other in finding.related]
    return Finding(finding.claim, f"{finding.evidence} {size}", finding.advice, section, tag, related)


def nearly(check: Judged) -> str:
    distance = f"{abs(100 * check.size):.0f} points"
    where = (
        f"{distance} past {mark_of(check)}, but not clearly"
        if check.size > 0
        else f"{distance} short of {mark_of(check)}"
    )
    return f"{check.claim.removesuffix('.')}? {check.evidence} That is {where}."


def mark_of(check: Judged) -> str:
    return (
        f"the {100 * abs(check.mark):.0f}-point gap that we allow"
        if check.gap
        else f"our mark of {check.mark:.0%}"
    )


def checked_section(judged: Sequence[Judged], nearest: Sequence[str]) -> Section:
    rows = [
        [
            each.key,
            percent(each.estimate, each.gap),
            f"{each.side} {100 * each.mark:{'+' * each.gap}.0f}" + "%" * (not each.gap),
            "yes" if each.raised else "no",
        ]
        for each in judged
    ]
    every = Grid("Furthest past a mark first", ["Check", "Figure", "Flagged if", "Clearly past"], rows)
    opening = ["These came nearest to being findings."] * bool(nearest)
    return Section("What was checked", [*opening, *nearest, Details(f"All {len(rows)} figures", [every])])
