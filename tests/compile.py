"""Compiles the kernels once, on two cores. Each worker would otherwise do it, inside some test's time limit.

Numba's cache is not safe when two processes store different forms of one kernel at the same moment, so every
version of a loop belongs to one half.
"""

import gc
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import BatchEnv, GameEnv, find_game
from commonground.envs.core.records import blank
from commonground.envs.core.states import Games

V0, V1, V2, TRAGEDY = (
    find_game(name).table() for name in ("common_ground_v0", "common_ground_v1", "common_ground_v2", "tragedy")
)
NONE, NO_SEEDS = np.zeros(0, np.int64), np.zeros(0, np.uint64)


def started(table):
    env = GameEnv(table)
    env.reset(seed=0)
    return env


def answer(table, *bots):
    env = started(table)
    for bot in bots:
        load_bot(table.game, bot).act(env.view(env.agent_selection))


def play(table, *bots):
    for bot in bots:
        play_games(table, Lineup(table.game, bot), 2, 0, events=True)
    batch = BatchEnv(table, 1, seed=0)
    batch.step(batch.observe()[1].argmax(axis=1))


def playing():
    """It begins with the loops that observe nothing, and then finds the observations in the cache."""
    games = Games.dealt(V0, NO_SEEDS)
    games.play(NONE, NONE)
    Games.imagined(V0, *games.known(NONE, NONE), NONE, NONE, NO_SEEDS)
    for table in (V0, V1, V2):
        started(table)
    play(V0, "sleeper")


def observing():
    """Tragedy comes first, so that the rules which both halves call are stored by the time it needs them."""
    play(TRAGEDY, "champion", "counter")
    answer(TRAGEDY, "search")
    unplayed = [Games(table, blank(table.game.engine.state, 1)) for table in (V0, V1, V2)]
    for games in unplayed:
        games.look(NONE, NONE)
    for games in unplayed:
        games.table.look(*games.known(NONE, NONE), NONE)
    answer(V0, "champion", "champion_v0", "first_game", "search")


if __name__ == "__main__":
    with ProcessPoolExecutor(2, initializer=gc.set_threshold, initargs=(100_000,)) as pool:
        for half in [pool.submit(playing), pool.submit(observing)]:
            half.result()
