"""The PettingZoo Parallel environment: every seat is given an observation, and acts, at every step."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.spaces import LegalActions, checked_illegal, made_legal, scaled_space, with_no_op
from commonground.envs.core.states import Games

_MOST_EMPTY_DEALS = 200


class ParallelGameEnv(ParallelEnv):
    """A seat that is not asked has one no-op, and whatever it sends is ignored. Sealed choices take one step.

    Args:
        table: The game with its options and ruleset.
        render_mode: "ansi", "human" or "rgb_array".
        flat: Observations are scaled float32 vectors, and the masks are in the infos alone.
        illegal: "raise", or "random" to play a random legal move in an illegal one's place.
    """

    def __init__(
        self, table: Table, render_mode: str | None = None, flat: bool = False, illegal: str = "raise"
    ) -> None:
        self.aec = GameEnv(table, render_mode)
        self.table, self.render_mode, self.flat = table, self.aec.render_mode, flat
        self.illegal = checked_illegal(illegal, "raise", "random")
        self.metadata = {**self.aec.metadata, "is_parallelizable": True}
        self.action_names, self.state_space = table.action_names, self.aec.state_space
        self.possible_agents = list(self.aec.possible_agents)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, Any] = {
            agent: scaled_space(table.game.layout.scale) if flat else space
            for agent, space in self.aec.observation_spaces.items()
        }
        self.action_spaces = {agent: LegalActions(table.game.action_count) for agent in self.possible_agents}
        self._random = np.random.default_rng()
        self._asked: list[int] = []
        self._masks = np.zeros((table.players, table.game.action_count), np.bool_)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        space: spaces.Space[Any] = self.observation_spaces[agent]
        return space

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """Deal the game that the AEC environment deals for this seed. `options` is unused."""
        self.aec.reset(seed)
        if seed is not None:
            self._random = np.random.default_rng(derived_seed(checked_seed(seed), "illegal"))
        for _ in range(_MOST_EMPTY_DEALS):
            if self.aec.games.to_act[0] != NOBODY:
                self.agents = list(self.possible_agents)
                return self._look([])
            self.aec.reset()
        raise InputError("With this ruleset the games end before any seat is asked for a move.")

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """Takes indices or names. An illegal action raises and changes nothing."""
        if not self.agents:
            raise IllegalMoveError("No game is under way: call reset().")
        chosen = np.array([self._index_of(seat, actions) for seat in self._asked])
        moves, replaced = made_legal(self._masks[self._asked], chosen, self._random)
        offenders = [seat for seat, was in zip(self._asked, replaced, strict=True) if was]
        if offenders and self.illegal == "raise":
            raise self._refusal(offenders[0], actions)
        for move in moves.tolist():
            self.aec.step(move)
        agents, over = self.agents, bool(self.aec.games.to_act[0] == NOBODY)
        observations, infos = self._look(offenders)
        self.agents = [] if over else agents
        return (
            observations,
            dict(self.aec.rewards),
            dict.fromkeys(agents, over),
            dict.fromkeys(agents, False),
            infos,
        )

    def _index_of(self, seat: int, actions: Mapping[str, Any]) -> int:
        action = actions.get(self.possible_agents[seat])
        try:
            index = self.table.action_index[action] if isinstance(action, str) else operator.index(action)  # type: ignore[arg-type]
        except (KeyError, TypeError):
            index = NOBODY
        if not 0 <= index < len(self.action_names):
            raise self._refusal(seat, actions)
        return index

    def _refusal(self, seat: int, actions: Mapping[str, Any]) -> IllegalMoveError:
        agent, legal = self.possible_agents[seat], ", ".join(self.table.names_of(self._masks[seat]))
        return IllegalMoveError(f"{actions.get(agent)!r:.80} is not a legal move for {agent}. Legal: {legal}.")

    def _look(self, offenders: list[int]) -> tuple[dict[str, Any], dict[str, Any]]:
        games, game, players = self.aec.games, self.table.game, self.table.players
        observations, masks = games.look(np.zeros(players, np.int64), np.arange(players))
        self._asked = [] if games.to_act[0] == NOBODY else [int(games.to_act[0])]
        if self._asked and game.is_sealed(games.states[0].public):
            self._ask_the_others(observations, masks)
        self._masks = with_no_op(game, masks)
        seen, infos = {}, {}
        for seat, agent in enumerate(self.possible_agents):
            mask = self.action_spaces[agent].legal = self._masks[seat].astype(np.int8)
            own = observations[seat]
            seen[agent] = (
                own * game.layout.scale if self.flat else {"observation": own, "action_mask": mask.copy()}
            )
            infos[agent] = {"asked": seat in self._asked, "illegal_move": seat in offenders}
            infos[agent] |= {"action_mask": mask.copy()} if self.flat else {}
        return seen, infos

    def _ask_the_others(self, observations: Array, masks: Array) -> None:
        """A sealed choice changes nothing that others see, so any will do to find what each will be asked."""
        ahead, first = Games(self.table, self.aec.games.states.copy()), np.zeros(1, np.int64)
        while True:
            ahead.play(first, masks[self._asked[-1:]].argmax(axis=1))
            seat = int(ahead.to_act[0])
            if seat == NOBODY or seat in self._asked or not self.table.game.is_sealed(ahead.states[0].public):
                return
            (observations[seat],), (masks[seat],) = ahead.look(first, np.array([seat]))
            self._asked.append(seat)

    def __setstate__(self, values: dict[str, Any]) -> None:
        self.__dict__.update(values)
        for mask, (agent, space) in zip(self._masks, self.action_spaces.items(), strict=True):
            self.action_spaces[agent] = LegalActions.revived(
                space, mask.astype(np.int8) if mask.any() else None
            )

    def state(self) -> Array:
        return self.aec.state()

    def render(self) -> Any:
        return self.aec.render()

    def close(self) -> None:
        """There is nothing to release."""
