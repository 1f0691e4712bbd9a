"""The Gymnasium environment: one seat of one game, with bots in the others."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.agents.one_seat import OneSeatGames
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.rendering import RENDER_FPS, RENDER_MODES, checked_mode, rendered
from commonground.envs.registry import GAME_PACKAGES, find_game

# One bot for every other seat, or bots by role as a `Lineup` takes them.
Bots = BotSource | Mapping[str, BotSource | Sequence[BotSource]]


def lineup_of(game: Game, bots: Bots) -> Lineup:
    return Lineup(game, DEFAULT_BOT, **bots) if isinstance(bots, Mapping) else Lineup(game, bots)


def scaled_space(scale: Array) -> spaces.Box:
    """Holds every observation once it is multiplied by `scale`."""
    return spaces.Box(-LIMIT * scale, LIMIT * scale, dtype=scale.dtype)


class LegalActions(spaces.Discrete):
    """`sample()` picks among the actions that are legal now, unless it is given a mask or probabilities."""

    legal: Array | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(self.legal if mask is None and probability is None else mask, probability)


class OneSeatEnv(gymnasium.Env[Array, Any]):
    """The seat holds `role`, or any role. `options` are the game's own.

    An illegal action changes nothing. The first of a game only warns, since `check_env` plays an action that
    it sampled before the deal; the second raises.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012 (Gymnasium's own field)
    action_space: LegalActions

    def __init__(
        self,
        game: str | Game,
        role: str | None = None,
        bots: Bots = DEFAULT_BOT,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        game = find_game(game)
        self.table = game.table(**options)
        self.render_mode = checked_mode(render_mode)
        self.action_names = self.table.action_names
        self.observation_space = scaled_space(game.layout.scale)
        self.action_space = LegalActions(game.action_count)
        self._games = OneSeatGames(self.table, lineup_of(game, bots), 1, role)
        self._masks: Array | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and self._masks is not None:
            self._games.redeal(np.zeros(1, np.int64))
        else:
            self._games.reset(seed)
        self._warned = False
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Takes an action's index or name, and plays on to the seat's next decision or to the end."""
        mask = self.action_masks()
        if not mask.any():
            raise IllegalMoveError("The game is over: call reset().")
        move = self._index_of(action)
        if mask[move]:
            rewards, done = self._games.step([move], mask[None])
        else:
            self._refuse(action)
            rewards, done = np.zeros(1), np.zeros(1)
        observation, info = self._observe(illegal=not mask[move])
        return observation, float(rewards[0]), bool(done[0]), False, info

    def _index_of(self, action: Any) -> int:
        if isinstance(action, str) and action in self.table.action_index:
            return self.table.action_index[action]
        if isinstance(action, bool) or not self.action_space.contains(action):
            raise IllegalMoveError(f"{action!r:.80} is neither the index nor the name of an action.")
        return operator.index(action)

    def _refuse(self, action: Any) -> None:
        legal = ", ".join(self.table.names_of(self.action_masks()))
        message = f"Action {action} is not legal, and was not played. Follow action_masks(). Legal: {legal}."
        if self._warned:
            raise IllegalMoveError(message)
        self._warned = True
        warnings.warn(message, RuntimeWarning, stacklevel=3)

    def _observe(self, illegal: bool) -> tuple[Array, dict[str, Any]]:
        observations, self._masks = self._games.look()
        self.action_space.legal = self._masks[0].astype(np.int8)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_space.legal.copy(), "illegal_move": illegal}
        return observations[0] * self.table.game.layout.scale, info

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for it."""
        if self._masks is None:
            raise InputError("Call reset() before playing.")
        mask: Array = self._masks[0].copy()
        return mask

    def view(self) -> View:
        """All that the seat knows, as plain JSON types."""
        legal = self.table.names_of(self.action_masks())
        state, seat = self._games.games.states[0], int(self._games.seats[0])
        return self.table.game.write_view(self.table, state.public, state.private[seat], seat, legal)

    def result(self) -> dict[str, Any]:
        if self._masks is None or self._games.games.to_act[0] != NOBODY:
            raise InputError("The game has no result until it is over.")
        return self._games.games.result(0)

    def render(self) -> Any:
        """Draws what the seat knows."""
        return None if self.render_mode is None else rendered(self.table.game, self.render_mode, self.view())


def register_envs() -> None:
    for package in GAME_PACKAGES:
        name = package.title().replace("_", "")
        gymnasium.register(f"commonground/{name}-v0", f"{__name__}:OneSeatEnv", kwargs={"game": package})
