"""Plays a report's matches, all through one executor, and keeps only their sums."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import CHUNK, Failure, Played, play_games
from commonground.envs.core.errors import InputError
from commonground.envs.core.events import Event
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array, blank
from commonground.envs.core.states import Games
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.report.failures import MOST_FAILURES_KEPT


class Chunk(NamedTuple):
    """What a worker sends back."""

    games: int
    sums: dict[str, Any]
    rows: list[dict[str, Array]]
    failures: list[Failure]
    refusal: str


@dataclass(eq=False)
class Match:
    """Games to play and, once they are played, what was kept of them."""

    table: Table
    lineup: Lineup
    wanted: int
    aside: bool = False  # Only for comparison, so a bot that cannot play this table is no error.
    in_detail: bool = False
    with_rows: bool = False
    games: int = 0  # Those that were finished.
    sums: dict[str, Any] = field(default_factory=dict)
    rows: list[dict[str, Array]] = field(default_factory=list)  # The per-game table, chunk by chunk.
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)  # The first few.
    refusal: str = ""

    def __getitem__(self, name: str) -> Any:
        return self.sums[name]

    def add(self, chunk: Chunk) -> None:
        self.games += chunk.games
        self.failed += len(chunk.failures)
        self.sums = {name: self[name] + sums if self.sums else sums for name, sums in chunk.sums.items()}
        self.rows += chunk.rows
        self.failures = (self.failures + chunk.failures)[:MOST_FAILURES_KEPT]
        self.refusal = self.refusal or chunk.refusal

    def unplayed(self) -> "Match":
        return Match(self.table, self.lineup, self.wanted, self.aside, self.in_detail, self.with_rows)


def play_matches(
    matches: Sequence[Match], seed: int, executor: Executor, progress: Callable[[int], None]
) -> None:
    """Chunks are added in their own order, so that the sums do not depend on the workers."""
    chunks = [(match, first) for match in matches for first in range(0, match.wanted, CHUNK)]
    blanks, firsts = [match.unplayed() for match, _ in chunks], [first for _, first in chunks]
    played = executor.map(partial(_play_chunk, seed), blanks, firsts)
    for (match, first), chunk in zip(chunks, played, strict=True):
        match.add(chunk)
        progress(min(CHUNK, match.wanted - first))


def _play_chunk(seed: int, match: Match, first: int) -> Chunk:
    analysis, count, refusal = analysis_for(match.table), min(CHUNK, match.wanted - first), ""
    watch = analysis.watcher(count) if match.in_detail else None
    events = match.in_detail or analysis.outcomes_need_events
    try:
        played = play_games(match.table, match.lineup, count, seed, first=first, events=events, watch=watch)
    except InputError as error:
        if not match.aside:
            raise
        played, refusal = _no_games(match.table), str(error)
    sums = analysis.outcomes(played) | analysis.common_outcomes(played, match.lineup)
    if match.in_detail:
        sums |= analysis.details(played, watch, played.numbers - first)
    # Copied, because a column that is a view would keep the chunk's states alive.
    rows = [{name: column.copy() for name, column in analysis.rows(played).items()}] if match.with_rows else []
    return Chunk(len(played.games), sums, rows, played.failures, refusal)


def _no_games(table: Table) -> Played:
    none, seating = np.zeros(0, np.int64), np.zeros((0, MAX_SEATS), np.int64)
    return Played(Games.dealt(table, none), none, none.astype(np.uint64), seating, [], blank(Event, 0), none)
