"""Figures over several scenarios, which share their deals, and over the members of a panel."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from commonground.envs.core.records import Array
from commonground.evaluation.core.estimates import over_members, sums_of
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.lab.measuring import Figures


def by_deal(figures: Figures, name: str) -> Array:
    """A scenario's score in each deal, and NaN where it has none."""
    counts, chances = figures.deals(name)[0].astype(np.float64).T
    return np.divide(counts, chances, out=np.full(len(counts), np.nan), where=chances > 0)


def together(scenarios: Sequence[Figures], name: str) -> Estimate:
    """All their counts over all their chances. A deal is the unit, however many of them played it."""
    column = np.array([each.deals(name)[0] for each in scenarios], np.float64).sum(axis=0)
    return scenarios[0].metric(name).figure(sums_of(column)[None]).estimate()


def estimates_of(figures: Figures, names: Iterable[str]) -> dict[str, Estimate]:
    return {name: figures[name].estimate() for name in names}


def averaged(values: Any, axis: int = 0) -> Array:
    """The mean of the figures that exist, and NaN where none does."""
    known = ~np.isnan(values := np.asarray(values, np.float64))
    with np.errstate(invalid="ignore"):
        means: Array = np.where(known, values, 0).sum(axis=axis) / known.sum(axis=axis)
    return means


def pooled(members: Sequence[Any]) -> Any:
    """Members' results of the same shape as one, whose intervals cover their spread. Words are the first's."""
    known = [each for each in members if each is not None]
    first = known[0] if known else None
    if len(members) == 1:
        return first
    if isinstance(first, Estimate):
        return over_members(known)
    if isinstance(first, Mapping):
        return type(first)(**{key: pooled([each[key] for each in known]) for key in first})
    if isinstance(first, list):
        return [pooled(entries) for entries in zip(*known, strict=True)]
    return fmean(known) if isinstance(first, float) else first
