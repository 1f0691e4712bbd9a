"""The match runner: many games between bots. Game k of a seed is the same deal whoever plays it."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.lineup import Lineup
from commonground.agents.rollout import Rollout, Watcher
from commonground.envs.core.chance import derived_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array, taken
from commonground.envs.core.replays import write_record
from commonground.envs.core.states import Games

CHUNK = 1024  # Games played at once. It is fixed, so that results do not depend on the workers.
MAX_GAMES = 10_000_000
_FAILURES_WITH_DETAIL = 5


@dataclass(frozen=True)
class Failure:
    """A game that a bot could not finish. The first few of a chunk carry the view and a replayable record."""

    number: int
    seed: int
    bot: str
    reason: str
    view: dict[str, Any] | None
    record: dict[str, Any] | None


@dataclass
class Played:
    """The finished games of a match, a row each, and those that a bot failed in."""

    games: Games
    numbers: Array  # Each game's place in the series, by which matches on one seed are paired.
    seeds: Array
    seating: Array  # [game, seat]: which of the lineup's bots sat there.
    failures: list[Failure]
    # If asked for: every event, secret ones too, game by game and in order, and the row of each.
    events: Array | None = None
    event_rows: Array | None = None

    def results(self) -> list[dict[str, Any]]:
        """What `env.result()` gives, for each game."""
        return [self.games.result(row) for row in range(len(self.games))]


@dataclass
class Measured:
    """Columns with a row for each finished game; "number" is always one of them."""

    columns: dict[str, Array]
    failures: list[Failure]

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]


def play_games(
    table: Table,
    lineup: Lineup,
    games: int,
    seed: int,
    *,
    first: int = 0,
    events: bool = False,
    watch: Watcher | None = None,
) -> Played:
    """Play games `first` to `first + games` of the seed's series, all in memory at once."""
    check_game_count(games)
    seeds = game_seeds(seed, games, first)
    batch = Games.dealt(table, seeds)
    seating = lineup.seating(batch.roles, seeds)
    rollout = Rollout(batch, lineup.load(derived_seed(seed, "bots", first)), seating, seeds)
    moves: list[tuple[Array, Array]] = []

    def keep_moves(batch: Games, turns: Turns, actions: Array) -> None:
        moves.append((turns.games.astype(np.int32), actions.astype(np.int16)))
        if watch is not None:
            watch(batch, turns, actions)

    moved, logs = np.arange(games), []
    while len(moved):
        if events:
            logs.append(batch.events(moved))
        moved = rollout.step(keep_moves)

    failures = []
    for count, (game, bot, reason, view) in enumerate(rollout.failed_moves):
        failure = Failure(first + game, int(seeds[game]), bot, reason, None, None)
        if count < _FAILURES_WITH_DETAIL:
            made = [move for rows, actions in moves for move in actions[rows == game].tolist()]
            failure = replace(failure, view=view, record=write_record(table, failure.seed, made, None))
        failures.append(failure)
    kept = np.setdiff1d(np.arange(games), [failed.game for failed in rollout.failed_moves])
    played = Played(Games(table, taken(batch.states, kept)), first + kept, seeds[kept], seating[kept], failures)
    if events:
        owners = np.concatenate([owner for _, owner in logs])
        order = np.argsort(owners, kind="stable")
        order = order[np.isin(owners[order], kept)]
        played.events = taken(np.concatenate([log for log, _ in logs], dtype=logs[0][0].dtype), order)
        played.event_rows = np.searchsorted(kept, owners[order])
    return played


def measure_games(
    table: Table,
    lineup: Lineup,
    games: int,
    seed: int,
    measure: Callable[[Played], Mapping[str, Array]],
    *,
    events: bool = False,
    executor: Executor | None = None,
    progress: Callable[[int], None] | None = None,
) -> Measured:
    """Play any number of games in flat memory, keeping only the columns that `measure` takes from each chunk.

    With an executor, the lineup and `measure` must pickle. `progress` is told each chunk's size.
    """
    check_game_count(games)
    job = partial(_measure_chunk, table, lineup, games, seed, measure, events)
    firsts = range(0, games, CHUNK)
    results: Iterator[Measured] = map(job, firsts) if executor is None else executor.map(job, firsts)
    chunks = []
    for chunk in results:
        chunks.append(chunk)
        if progress is not None:
            progress(len(chunk["number"]) + len(chunk.failures))
    columns = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0].columns}
    return Measured(columns, [failure for chunk in chunks for failure in chunk.failures])


def _measure_chunk(
    table: Table,
    lineup: Lineup,
    games: int,
    seed: int,
    measure: Callable[[Played], Mapping[str, Array]],
    events: bool,
    first: int,
) -> Measured:
    played = play_games(table, lineup, min(CHUNK, games - first), seed, first=first, events=events)
    # Copied, because a column that is a view would keep the chunk's states alive.
    columns = {name: np.array(column) for name, column in measure(played).items()}
    return Measured({"number": played.numbers, **columns}, played.failures)


def check_game_count(games: int) -> None:
    if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_GAMES:
        raise InputError(f"A match has 1 to {MAX_GAMES:,} games, not {games!r}.")
