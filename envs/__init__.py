"""The games as PettingZoo and batch environments. Nothing here imports torch."""

import pettingzoo

from commonground.envs import common_ground_v0, common_ground_v1, tragedy_v0
from commonground.envs.core.aec import GameEnv, replay
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Game, Options, Parts, Position, Table, TrainingHints
from commonground.envs.core.parallel import ParallelGameEnv
from commonground.envs.core.ruleset import Ruleset, Section
from commonground.envs.registry import GAME_PACKAGES, all_games, find_game

__all__ = [
    "BatchEnv",
    "Game",
    "GameEnv",
    "IllegalMoveError",
    "InputError",
    "Options",
    "ParallelGameEnv",
    "Parts",
    "Position",
    "Ruleset",
    "Section",
    "Table",
    "TrainingHints",
    "all_games",
    "common_ground_v0",
    "common_ground_v1",
    "find_game",
    "replay",
    "tragedy_v0",
]

# common_ground_v1 is left out: a registry would take it for v0's replacement, and it is not one.
for _package in GAME_PACKAGES:
    pettingzoo.register("aec", f"commonground/{_package}-v0", f"commonground.envs.{_package}_v0:env")
    pettingzoo.register(
        "parallel", f"commonground/{_package}-v0", f"commonground.envs.{_package}_v0:parallel_env"
    )
