"""The results of `exploit`, `tournament` and `beliefs` as tables, sentences and pages."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from commonground.evaluation.core.figures import Estimate, number, percent
from commonground.evaluation.report import Chart, Grid, Page, Report, Section, chart, line_chart
from commonground.evaluation.report.failures import forfeits_told
from commonground.evaluation.report.models import models_told
from commonground.evaluation.strength.beliefs import Calibration
from commonground.evaluation.strength.cross_play import Tournament
from commonground.evaluation.strength.exploitability import short_trend, trend_of
from commonground.evaluation.strength.exploiters import Attempt, BestAttempt, Exploitation

Told = TypeVar("Told", Exploitation, Tournament, Calibration)


def _report(
    title: str,
    result: Told,
    summary: Sequence[str],
    grids: Sequence[Grid],
    charts: Callable[[], list[Chart]] = list,
) -> Report[Told]:
    summary = [*summary, *models_told(result.get("models", {}))]

    def page() -> Page:
        facts = {"game": result.game, **result.options, "seed": result.seed}
        return Page(title, summary, facts, sections=[Section("Figures", [*grids, *charts()])])

    return Report(result, [*grids, " ".join(summary)], page)


def exploit_report(result: Exploitation) -> Report[Exploitation]:
    attempts = [attempt for role in result.roles.values() for attempt in role.attempts]
    rows = [
        [
            f"{each.role}, from {each.start}",
            _figure(each, "gain"),
            short_trend(each),
            f"{each.decisions:,}",
            each.measure,
            *(_figure(each, key) for key in ("frozen", "exploiter")),
            each.gain.games,
        ]
        for each in attempts
    ]
    curves = [
        [each.role, each.start, " ".join(f"{point.value:.3f}" for point in each.curve)] for each in attempts
    ]
    summary = [
        f"As a {role}, the best exploiter gains {_figure(best, 'gain')} "
        f"{'points of win rate' if best.measure == 'win' else 'reward'} over {result.bots}; "
        f"{trend_of(best)}."
        for role, best in result.roles.items()
    ]

    def curve_chart(role: str, best: BestAttempt) -> Chart:
        def draw(axes: Any) -> None:
            for each in best.attempts:
                axes.plot(*zip(*(point.values() for point in each.curve), strict=True), "o-", label=each.start)
            axes.axhline(best.attempts[0].frozen.value, color="#555555", linestyle="--", label="frozen bot")
            axes.set(xlabel="decisions", ylabel=f"{best.measure} in training games")
            axes.legend()

        return chart(
            f"Learning as a {role}", draw, [point.value for each in best.attempts for point in each.curve]
        )

    return _report(
        f"Exploiting {result.bots}",
        result,
        [
            *summary,
            f"That is a lower bound, from at most {result.decisions:,} decisions each; {_table(result)}.",
        ],
        [
            Grid(
                "Exploiters",
                ["exploiter", "gain", "ended", "decisions", "measure", "frozen bot", "trained", "games"],
                rows,
            ),
            Grid("Learning curves", ["role", "start", "mean in each stretch of training"], curves),
        ],
        lambda: [curve_chart(role, best) for role, best in result.roles.items()],
    )


def tournament_report(result: Tournament) -> Report[Tournament]:
    bots, (lone, *others) = result.bots, result.wins
    sides = (
        f"row as the {lone}, column as the {others[0]}s" if others else "row in one seat, column in the others"
    )

    def distinct(role: str) -> dict[int, str]:
        """Bots that play a role alike are listed as one."""
        same = result.same_as[role]
        return {
            index: " = ".join([bot, *(other for other, first in same.items() if first == bot)])
            for index, bot in enumerate(bots)
            if bot not in same
        }

    rows, columns = distinct(lone), distinct([lone, *others][-1])
    grids = [
        Grid(
            f"Wins of the {role} ({sides})",
            ["", *columns.values()],
            [[name, *(percent(cells[row][column]) for column in columns)] for row, name in rows.items()],
        )
        for role, cells in result.wins.items()
    ]
    for role, rated in result.ratings.items():
        named = [(name, rated[bots[index]]) for index, name in distinct(role).items()]
        ranked = [
            [name, number(elo, 0, True)] for name, elo in sorted(named, key=lambda each: -each[1]["value"])
        ]
        grids.append(Grid(f"Ratings as a {role}", ["bot", "Elo"], ranked))
    summary = [
        f"Each cell counts {result.wins[lone][0][0].games:,} games, with 95% intervals; {_table(result)}."
    ]
    return _report("Tournament", result, [*summary, *forfeits_told(result.failed_games)], grids)


def beliefs_report(result: Calibration) -> Report[Calibration]:
    bins = result.bins
    rows = [[f"{each.believed:.1%}", percent(each.true), each.beliefs, each.true.games] for each in bins]
    summary = (
        f"The Brier score is {number(result.brier, 3)} over {result.brier.games:,} games, against "
        f"{number(result.uninformed_brier, 3)} for an even guess. Beliefs are off by "
        f"{100 * result.calibration_error:.1f} points on average; {_table(result)}."
    )
    believed = [round(100 * each.believed) for each in bins]
    return _report(
        f"The beliefs of {result.bots}",
        result,
        [summary],
        [Grid("Calibration", ["believed", "true", "beliefs", "games"], rows)],
        lambda: [
            line_chart(
                "Calibration", believed, {"true": [each.true for each in bins]}, "believed, %", "true, %"
            )
        ],
    )


def _figure(attempt: Attempt | BestAttempt, key: str) -> str:
    estimate: Estimate = attempt[key]
    return percent(estimate, key == "gain") if attempt.measure == "win" else number(estimate, 3, key == "gain")


def _table(result: Exploitation | Tournament | Calibration) -> str:
    return ", ".join(f"{name}={value}" for name, value in result.options.items())
