"""Shows a report at the terminal, and tells of the games that a bot could not finish."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commonground.cli.app import console, notice, print_json, print_table

if TYPE_CHECKING:
    from commonground.evaluation.report import Report


def show(report: "Report[Any]", out: Path | None, as_json: bool) -> None:
    """`out` is where it has been written."""
    from commonground.evaluation.report import Bullets, Grid

    if as_json:
        print_json(report.result)
    for block in () if as_json else report.text:
        if isinstance(block, Grid):
            print_table(block.title, block.header, block.rows)
        elif not isinstance(block, Bullets):
            console().print(block, soft_wrap=True)
        elif block.lines:
            console().print("\n" * bool(block.title) + block.title, style="bold")
            console().print("".join(f"- {line}\n" for line in block.lines), soft_wrap=True)
    if out is not None:
        others = " and ".join(["report.json", *report.spreadsheets])
        notice(f"Wrote {out / 'report.html'}, with {others} beside it.")


def notice_failures(
    count: int, saved: Sequence[Mapping[str, Any]], fate: str = "the figures leave out"
) -> None:
    if count:
        notice(f"A bot failed in {count:,} game{'s' * (count != 1)}, which {fate}.")
    for failure in saved:
        notice(f"  Game {failure['game']} (seed {failure['seed']}): '{failure['bot']}' {failure['reason']}.")
        notice(f"    It was shown {failure['view_file']}; the game up to there is {failure['replay']}")
    if count > len(saved) > 0:
        notice(f"  And {count - len(saved):,} more.")
