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

for _module in (*(f"{package}_v0" for package in GAME_PACKAGES), "common_ground_v1"):
    _id = f"commonground/{'-'.join(_module.rsplit('_', 1))}"
    pettingzoo.register("aec", _id, f"commonground.envs.{_module}:env")
    pettingzoo.register("parallel", _id, f"commonground.envs.{_module}:parallel_env")
