"""What a tune aims at: an outcome near a figure, within a range, or as high or low as it will go."""

from math import inf, isfinite
from typing import NamedTuple

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description

Aim = float | str | tuple[float, float]  # 0.45, "45%", "40%..50%", (0.4, 0.5), "max" or "min".


class Target(NamedTuple):
    outcome: str
    low: float  # "max" and "min" have both ends infinite.
    high: float

    @classmethod
    def read(cls, name: str, outcome: Description, aim: Aim) -> "Target":
        if (word := plain_name(aim)) in ("max", "min"):
            return cls(name, *[inf if word == "max" else -inf] * 2)
        ends = (
            aim.split("..") if isinstance(aim, str) else list(aim) if isinstance(aim, tuple | list) else [aim]
        )
        in_percent = isinstance(aim, str) and "%" in aim
        try:
            figures = [float(str(end).replace("%", "")) / (100 if in_percent else 1) for end in ends]
        except ValueError:
            figures = []
        rising = len(figures) == 1 or (len(figures) == 2 and figures[0] < figures[1])
        if not rising or not all(map(isfinite, figures)):
            raise InputError(f"{name}: a target is a figure, LOW..HIGH, max or min, not {aim!r:.60}.")
        if outcome.share and max(map(abs, figures)) > 1:
            raise InputError(f"{name} is a share: write its target as 45% or 0.45, not {aim!r:.60}.")
        if in_percent and not outcome.share:
            raise InputError(f"{name} is not a share, so its target has no % sign.")
        slack = outcome.tolerance * (len(figures) == 1)
        return cls(name, round(figures[0] - slack, 9), round(figures[-1] + slack, 9))

    @property
    def open_ended(self) -> bool:
        return not isfinite(self.low)

    def loss(self, value: float) -> float:
        """Lower is better. The squared miss is in half-widths, so that targets in other units can be added."""
        if self.open_ended:
            return -value if self.low > 0 else value
        return ((2 * value - self.low - self.high) / (self.high - self.low)) ** 2

    def verdict(self, figure: Estimate) -> str:
        """Whether the interval is inside the range ("met"), partly so ("near") or outside it ("missed")."""
        low, high = figure["low"], figure["high"]
        if self.open_ended:
            return "best found"
        if low is None or high is None or high < self.low or low > self.high:
            return "missed"
        return "met" if self.low <= low and high <= self.high else "near"

    @property
    def aim(self) -> str | list[float]:
        return ("max" if self.low > 0 else "min") if self.open_ended else [self.low, self.high]
