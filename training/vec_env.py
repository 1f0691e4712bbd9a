"""A native Stable-Baselines3 VecEnv: one seat in each of many games, with bots in the others."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from commonground.agents.gym_env import Bots, lineup_of, scaled_space
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.one_seat import OneSeatGames
from commonground.envs.core.batch import MAX_GAMES
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.registry import find_game


class OneSeatVecEnv(VecEnv):
    """One seat in each of many games, with bots in the others.

    Args:
        table: The game with its options and ruleset.
        lineup: The bots.
        games: How many at once.
        role: The learner's; any by default.
        scaled: Whether observations are float32 near -1 to 1, or the environments' own int8.
    """

    render_mode = None

    def __init__(
        self, table: Table, lineup: Lineup, games: int, role: str | None = None, scaled: bool = True
    ) -> None:
        if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_GAMES:
            raise InputError(f"A VecEnv takes 1 to {MAX_GAMES:,} games, not {games!r}.")
        self._games = OneSeatGames(table, lineup, games, role)
        layout = table.game.layout
        self._scale = layout.scale if scaled else np.ones(layout.size, np.int8)
        self._seed: int | None = None
        self._masks = np.zeros((games, table.game.action_count), np.bool_)
        super().__init__(games, scaled_space(self._scale), spaces.Discrete(table.game.action_count))

    @classmethod
    def make(
        cls, game: str | Game, games: int, role: str | None = None, bots: Bots = DEFAULT_BOT, **options: Any
    ) -> "OneSeatVecEnv":
        """The same, from names.

        Args:
            game: Its name.
            games: How many at once.
            role: The learner's; any by default.
            bots: One bot for every other seat, or bots by role.
            **options: The game's options and `ruleset`.
        """
        game = find_game(game)
        return cls(game.table(**options), lineup_of(game, bots), games, role)

    def reset(self) -> Array:
        following = None if self._seed is None else derived_seed(self._seed, "next")
        self._seed = checked_seed(following if self._seeds[0] is None else self._seeds[0])
        self._reset_seeds()
        self._games.reset(self._seed)
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        if self._seed is None:
            raise InputError("Call reset() before playing.")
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
