"""The plain report that `tournament`, `beliefs` and `exploit` share."""

from collections.abc import Sequence
from typing import TypeVar

from commonground.envs.core.game import Table
from commonground.evaluation.report import Chart, Grid, Page, Report, Section
from commonground.evaluation.report.english import option_text, seats
from commonground.evaluation.scoring.scorer import Scorecard

Told = TypeVar("Told", bound=Scorecard)


def plain_report(
    title: str, table: Table, result: Told, lines: Sequence[str], grids: Sequence[Grid], charts: Sequence[Chart]
) -> Report[Told]:
    summary = [*lines, f"The table has {seats(table.players)}, with {option_text(table)}.", *result.cautions()]
    facts = {"game": result.game, "ruleset": table.ruleset.fingerprint, "seed": result["seed"]}
    page = Page(title, summary, facts, sections=[Section("Figures", [*charts, *grids])])
    return Report(result, [*grids, " ".join(summary)], lambda: page)
