"""What each kind of what-if returns."""

from typing import Any

from pydantic import Field

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.core.result import Result
from commonground.evaluation.report import Document
from commonground.evaluation.report.failures import SavedFailure

Values = dict[str, Any]  # Options and rule values, by key.


class Basis(Result):
    """What a result rests on."""

    game: str
    options: dict[str, Any]
    ruleset: str
    weights: str | None
    bots: str
    games: int
    decisions: int
    repeats: int
    seed: int
    panel: list[str]
    changed_rules: dict[str, Any]
    bots_trained_on: str | None
    unfinished: int  # Settings with no figures: they were never played, and the run's bots are gone.
    failed_games: int
    failures: list[SavedFailure]
    models: dict[str, Any]


class WhatIf(Document):
    format: str
    version: int = 1
    basis: Basis
    outcomes: dict[str, Description]


class Change(Result):
    a: Estimate
    b: Estimate
    difference: Estimate
    verdict: str  # "clear" allows for the number of comparisons, "possible" does not; else "none".
    by_seed: list[float | None] = Field(default_factory=list)
    deals_alone: Estimate = Estimate()  # The difference, without the luck of training.
    drift: float | None = None  # How far the difference moved in the later half of the training.
    settled: bool = True  # False if every member's was still moving the same way.


class Stages(Result):
    """The change in each outcome, before the bots adapt and after."""

    frozen: dict[str, Change]
    adapted: dict[str, Change] | None = None

    @property
    def measured(self) -> dict[str, dict[str, Change]]:
        return {"frozen": self.frozen} | ({"adapted": self.adapted} if self.adapted else {})

    @property
    def best(self) -> dict[str, Change]:
        return self.adapted or self.frozen


class Side(Result):
    options: dict[str, Any]
    ruleset: str
    variant: bool


class Difference(Result):
    """None where a side has no such card or asset."""

    key: str
    a: Any
    b: Any


class Comparison(Stages, WhatIf):
    format: str = "commonground-comparison"
    a: Side
    b: Side
    differences: list[Difference]


class Cost(Stages):
    forbid: str
    actions: list[str]


class Restriction(WhatIf):
    format: str = "commonground-restriction"
    variant: bool
    role: str
    restrictions: list[Cost]


class Cell(Result):
    values_: Values
    variant: bool
    figures: dict[str, Estimate]
    moving: list[str]  # Those that had not settled.


class Sweep(WhatIf):
    format: str = "commonground-sweep"
    vary: dict[str, list[Any]]
    today: Values  # What each key is before it is varied.
    shown: list[str]
    cells: list[Cell]


class Reached(Result):
    outcome: str
    aim: str | list[float]
    figure: Estimate
    verdict: str


class Tried(Result):
    values_: Values
    reached: dict[str, float]
    loss: float


class Tuning(WhatIf):
    format: str = "commonground-tuning"
    vary: dict[str, list[Any]]
    today: Values
    values_: Values
    differences: list[Difference]
    options: dict[str, Any]
    ruleset: dict[str, Any]
    variant: bool
    targets: list[Reached]
    confirmed: dict[str, Estimate]
    moving: list[str]  # Those of them that had not settled.
    sizes: dict[str, dict[str, Estimate]]  # The same at each other table size.
    trials: list[Tried]
