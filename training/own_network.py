"""A user's torch module in place of our hidden layers. We add the head, and keep its state by game and seat."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from commonground.agents.bot import Turns
from commonground.agents.head import head_of
from commonground.agents.network import Network, role_column
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array

# Takes the observation's size. The module maps scaled observations [row, size] to features [row, any]. With a
# `state_size` attribute it maps (observations, state) to (features, state), each state [row, state_size].
NetworkFactory = Callable[[int], nn.Module]
PREFIX = "own"


def name_of(factory: NetworkFactory) -> str:
    named = factory if hasattr(factory, "__qualname__") else getattr(factory, "func", type(factory))
    return f"{named.__module__}:{named.__qualname__}"


class Tower(nn.Module):
    scale: Tensor

    def __init__(self, game: Game, factory: NetworkFactory) -> None:
        super().__init__()
        self.register_buffer("scale", torch.tensor(game.layout.scale), persistent=False)
        try:
            self.body = factory(game.layout.size)
            self.state_size = int(getattr(self.body, "state_size", 0))
            self.body.eval()
            features, state = self._features(torch.zeros(2, game.layout.size), torch.zeros(2, self.state_size))
            if features.ndim != 2 or len(features) != 2 or state.shape != (2, self.state_size):
                raise ValueError(
                    f"for two rows it gave features {list(features.shape)} and state {list(state.shape)}"
                )
        except Exception as error:
            raise InputError(
                f"A network factory takes a size, and gives a module from [rows, size] to [rows, features]. "
                f"{name_of(factory)} does not: {type(error).__name__}: {error}"
            ) from error
        self.head = nn.Linear(features.shape[1], head_of(game).size)
        nn.init.orthogonal_(self.head.weight, 0.01)
        nn.init.zeros_(self.head.bias)

    def _features(self, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        scaled = observations.float() * self.scale
        return self.body(scaled, state) if self.state_size else (self.body(scaled), state)

    def forward(self, observations: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """With no state, each row is taken for a seat's first decision."""
        state = self.scale.new_zeros(len(observations), self.state_size) if state is None else state
        features, state = self._features(observations, state)
        return self.head(features), state

    def unrolled(self, observations: Tensor, steps: Sequence[int]) -> Tensor:
        """Rows are whole trajectories as in a PackedSequence: `steps` counts those still going at each time."""
        state, features = self.scale.new_zeros(steps[0], self.state_size), []
        for rows in observations.split(list(steps)):
            found, state = self._features(rows, state[: len(rows)])
            features.append(found)
        outputs: Tensor = self.head(torch.cat(features))
        return outputs


class OwnNetwork(Network):
    """Plays on torch. Its weights are named "own.N.body..." and "own.N.head...", for every role or for each."""

    def __init__(self, game: Game, weights: Mapping[str, Array], factory: NetworkFactory) -> None:
        self.game, self.factory, self.head = game, factory, head_of(game)
        self.weights = {name: np.array(array) for name, array in weights.items()}
        with torch.random.fork_rng([]):  # Loading must not move the trainer's random numbers on.
            self._modules = nn.ModuleList(
                Tower(game, factory) for _ in {name.split(".")[1] for name in weights}
            )
        try:
            own = {name.removeprefix(f"{PREFIX}."): torch.tensor(array) for name, array in self.weights.items()}
            self._modules.load_state_dict(own)
        except RuntimeError as error:
            raise InputError(f"The weights do not fit {name_of(factory)}: {error!s:.300}") from None
        self.towers = list(self._modules.eval())  # type: ignore[arg-type]
        self.state_size = self._modules[0].state_size  # type: ignore[assignment]

    def step(self, turns: Turns) -> Array:
        if not self.state_size or not len(turns):
            return self.outputs(turns.observations)
        states = turns.memory.states(self, int(turns.games.max()) + 1, self.state_size)
        outputs, states[turns.games, turns.seats] = self._run(
            turns.observations, states[turns.games, turns.seats]
        )
        return outputs

    def outputs(self, observations: Array) -> Array:
        return self._run(observations, np.zeros((len(observations), self.state_size), np.float32))[0]

    @torch.no_grad()
    def _run(self, observations: Array, states: Array) -> tuple[Array, Array]:
        outputs = np.empty((len(observations), self.head.size), np.float32)
        roles = observations[:, role_column(self.game)] * (len(self.towers) > 1)
        for role, tower in enumerate(self._modules):
            if len(rows := np.flatnonzero(roles == role)):
                found = tower(torch.from_numpy(observations[rows]), torch.from_numpy(states[rows]))
                outputs[rows], states[rows] = (each.numpy() for each in found)
        return outputs, states
