"""The policy network without torch: ReLU layers, then one head that holds every output."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.head import head_of, softmax
from commonground.agents.sparse import EVERY_PLACE, LANES, halved, list_nonzero, weigh_rows
from commonground.envs.core.game import Game
from commonground.envs.core.intrinsics import CACHE_LINE
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array

_TILE = 32  # Rows that take each block of weights in turn, while it is in the processor's nearest cache.


def role_prefixes(game: Game) -> list[str]:
    """What the names of each role's own weights start with."""
    return ["", *(f"{role}." for role in game.roles[1:] if game.hints.role_slice)]


def role_column(game: Game) -> int:
    """Where the observer's role is seen, in a game whose roles can have their own networks."""
    return NOBODY if game.hints.role_slice is None else game.layout.column(game.hints.role_slice)


@cache
def columns_read(game: Game) -> Array:
    """Those of the observation that the first layer takes."""
    pieces = [each for each in game.layout.slices.values() if each.name.split(".")[-1] not in game.unread]
    return np.concatenate([np.arange(each.start, each.start + each.size) for each in pieces])


class Network:
    """`weights` holds "layers.N.weight" [out, in] and "layers.N.bias". Inputs are scaled by the layout.

    A later role may have layers of its own, such as "baron.layers.N.weight". The observation then decides
    which are used. A row's outputs do not depend on the rows that come with it, to the last bit.
    """

    state_size = 0  # Of a recurrent network.
    factory: Any = None  # Of a user's own network.

    def __init__(self, game: Game, weights: Mapping[str, Array]) -> None:
        self.game = game
        self.weights = {name: np.array(array, np.float32) for name, array in weights.items()}
        self.head = head_of(game)
        # For every role, or for each: (matrix [in, out], bias) by layer.
        self.towers = [layers for prefix in role_prefixes(game) if (layers := self._layers(prefix))]
        self.layers = self.towers[0]

    def _layers(self, prefix: str) -> list[tuple[Array, Array]]:
        layers: list[tuple[Array, Array]] = []
        while f"{(name := f'{prefix}layers.{len(layers)}')}.weight" in self.weights:
            layers.append((self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]))
        return layers

    @property
    def hidden(self) -> list[int]:
        return [len(bias) for _, bias in self.layers[:-1]]

    def step(self, turns: Turns) -> Array:
        """The outputs for real decisions, which a recurrent network remembers."""
        return self.outputs(turns.observations)

    def outputs(self, observations: Array) -> Array:
        """Of observations in its own version, or in a later one that begins with it."""
        if observations.shape[1] < self.game.layout.size:
            raise ValueError(f"These observations are of an earlier version than {self.game.env_name}.")
        outputs = np.empty((len(observations), self.head.size), np.float32)
        room = max(observations.shape[1], self._packed[1].max()) + LANES
        tile = min(_TILE, max(1, len(observations)))
        floats = np.empty((2, tile, room), np.float32)
        scratch = np.empty((tile, room), np.int64), floats[0], floats[1], np.empty((2, tile), np.int64)
        (towers, widths), (wanted, rows, scale, role_at) = self._packed, self._reading
        _forward(
            towers,
            widths,
            wanted,
            rows,
            scale,
            role_at,
            np.ascontiguousarray(observations, np.int8),
            *scratch,
            outputs,
        )
        return outputs

    @cached_property
    def _packed(self) -> tuple[Array, Array]:
        """[tower, row, LANES], in which each LANES outputs of a layer have their biases and then a row for each
        input; and every layer's width, from the inputs to the head.
        """
        towers = [[_in_blocks(*layer) for layer in layers] for layers in self.towers]
        blocks = halved(np.stack([np.concatenate(layers) for layers in towers]))
        room = np.empty(blocks.size + CACHE_LINE, blocks.dtype)
        aligned = room[-room.ctypes.data % CACHE_LINE // room.itemsize :][: blocks.size].reshape(blocks.shape)
        aligned[:] = blocks
        return aligned, np.array([len(self.layers[0][0]), *self.hidden, self.head.size])

    @cached_property
    def _reading(self) -> tuple[Array, Array, Array, int]:
        """A bit for each column that it reads, each one's row in a block and scale, and the role's column."""
        columns = columns_read(self.game)
        rows = np.zeros(columns[-1] + LANES - columns[-1] % LANES, np.int64)
        rows[columns] = 1 + np.arange(len(columns))
        wanted = np.packbits(rows > 0, bitorder="little").view("<u8")
        return wanted, rows, self.game.layout.scale, role_column(self.game) if len(self.towers) > 1 else NOBODY

    def favouring(self, action: int, amount: float) -> "Network":
        """A copy in which the first role's logits are so much higher for every action with this one's verb."""
        bias = self.weights[name := f"layers.{len(self.hidden)}.bias"].copy()
        bias[self.head.terms["output"][self.head.starts[action]]] += amount
        return Network(self.game, self.weights | {name: bias})

    def values(self, outputs: Array) -> Array:
        return outputs[:, self.head.value]

    def beliefs(self, outputs: Array, observations: Array) -> Array:
        """[row, MAX_SEATS + 1]: who holds the hidden role, clockwise from the observer, and last nobody."""
        suspects = self.game.hints.suspects
        if suspects is None:
            return np.tile(np.eye(MAX_SEATS + 1)[-1], (len(outputs), 1))
        return softmax(outputs[:, self.head.beliefs], suspects(observations))


def _in_blocks(matrix: Array, bias: Array) -> Array:
    rows = np.pad(np.vstack([bias, matrix]), ((0, 0), (0, -len(bias) % LANES)))
    return np.concatenate(np.hsplit(rows, rows.shape[1] // LANES))


@kernel
def _forward(
    towers: Array,
    widths: Array,
    wanted: Array,
    row_of_column: Array,
    scale: Array,
    role_at: int,
    observations: Array,
    rows: Array,
    amounts: Array,
    values: Array,
    tile: Array,
    outputs: Array,
) -> None:
    numbers, counts = tile[0], tile[1]
    for role in range(len(towers)):
        size = 0
        for number in range(len(observations)):
            seen = observations[number]
            if role == (0 if role_at == NOBODY else max(0, min(seen[role_at], len(towers) - 1))):
                own_rows, own_amounts = rows[size], amounts[size]
                count = list_nonzero(seen, wanted, min(len(seen), len(row_of_column)), own_rows)
                for index in range(count):
                    column = np.uintp(own_rows[index])
                    own_rows[index], own_amounts[index] = (
                        row_of_column[column],
                        np.float32(seen[column]) * scale[column],
                    )
                numbers[size], counts[size] = number, count
                size += 1
            if size == len(numbers) or number == len(observations) - 1:
                _through(towers[role], widths, rows, amounts, counts, size, values)
                for place in range(size):
                    found, own = outputs[numbers[place]], values[place]
                    for index in range(len(found)):
                        found[index] = own[index]
                size = 0


@kernel
def _through(
    tower: Array, widths: Array, rows: Array, amounts: Array, counts: Array, size: int, values: Array
) -> None:
    start = 0
    for layer in range(1, len(widths)):
        is_head, blocks = layer == len(widths) - 1, (widths[layer] + LANES - 1) // LANES
        floor = np.float32(-np.inf if is_head else 0)
        for block in range(blocks):
            for place in range(size):
                weigh_rows(
                    tower[start:],
                    rows[place],
                    amounts[place],
                    counts[place],
                    floor,
                    values[place][block * LANES :],
                )
            start += 1 + widths[layer - 1]
        for place in range(0 if is_head else size):
            own_rows, own_amounts, own = rows[place], amounts[place], values[place]
            counts[place] = list_nonzero(own, EVERY_PLACE, blocks * LANES, own_rows)
            for index in range(counts[place]):
                own_rows[index], own_amounts[index] = 1 + own_rows[index], own[np.uintp(own_rows[index])]
