"""From figures to findings: those that are past a mark, whatever the deals and whichever the training seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field

from commonground.evaluation.core.estimates import CONFIDENCE, Contrast, Gap, Tally, allowing_for
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.core.probes import Probe
from commonground.evaluation.core.result import Result

FEWEST_GAMES = 30  # Below this, the far tails of an interval cannot be trusted.
SMALL = 0.02  # An edge that nobody would notice at a table.


class Flag(NamedTuple):
    """What to say of a figure that is past its mark.

    Args:
        mark: A share, from 0 to 1.
        claim: The finding, in a sentence.
        advice: What to try, in words.
        subject: In place of the check's.
        knobs: The rule values that may mend it, which `study` and `fix` try.
        probe: What a study must try before it calls this firm.
        weight: How much a point past the mark matters, beside a point of the sides' wins.
    """

    mark: float
    claim: str
    advice: str = ""
    subject: str = ""
    knobs: Sequence[Knob] = ()
    probe: Probe | None = None
    weight: float = 1


@dataclass(frozen=True)
class Check:
    """A share, or a difference of shares, that should be neither `below` one mark nor `above` another.

    Args:
        figures: What was measured at one table.
        metric: The name of the figure to check.
        evidence: A sentence that gives it.
        below: The lower mark, if there is one.
        above: The upper.
        key: The check's name in the JSON, if that is not the metric's.
        against: Another table's figures, to check the first's less those.
        subject: Checks that share one are told as one finding.
        correlation: Whether it shows only that two things go together.
        outcome: The metric by which a what-if follows it, if that is another.
        within: The claim that it is between its marks, where that is news too.
    """

    figures: Any
    metric: str
    evidence: str
    below: Flag | None = None
    above: Flag | None = None
    key: str = ""
    against: Any = None
    subject: str = ""
    correlation: bool = False
    outcome: str = ""
    within: str = ""

    @property
    def name(self) -> str:
        return self.key or self.metric

    @property
    def piece(self) -> str:
        """What it is about. One problem is all that is wrong with one piece."""
        return self.subject or self.name

    def flag(self, side: str) -> Flag:
        """The one on that side.

        Args:
            side: "below" or "above".
        """
        flag: Flag = getattr(self, side)
        return flag

    @property
    def figure(self) -> Tally | Contrast | Gap:
        own: Tally = self.figures[self.metric]
        return own if self.against is None else Gap(own, self.against[self.metric])


class Judged(Result):
    """A check against the mark that it is furthest past, or else nearest to."""

    key: str
    claim: str  # True only if `raised`.
    evidence: str
    advice: str
    correlation: bool
    gap: bool  # The figure is a difference of two shares.
    side: str  # "below" or "above".
    mark: float
    size: float  # The distance past the mark; negative if it is short of it.
    estimate: Estimate
    widened: Estimate  # For the number of checks.
    by_seed: list[float | None]
    outcome: str
    subject: str
    raised: bool = False
    related: list["Judged"] = Field(default_factory=list)  # Smaller findings of the same subject.

    def past(self, value: float) -> float:
        return value - self.mark if self.side == "above" else self.mark - value


def judge(checks: Sequence[Check], among: int = 0) -> list[Judged]:
    """Those with enough games, furthest past a mark first. They may be some `among` more checks.

    To be raised, every seed must be past the mark, and so must an interval that allows for the number of
    checks in the luck of the deal. A handful of seeds cannot bear such a correction, so theirs stays at 95%.
    """
    judged = [found for check in checks if (found := _judged(check, allowing_for(among or len(checks))))]
    return sorted(judged, key=lambda each: -each.size)


def by_subject(judged: Sequence[Judged]) -> list[Judged]:
    """The first of each subject, with the others as its `related`."""
    groups: dict[str, list[Judged]] = {}
    for each in judged:
        groups.setdefault(each.subject, []).append(each)
    return [first.model_copy(update={"related": others}) for first, *others in groups.values()]


def findings_of(checks: Sequence[Check]) -> list[Judged]:
    return by_subject([each for each in judge(checks) if each.raised])


def _judged(check: Check, confidence: float) -> Judged | None:
    figure = check.figure
    widened = figure.estimate(confidence, CONFIDENCE)
    if widened.value is None or widened.low is None or widened.high is None or widened.games < FEWEST_GAMES:
        return None
    sides = [("below", -1, check.below), ("above", 1, check.above)]
    size, side, flag = max((way * (widened.value - flag.mark), side, flag) for side, way, flag in sides if flag)
    judged = Judged(
        key=check.name,
        claim=flag.claim,
        evidence=check.evidence,
        advice=flag.advice,
        correlation=check.correlation,
        gap=not isinstance(figure, Tally),
        side=side,
        mark=flag.mark,
        size=size,
        estimate=figure.estimate(),
        widened=widened,
        by_seed=[run.estimate().value for run in figure.by_run()],
        outcome=check.outcome or check.metric,
        subject=f"{flag.subject or check.piece} {side}",
    )
    ends = [widened.low, widened.high, *judged.by_seed]
    judged.raised = all(end is not None and judged.past(end) > 0 for end in ends)
    return judged
