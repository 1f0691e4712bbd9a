"""The games as PettingZoo and batch environments. Nothing here imports torch."""

import pettingzoo

from commonground.envs import common_ground_v0, tragedy_v0
from commonground.envs.core.aec import replay
from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.registry import GAME_PACKAGES

__all__ = ["IllegalMoveError", "InputError", "common_ground_v0", "replay", "tragedy_v0"]

for _package in GAME_PACKAGES:
    pettingzoo.register("aec", f"commonground/{_package}-v0", f"commonground.envs.{_package}_v0:env")
