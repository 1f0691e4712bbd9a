"""Makes a bot of a Stable-Baselines3 model or a torch module."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy

from commonground.agents.bot import Bot, Turns
from commonground.agents.head import Head
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.core.spaces import observation_scale
from commonground.envs.registry import find_game
from commonground.training.policy import SelfPlayPolicy


def as_bot(game: str | Game, model: Any, *, deterministic: bool = False, name: str | None = None) -> Bot:
    """A bot that plays at batch speed, and never an illegal move.

    Args:
        game: Its name.
        model: An SB3 model or policy from our environments, or a torch module from scaled observations to a
            logit for each action.
        deterministic: Play the likeliest move. A DQN always does.
        name: For reports.
    """
    game, policy = find_game(game), model.policy if isinstance(model, BaseAlgorithm) else model
    name, temperature = name or type(model).__name__, float(not deterministic and not hasattr(policy, "q_net"))
    if isinstance(policy, SelfPlayPolicy) and policy.game.name == game.name:
        return NeuralBot(name, policy.to_network(), temperature=temperature)
    if not isinstance(policy, torch.nn.Module):
        raise InputError(f"as_bot takes an SB3 model or a torch module, not {model!r:.60}.")
    return _TorchBot(NeuralBot(name, _Logits(game, policy), temperature=temperature))


class _TorchBot(Bot):
    """Not a NeuralBot, since it has no value or beliefs to search, fine-tune or export."""

    def __init__(self, inner: NeuralBot) -> None:
        super().__init__(inner.game, inner.name)
        self.inner = inner
        self.act_batch, self.action_probabilities = inner.act_batch, inner.action_probabilities

    def choose(self, turns: Turns) -> Array:
        return self.inner.choose(turns)


class _Logits(Network):
    def __init__(self, game: Game, module: Any) -> None:
        self.game, self.module = game, module
        self.head = Head(game, [(str(action),) for action in range(game.action_count)])
        self.towers = []
        self._scale = observation_scale(
            game, not isinstance(module, BasePolicy) or module.observation_space.dtype != np.int8
        )
        try:
            shape = self.outputs(np.zeros((2, game.layout.size), np.int8)).shape
        except (RuntimeError, TypeError, AttributeError) as error:
            raise InputError(
                f"The model does not take {game.name}'s {game.layout.size} inputs: {error}"
            ) from None
        if shape != (2, game.action_count):
            raise InputError(
                f"The model gives {list(shape[1:])} outputs, and {game.name} has {game.action_count} actions."
            )

    @torch.no_grad()
    def outputs(self, observations: Array) -> Array:
        module, training = self.module, self.module.training
        inputs = torch.from_numpy(observations * self._scale).to(
            next(module.parameters(), torch.zeros(0)).device
        )
        module.eval()
        if isinstance(self.module, BasePolicy):
            logits = (
                module.q_net(inputs)
                if hasattr(module, "q_net")
                else module.get_distribution(inputs).distribution.logits
            )
        else:
            logits = module(inputs)
        module.train(training)
        outputs: Array = logits.float().cpu().contiguous().numpy()
        return outputs
