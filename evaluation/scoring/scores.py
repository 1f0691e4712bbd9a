"""A score is a metric of one bot. A game that the bot fails in is its loss, so failing never pays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from commonground.agents.match import Dealt, Played
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.metrics import Count, Metric

FRACTION: dict[str, Any] = {"share": False, "least": 0, "most": 1}  # Such as an AUROC or a reward.


@dataclass(frozen=True)
class Score(Metric):
    """Only the deals that seat the bot count. Figures of conduct, which have no worst, are plain metrics."""

    worst: float | None = None  # What a game counts as if the bot stopped it. None leaves it out.
    best: float | None = None  # The same if another bot did, which could otherwise deny it a win.
    is_result: bool = False  # A game is then lost even if it was played on, with a move made for the bot.
    among: Callable[[Dealt], Array] | None = None  # Marks the deals that can have it.
    of_the_others: bool = False  # It is their score, and their failures count against it.
    by_seat: bool = False  # `count` is by [game, seat], and the score is its mean over the bot's seats.
    # Its scenario fills in these two.
    bot: int = 0  # Its place in the lineup.
    plays_itself: bool = False  # Then every failure is its own, or it could hand itself a win.

    def column(self, played: Played) -> Array:
        if not self.by_seat:
            return super().column(played)
        total, seats = over_seats(np.asarray(self.count(played)), self._seats(played.seating))
        return np.stack([total / np.maximum(seats, 1), seats > 0], axis=-1, dtype=np.float64)

    def by_deal(self, played: Played) -> Array:
        column, dealt, stopped = super().by_deal(played), played.dealt, ~played.finished
        failed = (dealt.failed & (self._seats(dealt.seating) | self.plays_itself)).any(axis=1)
        lost = failed & (stopped | self.is_result)
        for deals, count in ((stopped & ~failed, self.best), (lost, self.worst)):
            if count is not None:
                column[deals] = count, 1
        counted = (dealt.seating == self.bot).any(axis=1) & (self.among(dealt) if self.among else True)
        column[~counted] = 0
        return column

    def _seats(self, seating: Array) -> Array:
        own: Array = seating == self.bot
        return (seating != NOBODY) & ~own if self.of_the_others else own


def result(name: str, meaning: str, count: Count, worst: float = 0, **settings: Any) -> Score:
    """A score of winning, which is 0 or 1 in a game that either side fails in."""
    return Score(name, meaning, count, worst=worst, best=1 - worst, is_result=True, **settings)


def _wins(played: Played) -> Array:
    return played.games.wins


def _rewards(played: Played) -> Array:
    return played.games.rewards


def _nothing(played: Played) -> int:
    return 0


WINS = result("wins", "Its share of the wins", _wins, by_seat=True)
REWARD = Score("reward", "Its mean reward", _rewards, worst=0, is_result=True, by_seat=True, **FRACTION)
FORFEITS = result("forfeits", "Games that it lost by failing", _nothing, worst=1)
WALKOVERS = result("walkovers", "Games that it won because another bot stopped them", _nothing)
