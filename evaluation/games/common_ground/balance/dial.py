"""The Dial's path, how early it tells the result, and comebacks."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.balance.listing import figure_list
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.balance.standings import comeback_checks, lead_chart, lead_figures, lead_sums
from commonground.evaluation.core.estimates import Tally, share_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import counts_by, events_of
from commonground.evaluation.games.common_ground.balance.finished import Finished
from commonground.evaluation.report import Block, chart, line_chart
from commonground.evaluation.report.charts import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MARGIN = 300  # ppm below the start and above Collapse that are told apart.
_SETTLED, _LOPSIDED = 0.9, 0.8
_CATCHING_UP = "Raise agendas.legacy, which is scored last, or lower collective.full_rounds."


def sums(games: Finished, legacies: Array) -> dict[str, Any]:
    """The path is kept as counts [run, half of the games, table won, round, ppm]."""
    readings, rounds = _readings(games.table), games.table.ruleset.setup.rounds
    path = np.repeat(games.public["ppm"][:, None], rounds + 1, axis=1)  # A Collapse stays where it ended.
    began, rows = events_of(games.played, c.ROUND_BEGAN)
    path[rows, began["round_number"] - 1] = began["amount"]
    counts = counts_by(
        (2, 2, rounds + 1, len(readings)),
        games.played.numbers[:, None] % 2,
        games.table_won[:, None].astype(np.int64),
        np.arange(rounds + 1),
        (path - readings[0]).clip(0, len(readings) - 1),
    )
    return {"dial_counts": counts[None], **lead_sums(legacies, games.champions)}


def part(match: MatchResult) -> Part:
    counts, rounds = match["dial_counts"], match.table.ruleset.setup.rounds
    half, games = rounds // 2, match.games
    shares = counts.sum(axis=(0, 1, 2)).cumsum(axis=1) / max(games, 1)
    fan = np.array([_readings(match.table)[(shares >= quantile).argmax(axis=1)] for quantile in _QUANTILES])

    calls = np.stack([_calls(run) for run in counts], axis=-1)
    right = [
        share_of(calls[0, 0, after] + calls[1, 1, after], match.games_by_run) for after in range(rounds + 1)
    ]
    turnarounds, grid = figure_list(
        "Comebacks",
        {
            "table_recovers": share_of(calls[0, 1, half], calls[0, :, half].sum(axis=0)),
            "table_slips": share_of(calls[1, 0, half], calls[1, :, half].sum(axis=0)),
            "champion_trailed": match["winner_trailed"][half],
        },
        {
            "table_recovers": f"The table wins, though the Dial looked lost after round {half}",
            "table_slips": f"The table loses, though the Dial looked safe after round {half}",
            "champion_trailed": f"The champion was behind in Legacy after round {half}",
        },
    )
    blocks: list[Block] = [
        chart(
            "The Dial, round by round",
            partial(_draw_fan, match.table, fan),
            "The line is the middle game. Half of all games stay in the dark band, and nine in ten in the "
            "light one. Dotted lines are tipping points.",
        ),
        line_chart(
            "How early the result is settled",
            range(rounds + 1),
            {"": [tally.estimate() for tally in right]},
            "After round",
            "Games called correctly from the Dial alone, %",
            note="How often a glance at the Dial tells whether the table will win. At round 0 that is only a "
            "bet on the commoner result. The cut-off is chosen on other games than it is scored on.",
        ),
        lead_chart(match, "champion", "Legacy"),
        grid,
    ]
    figures = {
        "quantiles": dict(zip(map(str, _QUANTILES), fan.tolist(), strict=True)) if games else {},
        "called_correctly": [tally.estimate() for tally in right],
        **turnarounds,
        **lead_figures(match),
    }
    checks = _settled_checks(right, half) + comeback_checks(match, "champion", _CATCHING_UP)
    return Part("dial", "The Dial and comebacks", figures, blocks, checks)


def _readings(table: Table) -> Array:
    return np.arange(table.ruleset.setup.ppm - _MARGIN, table.ruleset.dial.collapse + _MARGIN)


def _calls(counts: Array) -> Array:
    """[looked safe, table won, round]: games, each judged by the best line for the other half of the games."""
    below = np.pad(counts.cumsum(axis=3), [(0, 0)] * 3 + [(1, 0)])  # Games below each possible line.
    lines = (below[:, 1] - below[:, 0]).argmax(axis=2)[::-1]
    safe = np.take_along_axis(below, lines[:, None, :, None], axis=3)[..., 0].sum(axis=0)
    return np.stack([counts.sum(axis=(0, 3)) - safe, safe])


def _settled_checks(right: list[Tally], half: int) -> list[Check]:
    if (right[0].estimate()["value"] or 0) > _LOPSIDED:  # One side nearly always wins, which is told elsewhere.
        return []
    flag = Flag(
        _SETTLED,
        "The result is settled by half-time.",
        "Let the later rounds swing the Dial more, with an earlier story.wildcard_round or a larger vote.dial.",
    )
    evidence = f"After round {half} the Dial alone tells whether the table will win in {right[half]} of games."
    return [Check("settled", right[half], evidence, above=flag, outcome="close_finish")]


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
