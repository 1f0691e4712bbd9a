"""The PettingZoo AEC environment. It checks order and legality itself, as wrappers would cap its speed."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import IllegalMoveError, InputError, suggestion
from commonground.envs.core.events import MAX_EVENTS_A_STEP, Event
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Table, View
from commonground.envs.core.games import Games
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.record import read_record, write_record
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank

RENDER_MODES = ["ansi", "human", "rgb_array"]


class GameEnv(AECEnv):
    """One game at one table. Agents are "player_0", "player_1", ..., clockwise."""

    def __init__(self, table: Table, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise InputError(f"render_mode is one of {', '.join(RENDER_MODES)}, not {render_mode!r}.")
        game = table.game
        self.table = table
        self.render_mode = render_mode
        self.metadata = {
            "name": game.env_name,
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
            "render_fps": 2,
        }
        self.action_names = table.action_names
        self.possible_agents = [f"player_{seat}" for seat in range(table.players)]
        self.observation_spaces = {agent: _observation_space(table) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(game.action_count) for agent in self.possible_agents}
        self.state_space = spaces.Box(-LIMIT, LIMIT, (MAX_SEATS * game.layout.size,), np.int8)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._seed: int | None = None
        self._games: Games | None = None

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
        log = self._games.states[0].log
        self._history = blank(Event, 8 * MAX_EVENTS_A_STEP)
        self._logged = int(log.count)
        self._history[: self._logged] = log.events[: self._logged]
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._refresh()

    def _refresh(self) -> None:
        """Rebuild the buffers that `step` keeps current from the state, after a deal or a copy."""
        self._to_act = int(self.games.to_act[0])
        self._observation, self._mask = self._look(max(self._to_act, 0))
        self._buffers = self.table.game.layout.named(self._observation[None]), self._mask[None]
        if self._to_act != NOBODY:
            self.agent_selection = self.possible_agents[self._to_act]

    def __setstate__(self, values: dict[str, Any]) -> None:
        self.__dict__.update(values)
        if self._games is not None:
            self._refresh()

    @property
    def games(self) -> Games:
        """The true state, secrets included, as a batch of one."""
        if self._games is None:
            raise InputError("Call reset() before playing.")
        return self._games

    def observe(self, agent: str) -> dict[str, Array]:
        """The seat's observation and mask. The mask is empty unless the seat is to act."""
        seat = self._seat(agent)
        if self._games is not None and seat == self._to_act:
            return {"observation": self._observation.copy(), "action_mask": self._mask.copy()}
        observation, mask = self._look(seat)
        return {"observation": observation, "action_mask": mask}

    def step(self, action: int | np.integer | str | None) -> None:
        """Play an action, by index or by name. An illegal one raises and changes nothing."""
        states = self.games.states
        if self._to_act == NOBODY:
            if action is not None or not self.agents:
                raise IllegalMoveError("The game is over: each agent steps once with None, then reset().")
            self._was_dead_step(action)
            return
        move = action if type(action) is int else self._index_of(action)
        if not (0 <= move < len(self._mask) and self._mask[move]):
            raise self._refusal(action)
        if self._logged + MAX_EVENTS_A_STEP > len(self._history):
            self._history = np.resize(self._history, 2 * len(self._history)).view(self._history.dtype)
        table = self.table
        self._to_act, self._logged = table.game.drivers.step_one(
            table.rules, states, move, *self._buffers, self._history, self._logged
        )
        self._moves.append(move)
        if self._to_act == NOBODY:
            self._finish()
        else:
            self.agent_selection = self.possible_agents[self._to_act]
        if self.render_mode == "human":
            self.render()

    def _index_of(self, action: Any) -> int:
        if isinstance(action, str):
            return self.table.action_index.get(action, NOBODY)
        if isinstance(action, bool | np.bool_):
            return NOBODY
        try:
            return int(action.__index__())
        except (AttributeError, TypeError):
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

    def _look(self, seat: int) -> tuple[Array, Array]:
        observations, masks = self.games.look(np.zeros(1, np.int64), np.array([seat]))
        return observations[0], masks[0].view(np.int8)

    def state(self) -> Array:
        """For centralised critics: every seat's observation in seat order, with zeros for empty seats."""
        players = self.table.players
        state = np.zeros((MAX_SEATS, self.table.game.layout.size), np.int8)
        state[:players] = self.games.look(np.zeros(players, np.int64), np.arange(players))[0]
        return state.ravel()

    def view(self, agent: str) -> View:
        """All that the seat knows, as plain JSON types."""
        seat, state = self._seat(agent), self.games.states[0]
        legal = self.table.names_of(self._mask) if seat == self._to_act else []
        return self.table.game.write_view(self.table, state.public, state.private[seat], seat, legal)

    def history(self, agent: str) -> list[str]:
        """The events that the seat has seen, in order."""
        seat, describe = self._seat(agent), self.games.table.game.describe_event
        events = self._history[: self._logged]
        return [describe(self.table, event) for event in events if not event.secret or event.seat == seat]

    def result(self) -> dict[str, Any]:
        if self.games.to_act[0] != NOBODY:
            raise InputError("The game has no result until it is over.")
        return self.games.result(0)

    def record(self) -> dict[str, Any]:
        """The game so far, for `replay`. Its seed gives away every secret."""
        result = self.result() if self.games.to_act[0] == NOBODY else None
        return write_record(self.table, self._seed or 0, self._moves, result)

    def save(self, path: PathLike) -> None:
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
        if self.render_mode == "rgb_array":
            return np.array(game.draw_picture(view, secrets).convert("RGB"))
        text = game.draw_text(view, secrets)
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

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
    """An environment that has played a record (a file or `env.record()`), or its first `moves` moves."""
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
