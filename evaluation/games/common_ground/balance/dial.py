"""The Dial's path, how early it tells the result, and comebacks."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.balance.standings import add_leads, comeback_checks, lead_chart, lead_figures
from commonground.evaluation.core.counting import counts_by, events_of, once
from commonground.evaluation.core.estimates import Tally, share_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import lowered, raised
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.lab.listing import figure_list
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, chart, line_chart
from commonground.evaluation.report.charts import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIAL = Topic("dial", "The Dial and comebacks")
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MARGIN = 300  # ppm below the start and above Collapse that are told apart.
_SETTLED, _LOPSIDED = 0.9, 0.8


def _readings(table: Table) -> Array:
    return np.arange(table.ruleset.setup.ppm - _MARGIN, table.ruleset.dial.collapse + _MARGIN)


@once
def _paths(played: Played) -> Array:
    """Games by [half of the games, table won, round, reading]. A Collapse stays where it ended."""
    games, table = finished(played), played.games.table
    readings, rounds = _readings(table), table.ruleset.setup.rounds
    path = np.repeat(games.public["ppm"][:, None], rounds + 1, axis=1)
    began, rows = events_of(played, c.ROUND_BEGAN)
    path[rows, began["round_number"] - 1] = began["amount"]
    bins = played.numbers[:, None] % 2, games.table_won[:, None].astype(np.int64), np.arange(rounds + 1)
    return counts_by((2, 2, rounds + 1, len(readings)), *bins, (path - readings[0]).clip(0, len(readings) - 1))


def _at_most(paths: Array) -> Tally:
    below = np.moveaxis(paths.sum(axis=(1, 2)).cumsum(axis=-1), 0, -1)
    return share_of(below, below[:, -1:])


def _calls(paths: Array) -> Array:
    """[looked safe, table won, round, run]: games, each judged by the best line for the other half of them."""
    below = np.pad(paths.cumsum(axis=4), [(0, 0)] * 4 + [(1, 0)])  # Games below each possible line.
    lines = (below[:, :, 1] - below[:, :, 0]).argmax(axis=3)[:, ::-1]
    safe = np.take_along_axis(below, lines[:, :, None, :, None], axis=4)[..., 0].sum(axis=1)
    return np.moveaxis(np.stack([paths.sum(axis=(1, 4)) - safe, safe]), 1, -1)


def _called_correctly(paths: Array) -> Tally:
    calls = _calls(paths)
    return share_of(calls[0, 0] + calls[1, 1], calls.sum(axis=(0, 1)))


def _turns(looked_safe: int, paths: Array) -> Tally:
    calls = _calls(paths)[looked_safe, :, (paths.shape[3] - 1) // 2]
    return share_of(calls[1 - looked_safe], calls.sum(axis=0))


DIAL.add("By round and reading: games with the Dial there or lower", name="dial_at_most", read=_at_most)(_paths)
DIAL.add(
    "Games called correctly from the Dial after round {}",
    name="called_correctly",
    over=lambda table: map(str, range(table.ruleset.setup.rounds + 1)),
    read=_called_correctly,
)(_paths)
DIAL.add(
    "The table wins, though the Dial looked lost at half-time", name="table_recovers", read=partial(_turns, 0)
)(_paths)
DIAL.add(
    "The table loses, though the Dial looked safe at half-time", name="table_slips", read=partial(_turns, 1)
)(_paths)


def _legacy_so_far(seats: Array, games: Array) -> Array:
    legacy: Array = seats["asset_legacy"][games] + seats["community_legacy"][games] + seats["awards"][games]
    return legacy


add_leads(DIAL, lambda table: table.ruleset.setup.rounds, _legacy_so_far)


@DIAL.checks
def checks(survey: Survey) -> list[Check]:
    figures, half = survey.focus, survey.table.ruleset.setup.rounds // 2
    table, name = survey.table, f"called_correctly.{half}"
    comebacks = comeback_checks(
        figures, [raised(table, "agendas.legacy"), lowered(table, "collective.full_rounds")]
    )
    if (figures["called_correctly.0"].estimate().value or 0) > _LOPSIDED:
        return comebacks  # One side nearly always wins, which is told elsewhere.
    swings = [lowered(table, "story.wildcard_round"), lowered(table, "vote.dial", -18)]
    flag = Flag(_SETTLED, "The result is settled by half-time.", knobs=swings)
    evidence = (
        f"After round {half} the Dial alone tells whether the table will win in {figures[name]} of games."
    )
    return [Check(figures, name, evidence, above=flag, key="settled", outcome="close_finish"), *comebacks]


@DIAL.section
def section(survey: Survey) -> Told:
    figures, table = survey.focus, survey.table
    at_most, right = figures["dial_at_most"].values(), figures["called_correctly"].estimates()
    fan = np.array([_readings(table)[(at_most >= quantile).argmax(axis=1)] for quantile in _QUANTILES])
    turnarounds, grid = figure_list("Comebacks", figures, ["table_recovers", "table_slips", "comebacks"])
    turnarounds["champion_trailed"] = turnarounds.pop("comebacks")
    blocks: list[Block] = [
        chart(
            "The Dial, round by round",
            partial(_draw_fan, table, fan),
            fan.ravel().tolist(),
            "The line is the middle game. Half of all games stay in the dark band, and nine in ten in the "
            "light one. Dotted lines are tipping points.",
        ),
        line_chart(
            "How early the result is settled",
            range(len(right)),
            {"": right},
            "After round",
            "Games called correctly from the Dial alone, %",
            note="How often a glance at the Dial tells whether the table will win. At round 0 that is only a "
            "bet on the commoner result. The cut-off is chosen on other games than it is scored on.",
        ),
        lead_chart(figures, "Legacy"),
        grid,
    ]
    quantiles = dict(zip(map(str, _QUANTILES), fan.tolist(), strict=True))
    return Told(
        {"quantiles": quantiles, "called_correctly": right, **turnarounds, **lead_figures(figures)}, blocks
    )


def _draw_fan(table: Table, fan: Array, axes: "Axes") -> None:
    dial, rounds = table.ruleset.dial, np.arange(fan.shape[1])
    bottom, top = fan.min() - 10, max(fan.max() + 5, dial.collapse + 18)
    bands = [
        (bottom, dial.danger, "#e9f5ee", "The table wins"),
        (dial.danger, dial.collapse, "#fdeccf", "The table loses"),
        (dial.collapse, top, "#f6d5d0", "Collapse"),
    ]
    for low, high, colour, name in bands:
        if high > low:
            axes.axhspan(low, high, color=colour, zorder=0)
            axes.annotate(name, (0, high), (4, -3), textcoords="offset points", va="top", fontsize=9)
    axes.hlines(dial.tipping_marks, 0, rounds[-1], "#777777", "dotted", linewidth=0.8)
    for inner, alpha in ((0, 0.22), (1, 0.4)):
        axes.fill_between(rounds, fan[inner], fan[-1 - inner], color=COLOURS[0], alpha=alpha, linewidth=0)
    axes.plot(rounds, fan[2], color=COLOURS[0])
    axes.grid(False)
    axes.set(xlim=(0, rounds[-1]), ylim=(bottom, top), xticks=rounds, xlabel="After round", ylabel="ppm")
