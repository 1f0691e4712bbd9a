"""From figures to findings: those that are past a mark, whatever the deals and whichever the training seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from commonground.evaluation.core.estimates import CONFIDENCE, Contrast, Gap, Tally, allowing_for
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
    figure: Tally | Contrast | Gap
    evidence: str
    below: Flag | None = None
    above: Flag | None = None
    subject: str = ""  # Checks that share one are told as one finding.
    gap: bool = False  # The figure is a difference of two shares.
    correlation: bool = False
    outcome: str = ""  # The metric by which a what-if follows it. Without one, its key is made into one.
    within: str = ""  # The claim that it is between its marks, where that is news too.


class Judged(Result):
    """A check against the mark that it is furthest past, or else nearest to."""

    key: str
    claim: str  # True only if `raised`.
    evidence: str
    advice: str
    correlation: bool
    gap: bool
    side: str  # "below" or "above".
    mark: float
    size: float  # The distance past the mark; negative if it is short of it.
    estimate: Estimate
    widened: Estimate  # For the number of checks.
    by_seed: list[float | None]
    outcome: str
    subject: str
    raised: bool
    related: list["Judged"]  # Smaller findings of the same subject.

    def past(self, value: float) -> float:
        return value - self.mark if self.side == "above" else self.mark - value


def judge(checks: Sequence[Check]) -> list[Judged]:
    """Those with enough games, furthest past a mark first.

    To be raised, every seed must be past the mark, and so must an interval that allows for the number of
    checks in the luck of the deal. A handful of seeds cannot bear such a correction, so theirs stays at 95%.
    """
    judged = [found for check in checks if (found := _judged(check, allowing_for(len(checks))))]
    return sorted(judged, key=lambda each: -each.size)


def by_subject(judged: Sequence[Judged]) -> list[Judged]:
    """The first of each subject, with the others as its `related`."""
    groups: dict[str, list[Judged]] = {}
    for each in judged:
        groups.setdefault(each.subject, []).append(each)
    return [type(first)(**{**first, "related": others}) for first, *others in groups.values()]


def findings_of(checks: Sequence[Check]) -> list[Judged]:
    return by_subject([each for each in judge(checks) if each.raised])


def _judged(check: Check, confidence: float) -> Judged | None:
    widened = check.figure.estimate(confidence, CONFIDENCE)
    if widened.value is None or widened.low is None or widened.high is None or widened.games < FEWEST_GAMES:
        return None
    sides = [("below", -1, check.below), ("above", 1, check.above)]
    size, side, flag = max((way * (widened.value - flag.mark), side, flag) for side, way, flag in sides if flag)
    by_seed = [run.estimate().value for run in check.figure.by_run()]
    words = check.key, flag.claim, check.evidence, flag.advice, check.correlation, check.gap
    names = check.outcome or check.key, f"{flag.subject or check.subject or check.key} {side}"
    judged = Judged(*words, side, flag.mark, size, check.figure.estimate(), widened, by_seed, *names, False, [])
    ends = [widened.low, widened.high, *by_seed]
    judged.raised = all(end is not None and judged.past(end) > 0 for end in ends)
    return judged
