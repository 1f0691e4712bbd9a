"""Judges changes to a box in seconds, with bots as they are. It picks a candidate, and proves nothing."""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import islice
from typing import Any

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.evaluation.core.findings import Check, judge
from commonground.evaluation.core.probes import Pursuit
from commonground.evaluation.lab.edits import patched
from commonground.evaluation.lab.groups import group_of
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.study.examining import Inquiry
from commonground.evaluation.study.judging import YOURS

Patch = Mapping[str, Any]  # By key, a new value.

_FEWEST_IN_A_BATCH = 200
_MOST_SLACK = 0.08  # A figure should end this far inside its marks, where they leave room.
_KILLING = 4  # A piece that nobody uses any more is no cure, and counts so many times.


class Goals:
    """`pieces` are to be mended, each with its weight. `causes` are the confirmed correlations' checks."""

    def __init__(
        self, inquiry: Inquiry, pieces: Mapping[str, float], causes: Sequence[str], before: Sequence[Figures]
    ) -> None:
        self.inquiry, self.pieces, self.causes = inquiry, pieces, causes
        self._before = {
            (figures.table.players, group_of(figures.table), each.key, each.side): each.size
            for figures in before
            for each in judge(inquiry.checks(figures))
        }

    def of_one(self, piece: str) -> "Goals":
        alone = copy(self)
        alone.pieces = {piece: self.pieces[piece]}
        return alone

    def loss(self, figures: Sequence[Figures]) -> float:
        """In shares of games, over the tables. The sides' balance always counts, and clear new harm most."""
        return float(np.mean(list(map(self._loss_at, figures))))

    def _loss_at(self, figures: Figures) -> float:
        checks, worst = {check.name: check for check in self.inquiry.checks(figures)}, dict[Any, float]()
        causes = [check for check in checks.values() if not check.correlation or check.name in self.causes]
        for each in judge(causes, len(checks)):
            check = checks[each.key]
            flag, weight = check.flag(each.side), self.pieces.get(check.piece, float(bool(check.within)))
            was = self._before.get((figures.table.players, group_of(figures.table), each.key, each.side), 0)
            if weight:
                is_killed = isinstance(flag.probe, Pursuit) and was <= 0 < each.size
                past = weight * (each.size + _slack(check)) * (_KILLING if is_killed else 1)
            else:
                past = YOURS * (min(each.past(each.widened[end]) for end in ("low", "high")) - max(0, was))
            worst[check.piece, each.side] = max(worst.get((check.piece, each.side), 0), flag.weight * past)
        return sum(worst.values())


def _slack(check: Check) -> float:
    return (
        min(_MOST_SLACK, (check.above.mark - check.below.mark) / 4)
        if check.above and check.below
        else _MOST_SLACK
    )


def screen(
    goals: Goals, key: str, tables: Sequence[Table], bots: Sequence[Any], games: int, patches: Sequence[Patch]
) -> list[float | None]:
    """Each patch's loss, from so many games in all. None if its values do not go together."""
    inquiry, lab = goals.inquiry, goals.inquiry.lab
    keys = [f"{key}: {json.dumps(patch, sort_keys=True)}" for patch in patches]
    new = {
        own: _tables_with(patch, tables)
        for own, patch in zip(keys, patches, strict=True)
        if own not in lab.cache
    }
    lab.advance((len(keys) - len(new)) * games * lab.cost_a_game)
    # A small batch is slow, so with few games the bots share out the tables.
    count = max(1, min(len(bots), games // (len(tables) * _FEWEST_IN_A_BATCH)))
    seated = [
        [bots[(place * count + each) % len(bots)] for each in range(count)] for place in range(len(tables))
    ]
    each = max(1, games // (len(tables) * count))
    arms = [inquiry.arm(own, at, seated[place], each, key) for own in new for place, at in enumerate(new[own])]
    played = lab.run(arms)
    for own, every in new.items():
        lab.cache.put(own, goals.loss(list(islice(played, len(every)))) if every else None)
    return [lab.cache.state.results[own] for own in keys]


def _tables_with(patch: Patch, tables: Sequence[Table]) -> list[Table]:
    try:
        return patched(tables, patch)
    except InputError:
        return []
