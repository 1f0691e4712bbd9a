"""What `fix` returns."""

from typing import Any

from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.edits import Edit
from commonground.evaluation.lab.side_effects import Effect
from commonground.evaluation.report import Document
from commonground.evaluation.study.results import Workload


class FixWorkload(Result):
    examining: Workload  # Of the box, and again of the patched one.
    candidate_games: int
    decisions: int  # For which a seed adapts to a promising patch,
    games: int  # and then plays at each table.


class ProblemOutcome(Result):
    """What a patch does to one problem."""

    key: str
    piece: str
    claim: str
    status: str  # "mended", "eased", "unchanged" or "worse".
    effect: Effect
    keys_: list[str]  # Of the edits that are for it.


class AimOutcome(Result):
    aim: str
    group: str
    players: int
    before: Estimate
    after: Estimate
    verdict: str  # "met" if its whole interval is inside the aim, "near" if some is, or else "missed".


class TriedPatch(Result):
    patch: dict[str, Any]
    edits: list[Edit]
    problems: list[ProblemOutcome]
    side_effects: list[Effect]


class Confirmed(Result):
    status: str  # "patched", "nothing wrong", "no cure" or "too short".
    patch: dict[str, Any]  # From key to new value. It is empty unless the status is "patched".
    patches: list[TriedPatch]  # From the smallest to the most complete, which is `patch`, or else came nearest.
    aims: list[AimOutcome]
    still_wrong: list[str]
    new_problems: list[str]  # Those of them that the box did not have.
    description: Description  # Of the figure that says whether the sides are in balance,
    balance: list[Effect]  # and that figure at every table size, and for every group at one.


class Fix(Confirmed, Document):
    format: str = "commonground-fix"
    version: int = 1
    game: str
    options: dict[str, Any]
    ruleset: RulesetFacts
    seed: int
    minutes: int | float
    speed: float = 1  # Of the machine, by which the minutes became the budget.
    budget: FixWorkload
    groups: list[str]
    seats: list[int]
    verdict: list[str]
    candidates: int
