"""The games as PettingZoo and batch environments. Nothing here imports torch."""

import pettingzoo

from commonground.envs import common_ground_v0, common_ground_v1, common_ground_v2, tragedy_v0
from commonground.envs.core.aec import GameEnv, replay
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import Game, Options, Parts, Position, Table, TrainingHints
from commonground.envs.core.parallel import ParallelGameEnv
from commonground.envs.core.ruleset import Ruleset, Section
from commonground.envs.registry import all_games, find_game, our_versions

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
    "common_ground_v2",
    "find_game",
    "replay",
    "tragedy_v0",
]

for _package, _number in our_versions():
    _id, _module = f"commonground/{_package}-v{_number}", f"commonground.envs.{_package}_v{_number}"
    pettingzoo.register("aec", _id, f"{_module}:env")
    pettingzoo.register("parallel", _id, f"{_module}:parallel_env")
