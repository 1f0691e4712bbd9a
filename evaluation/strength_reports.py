"""The results of `exploit`, `tournament` and `beliefs` as tables, sentences and pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from commonground.evaluation.report import Chart, Grid, Page, Section, chart, line_chart
from commonground.evaluation.statistics import Estimate, number, percent


@dataclass(frozen=True)
class Account:
    """What is printed. Charts are drawn only for a page."""

    title: str
    report: dict[str, Any]
    summary: Sequence[str]
    grids: Sequence[Grid]
    charts: Callable[[], list[Chart]] = list

    def page(self) -> Page:
        facts = {"game": self.report["game"], **self.report["options"], "seed": self.report["seed"]}
        return Page(
            self.title, self.summary, facts, sections=[Section("Figures", [*self.grids, *self.charts()])]
        )


def exploit_account(report: dict[str, Any]) -> Account:
    attempts = [attempt for role in report["roles"].values() for attempt in role["attempts"]]
    rows = [
        [
            each["role"],
            each["start"],
            each["measure"],
            *(_figure(each, key) for key in ("frozen", "exploiter", "gain")),
            each["gain"]["games"],
        ]
        for each in attempts
    ]
    curves = [
        [each["role"], each["start"], " ".join(f"{point['value']:.3f}" for point in each["curve"])]
        for each in attempts
    ]
    summary = [
        f"As a {role}, the better exploiter gains {_figure(best, 'gain')} "
        f"{'points of win rate' if best['measure'] == 'win' else 'reward'} over {report['bots']}."
        for role, best in report["roles"].items()
    ]

    def curve_chart(role: str, best: dict[str, Any]) -> Chart:
        def draw(axes: Any) -> None:
            for each in best["attempts"]:
                axes.plot(
                    *zip(*(point.values() for point in each["curve"]), strict=True), "o-", label=each["start"]
                )
            axes.axhline(
                best["attempts"][0]["frozen"]["value"], color="#555555", linestyle="--", label="frozen bot"
            )
            axes.set(xlabel="decisions", ylabel=f"{best['measure']} in training games")
            axes.legend()

        return chart(f"Learning as a {role}", draw)

    return Account(
        f"Exploiting {report['bots']}",
        report,
        [*summary, f"That is a lower bound, from {report['decisions']:,} decisions each; {_table(report)}."],
        [
            Grid("Exploiters", ["role", "start", "measure", "frozen bot", "exploiter", "gain", "games"], rows),
            Grid("Learning curves", ["role", "start", "mean in each stretch of training"], curves),
        ],
        lambda: [curve_chart(role, best) for role, best in report["roles"].items()],
    )


def tournament_account(report: dict[str, Any]) -> Account:
    bots, (lone, *others) = report["bots"], report["wins"]
    sides = (
        f"row as the {lone}, column as the {others[0]}s" if others else "row in one seat, column in the others"
    )
    grids = [
        Grid(
            f"Wins of the {role} ({sides})",
            ["", *bots],
            [[bot, *map(percent, row)] for bot, row in zip(bots, cells, strict=True)],
        )
        for role, cells in report["wins"].items()
    ]
    for role, rated in report["ratings"].items():
        ranked = sorted(rated.items(), key=lambda entry: -entry[1]["value"])
        grids.append(
            Grid(f"Ratings as a {role}", ["bot", "Elo"], [[bot, number(elo, 0, True)] for bot, elo in ranked])
        )
    counts = sorted({cell["games"] for row in report["wins"][lone] for cell in row})
    counted = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    return Account(
        "Tournament",
        report,
        [f"Each cell counts {counted} games, with 95% intervals; {_table(report)}."],
        grids,
    )


def beliefs_account(report: dict[str, Any]) -> Account:
    bins = report["bins"]
    rows = [
        [f"{each['believed']:.1%}", percent(each["true"]), each["beliefs"], each["true"]["games"]]
        for each in bins
    ]
    summary = (
        f"The Brier score is {number(report['brier'], 3)} over {report['brier']['games']:,} games, against "
        f"{number(report['uninformed_brier'], 3)} for an even guess. Beliefs are off by "
        f"{100 * report['calibration_error']:.1f} points on average; {_table(report)}."
    )
    believed = [round(100 * each["believed"]) for each in bins]
    return Account(
        f"The beliefs of {report['bots']}",
        report,
        [summary],
        [Grid("Calibration", ["believed", "true", "beliefs", "games"], rows)],
        lambda: [
            line_chart(
                "Calibration", believed, {"true": [each["true"] for each in bins]}, "believed, %", "true, %"
            )
        ],
    )


def _figure(attempt: dict[str, Any], key: str) -> str:
    estimate: Estimate = attempt[key]
    return (
        percent(estimate, key == "gain") if attempt["measure"] == "win" else number(estimate, 3, key == "gain")
    )


def _table(report: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in report["options"].items())
