"""A bot that samples its moves from a trained network."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.botfile import BotInfo, read_bot
from commonground.agents.carry_over import carried_over
from commonground.agents.network import Network
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import Array
from commonground.envs.registry import first_version


class RulesetWarning(UserWarning):
    """A bot plays under a ruleset that it was not trained on."""


class NeuralBot(Bot):
    for_v0: Path | None = None  # A bot file that answers bare observations which say too little for this one.

    def __init__(
        self,
        name: str,
        network: Network,
        info: BotInfo | None = None,
        seed: int | None = None,
        temperature: float = 1.0,
        path: Path | None = None,
    ) -> None:
        super().__init__(network.game, name, seed)
        self.network = network
        self.info = info
        self.temperature = temperature
        self.path = path
        self._warned_of: str | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy, as a ruleset's is."""
        return dict(vars(self))

    def choose(self, turns: Turns) -> Array:
        self.check_ruleset(turns.table)
        network, seen = self.network_at(turns.table), self.shown(turns)
        outputs = at_the_seats_skill(network, seen)
        return network.head.sample(outputs, seen.observations, seen.masks, seen.seeds, self.temperature)[0]

    def sees(self, table: Table) -> Table:
        return table.in_version(self.game) if self.game in table.game.versions else table

    def shown(self, turns: Turns) -> Turns:
        """The decisions with the observations that `network_at` their table reads."""
        return turns.at_table(self.sees(turns.table))

    @cached_property
    def home(self) -> Table:
        """The table whose actions and inputs its network has learned."""
        return self.game.table(self.info.config.get("ruleset") if self.info else None)

    def network_at(self, table: Table) -> Network:
        """Its network, fitted to a table of another box or version."""
        table, fingerprint = self.sees(table), table.ruleset.fingerprint
        at_home = self.info is None or self.info.ruleset_hash == fingerprint
        if self.game is table.game and (
            at_home or self.game.described_parts or self.home.ruleset.fingerprint == fingerprint
        ):
            return self.network
        return carried_over(self.network, self.home, table)

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """An action's number for each row of the batch environment's int8 observations and its masks."""
        network, given = self._outputs(observations, masks)
        seeds = self._random.integers(2**64, size=len(masks), dtype=np.uint64)
        return network.head.sample(*given, seeds, self.temperature)[0]

    def action_probabilities(self, observations: Array, masks: Array) -> Array:
        """[row, action]: the chances with which `act_batch` picks."""
        network, given = self._outputs(observations, masks)
        return network.head.probabilities(*given, self.temperature)

    @cached_property
    def _network_for_v0(self) -> Network:
        return read_bot(self.for_v0, self.game)[0] if self.for_v0 else self.network

    def _outputs(self, observations: Array, masks: Array) -> tuple[Network, tuple[Array, Array, Array]]:
        observations, masks = np.asarray(observations), np.ascontiguousarray(masks, np.bool_)
        is_earlier = observations.shape[1:] == (first_version(self.game.name).layout.size,)
        network = self._network_for_v0 if is_earlier else self.network
        game, rows = network.game, observations.shape[:1]
        if (observations.shape, masks.shape) != ((*rows, game.layout.size), (*rows, game.action_count)):
            raise InputError(
                f"Give observations [rows, {game.layout.size}] and masks [rows, {game.action_count}], "
                f"as {game.env_name} has them, not {list(observations.shape)} and {list(masks.shape)}."
            )
        if not masks.any(axis=1).all():
            raise InputError(f"Row {masks.any(axis=1).argmin()} has no legal action.")
        if network.state_size:
            raise InputError(f"'{self.name}' has memory, so it must know each row's game. Use play_games.")
        if observations.dtype.kind == "f" and game.layout.is_scaled(observations):
            observations = (observations / game.layout.scale).round()
        observations = observations.astype(np.int8)
        return network, (network.outputs(observations), observations, masks)

    def beliefs(self, view: View) -> dict[str, object]:
        """The chance that each seat holds the hidden role ("seats", in seat order), or that "nobody" does."""
        position = self.game.read_view(view)
        self.check_ruleset(position.table)
        observations = self.shown(Turns.at(position, np.zeros(1, np.uint64))).observations
        network = self.network_at(position.table)
        chances = network.beliefs(network.outputs(observations), observations)[0]
        return beliefs_by_seat(chances, position.seat, position.table.players)

    def knows(self, table: Table) -> bool:
        """Whether it was trained on this ruleset, or to read any."""
        info = self.info
        return info is None or info.ruleset_hash == table.ruleset.fingerprint or info.reads_any_box

    def check_ruleset(self, table: Table) -> None:
        if not self.knows(table) and table.ruleset.fingerprint != self._warned_of:
            self._warned_of = table.ruleset.fingerprint
            warnings.warn(
                f"The bot '{self.name}' was trained on another ruleset, and may play this one badly.",
                RulesetWarning,
                stacklevel=2,
            )


def at_the_seats_skill(network: Network, turns: Turns) -> Array:
    """Its outputs, with looser choices where the table's options ask for them."""
    outputs = network.step(turns)
    if temperatures := turns.table.options.temperatures():
        outputs[:, network.head.parts] /= np.take(temperatures, turns.seats)[:, None]
    return outputs


def beliefs_by_seat(chances: Array, observer: int, players: int) -> dict[str, object]:
    return {"seats": np.roll(chances[:players], observer).tolist(), "nobody": float(chances[-1])}
