"""Every figure that a report checks is also an outcome that a what-if can measure, under the check's key."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Match, Played, play_matches
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.plan import in_detail
from commonground.evaluation.balance.results import MatchResult
from commonground.evaluation.balance.seat_order import seat_checks
from commonground.evaluation.core.estimates import Gap
from commonground.evaluation.core.findings import Check
from commonground.evaluation.core.metrics import Counts, Metric, find_metrics, metrics_of


class Checked(Metric):
    """Its games must be watched by the table's analysis. These are many, so each is measured only if named."""


def checks_of(match: MatchResult) -> list[Check]:
    """Of one table that was analysed in detail."""
    analysis = analysis_for(match.table)
    parts = analysis.table_parts(match)
    return [
        *analysis.outcome_checks(match),
        *seat_checks(match),
        *(each for part in parts for each in part.checks),
    ]


def checked_metrics(table: Table) -> list[Metric]:
    def keys(played: Played) -> dict[str, list[str]]:
        return {"keys": [check.key for check in checks_of(in_detail(played)) if not check.outcome]}

    sample = Match(table, Lineup(table.game, "random"), 1, 0, keys, True, watcher=analysis_for(table).watcher)
    return [
        Checked(
            key, key.replace(".", ": ").replace("_", " ").capitalize(), partial(_count, key), headline=False
        )
        for key in next(play_matches([sample]))["keys"].tolist()
    ]


def with_those_named(table: Table, names: Sequence[str], own: Sequence[Metric]) -> list[Metric]:
    """The caller's metrics, and the checked figures among `names`. Any other unknown name is refused."""
    known = metrics_of(table, own)
    if not (wanted := [name for name in dict.fromkeys(map(plain_name, names)) if name not in known]):
        return list(own)
    return [
        *own,
        *find_metrics(table, wanted, [each for each in checked_metrics(table) if each.name not in known]),
    ]


def _count(key: str, played: Played) -> Counts:
    for check in checks_of(in_detail(played)):
        if check.key == key and not isinstance(check.figure, Gap) and check.figure.cases is not None:
            return check.figure.cases[:, 0], check.figure.cases[:, 1]
    return np.nan  # This table has no such piece.
