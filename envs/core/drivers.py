"""The compiled loops over games, written once and specialised to each game's kernels.

A game's state record has `public` (with `setup`, and `to_act`, which is NOBODY once the game is over),
`private` (one a seat, with `role`), `hidden`, `log` and `rewards`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from commonground.envs.core.intrinsics import CACHE_LINE, fetch_add, prefetch
from commonground.envs.core.kernel import kernel, specialised
from commonground.envs.core.layout import Layout
from commonground.envs.core.records import NOBODY, Array, Record, blank, busy_bytes

SHARE = 16  # Games that a thread takes at a time.
PATIENCE = 30_000  # Looks at a count before giving up: about 0.1 ms.
# A batch step's tally of games: taken by a thread, played, and followed by the next step.
TAKEN, PLAYED, FOLLOWED = range(3)


@dataclass(frozen=True)
class Engine:
    """One game's kernels. `legal` and `observe` are never handed more than their seat may know."""

    state: type[Record]
    layout: Layout
    deal: Callable[[Any, Any, np.uint64], None]  # (rules, blank state with its setup, seed)
    play: Callable[[Any, Any, int], None]  # (rules, state, a legal action)
    legal: Callable[[Any, Any, Any, int, Array], None]  # (rules, public, private, seat to act, blank mask)
    observe: Callable[[Any, Any, Any, int, Any], None]  # (rules, public, private, seat, blank observation)
    # (rules, state holding only what `seat` knows, seat, who has the second role or NOBODY, seed)
    imagine: Callable[[Any, Any, int, int, np.uint64], None]


class Drivers(NamedTuple):
    start: Callable[..., None]
    look: Callable[..., None]
    show: Callable[..., None]
    advance: Callable[..., None]
    step_one: Callable[..., tuple[int, int]]
    step_batch: Callable[..., bool]
    fill_in: Callable[..., None]


# Bound for each game by `drivers_for`.
deal: Any = None
play: Any = None
legal: Any = None
observe: Any = None
imagine: Any = None
see: Any = None
restart: Any = None
BLANK_STATE: Any = None
BLANK_OBSERVATION: Any = None
BUSY_LINES: Any = (
    None  # Offsets of the cache lines of a state that a step usually reads, up to its first events.
)


def drivers_for(engine: Engine) -> Drivers:
    bound: dict[str, Any] = {
        name: getattr(engine, name) for name in ("play", "deal", "legal", "observe", "imagine")
    }
    bound |= {"BLANK_STATE": blank(engine.state), "BLANK_OBSERVATION": blank(engine.layout.record)}
    busy = busy_bytes(engine.state)[: bound["BLANK_STATE"].dtype.fields["log"][1] + CACHE_LINE]
    bound["BUSY_LINES"] = np.unique(np.flatnonzero(busy) // CACHE_LINE) * CACHE_LINE + CACHE_LINE // 2
    bound |= {"see": specialised(_see, **bound), "restart": specialised(_restart, **bound)}
    loops: list[Any] = [_start, _look, _show, _advance, _step_one, _step_batch, _fill_in]
    return Drivers(*(specialised(loop, **bound) for loop in loops))


def _see(rules: Any, public: Any, private: Any, seat: int, observations: Array, masks: Array, row: int) -> None:
    observations[row] = BLANK_OBSERVATION[0]
    observe(rules, public, private, seat, observations[row])
    mask = masks[row]
    for action in range(len(mask)):
        mask[action] = 0
    if seat == public.to_act:
        legal(rules, public, private, seat, mask)


def _restart(rules: Any, states: Array, game: int, setup: Any, seed: np.uint64) -> None:
    states[game] = BLANK_STATE[0]
    states[game].public.setup = setup
    deal(rules, states[game], seed)


def _start(rules: Array, states: Array, setups: Array, seeds: Array) -> None:
    for game in range(len(states)):
        restart(rules[0], states, game, setups[game], seeds[game])


def _look(rules: Array, public: Array, private: Array, seats: Array, observations: Array, masks: Array) -> None:
    for row in range(len(seats)):
        see(rules[0], public[row], private[row], seats[row], observations, masks, row)


def _show(rules: Array, states: Array, games: Array, seats: Array, observations: Array, masks: Array) -> None:
    for row in range(len(games)):
        state, seat = states[games[row]], seats[row]
        see(rules[0], state.public, state.private[seat], seat, observations, masks, row)


def _advance(rules: Array, states: Array, games: Array, actions: Array) -> None:
    for row in range(len(games)):
        state = states[games[row]]
        state.log.count = 0
        play(rules[0], state, actions[row])


def _step_one(
    rules: Array, states: Array, observations: Array, masks: Array, history: Array, logged: int, action: int
) -> tuple[int, int]:
    """Play (unless the action is NOBODY), keep the events and look for the next seat, in one call."""
    state = states[0]
    if action != NOBODY:
        state.log.count = 0
        play(rules[0], state, action)
    for index in range(state.log.count):
        history[logged + index] = state.log.events[index]
    seat = np.int64(state.public.to_act)
    if seat != NOBODY:
        see(rules[0], state.public, state.private[seat], seat, observations, masks, 0)
    return int(seat), logged + int(state.log.count)


def _step_batch(
    rules: Array,
    states: Array,
    setup: Array,
    seeds: Array,
    actions: Array,
    rewards: Array,
    done: Array,
    endings: Array,
    observations: Array,
    masks: Array,
    kept_masks: Array,
    seats: Array,
    tally: Array,
    tally_before: Array,
    awaited: int,
) -> bool:
    """Play a move in every game, restart those that end and look for each next seat, in one pass.

    Threads that call this with one `tally` share the games out, a few at a time. Each then watches the count
    `awaited` for a moment, and returns whether it filled: going to sleep, or meeting another thread at the
    interpreter's lock, would cost a fifth of a step. So the caller awaits PLAYED, and its helpers FOLLOWED.
    """
    count = len(states)
    fetch_add(tally_before, FOLLOWED, count)
    while True:
        first = fetch_add(tally, TAKEN, SHARE)
        if first >= count:
            break
        last = min(first + SHARE, count)
        for game in range(first, last):
            prefetch(states, game + 1, BUSY_LINES)
            state = states[game]
            state.log.count = 0
            play(rules[0], state, actions[game])
            if state.public.to_act == NOBODY:
                done[game] = True
                for seat in range(rewards.shape[1]):
                    rewards[game, seat] = state.rewards[seat]
                if len(endings):
                    endings[game] = state
            while state.public.to_act == NOBODY:  # Under some rulesets a deal ends before anyone is asked.
                seeds[game] += np.uint64(count)
                restart(rules[0], states, game, setup[0], seeds[game])
            seats[game] = state.public.to_act
            see(rules[0], state.public, state.private[seats[game]], seats[game], observations, masks, game)
            for action in range(masks.shape[1]):
                kept_masks[game, action] = masks[game, action]
        fetch_add(tally, PLAYED, last - first)
    for _ in range(PATIENCE):
        if fetch_add(tally, awaited, 0) >= count:
            return True
    return False


def _fill_in(
    rules: Array, states: Array, public: Array, private: Array, seats: Array, culprits: Array, seeds: Array
) -> None:
    for game in range(len(states)):
        states[game] = BLANK_STATE[0]
        states[game].public = public[game]
        states[game].private[seats[game]] = private[game]
        imagine(rules[0], states[game], seats[game], culprits[game], seeds[game])


@kernel
def first_illegal(masks: Array, actions: Array) -> int:
    """The first row whose action is not in its mask, or NOBODY."""
    for row in range(len(actions)):
        if not (0 <= actions[row] < masks.shape[1] and masks[row, actions[row]]):
            return row
    return NOBODY


@kernel
def gather_events(states: Array, games: Array, events: Array, owners: Array) -> None:
    """Copy the latest events of `games` into one flat array, with the game of each."""
    count = 0
    for game in games:
        log = states[game].log
        for index in range(log.count):
            events[count] = log.events[index]
            owners[count] = game
            count += 1
