"""The Gymnasium environment: one seat of one game, with bots in the others."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.agents.one_seat import OneSeatGames
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.rendering import RENDER_FPS, RENDER_MODES, checked_mode, rendered
from commonground.envs.core.spaces import (
    LegalActions,
    checked_illegal,
    made_legal,
    observation_scale,
    scaled_space,
    with_no_op,
)
from commonground.envs.registry import find_game, our_versions

# One bot for every other seat, or bots by role as a `Lineup` takes them.
Bots = BotSource | Mapping[str, BotSource | Sequence[BotSource]]
_MOST_IGNORED = (
    10_000  # In a row. Random tries get through long before, and a learner that is stuck never does.
)


def lineup_of(game: Game, bots: Bots) -> Lineup:
    return Lineup(game, DEFAULT_BOT, **bots) if isinstance(bots, Mapping) else Lineup(game, bots)


class OneSeatEnv(gymnasium.Env[Array, Any]):
    """The seat holds `role`, or any role. `options` are the game's own.

    By default an illegal action changes nothing and warns, as in Gymnasium's own Taxi. With `illegal="raise"`
    it raises, and with "random" a random legal move is played in its place. Each costs `illegal_penalty`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012 (Gymnasium's own field)
    action_space: LegalActions

    def __init__(
        self,
        game: str | Game,
        role: str | None = None,
        bots: Bots = DEFAULT_BOT,
        render_mode: str | None = None,
        *,
        scaled: bool = True,
        illegal: str = "ignore",
        illegal_penalty: float = 0.0,
        **options: Any,
    ) -> None:
        game = find_game(game)
        self.table = game.table(**options)
        self.render_mode = checked_mode(render_mode)
        self.action_names = self.table.action_names
        self.illegal, self.illegal_penalty = (
            checked_illegal(illegal, "ignore", "raise", "random"),
            illegal_penalty,
        )
        self._scale = observation_scale(self.table.game, scaled)
        self.observation_space = scaled_space(self._scale)
        self.action_space = LegalActions(self.table.game.action_count)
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
        self._warned, self._ignored = False, 0
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Takes an action's index or name, and plays on to the seat's next decision or to the end."""
        mask = self.action_masks()
        if self._games.games.to_act[0] == NOBODY:
            raise IllegalMoveError("The game is over: call reset().")
        moves, (illegal,) = made_legal(mask[None], np.array([self._index_of(action)]), self.np_random)
        if illegal and self.illegal != "random":
            self._refuse(action)
            rewards, done = np.zeros(1), np.zeros(1)
        else:
            (rewards, done), self._ignored = self._games.step(moves, mask[None]), 0
        observation, info = self._observe(bool(illegal))
        return observation, float(rewards[0] - illegal * self.illegal_penalty), bool(done[0]), False, info

    def _index_of(self, action: Any) -> int:
        if isinstance(action, str) and action in self.table.action_index:
            return self.table.action_index[action]
        if isinstance(action, bool) or not self.action_space.contains(action):
            raise IllegalMoveError(f"{action!r:.80} is neither the index nor the name of an action.")
        return operator.index(action)

    def _refuse(self, action: Any) -> None:
        legal = ", ".join(self.table.names_of(self.action_masks()))
        message = (
            f"Action {action} is not legal, and was not played. Follow action_masks(), or for a learner that "
            f"takes no mask give illegal='random'. Legal: {legal}."
        )
        self._ignored += 1
        if self.illegal == "raise" or self._ignored >= _MOST_IGNORED:
            raise IllegalMoveError(message)
        if not self._warned:
            self._warned = True
            warnings.warn(message, RuntimeWarning, stacklevel=3)

    def _observe(self, illegal: bool) -> tuple[Array, dict[str, Any]]:
        observations, masks = self._games.look()
        self._masks = with_no_op(self.table.game, masks)
        self.action_space.legal = self._masks[0].astype(np.int8)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_space.legal.copy(), "illegal_move": illegal}
        return observations[0] * self._scale, info

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        legal = None if self._masks is None else self._masks[0].astype(np.int8)
        self.action_space = LegalActions.revived(self.action_space, legal)

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for it. After the end it holds one no-op."""
        if self._masks is None:
            raise InputError("Call reset() before playing.")
        mask: Array = self._masks[0].copy()
        return mask

    def view(self) -> View:
        """All that the seat knows, as plain JSON types."""
        self.action_masks()  # Refuses before a deal.
        return self._games.view(0)

    def result(self) -> dict[str, Any]:
        if self._masks is None or self._games.games.to_act[0] != NOBODY:
            raise InputError("The game has no result until it is over.")
        return self._games.games.result(0)

    def render(self) -> Any:
        """Draws what the seat knows."""
        return None if self.render_mode is None else rendered(self.table.game, self.render_mode, self.view())


def register_envs() -> None:
    for package, number in our_versions():
        name, game = package.title().replace("_", ""), f"{package}_v{number}" if number else package
        gymnasium.register(f"commonground/{name}-v{number}", f"{__name__}:OneSeatEnv", kwargs={"game": game})
