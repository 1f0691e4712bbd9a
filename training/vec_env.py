"""A native Stable-Baselines3 VecEnv: one seat in each of many games, with bots in the others."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from commonground.agents.lineup import Lineup
from commonground.agents.one_seat import OneSeatGames
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import Array


class OneSeatVecEnv(VecEnv):
    """Observations are float32 near -1 to 1 or, without `scaled`, the environments' own int8."""

    render_mode = None

    def __init__(
        self, table: Table, lineup: Lineup, games: int, role: str | None = None, scaled: bool = True
    ) -> None:
        self._games = OneSeatGames(table, lineup, games, role)
        layout = table.game.layout
        self._scale = layout.scale if scaled else np.ones(layout.size, np.int8)
        bound = LIMIT * self._scale
        self._seed: int | None = None
        super().__init__(
            games, spaces.Box(-bound, bound, dtype=bound.dtype), spaces.Discrete(table.game.action_count)
        )

    def reset(self) -> Array:
        following = None if self._seed is None else derived_seed(self._seed, "next")
        self._seed = following if self._seeds[0] is None else self._seeds[0]
        self._reset_seeds()
        self._games.reset(self._seed)
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, done = self._games.step(self._actions, self._masks)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        ended = np.flatnonzero(done)
        if len(ended):
            for game, last in zip(ended, self._games.look(ended)[0] * self._scale, strict=True):
                infos[game] = {"terminal_observation": last, "TimeLimit.truncated": False}
            self._games.redeal(ended)
        return self._observe(), rewards.astype(np.float32), done, infos

    def _observe(self) -> Array:
        observations, self._masks = self._games.look()
        scaled: Array = observations * self._scale
        return scaled

    def action_masks(self) -> Array:
        return self._masks.copy()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """For methods that give a row a game, as `action_masks` does."""
        rows = getattr(self, method_name)(*args, **kwargs)
        return [rows[game] for game in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
