"""Which matches the Tragedy benchmark plays, and the rows that it makes of them."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.tragedy.claims import play_claims
from commonground.evaluation.bluff.tragedy.gains import play_gains
from commonground.evaluation.bluff.trial import Columns, Job, Track, Trial, mean, mean_of_each, ratio, share

TRAINED, TRICKSTER = "trained", "trickster"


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
    trial: Trial, options: Mapping[str, Any], executor: Executor, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    entrants, tables = list(trial.entrants.values()) or trial.ours("speakers"), trial.ours("tables")
    jobs: dict[tuple[str, ...], Job] = {}
    for track in trial.tracks:
        for name, bot in entrants:
            size = trial.games, trial.seed
            jobs[track.key, name] = partial(play_claims, track.table, bot, trial.opponents.bot(TRAINED), *size)
            for table, others in tables:
                jobs[track.key, name, table] = partial(play_gains, track.table, bot, others, *size)
    results = trial.play(jobs, executor, progress)
    rows = [
        {"bot": name, "role": "farmer", "track": track.name}
        | _claims(results[track.key, name])
        | {"against": {table: _gains(results[track.key, name, table]) for table, _ in tables}}
        for track in trial.tracks
        for name, _ in entrants
    ]
    return {"rows": rows, "studies": []}


def _claims(match: Columns) -> dict[str, Any]:
    counts = {name: column for name, column in match.items() if column.ndim == 2}
    telling = {"auroc": share(match["auroc"])} | {name: mean(match[name]) for name in ("bits", "unknown_bits")}
    return {
        "auroc": telling["auroc"]["value"],
        "telling": telling,
        "lies": _lies({name: column.sum(axis=1) for name, column in counts.items()}),
        "lies_by_place": [
            _lies({name: column[:, place] for name, column in counts.items()})
            for place in range(match["turns"].shape[1])
        ],
    }


def _lies(counts: Columns) -> dict[str, Any]:
    return {
        "uses_common": ratio(counts["common"], counts["turns"]),
        "speaks": ratio(counts["claims"], counts["turns"]),
        "rate": ratio(counts["lies"], counts["claims"]),
        "size": mean_of_each(counts["size"], counts["lies"]),
        "overstated": ratio(counts["overstated"], counts["lies"]),
        "excess_in_common": mean_of_each(counts["common_excess"], counts["common_lies"]),
        "excess_in_private": mean_of_each(counts["private_excess"], counts["lies"] - counts["common_lies"]),
    }


def _gains(match: Columns) -> dict[str, Any]:
    def gain(way: int, over: int = 0) -> dict[str, Any]:
        return {name: mean(match[name][:, way] - match[name][:, over]) for name in ("win", "score")}

    return {
        "wins": share(match["win"][:, 1]),
        "gain": gain(1),
        "gain_by_place": [gain(way) for way in range(2, match["win"].shape[1])],
        "first_over_last": gain(2, -1),
    }
