"""Rollout and update: our trainer, and PettingZoo's MaskablePPO tutorial recipe on our AEC environment."""

import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from commonground.training import TrainConfig, train
from speed_rows.timing import RECIPE_ENVS, TABLES, Effort


class AllSeatsInTurn(gymnasium.Env):
    """As in the tutorial, one trajectory holds every seat's moves. That learns wrongly, but times rightly."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.observation_space = env.observation_space("player_0")["observation"]
        self.action_space = env.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        self.env.reset(seed=seed)
        self.seen = self.env.last()[0]
        return self.seen["observation"], {}

    def step(self, action: Any) -> tuple[Any, ...]:
        self.env.step(action)
        self.seen, reward, terminated, truncated, _ = self.env.last()
        return self.seen["observation"], reward, terminated, truncated, {}

    def action_masks(self) -> Any:
        return self.seen["action_mask"]


class Trunk(BaseFeaturesExtractor):
    """ReLU layers that policy and value share, as ours do. SB3's default would build them twice."""

    def __init__(self, observation_space: Any, hidden: list[int]) -> None:
        super().__init__(observation_space, hidden[-1])
        pairs = pairwise([observation_space.shape[0], *hidden])
        self.layers = torch.nn.Sequential(*(m for p in pairs for m in (torch.nn.Linear(*p), torch.nn.ReLU())))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return self.layers(observations)


def recipe(envs: list[Any], config: TrainConfig) -> MaskablePPO:
    ppo = config.ppo
    network = {"features_extractor_class": Trunk, "features_extractor_kwargs": {"hidden": ppo.hidden}}
    return MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([partial(AllSeatsInTurn, env) for env in envs]),
        n_steps=ppo.minibatch // len(envs),
        batch_size=ppo.minibatch,
        n_epochs=ppo.epochs,
        policy_kwargs=network | {"net_arch": []},
        seed=0,
        device="cpu",
    )


def rate(learn: Callable[[], Any]) -> float:
    start = time.process_time()
    return learn().num_timesteps / (time.process_time() - start)


def measure_game(name: str, decisions: int) -> dict[str, float]:
    """Ours is the default run, league and all, held to one table and with no evaluation games."""
    game, players = TABLES[name]
    settings = {"mix": 0, "evaluation_games": 0}
    config = train(name, 1, seed=0, config=settings, players=players).config  # Also warms up.
    figures = {"ours": rate(lambda: train(name, decisions, seed=0, config=settings, players=players).model)}
    for count in RECIPE_ENVS:
        model = recipe([game.env(players=players) for _ in range(count)], config)
        figures[f"recipe.{count}"] = rate(partial(model.learn, decisions // 25 if count > 1 else 1))
    return {f"{name}.{key}": value for key, value in figures.items()}


def measure(effort: Effort) -> dict[str, float]:
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # This speeds up the recipe alone.
    decisions = 250_000 if effort.thorough else 50_000
    return measure_game("common_ground", decisions) | measure_game("tragedy", decisions)
