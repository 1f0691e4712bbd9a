"""The masked softmax of an update and its gradient, over the legal actions alone: a few in hundreds."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from commonground.agents.network import head_of, part_table, weigh_legal
from commonground.envs.core.game import Game
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY, Array

_LEAST_CHANCE = 1e-30


def score_actions(
    game: Game,
    outputs: Tensor,
    masks: Array,
    actions: Tensor,
    extra: Array | None,
    weights: Array | None,
    by_verb: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """The values, the actions' log-probabilities and the entropies that SB3's loss is made of.

    On the way back, `extra` is added to the outputs' gradient and each row is multiplied by its weight. So
    extra heads and importance weights need no change to SB3's `train`.

    With `by_verb`, entropy is highest when the legal verbs are equally likely. Plain entropy pays a policy to
    take the verb with the most variants, such as building, and hides from it the plans that do not.
    """
    scores: tuple[Tensor, Tensor, Tensor] = _Scores.apply(
        outputs, game, masks, actions.cpu().numpy().astype(np.int64).ravel(), extra, weights, by_verb
    )
    return scores


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        outputs: Tensor,
        game: Game,
        masks: Array,
        actions: Array,
        extra: Any,
        weights: Any,
        by_verb: bool,
    ) -> tuple[Tensor, ...]:
        scores = np.zeros((2, len(outputs)), np.float32)
        slopes = np.zeros((2, *outputs.shape), np.float32)
        scratch = np.empty(masks.shape[1], np.int64), np.empty(masks.shape[1]), np.empty(masks.shape[1])
        variants = np.zeros(outputs.shape[1] * by_verb, np.int64)
        _score(
            outputs.detach().cpu().numpy(), part_table(game), masks, actions, *scratch, variants, scores, slopes
        )
        ctx.kept = (head_of(game).value, slopes, extra, weights)
        log_chances, entropy = (torch.as_tensor(each, device=outputs.device) for each in scores)
        return outputs[:, head_of(game).value, None].clone(), log_chances, entropy

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        value, slopes, extra, weights = ctx.kept
        of_values, of_log_chances, of_entropy = (each.cpu().numpy().reshape(-1, 1) for each in given)
        gradient = slopes[0] * of_log_chances + slopes[1] * of_entropy
        gradient[:, value] = of_values[:, 0]
        if extra is not None:
            gradient += extra
        if weights is not None:
            gradient *= weights[:, None]
        return torch.as_tensor(gradient, device=given[0].device), *[None] * 6


@kernel
def _score(
    outputs: Array,
    parts: Array,
    masks: Array,
    actions: Array,
    legal: Array,
    chances: Array,
    surprises: Array,
    variants: Array,
    scores: Array,
    slopes: Array,
) -> None:
    """`scores` gets the log-probability and the entropy, and `slopes` their derivatives by the outputs."""
    for row in range(len(actions)):
        count, total, entropy = weigh_legal(outputs[row], parts, masks[row], 1.0, legal, chances), 0.0, 0.0
        for index in range(count):
            total += chances[index]
            if len(variants):
                variants[parts[legal[index], 0]] += 1  # An action's first part is its verb.
        scores[0, row] = np.log(_LEAST_CHANCE)
        for index in range(count):
            chances[index] = max(chances[index] / total, _LEAST_CHANCE)
            crowd = variants[parts[legal[index], 0]] if len(variants) else 1
            surprises[index] = np.log(chances[index] * crowd)
            entropy -= chances[index] * surprises[index]
        scores[1, row] = entropy
        for index in range(count):
            chance, taken = chances[index], legal[index] == actions[row]
            if taken:
                scores[0, row] = np.log(chance)
            for slot in range(parts.shape[1]):
                part = parts[legal[index], slot]
                if part != NOBODY:
                    slopes[0, row, part] += taken - chance
                    slopes[1, row, part] -= chance * (surprises[index] + entropy)
        for index in range(count * (len(variants) > 0)):
            variants[parts[legal[index], 0]] = 0
