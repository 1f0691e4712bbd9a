"""The rows of a panel's members as one row, whose intervals cover the spread among them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from commonground.evaluation.core.estimates import over_members
from commonground.evaluation.core.figures import Estimate


def pooled(members: Sequence[Any]) -> Any:
    """Of results with the same shape. Words are the first member's."""
    known = [each for each in members if each is not None]
    first = known[0] if known else None
    if isinstance(first, Estimate):
        return over_members(known)
    if isinstance(first, Mapping):
        return type(first)(**{key: pooled([each[key] for each in known]) for key in first})
    if isinstance(first, list):
        return [pooled(entries) for entries in zip(*known, strict=True)]
    return fmean(known) if isinstance(first, float) else first
