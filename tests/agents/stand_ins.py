"""Small bots for testing the code that seats them."""

import numpy as np

from commonground.agents.bot import Bot


class FirstLegal:
    def act(self, view):
        return view["legal"][0]


class LastLegal:
    def act(self, view):
        return view["legal"][-1]


class Noting(Bot):
    """Plays its first legal move, and keeps the decisions that it was asked."""

    def __init__(self, game, name="noting"):
        super().__init__(game, name)
        self.asked = []

    def choose(self, turns):
        self.asked.append(turns)
        return np.argmax(turns.masks, axis=1)


class Stumbler:
    """Fails in just so many games."""

    def __init__(self, times):
        self.times = times

    def act(self, view):
        self.times -= 1
        return "sulk" if self.times >= 0 else view["legal"][-1]
