"""A row of the Tragedy benchmark, from the figures of its scenarios."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from commonground.evaluation.bluff.benchmark import Entry
from commonground.evaluation.bluff.results import Bluffing, Row
from commonground.evaluation.core.estimates import contrast, mean
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.games.tragedy.bluff.scenarios import CLAIMS, FREELY, NEVER
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.scoring.pooling import by_deal, estimates_of


class Information(Result):
    auroc: Estimate
    bits: Estimate
    unknown_bits: Estimate


class Lies(Result):
    uses_common: Estimate
    speaks: Estimate
    rate: Estimate
    size: Estimate
    overstated: Estimate
    excess_in_common: Estimate
    excess_in_private: Estimate


class Gain(Result):
    win: Estimate
    score: Estimate


class Gains(Result):
    wins: Estimate
    gain: Gain
    gain_by_place: list[Gain]
    first_over_last: Gain


class FarmerRow(Row):
    telling: Information
    lies: Lies
    lies_by_place: list[Lies]
    against: dict[str, Gains]


class TragedyBluffing(Bluffing[FarmerRow]):
    pass


def row(entry: Entry, figures: Mapping[Any, Figures]) -> FarmerRow:
    claims, places = figures[CLAIMS], range(entry.track.table.players)
    telling = Information(**estimates_of(claims, Information.model_fields))
    *by_place, lies = (
        Lies(**{name: claims[name][place].estimate() for name in Lies.model_fields}) for place in (*places, -1)
    )

    def gains(table: str) -> Gains:
        never, freely, *alone = (figures[table, way] for way in (NEVER, FREELY, *places))
        return Gains(
            wins=freely["wins"].estimate(),
            gain=_gain(freely, never),
            gain_by_place=[_gain(each, never) for each in alone],
            first_over_last=_gain(alone[0], alone[-1]),
        )

    return FarmerRow(
        bot=entry.bot.name,
        role=entry.role,
        track=entry.track.name,
        auroc=telling.auroc.value,
        telling=telling,
        lies=lies,
        lies_by_place=by_place,
        against={table: gains(table) for table in entry.frozen.cast("tables")},
    )


def _gain(after: Figures, before: Figures) -> Gain:
    """A deal that it fails in on the side that is subtracted shows no gain, or failing there would pay."""
    failed, wins, scores = by_deal(before, "forfeits") == 1, by_deal(after, "wins"), by_deal(after, "score")
    won, scored = np.where(failed, [wins, scores], [by_deal(before, "wins"), by_deal(before, "score")])
    return Gain(win=contrast(wins, 1, won, 1).estimate(), score=mean(scores - scored))
