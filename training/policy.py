"""The torch side of the network in `agents/network.py`, as a Stable-Baselines3 policy."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn
from torch.nn import functional

from commonground.agents.head import head_of
from commonground.agents.network import Network, columns_read, role_column, role_prefixes
from commonground.agents.sparse import in_bfloat16
from commonground.envs.core.records import Array
from commonground.envs.registry import exact_name, find_game
from commonground.training.acceleration import inputs
from commonground.training.cover import as_a_sleeper
from commonground.training.muon import Muon
from commonground.training.own_network import PREFIX, NetworkFactory, OwnNetwork, Tower
from commonground.training.scoring import Additions, Choices, score_actions

_RIVAL = "rival."


class Minibatch(NamedTuple):
    """Observations, with what else their update needs. SB3 hands it to the policy unread."""

    observations: Array
    forecasts: Array  # The answers for the extra heads.
    culprits: Array
    looseness: Array
    weights: Array
    tower: int  # The network that serves every row.
    steps: Sequence[int] | None = None  # Where the rows are whole trajectories: how many at each time.


class SelfPlayPolicy(MaskableActorCriticPolicy):
    """A network for each role. It takes int8 observations, or scaled floats.

    A rival is a last network, for the hidden role too. It plays only in training, and is in no bot file.
    """

    scale: Tensor

    def __init__(
        self,
        *args: Any,
        game: str,
        forecast_weight: float = 0.0,
        belief_weight: float = 0.0,
        in_bfloat16: bool = False,
        network: NetworkFactory | None = None,
        has_rival: bool = False,
        **kwargs: Any,
    ) -> None:
        self.game = find_game(game)
        self.head = head_of(self.game)
        self.forecast_weight = forecast_weight
        self.belief_weight = belief_weight
        self.network = network
        self.has_rival = has_rival
        self.hidden_dtype = torch.bfloat16 if in_bfloat16 else torch.float32
        super().__init__(*args, **kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {
            name: getattr(self, name) for name in ("forecast_weight", "belief_weight", "network", "has_rival")
        }
        return {**super()._get_constructor_parameters(), "game": exact_name(self.game), **ours}

    def _build(self, lr_schedule: Schedule) -> None:
        prefixes = role_prefixes(self.game)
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
        scale = self.game.layout.scale[columns_read(self.game)]
        self.register_buffer("scale", torch.tensor(scale), persistent=False)
        self.optimizer = Muon(self.parameters(), hidden, lr_schedule(1), self.hidden_dtype)

    def _new_layers(self) -> nn.ModuleList:
        assert isinstance(self.net_arch, list)
        widths = [len(columns_read(self.game)), *self.net_arch, self.head.size]
        layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        for layer in layers:
            self.init_weights(layer, gain=0.01 if layer is layers[-1] else 2**0.5)
        return layers

    @property
    def is_recurrent(self) -> bool:
        return bool(self.network and self.towers[0].state_size)

    def _as_int8(self, observations: Tensor) -> Array:
        seen, layout = observations.detach().cpu().numpy(), self.game.layout
        is_scaled = observations.is_floating_point() and layout.is_scaled(seen)
        return np.ascontiguousarray((seen / layout.scale).round() if is_scaled else seen, np.int8)

    def outputs(
        self, observations: Array, tower: int | None = None, steps: Sequence[int] | None = None
    ) -> Tensor:
        if tower is None and (count := len(role_prefixes(self.game))) > 1:
            each = torch.stack([self.outputs(observations, index) for index in range(count)])
            return each[observations[:, role_column(self.game)].astype(np.int64), np.arange(len(observations))]
        if self.network:
            own, seen = self.towers[tower or 0], torch.tensor(observations, device=self.device)
            found: Tensor = own.unrolled(seen, steps) if steps else own.forward(seen)[0]
            return found
        *hidden, head = self.towers[tower or 0]
        values = inputs(observations, columns_read(self.game), kind := self.hidden_dtype).to(self.device)
        for layer in hidden:
            matrix = layer.weight * self.scale if layer is hidden[0] else layer.weight
            values = functional.linear(values, matrix.to(kind), layer.bias.to(kind)).relu_()
        return functional.linear(values, head.weight.to(kind))[: len(observations)].float() + head.bias

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if isinstance(obs, Minibatch):
            seen, outputs = obs.observations, self.outputs(obs.observations, obs.tower, obs.steps)
            additions = Additions(
                self._extra_gradient(outputs.detach().cpu().numpy(), obs), obs.looseness, obs.weights
            )
        else:
            outputs, additions = self.outputs(seen := self._as_int8(obs)), None
        if action_masks is None:
            action_masks = np.ones((len(outputs), self.game.action_count), np.bool_)
        masks = action_masks.cpu() if isinstance(action_masks, Tensor) else action_masks
        choices = Choices(
            seen, np.ascontiguousarray(masks, np.bool_), actions.cpu().numpy().astype(np.int64).ravel()
        )
        return score_actions(self.game, outputs, choices, additions)

    def _extra_gradient(self, outputs: Array, minibatch: Minibatch) -> Array:
        """Of the forecasts' mean squared error and the beliefs' cross-entropy, which SB3's loss lacks."""
        errors = outputs[:, self.head.forecasts] - minibatch.forecasts
        gradients = [errors * (2 * self.forecast_weight / max(1, errors.size))]
        if self.game.hints.suspects:
            errors = torch.from_numpy(outputs[:, self.head.beliefs].T.copy()).softmax(0).numpy().T
            errors[np.arange(len(outputs)), minibatch.culprits] -= 1
            gradients.append(errors * (self.belief_weight / len(outputs)))
        return np.hstack(gradients)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        seen, terms = self._as_int8(obs), self.head.terms
        factors = torch.tensor(
            seen[:, terms["column"]] * terms["scale"] + terms["constant"], device=self.device
        )
        actions = np.repeat(np.arange(self.game.action_count), np.diff(self.head.starts))
        scores = self.outputs(seen)[:, terms["output"].astype(np.int64)] * factors
        logits = scores.new_zeros(len(seen), self.game.action_count)
        logits = logits.index_add(1, torch.tensor(actions, device=self.device), scores)
        distribution = self.action_dist.proba_distribution(logits)
        distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        return self.outputs(self._as_int8(obs))[:, self.head.value, None]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution = self.get_distribution(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, self.predict_values(obs), distribution.log_prob(actions)

    def weights(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def to_network(self, weights: Mapping[str, Array] | None = None) -> Network:
        """A copy to play with, of the weights as they are now or of those given."""
        own = {name: each for name, each in (weights or self.weights()).items() if not name.startswith(_RIVAL)}
        if self.network:
            return OwnNetwork(self.game, own, self.network)
        return Network(self.game, {name: in_bfloat16(each) for name, each in own.items()})

    def with_the_rival(self) -> Network:
        """The same with the rival in the hidden role. Until it has learned, it is the first role's twin."""
        if not self.optimizer.state.get(self.towers[-1][0].weight):
            start = as_a_sleeper(self.to_network()).weights
            layers = {name.removeprefix("layers."): start[name] for name in start if name.startswith("layers.")}
            self.towers[-1].load_state_dict({name: torch.tensor(each) for name, each in layers.items()})
        every, hidden = self.weights(), role_prefixes(self.game)[-1]
        return self.to_network({name: every[name.replace(hidden, _RIVAL)] for name in every})

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        """A role that has no weights of its own starts from those that all share."""
        shared = (
            partial(re.sub, rf"^{PREFIX}\.\d+", f"{PREFIX}.0")
            if self.network
            else partial(re.sub, r"^.*(?=layers)", "")
        )
        chosen = {name: weights[name if name in weights else shared(name)] for name in self.state_dict()}
        self.load_state_dict({name: torch.tensor(array) for name, array in chosen.items()})
