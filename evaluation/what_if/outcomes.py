"""What a what-if can measure: the listed metrics always, and a topic's if it is named."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Counts, Entry, Histogram, Metric, entries_of
from commonground.evaluation.lab.topics import details_of


def nameable(table: Table) -> dict[str, Entry]:
    """The topics' figures."""
    return entries_of(
        table, [each for each in details_of(table, topics_of(table)) if not isinstance(each, Histogram)]
    )


def with_those_named(table: Table, names: str | Sequence[str], own: Sequence[Metric]) -> list[Metric]:
    """The caller's metrics, and the topics' figures among `names`. Any other unknown name is refused."""
    listed, others, metrics = entries_of(table, metrics_of(table, own)), nameable(table), list(own)
    for name in dict.fromkeys(map(plain_name, [names] if isinstance(names, str) else names)):
        if name not in listed and name not in others:
            raise InputError(
                f"There is no outcome {name!r:.60}.{suggestion(name, [*listed, *others])} "
                f"`commonground outcomes {table.game.name}` lists them."
            )
        if name not in listed:
            metric, _, described = others[name]
            alone = {"name": name, "meaning": described.meaning, "headline": False, "over": None}
            metrics.append(replace(metric, count=partial(_count, metric, name), **alone))  # type: ignore[arg-type]
    return metrics


def _count(metric: Metric, name: str, played: Played) -> Counts:
    """Of a contrast, its first side."""
    if (entry := metric.entries(played.games.table).get(name)) is None:
        return np.nan  # This table has no such piece.
    column = metric.column(played)
    return tuple((column if entry.slot is None else column[:, entry.slot]).T[:2])
