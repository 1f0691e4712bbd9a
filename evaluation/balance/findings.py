"""From figures to findings. A report makes many comparisons, so each must clear a wider interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from commonground.evaluation.report import Block
from commonground.evaluation.statistics import CONFIDENCE, Estimate

FEWEST_GAMES = 30  # Below this, the far tails of an interval cannot be trusted.
SMALL = 0.02  # An edge that nobody would notice at a table.


class Flag(NamedTuple):
    """What to say of a figure that is past its mark."""

    mark: float
    claim: str
    advice: str = ""
    subject: str = ""  # In place of the check's.


@dataclass(frozen=True)
class Check:
    """A share, or a difference of shares, that should be neither `below` one mark nor `above` another."""

    key: str
    estimate: Callable[[float], Estimate]  # At a given confidence.
    evidence: str
    below: Flag | None = None
    above: Flag | None = None
    subject: str = ""  # Checks that share one are told as one finding.
    gap: bool = False  # The figure is a difference of two shares.
    correlation: bool = False


@dataclass(frozen=True)
class Part:
    """One topic of a report: its figures for the JSON, its section of the page, and its checks."""

    key: str
    title: str
    figures: Any
    blocks: Sequence[Block]
    checks: Sequence[Check] = field(default_factory=list)


def findings_of(checks: Sequence[Check]) -> list[dict[str, Any]]:
    """The checks whose whole interval is past a mark, furthest first.

    The intervals are widened (Bonferroni), so that a sound game raises any finding at all in at most one
    report in twenty. A finding's size is its distance past the mark.
    """
    confidence = 1 - (1 - CONFIDENCE) / max(len(checks), 1)
    raised = [finding for check in checks if (finding := _judged(check, confidence))]
    by_subject: dict[str, dict[str, Any]] = {}
    for finding in sorted(raised, key=lambda finding: -finding["size"]):
        largest = by_subject.setdefault(finding.pop("subject"), finding)
        if largest is not finding:
            largest["related"].append(finding)
    return list(by_subject.values())


def _judged(check: Check, confidence: float) -> dict[str, Any] | None:
    widened = check.estimate(confidence)
    value, low, high = widened["value"], widened["low"], widened["high"]
    if value is None or low is None or high is None or widened["games"] < FEWEST_GAMES:
        return None
    if check.below and high < check.below.mark:
        side, flag = "below", check.below
    elif check.above and low > check.above.mark:
        side, flag = "above", check.above
    else:
        return None
    return {
        "key": check.key,
        "subject": f"{flag.subject or check.subject or check.key} {side}",
        "claim": flag.claim,
        "evidence": check.evidence,
        "advice": flag.advice,
        "correlation": check.correlation,
        "gap": check.gap,
        "side": side,
        "mark": flag.mark,
        "size": abs(value - flag.mark),
        "estimate": check.estimate(CONFIDENCE),
        "widened": widened,
        "related": [],
    }
