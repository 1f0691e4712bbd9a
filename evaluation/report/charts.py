"""Charts, sized to stay readable on a phone. They use no pyplot, and leave Matplotlib's settings as found."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.report.blocks import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_MARKERS = "osD^vPX"
_WIDTH = 5.0  # Inches.
_LONGEST_LABEL = 30
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A "$" in a user's name for a card is a dollar sign.
    "svg.fonttype": "none",
    "svg.hashsalt": "commonground",  # The same figures give the same file.
    "font.size": 10,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e9e9e9",
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Series = Mapping[str, Sequence[Estimate]]


def chart(
    title: str,
    draw: Callable[["Axes"], object],
    plotted: Sequence[float | None],
    note: str = "",
    height: float = 3.2,
) -> Chart:
    """Whatever `draw` puts on one Matplotlib Axes, when a page needs it. `height` is in inches."""
    return Chart(title, partial(_render, draw, height), plotted, note)


def _render(draw: Callable[["Axes"], object], height: float) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure

    svg = io.StringIO()
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        figure = Figure(figsize=(_WIDTH, height), layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return _NOT_XML.sub("", svg.getvalue()).encode()


def interval_chart(
    title: str,
    labels: Sequence[str],
    series: Series,
    axis: str,
    *,
    scale: float = 100,
    reference: float | None = None,
    note: str = "",
) -> Chart:
    """A row for each label, with a dot and its interval for each series.

    Args:
        title: Above the chart.
        labels: Of the rows.
        series: By name, an estimate for each row.
        axis: Its caption.
        scale: A factor on the figures.
        reference: Where a dashed line stands, before scaling.
        note: Under the chart.
    """

    def draw(axes: "Axes") -> None:
        rows, marks = np.arange(len(labels)), []
        for index, estimates in enumerate(series.values()):
            value, low, high = _columns(estimates, scale)
            heights = rows + (index - (len(series) - 1) / 2) * 0.6 / len(series)
            axes.hlines(heights, low, high, color=COLOURS[index % len(COLOURS)])
            marks += axes.plot(value, heights, _MARKERS[index % len(_MARKERS)], markersize=4.5)
        if reference is not None:
            axes.axvline(reference * scale, color="#555555", linestyle="--", linewidth=1)
        axes.set_yticks(rows, [_shortened(label) for label in labels])
        axes.set(ylim=(max(len(labels), 1) - 0.5, -0.5), xlabel=textwrap.fill(axis, 40))
        _name_series(axes, marks, series)

    return chart(title, draw, values_of(series), note, height=1.1 + len(labels) * (0.17 + 0.06 * len(series)))


def line_chart(
    title: str,
    steps: Sequence[Any],
    series: Series,
    x_axis: str,
    y_axis: str,
    *,
    scale: float = 100,
    reference: float | None = None,
    marked: Any = None,
    note: str = "",
) -> Chart:
    """A line with a shaded interval for each series.

    Args:
        title: Above the chart.
        steps: Numbers, or names at even spacing.
        series: By name, an estimate for each step.
        x_axis: Its caption.
        y_axis: Its caption.
        scale: A factor on the figures.
        reference: Where a dashed line lies, before scaling.
        marked: The step at which a dotted line stands.
        note: Under the chart.
    """

    def draw(axes: "Axes") -> None:
        named = any(isinstance(step, str | bool) for step in steps)
        across, lines = np.arange(len(steps)) if named else np.array(steps), []
        for index, estimates in enumerate(series.values()):
            value, low, high = _columns(estimates, scale)
            lines += axes.plot(across, value, marker=_MARKERS[index % len(_MARKERS)], markersize=4)
            axes.fill_between(across, low, high, color=lines[-1].get_color(), alpha=0.18, linewidth=0)
        if reference is not None:
            axes.axhline(reference * scale, color="#555555", linestyle="--", linewidth=1)
        if marked is not None and (marked in steps or not named):
            axes.axvline(steps.index(marked) if named else marked, color="#555555", linestyle=":")
        if named or len(steps) <= 12:
            axes.set_xticks(across, [_shortened(str(step)) if named else f"{step:g}" for step in steps])
        axes.set(xlabel=textwrap.fill(x_axis, 50), ylabel=textwrap.fill(y_axis, 34))
        _name_series(axes, lines, series)

    return chart(title, draw, values_of(series), note)


def values_of(series: Series) -> list[float | None]:
    return [each.value for estimates in series.values() for each in estimates]


def _columns(estimates: Sequence[Estimate], scale: float) -> Any:
    """Values, lows and highs; a missing figure becomes NaN, which is not drawn."""
    figures = [(each["value"], each["low"], each["high"]) for each in estimates]
    return np.array(figures, np.float64).reshape(-1, 3).T * scale


def _name_series(axes: "Axes", handles: list[Any], series: Series) -> None:
    if len(series) > 1:
        names = [_shortened(name) for name in series]
        columns = max(1, min(len(names), 60 // (max(map(len, names)) + 6)))
        axes.figure.legend(handles, names, loc="outside upper center", ncols=columns)


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
