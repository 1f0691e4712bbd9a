"""What a study returns."""

from typing import Any

from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.report import Document
from commonground.evaluation.scoring.exploiters import BestAttempt


class Workload(Result):
    """For each seed."""

    decisions: int
    exploiter_decisions: int
    exploiter_games: int
    games: int


class StudyFinding(Result):
    key: str
    status: str  # "firm" or "unsettled".
    value: float
    low: float
    high: float
    by_seed: list[float | None]
    games: int
    claim: str
    evidence: str
    advice: str
    side: str  # "below" or "above" its mark, or "within" its marks.
    mark: float  # The nearest.
    margin: float  # How far the value is on the claim's side of it.
    settle: str  # What it would take; empty if it is firm.
    outcome: str
    subject: str
    gap: bool
    correlation: bool


class Seed(Result):
    name: str
    start: str  # A member of the panel, or "scratch".
    metrics: dict[str, Estimate]
    exploiters: dict[str, BestAttempt]  # By role.


class Study(Document):
    format: str = "commonground-study-report"
    version: int = 1
    game: str
    options: dict[str, Any]
    ruleset: RulesetFacts
    seed: int
    minutes: int | float
    budget: Workload
    seeds: list[Seed]
    metrics: dict[str, Estimate]
    exploiter_reach: float  # How far better play might move a share. A firm finding's margin is larger.
    checked: int
    findings: list[StudyFinding]
    sections: dict[str, Any]  # The figures behind each of the page's.
