"""Two trials side by side, outcome by outcome, as plain JSON."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from commonground.evaluation.outcomes.outcome import Outcome
from commonground.evaluation.what_if.estimates import difference, level, verdict
from commonground.evaluation.what_if.trials import Tallies


def described(outcomes: Mapping[str, Outcome]) -> dict[str, dict[str, Any]]:
    keys = ("meaning", "share", "tolerance", "headline")
    return {name: {key: getattr(outcome, key) for key in keys} for name, outcome in outcomes.items()}


def contrast(
    outcomes: Mapping[str, Outcome], a: Tallies, b: Tallies, adapted: bool, contrasts: int = 1
) -> dict[str, dict[str, Any]]:
    """Each side's figure, B less A, and a verdict. Headline outcomes and details are allowed for apart."""
    family_sizes = Counter(outcome.headline for outcome in outcomes.values())
    unmeasured = [np.zeros_like(block) for block in next(iter(a.values()))]
    figures = {}
    for name, outcome in outcomes.items():
        before, after = a.get(name, unmeasured), b.get(name, unmeasured)
        figures[name] = {
            "a": level(before, adapted, outcome.share),
            "b": level(after, adapted, outcome.share),
            "difference": difference(before, after, adapted),
            "verdict": verdict(before, after, adapted, family_sizes[outcome.headline] * contrasts),
        }
    return figures
