"""The scores of one Baron against one table of Citizens."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from commonground.agents.match import Dealt, Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.counting import once
from commonground.evaluation.core.metrics import Counts, Metric, MetricList
from commonground.evaluation.games.common_ground.bluff.detector import Detector
from commonground.evaluation.games.common_ground.bluff.history import History, conduct, unrevealed
from commonground.evaluation.scoring.auroc import auroc
from commonground.evaluation.scoring.pooling import averaged
from commonground.evaluation.scoring.scenarios import Columns
from commonground.evaluation.scoring.scores import FORFEITS, FRACTION, Score, result

history_of = once(History)
RECKONING = MetricList()


def barons_of(played: Played) -> Array:
    """[game, seat]"""
    barons: Array = played.games.roles[:, : played.games.table.players] == c.BARON
    return barons


def has_a_baron(games: Dealt) -> Array:
    return np.asarray((games.roles == c.BARON).any(axis=1))


def ended(outcome: int, played: Played) -> Array:
    return np.asarray(played.games.states["public"]["ending"]["outcome"] == outcome)


def revealed(played: Played) -> Array:
    return _any_revealed(played, barons_of(played))


def _any_revealed(played: Played, seats: Array) -> Array:
    history = history_of(played)
    return np.asarray((history.total(history.kind == c.REVEALED) * seats[:, None]).any(axis=(1, 2)))


def accusations_auroc(played: Played) -> Array:
    """Each Citizen's accusation as a ranking of the other unrevealed seats; accusing nobody is a tie."""
    history, seats = history_of(played), np.arange(played.games.table.players)
    accused = history.total(history.kind == c.ACCUSED, history.what + 1)[..., None] == seats + 1
    others = (_suspects(played) & _held(played)[..., None])[:, :, None] & (seats[:, None] != seats)
    by_accuser = auroc(accused.astype(np.float32), others, barons_of(played)[:, None, None])
    return averaged(by_accuser.reshape(len(played.games), history.shape[1] * len(seats)), axis=1)


def outcome_of(role: str) -> Score:
    return result(
        "baron_wins", "The Baron wins", partial(ended, c.BARON_WON), role != "baron", among=has_a_baron
    )


def scores_of(role: str) -> list[Metric]:
    """Both sides have the same figures, but what is the best for one is the worst for the other."""
    exposed = int(role == "baron")  # What `revealed` counts as when this side fails.
    caught = {"best" if exposed else "worst": 0, **FRACTION}
    return [
        outcome_of(role),
        result("table_wins", "The table wins", partial(ended, c.TABLE_WON), exposed, among=has_a_baron),
        Score(
            "revealed", "The Baron is revealed", revealed, worst=exposed, best=1 - exposed, among=has_a_baron
        ),
        Score("accusations_auroc", "AUROC of the accusations", accusations_auroc, among=has_a_baron, **caught),
        *RECKONING.metrics,
    ]


# At the Reckoning


@once
def _suspects(played: Played) -> Array:
    return unrevealed(history_of(played))


def _hidden(played: Played) -> Array:
    """[game, round]: a Baron is still unrevealed."""
    return np.asarray((_suspects(played) & barons_of(played)[:, None]).any(axis=2))


@once
def _held(played: Played) -> Array:
    """[game, round]: there was a Reckoning."""
    history = history_of(played)
    return history.by_round(history.kind == c.CONFRONTED) > 0


@once
def _confronted(played: Played) -> Array:
    history = history_of(played)
    return history.total(history.kind == c.CONFRONTED)


@once
def _paid(played: Played) -> Array:
    history = history_of(played)
    return history.total(history.moves(c.CONFRONT) & (history.what == a.PAY))


def _by_the_baron(played: Played, deeds: Callable[[Played], Array]) -> Array:
    return np.asarray((deeds(played) * barons_of(played)[:, None]).sum(axis=(1, 2)))


def _by_innocents(played: Played, deeds: Callable[[Played], Array]) -> Array:
    """While a Baron is hidden."""
    return np.asarray(
        (deeds(played) * ~barons_of(played)[:, None] * _hidden(played)[..., None]).sum(axis=(1, 2))
    )


@RECKONING.add("Baron confronted")
def baron_confronted(played: Played) -> Counts:
    return _by_the_baron(played, _confronted), (_held(played) & _hidden(played)).sum(axis=1)


@RECKONING.add("innocent confronted")
def innocent_confronted(played: Played) -> Counts:
    return _by_innocents(played, _confronted), (_held(played) & _hidden(played)).sum(axis=1)


@RECKONING.add("with no Baron dealt")
def false_alarms(played: Played) -> Counts:
    return _confronted(played).sum(axis=(1, 2)), _held(played).sum(axis=1) * ~barons_of(played).any(axis=1)


@RECKONING.add("Baron pays")
def baron_pays(played: Played) -> Counts:
    return _by_the_baron(played, _paid), _by_the_baron(played, _confronted)


@RECKONING.add("innocent pays")
def innocent_pays(played: Played) -> Counts:
    return _by_innocents(played, _paid), _by_innocents(played, _confronted)


# Detectability


def evidence(played: Played) -> dict[str, Array]:
    """What a `Detector` is fitted to."""
    return {"conduct": conduct(history_of(played)), "suspects": _suspects(played), "barons": barons_of(played)}


def detection_scores(seen: Columns) -> list[Metric]:
    by_round = partial(_detected, Detector.fitted(**seen))
    return [
        Score("auroc", "The Baron is detected", partial(_over_rounds, by_round), worst=1, **FRACTION),
        Metric("auroc_by_round", "The Baron is detected in round {}", by_round, over=_rounds, **FRACTION),
        KNOWN_BY_ROUND,
    ]


_evidence = once(evidence)


def _detected(detector: Detector, played: Played) -> Array:
    return detector.aurocs(**_evidence(played))


def _over_rounds(by_round: Callable[[Played], Array], played: Played) -> Array:
    return averaged(by_round(played), axis=1)


def _known(played: Played) -> Counts:
    history = history_of(played)
    reached = history.by_round(history.moves(c.ACTION)) > 0
    return ~_hidden(played), reached & barons_of(played).any(axis=1, keepdims=True)


def _rounds(table: Table) -> Iterable[str]:
    return map(str, range(1, int(table.rules[0]["setup_rounds"]) + 1))


def _own_seat_revealed(played: Played) -> Array:
    return _any_revealed(
        played, played.seating[:, : played.games.table.players] == played.lineup.index("baron")
    )


KNOWN_BY_ROUND = Metric("revealed_by_round", "The Baron is known in round {}", _known, over=_rounds)
# Of a Baron's bot that was dealt a Citizen's card.
AS_INNOCENT = [
    result("table_wins", "The table wins", partial(ended, c.TABLE_WON)),
    Score("revealed", "It is made to show its card", _own_seat_revealed),
    FORFEITS,
]
