"""Which matches the Tragedy benchmark plays, and the rows that it makes of them."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.evaluation.bluff.matches import Columns, Contest, Job, Track
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.results import Row
from commonground.evaluation.core.estimates import mean, mean_share, means, ratio, share_gain
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.games.tragedy.bluff.claims import play_claims
from commonground.evaluation.games.tragedy.bluff.gains import play_gains

TRAINED, TRICKSTER = "trained", "trickster"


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


def tracks(opponents: Opponents, ruleset: Any, options: Mapping[str, Any]) -> list[Track]:
    """The common's two printed limits, or the one that the `limit` option picks."""
    chosen = []
    for limit in ("game", "round"):
        table = opponents.table(ruleset, **{"limit": limit, **options})
        if not table.options.talk or table.players < 2:
            raise InputError("Bluffing needs someone to talk to: leave talk on, with two seats or more.")
        if table.options.limit == limit:
            chosen.append(Track(limit, f"{limit}_limit" + "_variant" * opponents.is_variant(table), table))
    return chosen


def score(
    contest: Contest, options: Mapping[str, Any], executor: Executor, progress: Callable[[int, int], None]
) -> tuple[list[FarmerRow], list[Any]]:
    entrants, tables = list(contest.entrants.values()) or contest.ours("speakers"), contest.ours("tables")
    jobs: dict[tuple[str, ...], Job] = {}
    for track in contest.tracks:
        for name, bot in entrants:
            size = contest.games, contest.seed
            jobs[track.key, name] = partial(
                play_claims, track.table, bot, contest.opponents.bot(TRAINED), *size
            )
            for table, others in tables:
                jobs[track.key, name, table] = partial(play_gains, track.table, bot, others, *size)
    results = contest.play(jobs, executor, progress)
    rows = [
        _row(
            name,
            track,
            results[track.key, name],
            {table: _gains(results[track.key, name, table]) for table, _ in tables},
        )
        for track in contest.tracks
        for name, _ in entrants
    ]
    return rows, []


def _row(bot: str, track: Track, match: Columns, against: dict[str, Gains]) -> FarmerRow:
    counts = {name: column for name, column in match.items() if column.ndim == 2}
    told = Information(
        auroc=mean_share(match["auroc"]), bits=mean(match["bits"]), unknown_bits=mean(match["unknown_bits"])
    )
    places = range(match["turns"].shape[1])
    return FarmerRow(
        bot=bot,
        role="farmer",
        track=track.name,
        auroc=told.auroc.value,
        telling=told,
        lies=_lies({name: column.sum(axis=1) for name, column in counts.items()}),
        lies_by_place=[_lies({name: column[:, place] for name, column in counts.items()}) for place in places],
        against=against,
    )


def _lies(counts: Columns) -> Lies:
    return Lies(
        uses_common=ratio(counts["common"], counts["turns"]),
        speaks=ratio(counts["claims"], counts["turns"]),
        rate=ratio(counts["lies"], counts["claims"]),
        size=means(counts["size"], counts["lies"]).estimate(),
        overstated=ratio(counts["overstated"], counts["lies"]),
        excess_in_common=means(counts["common_excess"], counts["common_lies"]).estimate(),
        excess_in_private=means(counts["private_excess"], counts["lies"] - counts["common_lies"]).estimate(),
    )


def _gains(match: Columns) -> Gains:
    def gain(way: int, over: int = 0) -> Gain:
        """A deal that it fails in on the side that is subtracted shows no gain, or failing there would pay."""
        wins, scores, failed = match["win"].T, match["score"].T, match["lost"][:, over] == 1
        won, scored = (np.where(failed, each[way], each[over]) for each in (wins, scores))
        return Gain(win=share_gain(wins[way], won), score=mean(scores[way] - scored))

    by_place = [gain(way) for way in range(2, match["win"].shape[1])]
    return Gains(
        wins=mean_share(match["win"][:, 1]), gain=gain(1), gain_by_place=by_place, first_over_last=gain(2, -1)
    )
