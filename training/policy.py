"""The torch side of the network in `agents/network.py`, as a Stable-Baselines3 policy."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn
from torch.nn import functional

from commonground.agents.network import Network, head_of, part_table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.registry import find_game


class Lesson(NamedTuple):
    """Observations with the answers for the extra heads. SB3 hands it from the buffer to the policy unread."""

    observations: Tensor
    forecasts: Tensor
    culprits: Tensor


class _WithExtraLoss(torch.autograd.Function):
    """Passes a tensor through and adds a loss to the backward pass, so that SB3's `train` needs no change."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, loss: Tensor) -> Tensor:
        return values.clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        return gradient, gradient.new_ones(())


class SelfPlayPolicy(MaskableActorCriticPolicy):
    """One network for every seat and role. It takes the environments' int8 observations as they are."""

    scale: Tensor
    part_matrix: Tensor

    def __init__(
        self, *args: Any, game: str, forecast_weight: float = 0.0, belief_weight: float = 0.0, **kwargs: Any
    ) -> None:
        self.game = find_game(game)
        self.head = head_of(self.game)
        self.forecast_weight = forecast_weight
        self.belief_weight = belief_weight
        super().__init__(*args, **kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        weights = {"forecast_weight": self.forecast_weight, "belief_weight": self.belief_weight}
        return {**super()._get_constructor_parameters(), "game": self.game.name, **weights}

    def _build(self, lr_schedule: Schedule) -> None:
        assert isinstance(self.net_arch, list)
        widths = [self.game.layout.size, *self.net_arch, self.head.size]
        self.layers: Any = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        for layer in self.layers:
            self.init_weights(layer, gain=0.01 if layer is self.layers[-1] else 2**0.5)
        parts = part_table(self.game)
        matrix = np.zeros((self.head.size, len(parts)), np.float32)
        actions, slots = np.nonzero(parts != NOBODY)
        matrix[parts[actions, slots], actions] = 1
        self.register_buffer("scale", torch.tensor(self.game.layout.scale), persistent=False)
        self.register_buffer("part_matrix", torch.tensor(matrix), persistent=False)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def outputs(self, observations: Any) -> Tensor:
        first = self.layers[0]
        values = functional.linear(observations.float(), first.weight * self.scale, first.bias)
        for layer in self.layers[1:]:
            values = layer(values.relu_())
        return values

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        outputs = self.outputs(obs.observations if isinstance(obs, Lesson) else obs)
        if action_masks is None:
            action_masks = np.ones((len(outputs), self.game.action_count), np.bool_)
        log_chances, entropy = self._score_legal_actions(outputs, actions, action_masks)
        values = outputs[:, self.head.value, None]
        if isinstance(obs, Lesson):
            values = _WithExtraLoss.apply(values, self._extra_loss(outputs, obs))
        return values, log_chances, entropy

    def _score_legal_actions(self, outputs: Tensor, actions: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        """A log-softmax over a flat list of the legal actions, which are a few in hundreds."""
        count, action_count = masks.shape
        legal = np.flatnonzero(masks.cpu() if isinstance(masks, Tensor) else masks)
        row_of, action_of = np.divmod(legal, action_count)
        parts = part_table(self.game)[action_of]
        owner, slot = np.nonzero(parts != NOBODY)
        taken = np.searchsorted(legal, np.arange(count) * action_count + actions.cpu().numpy())
        rows, owners, cells, chosen = (
            torch.as_tensor(index, device=self.device)
            for index in (row_of, owner, row_of[owner] * self.head.size + parts[owner, slot], taken)
        )
        zeros = outputs.new_zeros(count)
        logits = outputs.new_zeros(len(legal)).index_add(0, owners, outputs.flatten().index_select(0, cells))
        logits = logits - zeros.scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)[rows]
        log_chances = logits - zeros.index_add(0, rows, logits.exp()).log().index_select(0, rows)
        entropy = zeros.index_add(0, rows, -log_chances.exp() * log_chances)
        return log_chances.index_select(0, chosen), entropy

    def _extra_loss(self, outputs: Tensor, lesson: Lesson) -> Tensor:
        loss = outputs.new_zeros(())
        if self.game.coaching.forecast_count:
            loss = loss + self.forecast_weight * functional.mse_loss(
                outputs[:, self.head.forecasts], lesson.forecasts
            )
        if self.game.coaching.suspects:
            loss = loss + self.belief_weight * functional.cross_entropy(
                outputs[:, self.head.beliefs], lesson.culprits
            )
        return loss

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        distribution = self.action_dist.proba_distribution(self.outputs(obs) @ self.part_matrix)
        distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        return self.outputs(obs)[:, self.head.value, None]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution = self.get_distribution(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, self.predict_values(obs), distribution.log_prob(actions)

    def to_network(self) -> Network:
        """A NumPy copy of the weights as they are now."""
        return Network(self.game, {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()})

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
