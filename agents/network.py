"""The policy network on NumPy alone: ReLU layers, then one head that holds every output."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Turns
from commonground.envs.core.chance import seed_streams, uniform
from commonground.envs.core.game import Game
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array


class Head(NamedTuple):
    """Where each output lies in the last layer."""

    parts: slice  # A score for each action part; an action's logit is the sum of its parts' scores.
    value: int
    forecasts: slice
    beliefs: slice  # Logits: each seat clockwise from the observer, then nobody.

    @property
    def size(self) -> int:
        return int(self.beliefs.stop)


def part_names(game: Game) -> list[str]:
    """In the order of their scores."""
    return list(dict.fromkeys(part for parts in game.action_parts for part in parts))


@cache
def part_table(game: Game) -> Array:
    """[action, k]: the parts of each action, padded with NOBODY."""
    numbers = {part: number for number, part in enumerate(part_names(game))}
    table = np.full((game.action_count, max(map(len, game.action_parts))), NOBODY)
    for action, parts in enumerate(game.action_parts):
        table[action, : len(parts)] = [numbers[part] for part in parts]
    return table


@cache
def head_of(game: Game) -> Head:
    parts = int(part_table(game).max()) + 1
    beliefs = parts + 1 + game.hints.forecast_count
    belief_count = MAX_SEATS + 1 if game.hints.suspects else 0
    return Head(slice(0, parts), parts, slice(parts + 1, beliefs), slice(beliefs, beliefs + belief_count))


def softmax(logits: Array, allowed: Array) -> Array:
    """By row, over the allowed columns; a row that allows none is all zeros."""
    masked = np.where(allowed, logits.astype(np.float64), -1e30)
    weights = np.exp(masked - masked.max(axis=1, keepdims=True)) * allowed
    shares: Array = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return shares


def role_prefixes(game: Game) -> list[str]:
    """What the names of each role's own weights start with."""
    return ["", *(f"{role}." for role in game.roles[1:] if game.hints.role_slice)]


def roles_seen(game: Game, observations: Array) -> Array:
    """The observer's role in each row, in a game whose roles can have their own networks."""
    assert game.hints.role_slice is not None
    return observations[:, game.layout.slices[game.hints.role_slice].start]


class Network:
    """`weights` holds "layers.N.weight" [out, in] and "layers.N.bias". Inputs are scaled by the layout.

    A later role may have layers of its own, such as "baron.layers.N.weight". The observation then decides
    which are used.
    """

    state_size = 0  # Of a recurrent network.
    factory: Any = None  # Of a user's own network.

    def __init__(self, game: Game, weights: Mapping[str, Array]) -> None:
        self.game = game
        self.weights = {name: np.array(array, np.float32) for name, array in weights.items()}
        self.head = head_of(game)
        self.parts = part_table(game)
        # For every role, or for each: (matrix [in, out], bias) by layer, with the input scale folded in.
        self.towers = [layers for prefix in role_prefixes(game) if (layers := self._layers(prefix))]
        self.layers = self.towers[0]

    def _layers(self, prefix: str) -> list[tuple[Array, Array]]:
        layers: list[tuple[Array, Array]] = []
        while f"{(name := f'{prefix}layers.{len(layers)}')}.weight" in self.weights:
            matrix = self.weights[f"{name}.weight"] * (1 if layers else self.game.layout.scale)
            layers.append((np.ascontiguousarray(matrix.T), self.weights[f"{name}.bias"]))
        return layers

    @property
    def hidden(self) -> list[int]:
        return [len(bias) for _, bias in self.layers[:-1]]

    def step(self, turns: Turns) -> Array:
        """The outputs for real decisions, which a recurrent network remembers."""
        return self.outputs(turns.observations)

    def outputs(self, observations: Array) -> Array:
        if len(self.towers) == 1:
            return self.through(0, observations)
        roles = roles_seen(self.game, observations)
        outputs = np.empty((len(observations), self.head.size), np.float32)
        for role in range(len(self.towers)):
            rows = np.flatnonzero(roles == role)
            if len(rows) == len(roles):
                return self.through(role, observations)
            if len(rows):
                outputs[rows] = self.through(role, observations.take(rows, 0))
        return outputs

    def through(self, tower: int, observations: Array) -> Array:
        *hidden, (head, head_bias) = self.towers[tower]
        values = observations.astype(np.float32)
        for matrix, bias in hidden:
            values = values @ matrix
            _add_and_rectify(values, bias)
        outputs: Array = values @ head
        outputs += head_bias
        return outputs

    def sample(
        self, outputs: Array, masks: Array, luck: Array, temperature: float = 1.0
    ) -> tuple[Array, Array]:
        """A legal action for each row and its log-probability. Temperature 0 takes the likeliest."""
        actions, log_chances = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
        scratch = np.empty(1, np.uint64), np.empty(masks.shape[1], np.int64), np.empty(masks.shape[1])
        _sample(outputs, self.parts, masks, luck, _sharpness(temperature), *scratch, actions, log_chances)
        return actions, log_chances

    def probabilities(self, outputs: Array, masks: Array, temperature: float = 1.0) -> Array:
        logits = np.where(self.parts == NOBODY, 0, outputs[:, self.parts]).sum(axis=2, dtype=np.float64)
        return softmax(logits * _sharpness(temperature), masks)

    def values(self, outputs: Array) -> Array:
        return outputs[:, self.head.value]

    def beliefs(self, outputs: Array, observations: Array) -> Array:
        """[row, MAX_SEATS + 1]: who holds the hidden role, clockwise from the observer, and last nobody."""
        suspects = self.game.hints.suspects
        if suspects is None:
            return np.tile(np.eye(MAX_SEATS + 1)[-1], (len(outputs), 1))
        return softmax(outputs[:, self.head.beliefs], suspects(observations))


def _sharpness(temperature: float) -> float:
    return 1 / max(temperature, 1e-9)


@kernel
def _add_and_rectify(values: Array, bias: Array) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            values[row, column] = max(values[row, column] + bias[column], np.float32(0))


@kernel
def weigh_legal(
    scores: Array, parts: Array, mask: Array, sharpness: float, legal: Array, weights: Array
) -> int:
    """List the legal actions, which are few, with the exponentials of their logits, and return how many."""
    count, top = 0, -np.inf
    for action in range(len(mask)):  # Without a branch, which would be mispredicted.
        legal[count] = action
        count += int(mask[action])
    if count == 0:
        raise ValueError("no action is legal")
    for index in range(count):
        logit = 0.0
        for slot in range(parts.shape[1]):
            if parts[legal[index], slot] != NOBODY:
                logit += scores[parts[legal[index], slot]]
        weights[index] = logit * sharpness
        top = max(top, weights[index])
    for index in range(count):
        weights[index] = np.exp(weights[index] - top)
    return count


@kernel
def _sample(
    outputs: Array,
    parts: Array,
    masks: Array,
    luck: Array,
    sharpness: float,
    streams: Array,
    legal: Array,
    weights: Array,
    actions: Array,
    log_chances: Array,
) -> None:
    for row in range(len(actions)):
        count, total = weigh_legal(outputs[row], parts, masks[row], sharpness, legal, weights), 0.0
        for index in range(count):
            total += weights[index]
        seed_streams(streams, luck[row])
        left, index = uniform(streams, 0) * total - weights[0], 0
        while left >= 0 and index < count - 1:
            index += 1
            left -= weights[index]
        actions[row], log_chances[row] = legal[index], np.log(weights[index] / total)
