"""How a figure moves between two arms that have the same members: two boxes, or two checkpoints."""

from commonground.evaluation.core.estimates import Contrast, Tally
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result


class Shift(Result):
    before: Estimate
    after: Estimate
    by_seed: list[float]  # Each member's change.
    sign: int  # 1 or -1 if every member moves that way, by more than the deals explain and than matters.

    @property
    def size(self) -> float:
        return (self.after.value or 0) - (self.before.value or 0) if self.by_seed else 0.0


def shift(before: Tally | Contrast, after: Tally | Contrast, tolerance: float) -> Shift:
    pairs = zip(before.by_run(), after.by_run(), strict=True)
    values = [(one.estimate().value, other.estimate().value) for one, other in pairs]
    changes = [other - one for one, other in values if one is not None and other is not None]
    found = Shift(before=before.estimate(), after=after.estimate(), by_seed=changes, sign=0)
    if len(changes) == len(values) and (min(changes) > 0 or max(changes) < 0):
        luck = sum(_luck_of_the_deal(each) ** 2 for each in (before, after)) ** 0.5
        found.sign = (abs(found.size) > max(luck, tolerance)) * (1 if changes[0] > 0 else -1)
    return found


def _luck_of_the_deal(figure: Tally | Contrast) -> float:
    pooled = figure.pooled().estimate()
    return float("inf") if pooled.low is None or pooled.high is None else pooled.width / 2
