"""A native Stable-Baselines3 VecEnv: one seat in each of many games, with bots in the others."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from commonground.agents.gym_env import Bots, lineup_of
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.one_seat import OneSeatGames
from commonground.envs.core.batch import MAX_GAMES, checked_actions
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table, View
from commonground.envs.core.records import Array
from commonground.envs.core.spaces import checked_illegal, made_legal, observation_scale, scaled_space
from commonground.envs.registry import find_game


class OneSeatVecEnv(VecEnv):
    """One seat in each of many games, with bots in the others.

    Args:
        table: The game with its options and ruleset.
        lineup: The bots.
        games: How many at once.
        role: The learner's; any by default.
        scaled: Whether observations are float32 near -1 to 1, or the environments' own int8.
        illegal: "raise", or "random" to play a random legal move in an illegal one's place.
        illegal_penalty: Taken off the reward for each of those.
    """

    def __init__(
        self,
        table: Table,
        lineup: Lineup,
        games: int,
        role: str | None = None,
        scaled: bool = True,
        illegal: str = "raise",
        illegal_penalty: float = 0.0,
    ) -> None:
        if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_GAMES:
            raise InputError(f"A VecEnv takes 1 to {MAX_GAMES:,} games, not {games!r}.")
        self._games = OneSeatGames(table, lineup, games, role)
        self._scale = observation_scale(table.game, scaled)
        self.illegal, self.illegal_penalty = checked_illegal(illegal, "raise", "random"), illegal_penalty
        self._seed: int | None = None
        self._masks = np.zeros((games, table.game.action_count), np.bool_)
        self._slots = [_Slot(self, row) for row in range(games)]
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
            **options: The game's options and `ruleset`, and `scaled`, `illegal` and `illegal_penalty`.
        """
        game = find_game(game)
        own = {name: options.pop(name) for name in ("scaled", "illegal", "illegal_penalty") if name in options}
        return cls(game.table(**options), lineup_of(game, bots), games, role, **own)

    def reset(self) -> Array:
        following = None if self._seed is None else derived_seed(self._seed, "next")
        self._seed = checked_seed(following if self._seeds[0] is None else self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self._random = np.random.default_rng(derived_seed(self._seed, "illegal"))
        self._games.reset(self._seed)
        return self._observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        if self._seed is None:
            raise InputError("Call reset() before playing.")
        actions, illegal = self._actions, np.zeros(self.num_envs, np.bool_)
        if self.illegal == "random":
            in_range = checked_actions(self._games.table, np.ones_like(self._masks), actions)
            actions, illegal = made_legal(self._masks, in_range, self._random)
        rewards, done = self._games.step(actions, self._masks)
        rewards = rewards - illegal * self.illegal_penalty
        infos: list[dict[str, Any]] = [
            {"TimeLimit.truncated": False, "illegal_move": each} for each in illegal.tolist()
        ]
        ended = np.flatnonzero(done)
        if len(ended):
            for game, last in zip(ended, self._games.look(ended)[0] * self._scale, strict=True):
                infos[game]["terminal_observation"] = last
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
        """Each game has `action_masks`, `reset` and `view`."""
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._slots[row], attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for row in self._get_indices(indices):
            setattr(self._slots[row], attr_name, value)

    def get_images(self) -> list[Array | None]:
        return [None] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


class _Slot:
    """One game, as `env_method`, `get_attr` and `set_attr` reach it."""

    render_mode = None
    spec = None

    def __init__(self, env: OneSeatVecEnv, row: int) -> None:
        self._env, self._row = env, row

    def __getattr__(self, name: str) -> Any:
        if name in ("observation_space", "action_space"):
            return getattr(self._env, name)
        if name in ("table", "action_names"):
            return self._env._games.table if name == "table" else self._env._games.table.action_names
        raise AttributeError(f"A game of the VecEnv has no attribute {name!r}.")

    def action_masks(self) -> Array:
        mask: Array = self._env._masks[self._row].copy()
        return mask

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        env, rows = self._env, np.array([self._row])
        if env._seed is None:
            env.reset()
        env._games.redeal(rows, seed)
        (observation,), (env._masks[self._row],) = env._games.look(rows)
        return observation * env._scale, {
            "action_mask": self.action_masks().astype(np.int8),
            "illegal_move": False,
        }

    def view(self) -> View:
        return self._env._games.view(self._row)
