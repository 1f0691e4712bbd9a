"""A figure with its interval, and how it is written."""

from typing import Self

from commonground.evaluation.core.result import Result


class Estimate(Result):
    """A figure with its 95% interval.

    Args:
        value: None if no game had the figure.
        low: The interval's lower end; None if there are too few games for one.
        high: Its upper end.
        games: The games behind it.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None
    games: int = 0

    def __init__(
        self, value: float | None = None, low: float | None = None, high: float | None = None, games: int = 0
    ) -> None:
        super().__init__(value=value, low=low, high=high, games=games)

    @property
    def width(self) -> float:
        """Of its interval; 0 if it has none."""
        return (self.high or 0) - (self.low or 0)

    @property
    def sign(self) -> int:
        """1 or -1 where the interval lies wholly above or below 0, and otherwise 0."""
        return int((self.low or 0) > 0) - int((self.high or 0) < 0)


class Share(Estimate):
    """A figure that lies from 0 to 1."""


class Figure(str):
    """'41.2% (39.1 to 43.4)', with its two parts at hand so that a page can set them differently."""

    value: str
    interval: str

    def __new__(cls, value: str, interval: str = "") -> Self:
        figure = super().__new__(cls, f"{value} {interval}".rstrip())
        figure.value, figure.interval = value, interval
        return figure


def percent(estimate: Estimate, signed: bool = False) -> Figure:
    """A share, or with `signed` a difference of shares in points."""
    return _written(estimate, 100, "+.1f" if signed else ".1f", "" if signed else "%")


def points(estimate: Estimate) -> Figure:
    return percent(estimate, signed=True)


def number(estimate: Estimate, digits: int = 1, signed: bool = False) -> Figure:
    return _written(estimate, 1, f"{'+' * signed}.{digits}f", "")


def _written(estimate: Estimate, scale: float, form: str, unit: str) -> Figure:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    if value is None:
        return Figure("-")
    interval = "" if low is None or high is None else f"({low * scale:{form}} to {high * scale:{form}})"
    return Figure(f"{value * scale:{form}}{unit}", interval)
