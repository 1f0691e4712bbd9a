"""The charts of the what-if reports."""

import textwrap
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.report import Chart, chart, interval_chart, line_chart
from commonground.evaluation.report.charts import values_of
from commonground.evaluation.what_if.results import (
    Reached,
    Restriction,
    Stages,
    Sweep,
    Tuning,
)
from commonground.evaluation.what_if.values import are_numbers, key_in_words, label, unchanged, written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 7
_MOST_TICKS = 10


def changes(outcomes: Mapping[str, Description], stages: Stages) -> list[Chart]:
    """B less A. Shares and amounts have an axis each."""
    charts = []
    for share, title, axis in ((True, "Shares", "B less A, in points"), (False, "Amounts", "B less A")):
        names = [
            name
            for name, outcome in outcomes.items()
            if outcome.share == share and stages.frozen[name].difference.games
        ]
        series = {"": [stages.best[name].difference for name in names]}
        if names:
            charts.append(interval_chart(title, names, series, axis, scale=100 if share else 1, reference=0))
    return charts


def costs(result: Restriction) -> list[Chart]:
    rows = result.restrictions
    return [
        interval_chart(
            outcome.meaning,
            [row.forbid for row in rows],
            {"": [row.best[name].difference for row in rows]},
            "restricted less free" + ", in points" * outcome.share,
            scale=outcome.scale,
            reference=0,
        )
        for name, outcome in result.outcomes.items()
        if outcome.headline
    ]


def over_grid(result: Sweep, name: str) -> Chart:
    """Along the key with most values, a line for each setting of the others, or a heat map for many."""
    space, outcome = result.vary, result.outcomes[name]
    along = max(space, key=lambda key: len(space[key]))
    series: dict[str, list[Estimate]] = {}
    for cell in result.cells:
        others = {key: value for key, value in cell.values_.items() if key != along}
        line = label(others) if len(others) < 2 else ", ".join(map(written, others.values()))
        series.setdefault(line, []).append(cell.figures[name])
    note = f"Lines are named by {', '.join(key for key in space if key != along)}. " if len(space) > 2 else ""
    steps, now, axis = _steps(space[along]), unchanged(along, result.today), key_in_words(along, result.today)
    if len(series) > _MOST_LINES:
        cells = [cell.values_ for cell in result.cells]
        today = {key: unchanged(key, result.today) for key in space}
        ringed = None
        if today in cells:
            figure = result.cells[cells.index(today)].figures[name]
            ringed = (
                space[along].index(now),
                next(row for row, line in enumerate(series.values()) if any(each is figure for each in line)),
            )
        draw = partial(_heat_map, series, axis, space[along], outcome, ringed)
        note += "The larger a cell's white dot, the wider its interval. " + _widest(series, outcome)
        return chart(
            outcome.meaning,
            draw,
            values_of(series),
            note + " Today's setting is boxed." * bool(ringed),
            height=4,
        )
    marked = (now if are_numbers([now]) else None) if are_numbers(steps) else written(now)
    note += f"The dotted line is today's value, {written(now)}." * (
        marked is not None and (marked in steps or are_numbers(steps))
    )
    return line_chart(
        outcome.meaning, steps, series, axis, _axis(outcome), scale=outcome.scale, marked=marked, note=note
    )


def _widest(series: Mapping[str, list[Estimate]], outcome: Description) -> str:
    reach = max((each.high or 0) - (each.low or 0) for line in series.values() for each in line) / 2
    return f"The widest is about {outcome.bare(reach).replace('%', ' points')} either way."


def search(result: Tuning) -> list[Chart]:
    """What each trial reached, against each key."""
    return [
        chart(
            f"{target.outcome} by {key}",
            partial(_trials, result, target, key),
            [each.reached[target.outcome] for each in result.trials],
            _search_note(target),
        )
        for target in result.targets
        for key in result.vary
    ]


def _search_note(target: Reached) -> str:
    return "The winner is ringed." + ("" if isinstance(target.aim, str) else " The band is the target.")


def _trials(result: Tuning, target: Reached, key: str, axes: "Axes") -> None:
    name, trials = target.outcome, result.trials
    outcome = result.outcomes[name]
    across = _steps([trial.values_[key] for trial in trials])
    reached = [trial.reached[name] * outcome.scale for trial in trials]
    best = [trial.values_ for trial in trials].index(result.values_)
    axes.plot(across, reached, "o", markersize=4)
    axes.plot([across[best]], [reached[best]], "o", markersize=11, fillstyle="none")
    if not isinstance(target.aim, str):
        axes.axhspan(*(end * outcome.scale for end in target.aim), color="#009e73", alpha=0.15, linewidth=0)
    axes.set(xlabel=key_in_words(key, result.today), ylabel=_axis(outcome))


def _heat_map(
    series: dict[str, list[Estimate]],
    along: str,
    steps: list[Any],
    outcome: Description,
    boxed: tuple[int, int] | None,
    axes: "Axes",
) -> None:
    figures = [[(each.low, each.value, each.high) for each in line] for line in series.values()]
    low, values, high = np.array(figures, np.float64).transpose(2, 0, 1) * outcome.scale
    axes.figure.colorbar(axes.imshow(values, aspect="auto", origin="lower"), label=_axis(outcome))
    widths, (rows, columns) = np.nan_to_num(high - low), np.indices(values.shape)
    largest = (110 / max(values.shape)) ** 2
    axes.scatter(
        columns,
        rows,
        largest * (widths / (widths.max() or 1)) ** 2,
        "white",
        edgecolors="#555555",
        linewidths=0.4,
    )
    if boxed:
        across, up = np.array([(-1, 1, 1, -1, -1), (-1, -1, 1, 1, -1)]) / 2
        axes.plot(boxed[0] + across, boxed[1] + up, color="#d55e00", linewidth=2)
    for set_ticks, names in ((axes.set_xticks, list(map(written, steps))), (axes.set_yticks, list(series))):
        stride = -(-len(names) // _MOST_TICKS)
        set_ticks(range(0, len(names), stride), names[::stride])
    axes.grid(False)
    axes.set(xlabel=along)


def _steps(values: list[Any]) -> list[Any]:
    return values if are_numbers(values) else list(map(written, values))


def _axis(outcome: Description) -> str:
    return textwrap.fill(outcome.meaning + ", %" * outcome.share, 34)
