"""The learner's decisions in a batch of games, and their advantages."""

import weakref
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array


@dataclass
class Decisions:
    """A row each, in the order in which they were made."""

    games: Array
    seats: Array
    observations: Array
    packed_masks: Array
    actions: Array
    log_chances: Array
    values: Array
    action_count: int

    def __len__(self) -> int:
        return len(self.games)

    @cached_property
    def masks(self) -> Array:
        return self.masks_of(np.arange(len(self)))

    def masks_of(self, rows: Array) -> Array:
        return np.unpackbits(self.packed_masks.take(rows, 0), axis=1, count=self.action_count).view(np.bool_)


class Notebook:
    """Where decisions are written as they are made. Joining them afterwards would cost a tenth of a run."""

    def __init__(self, action_count: int, room: int = 0, spare: list[memoryview] | None = None) -> None:
        """`spare` is memory that earlier notebooks have done with. In a virtual machine, new memory is slow."""
        self.action_count, self.room, self.count = action_count, room, 0
        self._spare = [] if spare is None else spare
        self._columns: list[Array] = []

    def write(self, games: Array, seats: Array, observations: Array, masks: Array, *rest: Array) -> None:
        step, end = (games, seats, observations, np.packbits(masks, axis=1), *rest), self.count + len(games)
        if not self._columns or end > self.room:
            self.room = self.room if end <= self.room else 2 * end
            larger = self._columns_like(step)
            for column, old in zip(larger, self._columns, strict=False):
                column[: self.count] = old[: self.count]
            self._columns = larger
        for column, each in zip(self._columns, step, strict=True):
            column[self.count : end] = each
        self.count = end

    def _columns_like(self, step: tuple[Array, ...]) -> list[Array]:
        """Their memory becomes spare only once no array refers to it, so what was handed out never changes."""
        self.room += -self.room % 8
        ends = np.cumsum([self.room * each[0].nbytes for each in step])
        self._spare[:] = [each for each in self._spare if len(each) >= ends[-1]]
        memory = self._spare.pop() if self._spare else np.empty(2 * ends[-1], np.uint8).data
        whole = np.frombuffer(memory, np.uint8)
        weakref.finalize(whole, self._spare.append, memory)
        pieces = zip(np.split(whole, ends), step, strict=False)
        return [piece.view(each.dtype).reshape(self.room, *each.shape[1:]) for piece, each in pieces]

    def since(self, start: int) -> Decisions:
        names = [each.name for each in fields(Decisions)]
        columns = {name: each[start : self.count] for name, each in zip(names, self._columns, strict=False)}
        return Decisions(**columns, action_count=self.action_count)


def seat_advantages(decisions: Decisions, values: Array, rewards: Array, gae_lambda: float) -> Array:
    """Generalised advantages without discount, where a seat's next state is its own next decision."""
    advantages = np.empty(len(decisions), np.float32)
    later_value, later_advantage = rewards.astype(np.float64), np.zeros(rewards.shape)
    _walk_back(decisions.games, decisions.seats, values, gae_lambda, later_value, later_advantage, advantages)
    return advantages


@kernel
def _walk_back(
    games: Array,
    seats: Array,
    values: Array,
    gae_lambda: float,
    later_value: Array,
    later_advantage: Array,
    advantages: Array,
) -> None:
    for row in range(len(games) - 1, -1, -1):
        game, seat = games[row], seats[row]
        advantages[row] = later_value[game, seat] - values[row] + gae_lambda * later_advantage[game, seat]
        later_value[game, seat], later_advantage[game, seat] = values[row], advantages[row]
