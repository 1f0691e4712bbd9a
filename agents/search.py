"""A bot that tries its likeliest moves in imagined games. It is handed only what its seat knows."""

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.neural import NeuralBot
from commonground.agents.rollout import Rollout
from commonground.envs.core.chance import scrambled
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, taken
from commonground.envs.core.states import Games

DEFAULT_SIMULATIONS = 64
MAX_SIMULATIONS = 65_536
_MOST_CANDIDATES = 4
_LEAST_CHANCE = 0.01  # A move that the policy plays less often than this is not tried.
_OWN_MOVES_AHEAD = 6
_GAMES_AT_ONCE = 4096
# The reward that outweighs a factor e in the policy's odds, with one world. It shrinks as worlds are added.
_DOUBT = 0.08


class SearchBot(Bot):
    """For each decision it deals worlds that fit its view, with roles drawn from its beliefs, and plays
    every candidate move in the same worlds with the same luck. The policy plays all seats until the
    searcher has moved a few more times; then the value head, or the real ending, scores the world.
    """

    def __init__(self, name: str, policy: NeuralBot, simulations: int, seed: int | None = None) -> None:
        if not 2 <= simulations <= MAX_SIMULATIONS:
            raise InputError(f"A search takes 2 to {MAX_SIMULATIONS:,} simulations a move, not {simulations}.")
        super().__init__(policy.game, name, seed)
        self.policy = policy
        self.simulations = simulations

    def beliefs(self, view: View) -> dict[str, object]:
        return self.policy.beliefs(view)

    def sees(self, table: Table) -> Table:
        return self.policy.sees(table)

    def choose(self, turns: Turns) -> Array:
        self.policy.check_ruleset(turns.table)
        network, turns = self.policy.network_at(turns.table), self.policy.shown(turns)
        outputs = network.outputs(turns.observations)
        chances = network.head.probabilities(outputs, turns.observations, turns.masks)
        candidates = np.argsort(-chances, axis=1, kind="stable")[:, : min(_MOST_CANDIDATES, self.simulations)]
        priors = np.take_along_axis(chances, candidates, axis=1)
        counts = (priors >= _LEAST_CHANCE).sum(axis=1)
        beliefs = network.beliefs(outputs, turns.observations)
        actions = candidates[:, 0].copy()
        share = max(1, _GAMES_AT_ONCE // self.simulations)
        for count in np.unique(counts[counts > 1]).tolist():
            undecided, worlds = np.flatnonzero(counts == count), self.simulations // count
            for rows in np.split(undecided, range(share, len(undecided), share)):
                values = self.values(turns.only(rows), candidates[rows, :count], beliefs[rows], worlds)
                best = (values + _DOUBT / worlds**0.5 * np.log(priors[rows, :count])).argmax(axis=1)
                actions[rows] = candidates[rows, best]
        return actions

    def values(self, turns: Turns, candidates: Array, beliefs: Array, worlds: int) -> Array:
        """[row, candidate]: the searcher's mean value over the worlds."""
        shape = (*candidates.shape, worlds)
        rows, columns, numbers = (index.ravel() for index in np.indices(shape))
        seeds = scrambled(scrambled(turns.seeds, "search")[rows] + numbers.astype(np.uint64), "world")
        seats, (public, private) = turns.seats[rows], turns.known
        # Evenly spaced draws cover the beliefs better than independent ones.
        offsets = (scrambled(turns.seeds, "roles") >> np.uint64(11)) * 2.0**-53
        draws = (numbers + offsets[rows]) / worlds * beliefs.sum(axis=1)[rows]
        places = (beliefs.cumsum(axis=1)[rows] <= draws[:, None]).sum(axis=1)
        culprits = np.where(places >= MAX_SEATS, NOBODY, (seats + places) % turns.table.players)
        table = self.sees(turns.table)
        games = Games.imagined(table, taken(public, rows), taken(private, rows), seats, culprits, seeds)
        games.play(np.arange(len(games)), candidates[rows, columns])
        values: Array = self._play_ahead(games, seats, seeds).reshape(shape).mean(axis=2)
        return values

    def _play_ahead(self, games: Games, seats: Array, seeds: Array) -> Array:
        rollout = Rollout(games, [self.policy], np.zeros((len(games), MAX_SEATS), np.int64), seeds)
        moved, own_turns = np.arange(len(games)), np.zeros(len(games), np.int64)
        while len(moved):
            own_turns[moved] += games.to_act[moved] == seats[moved]
            rollout.stop(moved[own_turns[moved] > _OWN_MOVES_AHEAD])
            moved = rollout.step()
        scaled, network = self.game.hints.scaled_rewards, self.policy.network_at(games.table)
        rewards = scaled(games.table.rules, games.states) if scaled else games.rewards
        values: Array = rewards[np.arange(len(games)), seats]
        unfinished, askers = games.waiting()
        values[unfinished] = network.values(network.outputs(games.look(unfinished, askers)[0]))
        return values
