"""Two arms side by side, which played the same deals."""

from collections.abc import Mapping

from commonground.evaluation.core.estimates import Contrast, allowing_for
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.what_if.results import Change


def verdict(change: Contrast, comparisons: int) -> str:
    if change.estimate(allowing_for(comparisons)).sign:
        return "clear"
    # Two or three runs give so wide an interval that it can hide a change which each of them plainly shows.
    in_each = {run.estimate().sign for run in change.by_run()}
    return "possible" if change.estimate().sign or in_each in ({1}, {-1}) else "none"


def changes_between(a: Figures, b: Figures, names: Mapping[str, str], contrasts: int = 1) -> dict[str, Change]:
    """By the name to show, each metric. One correction covers all that had a figure, in so many `contrasts`."""
    before, after = a.estimates(), b.estimates()
    paired = {name: b.less(a, name) for name in names.values() if name in before and name in after}
    comparisons = contrasts * sum(each.estimate().games > 0 for each in paired.values())
    return {
        shown: Change(
            a=before.get(name, Estimate()),
            b=after.get(name, Estimate()),
            difference=paired[name].estimate() if name in paired else Estimate(),
            verdict=verdict(paired[name], comparisons) if name in paired else "none",
        )
        for shown, name in names.items()
    }
