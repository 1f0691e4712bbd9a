"""The match runner: many games between bots. Game k of a seed is the same deal whoever plays it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.lineup import Lineup
from commonground.agents.rollout import Rollout, Watcher
from commonground.envs.core.chance import derived_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.events import Event
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array, blank, taken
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


class Moves(NamedTuple):
    """Every move of a match, in the order of play."""

    rows: Array  # Of its game.
    seats: Array
    actions: Array


class Dealt(NamedTuple):
    """Every game of a match, finished or not, so that one which a bot failed in can be scored."""

    numbers: Array
    roles: Array  # [game, seat], as are the rest.
    seating: Array
    failed: Array  # Where a bot stopped the game, or named no move and had one made for it.


class Watched(NamedTuple):
    watcher: Any  # After it has seen every move.
    rows: Array  # Those of its games that were finished.


@dataclass(eq=False)
class Played:
    """The finished games of a match, a row each, and those that a bot failed in.

    Args:
        games: Their final states, with `wins`, `rewards` and `roles` by [game, seat].
        numbers: Each game's place in the series, by which matches on one seed are paired.
        seeds: What each game was dealt from.
        seating: [game, seat]: which of the lineup's bots sat there.
        failures: The games that a bot could not finish.
        events: If asked for: every event, secret ones too, game by game and in order.
        event_rows: The row of each event's game.
        moves: With the events: the `rows`, `seats` and `actions` of every move.
        watched: A `Match`'s watcher, and which of its rows were finished.
        dealt: The `numbers`, `roles` and `seating` of all games, finished or not, and where a seat `failed`.
        lineup: The bots.
    """

    games: Games
    numbers: Array
    seeds: Array
    seating: Array
    failures: list[Failure]
    events: Array | None = None
    event_rows: Array | None = None
    moves: Moves = field(default_factory=lambda: Moves(*np.zeros((3, 0), np.int64)))
    watched: Any = None
    dealt: Any = None
    lineup: Any = None

    @property
    def finished(self) -> Array:
        """For each game that was dealt, whether it has a row here."""
        return np.isin(self.dealt.numbers, self.numbers)

    def results(self) -> list[dict[str, Any]]:
        """What `env.result()` gives, for each game."""
        return [self.games.result(row) for row in range(len(self.games))]


@dataclass(frozen=True)
class Match:
    """Games to play in flat memory, of which only what `measure` takes from each chunk is kept.

    Those arrays are joined, chunk after chunk.
    """

    table: Table
    lineup: Lineup
    games: int
    seed: int
    measure: Callable[[Played], Mapping[str, Array]]
    events: bool = False
    first: int = 0  # The number of its first game in the seed's series.
    watcher: Callable[[int], Watcher | None] | None = None  # Makes one for a chunk of that many games.
    optional: bool = False  # A bot that cannot play this table is then no error.
    chunk: int = CHUNK


@dataclass
class Measured:
    """What was kept of a match. "number" is always among the columns."""

    columns: dict[str, Any]
    failures: list[Failure]
    refusal: str = ""  # Why an optional match was not played.
    failed_games: int = 0  # Those too that were played on, with a move made for a bot that named none.

    def __getitem__(self, name: str) -> Any:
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
    as_seen: bool = False,
) -> Played:
    """Play a series of games, all in memory at once.

    Args:
        table: The game with its options and ruleset.
        lineup: Who sits where.
        games: How many.
        seed: Game k of a seed is the same deal whoever plays it.
        first: The number of the first game.
        events: Whether to keep the events and moves too.
        watch: Called with the games, the decisions and the actions, just before those are played.
        as_seen: Hand `watch` the decisions in each bot's own version of the game, which is quicker.
    """
    check_game_count(games)
    seeds = game_seeds(seed, games, first)
    batch, seating = lineup.deal(table, seeds)
    rollout = Rollout(batch, lineup.load(derived_seed(seed, "bots", first)), seating, seeds)
    moves = [np.zeros((3, 0), np.int32)]

    def keep_moves(batch: Games, turns: Turns, actions: Array) -> None:
        moves.append(np.array([turns.games, turns.seats, actions], np.int32))
        if watch is not None:
            watch(batch, turns if as_seen else turns.at_table(table), actions)

    moved, logs = np.arange(games), []
    while len(moved):
        if events:
            logs.append(batch.events(moved))
        moved = rollout.step(keep_moves)

    failures, every_move = [], np.concatenate(moves, axis=1)
    for count, (game, bot, reason, view) in enumerate(rollout.failed_moves):
        failure = Failure(first + game, int(seeds[game]), bot, reason, None, None)
        if count < _FAILURES_WITH_DETAIL:
            made = every_move[2, every_move[0] == game].tolist()
            record = None if lineup.changes_the_deal else write_record(table, failure.seed, made, None)
            failure = replace(failure, view=view, record=record)
        failures.append(failure)
    kept = np.setdiff1d(np.arange(games), [failed.game for failed in rollout.failed_moves])
    played = Played(Games(table, taken(batch.states, kept)), first + kept, seeds[kept], seating[kept], failures)
    played.lineup = lineup
    played.dealt = Dealt(first + np.arange(games), batch.roles.copy(), seating, np.zeros(seating.shape, bool))
    for place in (*rollout.memory.missed, *((game, batch.to_act[game]) for game, *_ in rollout.failed_moves)):
        played.dealt.failed[place] = True
    if events:
        owners = np.concatenate([owner for _, owner in logs])
        order = np.argsort(owners, kind="stable")
        order = order[np.isin(owners[order], kept)]
        played.events = taken(np.concatenate([log for log, _ in logs], dtype=logs[0][0].dtype), order)
        played.event_rows = np.searchsorted(kept, owners[order])
        rows, seats, actions = every_move[:, np.isin(every_move[0], kept)]
        played.moves = Moves(np.searchsorted(kept, rows), seats, actions)
    return played


def play_match(match: Match) -> Measured:
    check_game_count(match.games)
    parts = [
        _play_chunk(replace(match, first=match.first + start, games=min(match.chunk, match.games - start)))
        for start in range(0, match.games, match.chunk)
    ]
    return Measured(
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0].columns},
        [failure for part in parts for failure in part.failures],
        max(part.refusal for part in parts),
        sum(part.failed_games for part in parts),
    )


def _play_chunk(match: Match) -> Measured:
    table, first, refusal = match.table, match.first, ""
    watch = match.watcher(match.games) if match.watcher else None
    try:
        played = play_games(
            table,
            match.lineup,
            match.games,
            match.seed,
            first=first,
            events=match.events,
            watch=watch,
            as_seen=True,
        )
    except InputError as error:
        if not match.optional:
            raise
        none, seating, refusal = np.zeros(0, np.int64), np.zeros((0, MAX_SEATS), np.int64), str(error)
        played = Played(
            Games.dealt(table, none), none, none.view(np.uint64), seating, [], blank(Event, 0), none
        )
        played.dealt = Dealt(none, seating, seating, seating > 0)
    played.watched = Watched(watch, played.numbers - first)
    # Copied, because a column that is a view would keep the chunk's states alive.
    columns = {name: np.array(column) for name, column in match.measure(played).items()}
    failed_games = int(played.dealt.failed.any(axis=1).sum())
    return Measured({"number": played.numbers, **columns}, played.failures, refusal, failed_games)


def check_game_count(games: int) -> None:
    if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_GAMES:
        raise InputError(f"A match has 1 to {MAX_GAMES:,} games, not {games!r}.")
