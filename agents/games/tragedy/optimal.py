"""The perfect solo player."""

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c


class OptimalBot(Bot):
    """Solves each table when it first plays there, and refuses one with more than one seat."""

    def choose(self, turns: Turns) -> Array:
        from commonground.agents.games.tragedy.solver import solve

        solution, (public, private) = solve(turns.table), turns.known
        placing = np.flatnonzero(public["phase"] == c.PLACE)
        actions = np.full(len(turns), c.PASS, np.int64)
        actions[placing] = solution.action_values(public[placing], private["card"][placing]).argmax(axis=1)
        return actions
