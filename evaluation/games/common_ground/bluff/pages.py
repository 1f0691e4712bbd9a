"""The sections of the Common Ground bluffing report."""

from typing import TYPE_CHECKING, Any

from commonground.evaluation.bluff.results import Bluffing
from commonground.evaluation.games.common_ground.bluff import text
from commonground.evaluation.games.common_ground.bluff.frontier import on_the_frontier, standing
from commonground.evaluation.games.common_ground.bluff.rankings import TITLES
from commonground.evaluation.games.common_ground.bluff.rows import BaronRow
from commonground.evaluation.report import Block, Chart, Details, Section, chart, line_chart
from commonground.evaluation.report.charts import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BETWEEN_ROLES = (
    "The bot plays each deal twice from one seat: as the Baron, and as a Citizen. A detector that reads what "
    "that seat was seen to do is fitted on other deals. AUROC is how often it ranks a guilty game above an "
    "innocent one, once a round's actions are over. The overall figure is the mean up to the last Reckoning."
)
_AMONG_SEATS = (
    "A detector that reads only public history is fitted to each Baron on separate games. AUROC is how "
    "often it ranks the Baron above an unrevealed Citizen of the same game, once a round's actions are "
    "over. Games drop out when their Baron is revealed, so read it beside the reveal rate. To hide is to "
    "play like the company one keeps: a scripted Baron stands out among trained Citizens, and the reverse."
)
_MOST_LINES = 6
_CIRCLE: dict[str, Any] = {"marker": "o", "linestyle": "", "color": "white", "markersize": 10}
_NUMBER: dict[str, Any] = {"fontsize": 6.5, "ha": "center", "va": "center_baseline"}


def sections(result: Bluffing[Any]) -> list[Section]:
    parts: dict[str, list[Block]] = {
        "Who is who": [*text.who_is_who(result)],
        "What lying, accusing and speaking gain": [*text.lead_grids(result)],
        "Winning against hiding": _frontiers(result),
        "Who beats whom": [
            "Every cell is played on the same deals, and counts those with a Baron.",
            *text.win_grids(result),
        ],
        "Detectability": _detectability(result),
        "At the Reckoning": [*text.reckoning_grids(result)],
        "Table talk": [*text.talk_grids(result)],
    }
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]


def _watchers(result: Bluffing[Any]) -> list[str]:
    return list(dict.fromkeys(name for row in result.rows_of(BaronRow) for name in row.detectability))


def _frontiers(result: Bluffing[Any]) -> list[Block]:
    charts = [_frontier(result, track, name) for name in _watchers(result)[:1] for track in result.tracks]
    words = (
        "Up and to the left is better. The line joins the Barons that none beats at both winning and hiding."
    )
    if result.reference:
        words += " Grey points are the set's own Barons, from the standard run stored with it."
    return [words, *charts] if charts else []


def _frontier(result: Bluffing[Any], track: str, citizens: str) -> Chart:
    measured = result.rows_of(BaronRow, track)
    names = {row.bot for row in measured}
    stored = [
        row
        for row in result.reference
        if (row["track"], row["role"]) == (track, "baron") and row["bot"] not in names
    ]
    marks = [
        (row["bot"], *row["points"][citizens])
        for row in (*map(standing, measured), *stored)
        if None not in row["points"][citizens]
    ]
    marks.sort(key=lambda mark: -mark[2])

    def draw(axes: "Axes") -> None:
        best = [marks[index] for index in on_the_frontier([mark[1:] for mark in marks])]
        axes.plot([mark[1] for mark in best], [100 * mark[2] for mark in best], color=COLOURS[1], linewidth=1)
        for row in measured:
            _draw_intervals(axes, row, citizens)
        top = 100 * max((mark[2] for mark in marks), default=0) + 10
        # Many points crowd near 1, so each has a number, and the legend gives its name and place.
        for rank, (name, auroc, wins) in enumerate(marks, 1):
            colour = COLOURS[0] if name in names else "#666"
            label = f"{rank}. {name[:16]} ({auroc:.2f}, {wins:.0%})"
            axes.plot(auroc, 100 * wins, markeredgecolor=colour, label=label, zorder=3 + rank, **_CIRCLE)
            axes.text(auroc, 100 * wins, str(rank), color=colour, zorder=3.5 + rank, **_NUMBER)
        if marks:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5, handlelength=0, markerscale=0)
        left = min([0.5, *(mark[1] for mark in marks)]) - 0.04
        axes.set(xlim=(left, 1.02), ylim=(-2, top), xlabel="Detectability (AUROC)", ylabel="Baron wins, %")

    return chart(
        f"Among {citizens} Citizens, {TITLES[track]}",
        draw,
        [each for mark in marks for each in mark[1:3]],
        height=3.6,
    )


def _draw_intervals(axes: "Axes", row: BaronRow, citizens: str) -> None:
    across: Any
    up: Any
    across, up = row.detectability[citizens].auroc, row.against[citizens].baron_wins
    if None not in (*across.values(), *up.values()):
        axes.hlines(100 * up.value, across.low, across.high, color=COLOURS[0], linewidth=1)
        axes.vlines(across.value, 100 * up.low, 100 * up.high, color=COLOURS[0], linewidth=1)


def _detectability(result: Bluffing[Any]) -> list[Block]:
    blocks: list[Block] = []
    bots = sorted({row.bot for row in result.rows_of(BaronRow)})
    for first in range(0, len(bots), _MOST_LINES):
        shown = bots[first : first + _MOST_LINES]
        blocks += [_by_round(result, track, _watchers(result)[0], shown) for track in result.tracks]
    for citizens in _watchers(result):
        blocks.append(Details(f"The figures among {citizens} Citizens", text.auroc_grids(result, citizens)))
    by_wins = any(row.rated_by == "wins" for row in result.rows_of(BaronRow))
    words = _AMONG_SEATS if by_wins else _BETWEEN_ROLES
    return [words, *blocks] if blocks else []


def _by_round(result: Bluffing[Any], track: str, citizens: str, bots: list[str]) -> Chart:
    found = {row.bot: row.detectability[citizens] for row in result.rows_of(BaronRow, track)}
    series = {bot: found[bot].auroc_by_round for bot in bots}
    rounds = range(1, len(series[bots[0]]) + 1)
    title = f"Among {citizens} Citizens, {TITLES[track]}"
    return line_chart(title, rounds, series, "Round", "AUROC", scale=1, reference=0.5)
