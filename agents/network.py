"""The policy network on NumPy alone: ReLU layers, then one head that holds every output."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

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


@cache
def part_table(game: Game) -> Array:
    """[action, k]: the parts of each action, padded with NOBODY."""
    numbers: dict[str, int] = {}
    table = np.full((game.action_count, max(map(len, game.action_parts))), NOBODY)
    for action, parts in enumerate(game.action_parts):
        table[action, : len(parts)] = [numbers.setdefault(part, len(numbers)) for part in parts]
    return table


@cache
def head_of(game: Game) -> Head:
    parts = int(part_table(game).max()) + 1
    beliefs = parts + 1 + game.coaching.forecast_count
    belief_count = MAX_SEATS + 1 if game.coaching.suspects else 0
    return Head(slice(0, parts), parts, slice(parts + 1, beliefs), slice(beliefs, beliefs + belief_count))


def softmax(logits: Array, allowed: Array) -> Array:
    """By row, over the allowed columns; a row that allows none is all zeros."""
    masked = np.where(allowed, logits.astype(np.float64), -1e30)
    weights = np.exp(masked - masked.max(axis=1, keepdims=True)) * allowed
    shares: Array = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return shares


class Network:
    """`weights` holds "layers.N.weight" [out, in] and "layers.N.bias". Inputs are scaled by the layout."""

    def __init__(self, game: Game, weights: Mapping[str, Array]) -> None:
        self.game = game
        self.weights = {name: np.array(array, np.float32) for name, array in weights.items()}
        self.head = head_of(game)
        self.parts = part_table(game)
        count = len(weights) // 2
        matrices = [self.weights[f"layers.{layer}.weight"] for layer in range(count)]
        matrices[0] = matrices[0] * game.layout.scale
        # (matrix [in, out], bias) of each layer, the first with the input scale folded in.
        self.layers = [
            (np.ascontiguousarray(matrix.T), self.weights[f"layers.{layer}.bias"])
            for layer, matrix in enumerate(matrices)
        ]

    @property
    def hidden(self) -> list[int]:
        return [len(bias) for _, bias in self.layers[:-1]]

    def outputs(self, observations: Array) -> Array:
        values = observations.astype(np.float32)
        for matrix, bias in self.layers[:-1]:
            values = values @ matrix
            _add_and_rectify(values, bias)
        matrix, bias = self.layers[-1]
        outputs: Array = values @ matrix + bias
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
        suspects = self.game.coaching.suspects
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
    """Scores only the legal actions, which are few."""
    for row in range(len(actions)):
        count, top = 0, -np.inf
        for action in range(masks.shape[1]):
            if masks[row, action]:
                logit = 0.0
                for slot in range(parts.shape[1]):
                    if parts[action, slot] != NOBODY:
                        logit += outputs[row, parts[action, slot]]
                legal[count], weights[count] = action, logit * sharpness
                top = max(top, weights[count])
                count += 1
        if count == 0:
            raise ValueError("no action is legal")
        total = 0.0
        for index in range(count):
            weights[index] = np.exp(weights[index] - top)
            total += weights[index]
        seed_streams(streams, luck[row])
        left, index = uniform(streams, 0) * total - weights[0], 0
        while left >= 0 and index < count - 1:
            index += 1
            left -= weights[index]
        actions[row], log_chances[row] = legal[index], np.log(weights[index] / total)
