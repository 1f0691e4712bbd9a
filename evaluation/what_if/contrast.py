"""Two arms side by side, which played the same deals."""

from collections.abc import Mapping
from math import hypot

from commonground.evaluation.core.estimates import Contrast, allowing_for, reach_of_mean
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.shifts import Shift, shift
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.what_if.results import Change

_FEWEST_TO_AGREE = 3  # Two fine-tunes differ the same way half of the time, by luck alone.


def verdict(change: Contrast, comparisons: int, tolerance: float = 0, halfway: Contrast | None = None) -> str:
    """A few members give so wide an interval that it can hide a direction which each of them plainly shows."""
    if change.estimate(allowing_for(comparisons)).sign:
        return "clear"
    runs = [run.estimate() for run in change.by_run()]
    if {run.sign for run in runs} not in ({1}, {-1}):
        return "possible" if change.estimate().sign else "none"
    earlier = [run.estimate().value or 0 for run in halfway.by_run()] if halfway is not None else []
    is_lasting = (
        all(each * runs[0].sign > 0 for each in earlier) and min(abs(run["value"]) for run in runs) > tolerance
    )
    is_luck = not change.pooled().estimate(allowing_for(comparisons)).sign
    return "clear" if is_lasting and len(runs) >= _FEWEST_TO_AGREE and not is_luck else "possible"


def changes_between(a: Figures, b: Figures, names: Mapping[str, str], contrasts: int = 1) -> dict[str, Change]:
    """By the name to show, each metric. One correction covers all that had a figure, in so many `contrasts`."""
    before, after = a.estimates(), b.estimates()
    comparisons = contrasts * sum(
        before[name].games * after[name].games > 0
        for name in names.values()
        if name in before and name in after
    )
    return {
        shown: _change(a, b, name, comparisons)
        if name in before and name in after
        else Change(
            a=before.get(name, Estimate()), b=after.get(name, Estimate()), difference=Estimate(), verdict="none"
        )
        for shown, name in names.items()
    }


def _change(a: Figures, b: Figures, name: str, comparisons: int) -> Change:
    paired, tolerance = b.less(a, name), a.description(name).tolerance
    halfway = b.halfway.less(a.halfway, name) if a.halfway and b.halfway else None
    change = Change(
        a=a[name].estimate(),
        b=b[name].estimate(),
        difference=paired.estimate(),
        verdict=verdict(paired, comparisons, tolerance, halfway),
        by_seed=[run.estimate().value for run in paired.by_run()],
        deals_alone=paired.pooled().estimate(),
    )
    if halfway is not None and change.difference.low is not None:
        drift, difference = shift(halfway, paired, tolerance), change.difference
        change.drift, change.settled = drift.size, not drift.sign
        _stretch(difference, drift)
        if drift.sign * difference["value"] < 0 and not difference.sign and change.verdict == "clear":
            change.verdict = "possible"
    return change


def _stretch(difference: Estimate, drift: Shift) -> None:
    """More training may take it as far again, and how far that is, a few members tell only roughly."""
    value, doubt = difference["value"], reach_of_mean(drift.by_seed)
    difference.low = value + min(0, drift.size) - hypot(value - difference["low"], doubt)
    difference.high = value + max(0, drift.size) + hypot(difference["high"] - value, doubt)
