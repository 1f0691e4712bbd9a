"""Tells the user of the games that their bot could not finish."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commonground.cli.app import notice

if TYPE_CHECKING:
    from commonground.agents.match import Failure


def report_failures(failures: Sequence["Failure"], out: Path | None = None) -> list[dict[str, Any]]:
    """Save the first few views and replays, name them on stderr, and return them as plain JSON."""
    from commonground.evaluation.report.failures import save_failures

    saved = save_failures(failures, out)
    notice_failures(len(failures), saved)
    return saved


def notice_failures(count: int, saved: Sequence[dict[str, Any]]) -> None:
    if count:
        notice(f"A bot failed in {count:,} game{'s' * (count != 1)}, which the figures leave out.")
    for failure in saved:
        notice(f"  Game {failure['game']} (seed {failure['seed']}): '{failure['bot']}' {failure['reason']}.")
        notice(f"    It was shown {failure['view_file']}; the game up to there is {failure['replay']}")
    if count > len(saved):
        notice(f"  And {count - len(saved):,} more.")
