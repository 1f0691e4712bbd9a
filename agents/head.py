"""A network's last layer: where each output lies, and how the outputs become the chances of the legal moves."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from commonground.agents.sparse import EVERY_PLACE, list_nonzero
from commonground.envs.core.chance import seed_streams, uniform
from commonground.envs.core.game import Game
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array

# An action's logit is the sum over its terms of: the output, times (the column's value * scale + constant).
_TERM = np.dtype([("output", "u2"), ("column", "u2"), ("scale", "f4"), ("constant", "f4")])


class Head:
    """A plain part of an action has a score. A described one has a weight for each number that describes it."""

    def __init__(self, game: Game, action_parts: Sequence[tuple[str, ...]]) -> None:
        places: dict[tuple[str, int], int] = {}
        terms, starts = [], [0]
        for parts in action_parts:
            for part in parts:
                if (described := game.described_parts.get(part)) is None:
                    terms.append((places.setdefault((part, NOBODY), len(places)), 0, 0.0, 1.0))
                    continue
                for index, column in enumerate(described.columns):
                    output = places.setdefault((described.weights, index), len(places))
                    terms.append((output, column, game.layout.scale[column], 0.0))
            starts.append(len(terms))
        self.terms, self.starts = np.array(terms, _TERM), np.array(starts, np.uint32)
        self.names = [name for name, _ in places]
        self.parts, self.value = slice(0, len(places)), len(places)
        self.forecasts = slice(self.value + 1, self.value + 1 + game.hints.forecast_count)
        self.size = self.forecasts.stop + (MAX_SEATS + 1 if game.hints.suspects else 0)
        # Logits: each seat clockwise from the observer, then nobody.
        self.beliefs = slice(self.forecasts.stop, self.size)

    def sample(
        self, outputs: Array, observations: Array, masks: Array, seeds: Array, temperature: float = 1.0
    ) -> tuple[Array, Array]:
        """A legal action for each row and its log-probability. Temperature 0 takes the likeliest."""
        actions, log_chances = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
        given = self._given(outputs, observations, masks, temperature)
        _sample(*given, seeds, np.empty(1, np.uint64), actions, log_chances)
        return actions, log_chances

    def probabilities(
        self, outputs: Array, observations: Array, masks: Array, temperature: float = 1.0
    ) -> Array:
        """[row, action]. A row with no legal action is all zeros."""
        chances = np.zeros(masks.shape)
        _spread(*self._given(outputs, observations, masks, temperature), chances)
        return chances

    def _given(
        self, outputs: Array, observations: Array, masks: Array, temperature: float
    ) -> tuple[Array, Array, Array, Array, Array, float, Array, Array]:
        rows = np.ascontiguousarray(outputs), np.ascontiguousarray(observations), np.ascontiguousarray(masks)
        scratch = np.empty(masks.shape[1] + 1, np.int64), np.empty(masks.shape[1])
        return self.terms, self.starts, *rows, 1 / max(temperature, 1e-9), *scratch


@cache
def head_of(game: Game) -> Head:
    return Head(game, game.action_parts)


@cache
def part_table(game: Game) -> Array:
    """[action, k]: the parts of each action, numbered as they first occur and padded with NOBODY."""
    numbers: dict[str, int] = {}
    table = np.full((game.action_count, max(map(len, game.action_parts))), NOBODY)
    for action, parts in enumerate(game.action_parts):
        table[action, : len(parts)] = [numbers.setdefault(part, len(numbers)) for part in parts]
    return table


def softmax(logits: Array, allowed: Array) -> Array:
    """By row, over the allowed columns; a row that allows none is all zeros."""
    masked = np.where(allowed, logits.astype(np.float64), -1e30)
    weights = np.exp(masked - masked.max(axis=1, keepdims=True)) * allowed
    shares: Array = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return shares


@inlined
def factor_of(terms: Array, term: int, observation: Array) -> np.float32:
    each = terms[np.uintp(term)]
    return np.float32(np.float32(observation[each["column"]]) * each["scale"] + each["constant"])


@inlined
def weigh_legal(
    terms: Array,
    starts: Array,
    outputs: Array,
    observation: Array,
    mask: Array,
    sharpness: float,
    legal: Array,
    chances: Array,
) -> int:
    """List the legal actions, which are few, with their chances, and return how many.

    An action of a later version than the network's has the logit 0.
    """
    count, top, total = list_nonzero(mask, EVERY_PLACE, len(mask), legal), -np.inf, 0.0
    for index in range(count):
        logit, action = np.float32(0), legal[index]
        if action + 1 < len(starts):
            for term in range(starts[np.uintp(action)], starts[np.uintp(action + 1)]):
                logit += outputs[terms[np.uintp(term)]["output"]] * factor_of(terms, term, observation)
        chances[index] = logit * sharpness
        top = max(top, chances[index])
    for index in range(count):
        chances[index] = np.exp(np.float32(chances[index] - top))
        total += chances[index]
    for index in range(count):
        chances[index] /= total
    return count


@kernel
def _sample(
    terms: Array,
    starts: Array,
    outputs: Array,
    observations: Array,
    masks: Array,
    sharpness: float,
    legal: Array,
    chances: Array,
    seeds: Array,
    streams: Array,
    actions: Array,
    log_chances: Array,
) -> None:
    for row in range(len(actions)):
        count = weigh_legal(
            terms, starts, outputs[row], observations[row], masks[row], sharpness, legal, chances
        )
        if count == 0:
            raise ValueError("no action is legal")
        seed_streams(streams, seeds[row])
        left, index = uniform(streams, 0) - chances[0], 0
        while left >= 0 and index < count - 1:
            index += 1
            left -= chances[index]
        actions[row], log_chances[row] = legal[index], np.log(chances[index])


@kernel
def _spread(
    terms: Array,
    starts: Array,
    outputs: Array,
    observations: Array,
    masks: Array,
    sharpness: float,
    legal: Array,
    chances: Array,
    by_action: Array,
) -> None:
    for row in range(len(masks)):
        count = weigh_legal(
            terms, starts, outputs[row], observations[row], masks[row], sharpness, legal, chances
        )
        for index in range(count):
            by_action[row, legal[index]] = chances[index]
