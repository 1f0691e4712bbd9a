"""Which group of bots some people's games are most like, by the likelihood of their mean figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from commonground.envs.core.records import Array
from commonground.evaluation.core.result import Result

_SURE, _LIKELY = 0.95, 0.7
_UNLIKE = 0.001  # People's games are like no group's if the bots' would be so far out less often than this.
_RIDGE = 0.02  # Some figures are nearly each other's opposites, or all but constant among the bots.

# For each table: people's figures by [game, measure], and each member's alike. NaN is a figure not noted.
Evidence = Sequence[tuple[Array, Sequence[Array]]]


class Likeness(Result):
    group: str
    chances: dict[str, float]  # That they are each group, if they are one of them.
    fits: bool  # Whether bots of the likeliest might have played so.

    @property
    def words(self) -> str:
        (_, chance), (second, other), *_ = sorted(self.chances.items(), key=lambda each: -each[1])
        if not self.fits:
            return f"Your players are like none of our groups. The nearest is {self.group}."
        sure = (
            "That is clear"
            if chance >= _SURE
            else "That is likely"
            if chance >= _LIKELY
            else "More games would tell"
        )
        return (
            f"Your players are most like the {self.group} group. {sure}: "
            f"it has a chance of {min(chance, 0.99):.0%}, and {second} has {other:.0%}."
        )


def likeness(by_group: Mapping[str, Evidence]) -> Likeness | None:
    """None if no figure was both noted and measured."""
    gaps = {group: _gap(evidence) for group, evidence in by_group.items()}
    spread = np.max([np.diag(covariance) for _, covariance in gaps.values()], axis=0)
    if not (used := spread > 0).any():
        return None
    distances, logs = {}, {}
    for group, (gap, covariance) in gaps.items():
        covariance = (covariance + _RIDGE * np.diag(spread))[np.ix_(used, used)]
        # Figures that were noted in different games can leave it short of positive definite.
        sizes, axes = np.linalg.eigh(covariance / np.sqrt(np.outer(spread[used], spread[used])))
        sizes = sizes.clip(_RIDGE)
        distances[group] = float(((gap[used] / np.sqrt(spread[used]) @ axes) ** 2 / sizes).sum())
        logs[group] = -(distances[group] + np.log(sizes).sum()) / 2
    chances = dict(zip(logs, special.softmax(list(logs.values())).tolist(), strict=True))
    best = max(chances, key=chances.__getitem__)
    return Likeness(
        group=best, chances=chances, fits=bool(special.chdtrc(used.sum(), distances[best]) > _UNLIKE)
    )


def _gap(evidence: Evidence) -> tuple[Array, Array]:
    """People's totals less the bots', and their covariance: from the deals, and from the luck of training."""
    totals, expected, covariance = 0, 0, 0
    for people, members in evidence:
        bots = np.concatenate(members)
        had = ~np.isnan(bots)
        noted, mean = ~np.isnan(people) & had.any(axis=0), _mean(bots, 0)
        centred, pairs = np.where(had, bots - mean, 0), noted.T.astype(float) @ noted
        covariance += centred.T @ centred / np.maximum(had.T.astype(float) @ had, 1) * pairs
        totals += np.where(noted, people, 0).sum(axis=0)
        expected += noted.sum(axis=0) * np.array([_mean(each, mean) for each in members])
    by_member = np.asarray(expected)
    return totals - by_member.mean(axis=0), covariance + np.cov(by_member.T, ddof=int(len(by_member) > 1))


def _mean(values: Array, otherwise: Array | float) -> Array:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), otherwise)
