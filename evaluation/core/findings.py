"""From figures to findings. A report makes many comparisons, so each must clear a wider interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from commonground.evaluation.core.estimates import CONFIDENCE, allowing_for
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result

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


class Raised(Result):
    """A check whose whole interval is past a mark."""

    key: str
    claim: str
    evidence: str
    advice: str
    correlation: bool
    gap: bool
    side: str  # "below" or "above".
    mark: float
    size: float  # The distance past the mark.
    estimate: Estimate
    widened: Estimate
    related: list["Raised"]  # Smaller ones of the same subject.


def findings_of(checks: Sequence[Check]) -> list[Raised]:
    """Furthest past its mark first. A sound game raises any finding at all in at most one report in twenty."""
    raised = [found for check in checks if (found := _judged(check, allowing_for(len(checks))))]
    by_subject: dict[str, Raised] = {}
    for subject, finding in sorted(raised, key=lambda found: -found[1].size):
        if (largest := by_subject.setdefault(subject, finding)) is not finding:
            largest.related.append(finding)
    return list(by_subject.values())


def _judged(check: Check, confidence: float) -> tuple[str, Raised] | None:
    widened = check.estimate(confidence)
    if widened.value is None or widened.low is None or widened.high is None or widened.games < FEWEST_GAMES:
        return None
    if check.below and widened.high < check.below.mark:
        side, flag = "below", check.below
    elif check.above and widened.low > check.above.mark:
        side, flag = "above", check.above
    else:
        return None
    words = check.key, flag.claim, check.evidence, flag.advice, check.correlation, check.gap
    size = abs(widened.value - flag.mark)
    finding = Raised(*words, side, flag.mark, size, check.estimate(CONFIDENCE), widened, [])
    return f"{flag.subject or check.subject or check.key} {side}", finding
