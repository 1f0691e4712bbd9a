"""What the arena returns."""

from typing import Any

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.scoring.scorer import Scorecard


class Standing(Result):
    """One bot in one role, against one other in the remaining seats."""

    bot: str
    role: str
    against: str
    figures: dict[str, Estimate]
    forfeits: int  # Games that count as lost, because it failed to move in them.
    walkovers: int  # Games that count as won, because the other bot stopped them by failing.


class Difference(Result):
    """The first bot's figure less the second's, deal by deal."""

    role: str
    measure: str
    first: str
    second: str
    difference: Estimate
    more_games: int | None  # To tell them apart; 0 if these do, and None if there is no difference to go by.


class Standings(Scorecard):
    format: str = "commonground-arena"
    opponents: dict[str, str]  # The set's "name" and "hash".
    ruleset_hash: str
    options: dict[str, Any]
    games: int
    seed: int
    rows: list[Standing]
    differences: list[Difference]
    meetings: list[Standing]
