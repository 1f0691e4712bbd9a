"""A bot in twenty lines. From this folder: commonground bluff common-ground --baron quiet_baron:QuietBaron"""

import random


class QuietBaron:
    """Helps the table until the last Reckoning is over. Then, if it is the Baron, it pollutes."""

    def __init__(self, seed=None):
        self.random = random.Random(seed)

    def act(self, view):
        if view["role"] == "baron" and view["round"] > 7:
            wishes = ["build logging_camp", "build monoculture_farm", "build fossil", "support", "pass"]
        else:
            wishes = ["seize", "join", "vote", "pay", "build solar", "build wind", "build forest", "pass"]
        for wish in wishes:
            if moves := [move for move in view["legal"] if move.startswith(wish)]:
                return self.random.choice(moves)
        return self.random.choice(view["legal"])
