"""A first run compiles on two cores: the rules here, and what trained bots observe in a process beside it."""

import subprocess
import sys
from typing import Any

from numba.core import event

from commonground.agents.lineup import Lineup
from commonground.agents.match import Played, play_games
from commonground.envs.core.game import Game, Table
from commonground.envs.registry import exact_name, first_version

_OBSERVE_NO_GAME = """
import sys
import numpy as np
from commonground.envs import find_game
from commonground.envs.core.records import blank
from commonground.envs.core.states import Games
game, none = find_game(sys.argv[1]), np.zeros(0, np.int64)
Games(game.table(), blank(game.engine.state, 1)).look(none, none)
"""


class _Helper(event.Listener):
    """Starts only if something has to be compiled here. If it fails, its part is compiled when needed."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, started: Any) -> None:
        if self.process is None and self.game.successor:
            words = [sys.executable, "-P", "-c", _OBSERVE_NO_GAME, exact_name(self.game.versions[-1])]
            self.process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def on_end(self, ended: Any) -> None:
        pass


def rules_alone(table: Table, games: int = 1) -> Played:
    """Random games. A verb plays them before any others, so that the compiling is shared out."""
    first = table.in_version(first_version(table.game.name))
    with event.install_listener("numba:compile", helper := _Helper(first_version(table.game.name))):
        played = play_games(first, Lineup(table.game, "random"), games, 0, events=True)
    if helper.process is not None:
        helper.process.wait()
    return played
