"""What a study returns."""

from typing import Any

from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.core.shifts import Shift
from commonground.evaluation.lab.edits import Edit
from commonground.evaluation.lab.side_effects import Effect
from commonground.evaluation.report import Document
from commonground.evaluation.scoring.exploiters import BestAttempt


class Workload(Result):
    """For each seed. A study that an earlier release began has no trials, checkpoint or other groups."""

    decisions: int
    exploiter_decisions: int
    exploiter_games: int
    games: int  # For each group.
    trial_decisions: int = 0
    trial_games: int = 0
    screening_games: int = 0  # For each candidate, over all seeds.


class Tested(Result):
    """What a probe showed of one finding."""

    kind: str  # "control", "pursuit" or "restriction".
    verdict: (
        str  # "goes", "stays" or "moving"; "out of reach", "not worth it" or "overlooked"; "costs" or "free".
    )
    passed: bool
    words: str
    shift: Shift  # Of the finding's figure under a control, and otherwise of what the one seat gets.
    achieved: Estimate | None = None  # How often the paid seat did it.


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
    piece: str  # One problem is all that is wrong with one piece.
    group: str  # Whose figures these are.
    groups: list[str]  # For whom it is firm.
    failed: str  # The first test that it fails, such as "agreement" or "settled"; empty if it is firm.
    drift: float | None  # How far it moved in the later half of the training.
    severity: float  # By which problems are ranked.
    test: Tested | None = None


class Remedy(Result):
    """A change that was tried with adapted bots."""

    edit: Edit
    effect: Effect  # On the problem's own figure.
    helped: bool
    settled: bool
    side_effects: list[Effect]
    command: str = ""  # Repeats it.


class Problem(Result):
    key: str  # Of its worst finding.
    claim: str
    evidence: str
    remedy: Remedy | None  # None where no rule value is known to bear on it.


class Seed(Result):
    name: str
    start: str  # A member of the panel, or "scratch".
    metrics: dict[str, Estimate]
    exploiters: dict[str, BestAttempt]  # By role.


class Study(Document):
    format: str = "commonground-study-report"
    version: int = 2
    game: str
    options: dict[str, Any]
    ruleset: RulesetFacts
    seed: int
    minutes: int | float
    speed: float = 1  # Of the machine, by which the minutes became the budget.
    budget: Workload
    verdict: list[str]
    groups: dict[str, dict[str, Estimate]]
    problems: list[Problem]  # The worst three.
    typical_game: list[str]
    seeds: list[Seed]
    metrics: dict[str, Estimate]
    exploiter_reach: float  # How far better play might move a share. A firm finding's margin is larger.
    checked: int
    findings: list[StudyFinding]
    sections: dict[str, Any]  # The figures behind each of the page's.
