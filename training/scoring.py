"""The masked softmax of an update and its gradient, over the legal actions alone: a few in hundreds."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from commonground.agents.head import factor_of, head_of, part_table, weigh_legal
from commonground.envs.core.game import Game
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array

_LEAST_CHANCE = 1e-30


class Choices(NamedTuple):
    """What was seen, legal and taken in each row."""

    observations: Array
    masks: Array
    actions: Array


class Additions(NamedTuple):
    """To SB3's loss, made on the way back, so that its `train` needs no change."""

    gradient: Array  # Of the outputs, from the extra heads' losses.
    looseness: Array  # By row: a further weight on its entropy.
    weights: Array  # By row, on every part of the loss.


def score_actions(
    game: Game, outputs: Tensor, choices: Choices, additions: Additions | None
) -> tuple[Tensor, Tensor, Tensor]:
    """The values, the actions' log-probabilities and the entropies that SB3's loss is made of.

    Entropy is highest when the legal verbs are equally likely. Plain entropy pays a policy to take the verb
    with the most variants, such as building, and hides from it the plans that do not.
    """
    scores: tuple[Tensor, Tensor, Tensor] = _Scores.apply(outputs, game, choices, additions)
    return scores


@cache
def _verbs(game: Game) -> Array:
    return part_table(game)[:, 0].astype(np.uint32)  # An action's first part.


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, outputs: Tensor, game: Game, choices: Choices, additions: Additions | None
    ) -> tuple[Tensor, ...]:
        head, verbs, room = head_of(game), _verbs(game), np.count_nonzero(choices.masks) + 1
        scores, ends = np.empty((2, len(outputs)), np.float32), np.empty(len(outputs), np.int64)
        legal, slopes = np.empty(room, np.int64), np.empty((2, room))
        variants, found = np.zeros(verbs.max() + 1, np.int64), outputs.detach().cpu().numpy()
        _score(head.terms, head.starts, verbs, found, *choices, variants, ends, legal, slopes, scores)
        ctx.kept = (head, choices.observations, ends, legal, slopes, additions)
        log_chances, entropy = (torch.as_tensor(each, device=outputs.device) for each in scores)
        return outputs[:, head.value, None].clone(), log_chances, entropy

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        head, observations, ends, legal, slopes, additions = ctx.kept
        pulls = np.stack([each.cpu().numpy().ravel() for each in given])
        gradient = np.zeros((len(ends), head.size), np.float32)
        if additions is not None:
            pulls[2] -= additions.looseness / len(ends)
            pulls *= additions.weights
            gradient[:, head.forecasts.start :] = additions.gradient * additions.weights[:, None]
        gradient[:, head.value] = pulls[0]
        _pull_back(head.terms, head.starts, observations, ends, legal, slopes, pulls[1], pulls[2], gradient)
        return torch.as_tensor(gradient, device=given[0].device), None, None, None


@kernel
def _score(
    terms: Array,
    starts: Array,
    verbs: Array,
    outputs: Array,
    observations: Array,
    masks: Array,
    actions: Array,
    variants: Array,
    ends: Array,
    every_legal: Array,
    slopes: Array,
    scores: Array,
) -> None:
    """`scores` gets the log-probability and the entropy, and `slopes` their derivatives by the legal logits."""
    end = 0
    for row in range(len(actions)):
        legal, chances, surprises = every_legal[end:], slopes[0, end:], slopes[1, end:]
        count = weigh_legal(terms, starts, outputs[row], observations[row], masks[row], 1.0, legal, chances)
        for index in range(count):
            variants[verbs[legal[index]]] += 1
        log_chance, entropy = np.log(_LEAST_CHANCE), 0.0
        for index in range(count):
            chance = max(chances[index], _LEAST_CHANCE)
            surprises[index] = np.log(np.float32(chance * variants[verbs[legal[index]]]))
            entropy -= chance * surprises[index]
            if legal[index] == actions[row]:
                log_chance = np.log(chance)
        for index in range(count):
            surprises[index] = -chances[index] * (surprises[index] + entropy)
            chances[index] = (legal[index] == actions[row]) - chances[index]
            variants[verbs[legal[index]]] = 0
        end += count
        scores[0, row], scores[1, row], ends[row] = log_chance, entropy, end


@kernel
def _pull_back(
    terms: Array,
    starts: Array,
    observations: Array,
    ends: Array,
    legal: Array,
    slopes: Array,
    of_log_chances: Array,
    of_entropy: Array,
    gradient: Array,
) -> None:
    for row in range(len(ends)):
        seen, pulled = observations[row], gradient[row]
        for index in range(ends[row - 1] if row else 0, ends[row]):
            pull = np.float32(slopes[0, index] * of_log_chances[row] + slopes[1, index] * of_entropy[row])
            for term in range(starts[legal[index]], starts[legal[index] + 1]):
                pulled[terms[np.uintp(term)]["output"]] += pull * factor_of(terms, term, seen)
