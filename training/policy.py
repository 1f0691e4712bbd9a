"""The torch side of the network in `agents/network.py`, as a Stable-Baselines3 policy."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn
from torch.nn import functional

from commonground.agents.network import Network, head_of, part_table, role_prefixes, roles_seen
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.registry import exact_name, find_game
from commonground.training.acceleration import inputs
from commonground.training.muon import Muon
from commonground.training.own_network import PREFIX, NetworkFactory, OwnNetwork, Tower
from commonground.training.scoring import score_actions

_RIVAL = "rival."


class Lesson(NamedTuple):
    """A minibatch's observations, with what else its update needs. SB3 hands it to the policy unread."""

    observations: Tensor
    forecasts: ArrayLike  # The answers for the extra heads.
    culprits: ArrayLike
    weights: Array | None = None  # By row, on every part of the loss.
    tower: int | None = None  # The network that serves every row, if that is known.
    steps: Sequence[int] | None = None  # Where the rows are whole trajectories: how many at each time.


class SelfPlayPolicy(MaskableActorCriticPolicy):
    """One network for every seat, or one for each role. It takes int8 observations, or scaled floats.

    A rival is a last network, for the hidden role too. It plays only in training, and is in no bot file.
    """

    scale: Tensor
    part_matrix: Tensor

    def __init__(
        self,
        *args: Any,
        game: str,
        forecast_weight: float = 0.0,
        belief_weight: float = 0.0,
        role_networks: bool = False,
        optimiser: str = "adam",
        in_bfloat16: bool = False,
        entropy_by_verb: bool = False,
        hidden_role_entropy: float = 1.0,
        network: NetworkFactory | None = None,
        has_rival: bool = False,
        **kwargs: Any,
    ) -> None:
        self.game = find_game(game)
        self.head = head_of(self.game)
        self.forecast_weight = forecast_weight
        self.belief_weight = belief_weight
        self.role_networks = role_networks
        self.optimiser = optimiser
        self.entropy_by_verb = entropy_by_verb
        self.hidden_role_entropy = hidden_role_entropy
        self.network = network
        self.has_rival = has_rival
        self.hidden_dtype = torch.bfloat16 if in_bfloat16 else torch.float32
        super().__init__(*args, **kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = ("forecast_weight", "belief_weight", "role_networks", "optimiser", "entropy_by_verb", "network")
        settings = {name: getattr(self, name) for name in (*ours, "hidden_role_entropy", "has_rival")}
        return {**super()._get_constructor_parameters(), "game": exact_name(self.game), **settings}

    def _build(self, lr_schedule: Schedule) -> None:
        prefixes = role_prefixes(self.game) if self.role_networks else [""]
        self.towers: list[Any] = [
            Tower(self.game, self.network) if self.network else self._new_layers() for _ in prefixes
        ]
        if self.network:
            self.add_module(PREFIX, nn.ModuleList(self.towers))
            hidden = [each for tower in self.towers for each in tower.body.parameters() if each.ndim == 2]
        else:
            self.layers: Any = self.towers[0]
            if self.has_rival:
                prefixes, self.towers = [*prefixes, _RIVAL], [*self.towers, self._new_layers()]
            for prefix, layers in zip(prefixes[1:], self.towers[1:], strict=True):
                self.add_module(prefix.rstrip("."), nn.ModuleDict({"layers": layers}))
            hidden = [layer.weight for layers in self.towers for layer in layers[:-1]]
        parts = part_table(self.game)
        matrix = np.zeros((self.head.size, len(parts)), np.float32)
        actions, slots = np.nonzero(parts != NOBODY)
        matrix[parts[actions, slots], actions] = 1
        self.register_buffer("scale", torch.tensor(self.game.layout.scale), persistent=False)
        self.register_buffer("part_matrix", torch.tensor(matrix), persistent=False)
        matrices = hidden if self.optimiser == "muon" else []
        self.optimizer = Muon(self.parameters(), matrices, lr_schedule(1), self.hidden_dtype)

    def _new_layers(self) -> nn.ModuleList:
        assert isinstance(self.net_arch, list)
        widths = [self.game.layout.size, *self.net_arch, self.head.size]
        layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        for layer in layers:
            self.init_weights(layer, gain=0.01 if layer is layers[-1] else 2**0.5)
        return layers

    def towers_for(self, observations: Array, rival: bool = False) -> Array | None:
        """Which network serves each row, or None if there is only one."""
        if len(self.towers) == 1:
            return None
        roles = roles_seen(self.game, observations)
        return np.where(roles > 0, len(self.towers) - 1, 0) if rival else roles

    @property
    def is_recurrent(self) -> bool:
        return bool(self.network and self.towers[0].state_size)

    def outputs(
        self, observations: Any, tower: int | None = None, steps: Sequence[int] | None = None
    ) -> Tensor:
        if observations.is_floating_point() and self.game.layout.is_scaled(observations):
            observations = (observations / self.scale).round().to(torch.int8)
        if tower is None and len(self.towers) > 1:
            each = torch.stack([self.outputs(observations, index) for index in range(len(self.towers))])
            roles = torch.as_tensor(roles_seen(self.game, observations)).long()
            return each[roles, torch.arange(len(observations))]
        if self.network:
            own: Tower = self.towers[tower or 0]
            return own.unrolled(observations, steps) if steps else own.forward(observations)[0]
        *hidden, head = self.towers[tower or 0]
        values = inputs(observations, kind := self.hidden_dtype)
        for layer in hidden:
            matrix = layer.weight * self.scale if layer is hidden[0] else layer.weight
            values = functional.linear(values, matrix.to(kind), layer.bias.to(kind)).relu_()
        outputs: Tensor = head(values[: len(observations)].float())
        return outputs

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        lesson = obs if isinstance(obs, Lesson) else Lesson(obs, (), ())
        outputs = self.outputs(lesson.observations, lesson.tower, lesson.steps)
        if action_masks is None:
            action_masks = np.ones((len(outputs), self.game.action_count), np.bool_)
        masks = np.asarray(action_masks.cpu() if isinstance(action_masks, Tensor) else action_masks, np.bool_)
        extra = self._extra_gradient(outputs.detach().cpu().numpy(), lesson) if lesson is obs else None
        values, log_chances, entropy = score_actions(
            self.game, outputs, masks, actions, extra, lesson.weights, self.entropy_by_verb
        )
        return values, log_chances, entropy * self.hidden_role_entropy if lesson.tower else entropy

    def _extra_gradient(self, outputs: Array, lesson: Lesson) -> Array:
        """Of the forecasts' mean squared error and the beliefs' cross-entropy, which SB3's loss lacks."""
        gradient, head, count = np.zeros_like(outputs), self.head, len(outputs)
        if self.game.hints.forecast_count:
            errors = outputs[:, head.forecasts] - np.asarray(lesson.forecasts)
            gradient[:, head.forecasts] = errors * (2 * self.forecast_weight / errors.size)
        if self.game.hints.suspects:
            errors = torch.from_numpy(outputs[:, head.beliefs].T.copy()).softmax(0).numpy().T
            errors[np.arange(count), np.asarray(lesson.culprits)] -= 1
            gradient[:, head.beliefs] = errors * (self.belief_weight / count)
        return gradient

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

    def weights(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def to_network(self, weights: Mapping[str, Array] | None = None, rival: bool = False) -> Network:
        """A copy to play with, of the weights as they are now or of those given."""
        every, hidden = weights or self.weights(), role_prefixes(self.game)[-1]
        weights = {
            name: every[name.replace(hidden, _RIVAL) if rival else name]
            for name in every
            if not name.startswith(_RIVAL)
        }
        return OwnNetwork(self.game, weights, self.network) if self.network else Network(self.game, weights)

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        """A role that has no weights of its own starts from those that all share."""
        shared = (
            partial(re.sub, rf"^{PREFIX}\.\d+", f"{PREFIX}.0")
            if self.network
            else partial(re.sub, r"^.*(?=layers)", "")
        )
        chosen = {name: weights[name if name in weights else shared(name)] for name in self.state_dict()}
        self.load_state_dict({name: torch.tensor(array) for name, array in chosen.items()})
