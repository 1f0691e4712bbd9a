"""The charts of the what-if reports."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.report import Chart, chart, interval_chart, line_chart
from commonground.evaluation.what_if.results import (
    Reached,
    Restriction,
    Stages,
    Sweep,
    Tuning,
)
from commonground.evaluation.what_if.values import are_numbers, label, written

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
        series = {stage: [each[name].difference for name in names] for stage, each in stages.measured.items()}
        if names:
            charts.append(interval_chart(title, names, series, axis, scale=100 if share else 1, reference=0))
    return charts


def costs(result: Restriction) -> list[Chart]:
    rows = result.restrictions
    return [
        interval_chart(
            outcome.meaning,
            [row.forbid for row in rows],
            {stage: [row.measured[stage][name].difference for row in rows] for stage in rows[0].measured},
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
    note = f"Lines are named by {', '.join(key for key in space if key != along)}." if len(space) > 2 else ""
    if len(series) > _MOST_LINES:
        draw = partial(_heat_map, series, along, space[along], outcome.scale, _axis(name, outcome))
        return chart(outcome.meaning, draw, note, height=4)
    steps = _steps(space[along])
    return line_chart(
        outcome.meaning, steps, series, along, _axis(name, outcome), scale=outcome.scale, note=note
    )


def search(result: Tuning) -> list[Chart]:
    """What each trial reached, against each key."""
    return [
        chart(f"{target.outcome} by {key}", partial(_trials, result, target, key), _search_note(target))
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
    axes.set(xlabel=key, ylabel=_axis(name, outcome))


def _heat_map(
    series: dict[str, list[Estimate]], along: str, steps: list[Any], scale: float, unit: str, axes: "Axes"
) -> None:
    values = np.array([[figure.value for figure in line] for line in series.values()], np.float64)
    axes.figure.colorbar(axes.imshow(values * scale, aspect="auto", origin="lower"), label=unit)
    for set_ticks, names in ((axes.set_xticks, list(map(written, steps))), (axes.set_yticks, list(series))):
        stride = -(-len(names) // _MOST_TICKS)
        set_ticks(range(0, len(names), stride), names[::stride])
    axes.grid(False)
    axes.set(xlabel=along)


def _steps(values: list[Any]) -> list[Any]:
    return values if are_numbers(values) else list(map(written, values))


def _axis(name: str, outcome: Description) -> str:
    return f"{name}, %" if outcome.share else name
