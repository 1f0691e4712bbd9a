"""Strength, balance, what-ifs and bluffing. Each plays, measures, judges and tells, in that order."""

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Metric, metric

__all__ = [
    "Estimate",
    "Metric",
    "balance",
    "bluff",
    "datasets",
    "fix",
    "metric",
    "playtests",
    "strength",
    "study",
    "what_if",
]
