"""Common Ground with cards that offer a choice, types of player, and an observation that reads the box."""

from typing import Any

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.parallel import ParallelGameEnv
from commonground.envs.registry import exact_table

__all__ = ["batch", "env", "parallel_env", "raw_env"]

_NAME = "common_ground_v2"


def env(*, render_mode: str | None = None, **options: Any) -> GameEnv:
    """A PettingZoo AEC environment.

    Args:
        render_mode: "ansi", "human" or "rgb_array".
        **options: The options and ruleset, as `common_ground_v0.env` takes them, with any `group`:
            family, hobby, expert or cutthroat.
    """
    return GameEnv(exact_table(_NAME, **options), render_mode)


raw_env = env


def parallel_env(
    *, render_mode: str | None = None, flat: bool = False, illegal: str = "raise", **options: Any
) -> ParallelGameEnv:
    """A PettingZoo Parallel environment. Seats that are not asked have a single no-op.

    Args:
        render_mode: "ansi", "human" or "rgb_array".
        flat: Observations are scaled float32 vectors, and the masks are in the infos alone.
        illegal: "raise", or "random" to play a random legal move in an illegal one's place.
        **options: The options and ruleset, as `env` takes them.
    """
    return ParallelGameEnv(exact_table(_NAME, **options), render_mode, flat, illegal)


def batch(games: int, seed: int | None = None, *, threads: int = 1, **options: Any) -> BatchEnv:
    """Many games stepped together. Finished games restart.

    Args:
        games: How many.
        seed: Makes the deals repeatable.
        threads: That share each step. The games are the same for any number.
        **options: The options and ruleset, as `env` takes them.
    """
    return BatchEnv(exact_table(_NAME, **options), games, seed, threads)
