"""The PettingZoo AEC environment. It checks order and legality itself, as wrappers would cap its speed."""

import json
import operator
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import IllegalMoveError, InputError, suggestion
from commonground.envs.core.events import MAX_EVENTS_A_STEP, Event
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Table, View
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank
from commonground.envs.core.rendering import RENDER_FPS, RENDER_MODES, checked_mode, rendered
from commonground.envs.core.replays import read_record, write_record
from commonground.envs.core.states import Games

_NOT_DEALT = "Call reset() before playing."


class GameEnv(AECEnv):
    """One game at one table. Agents are "player_0", "player_1", ..., clockwise.

    Args:
        table: The game with its options and ruleset.
        render_mode: "ansi", "human" or "rgb_array".
    """

    def __init__(self, table: Table, render_mode: str | None = None) -> None:
        super().__init__()
        game = table.game
        self.table = table
        self.render_mode = checked_mode(render_mode)
        self.metadata = {
            "name": game.env_name,
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
            "render_fps": RENDER_FPS,
        }
        self.action_names = table.action_names
        self.possible_agents = [f"player_{seat}" for seat in range(table.players)]
        self.observation_spaces = {agent: _observation_space(table) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(game.action_count) for agent in self.possible_agents}
        self.state_space = spaces.Box(-LIMIT, LIMIT, (MAX_SEATS * game.layout.size,), np.int8)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._seed: int | None = None
        self._games: Games | None = None
        self._to_act = NOBODY
        # Of the seat to act. Each step overwrites them, so only copies are handed out.
        self._observation = np.zeros(game.layout.size, np.int8)
        self._mask = np.zeros(game.action_count, np.int8)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a game. Without a seed, the next one follows from the last seed given. `options` is unused."""
        follows = seed is None and self._seed is not None
        self._seed = derived_seed(self._seed or 0, "next") if follows else checked_seed(seed)
        self._games = Games.dealt(self.table, np.array([self._seed], np.uint64))
        self._moves: list[int] = []
        self._history = blank(Event, 8 * MAX_EVENTS_A_STEP)
        self._bind()
        self._to_act, self._logged = self._play(0, NOBODY)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        if self._to_act == NOBODY:  # Under some rulesets a deal ends before anyone is asked.
            self._finish()
        else:
            self.agent_selection = self.possible_agents[self._to_act]

    def _bind(self) -> None:
        """Fix all that does not change from step to step, since each lookup counts at this speed."""
        table = self.table
        buffers = table.game.layout.named(self._observation[None]), self._mask[None]
        self._play = partial(
            table.game.drivers.step_one, table.rules, self.games.states, *buffers, self._history
        )
        self._room = len(self._history) - MAX_EVENTS_A_STEP

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_play"}

    def __setstate__(self, values: dict[str, Any]) -> None:
        self.__dict__.update(values)
        if self._games is not None:
            self._bind()

    @property
    def games(self) -> Games:
        """The true state, secrets included, as a batch of one."""
        if self._games is None:
            raise InputError(_NOT_DEALT)
        return self._games

    def observe(self, agent: str) -> dict[str, Array]:
        """The seat's observation and mask. The mask is empty unless the seat is to act."""
        seat = self._seat(agent)
        if seat == self._to_act:
            return {"observation": self._observation.copy(), "action_mask": self._mask.copy()}
        observations, masks = self.games.look(np.zeros(1, np.int64), np.array([seat]))
        return {"observation": observations[0], "action_mask": masks[0].view(np.int8)}

    def step(self, action: int | np.integer | str | None) -> None:
        """Play an action, by index or by name. An illegal one raises and changes nothing."""
        if self._to_act == NOBODY:
            self._leave(action)
            return
        move = action if type(action) is int else self._index_of(action)
        if not (0 <= move < len(self._mask) and self._mask[move]):
            raise self._refusal(action)
        if self._logged > self._room:
            self._history = np.resize(self._history, 2 * len(self._history)).view(self._history.dtype)
            self._bind()
        self._to_act, self._logged = self._play(self._logged, move)
        self._moves.append(move)
        if self._to_act == NOBODY:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[self._to_act]
        if self.render_mode == "human":
            self.render()

    def _leave(self, action: Any) -> None:
        if self._games is None:
            raise InputError(_NOT_DEALT)
        if action is not None or not self.agents:
            raise IllegalMoveError("The game is over: each agent steps once with None, then reset().")
        self._was_dead_step(action)

    def _index_of(self, action: Any) -> int:
        if isinstance(action, str):
            return self.table.action_index.get(action, NOBODY)
        try:
            return NOBODY if isinstance(action, bool) else operator.index(action)
        except TypeError:
            return NOBODY

    def _refusal(self, action: Any) -> IllegalMoveError:
        legal = self.table.names_of(self._mask)
        hint = suggestion(action, legal) if isinstance(action, str) else ""
        return IllegalMoveError(
            f"{action!r:.80} is not a legal move for {self.agent_selection}.{hint} Legal: {', '.join(legal)}."
        )

    def _finish(self) -> None:
        self.rewards = dict(zip(self.agents, self.games.rewards[0].tolist(), strict=False))
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[0]

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except KeyError:
            raise InputError(f"The agents are {', '.join(self._seats)}, not {agent!r}.") from None

    def state(self) -> Array:
        """For centralised critics: every seat's observation in seat order, with zeros for empty seats."""
        players = self.table.players
        state = np.zeros((MAX_SEATS, self.table.game.layout.size), np.int8)
        state[:players] = self.games.look(np.zeros(players, np.int64), np.arange(players))[0]
        return state.ravel()

    def view(self, agent: str) -> View:
        """All that the seat knows, as plain JSON types.

        Args:
            agent: Such as "player_0".
        """
        seat, state = self._seat(agent), self.games.states[0]
        legal = self.table.names_of(self._mask) if seat == self._to_act else []
        return self.table.game.write_view(self.table, state.public, state.private[seat], seat, legal)

    def history(self, agent: str | None) -> list[str]:
        """The events that a seat has seen, in order.

        Args:
            agent: Such as "player_0". None is a spectator, who sees every event.
        """
        seat, describe = None if agent is None else self._seat(agent), self.games.table.game.describe_event
        events = self._history[: self._logged]
        return [
            describe(self.table, event) for event in events if not event.secret or seat in (None, event.seat)
        ]

    def events(self, first: int = 0) -> Array:
        """Every event as a record, secret ones too.

        Args:
            first: How many to skip.
        """
        return self._history[first : self._logged].copy()

    def result(self) -> dict[str, Any]:
        if self.games.to_act[0] != NOBODY:
            raise InputError("The game has no result until it is over.")
        return self.games.result(0)

    def record(self) -> dict[str, Any]:
        """The game so far, for `replay`. Its seed gives away every secret."""
        result = self.result() if self.games.to_act[0] == NOBODY else None
        return write_record(self.table, self._seed or 0, self._moves, result)

    def save(self, path: PathLike) -> None:
        """Write `record()` as JSON.

        Args:
            path: The file.
        """
        write_atomically(path, json.dumps(self.record(), indent=1) + "\n")

    def render(self, agent: str | None = None) -> str | Array | None:
        """Draw one seat's view or, without `agent`, everything. "human" prints what "ansi" returns."""
        if self.render_mode is None:
            return None
        game = self.table.game
        if agent is None:
            view = game.write_view(self.table, self.games.states[0].public, None, None, [])
            secrets = [self.view(each) for each in self.possible_agents]
        else:
            view, secrets = self.view(agent), []
        return rendered(game, self.render_mode, view, secrets)

    def close(self) -> None:
        """There is nothing to release."""


def _observation_space(table: Table) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(-LIMIT, LIMIT, (table.game.layout.size,), np.int8),
        action_mask=spaces.Box(0, 1, (table.game.action_count,), np.int8),
    )


def replay(
    source: PathLike | Mapping[str, Any], moves: int | None = None, render_mode: str | None = None
) -> GameEnv:
    """An environment that has played a record.

    Args:
        source: A file, or what `env.record()` gave.
        moves: Stop after this many.
        render_mode: "ansi", "human" or "rgb_array".
    """
    record = read_record(source)
    if moves is not None and not 0 <= moves <= len(record.moves):
        raise InputError(f"The record has {len(record.moves)} moves, so it cannot stop after {moves}.")
    env = GameEnv(record.table(), render_mode)
    env.reset(seed=record.seed)
    for number, move in enumerate(record.moves[:moves], start=1):
        try:
            env.step(move)
        except IllegalMoveError as error:
            raise InputError(f"The record no longer matches the rules at move {number}: {error}") from None
    if moves is None and record.result is not None:
        result = env.record()["result"] or {}
        if any(result.get(key) != value for key, value in record.result.items()):
            raise InputError(
                f"The record no longer matches the rules at move {len(record.moves)}: the result differs."
            )
    return env
