"""Common Ground: a climate game for 2 to 6 seats, with a hidden Baron."""

from typing import Any

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.parallel import ParallelGameEnv
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import exact_table

__all__ = ["batch", "env", "parallel_env", "raw_env"]


def env(
    players: int = 5,
    baron: bool | None = None,
    difficulty: str = "standard",
    talk: bool = False,
    open_roles: bool = False,
    unmasking: bool = False,
    ambition: float = 0.5,
    ruleset: RulesetSource = None,
    render_mode: str | None = None,
    group: str = "expert",
) -> GameEnv:
    """A PettingZoo AEC environment.

    Args:
        players: Seats at the table.
        baron: Shuffle the Baron card in. On from four seats unless given.
        difficulty: How fast the Dial rises: easy, standard or hard.
        talk: Seats make public, unbinding statements.
        open_roles: Research control: every role is public from the start.
        unmasking: Variant: being revealed ends the Baron's game.
        ambition: Citizens' reward, from pure cooperation (0) to pure rivalry (1).
        ruleset: A TOML file or a mapping of the rule values that differ.
        render_mode: "ansi", "human" or "rgb_array".
        group: Who plays. Only `common_ground_v2` tells a seat its type, so any other group is sent there.
    """
    table = exact_table(
        "common_ground_v0",
        ruleset,
        players=players,
        baron=baron,
        difficulty=difficulty,
        talk=talk,
        open_roles=open_roles,
        unmasking=unmasking,
        ambition=ambition,
        group=group,
    )
    return GameEnv(table, render_mode)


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
    return ParallelGameEnv(exact_table("common_ground_v0", **options), render_mode, flat, illegal)


def batch(games: int, seed: int | None = None, *, threads: int = 1, **options: Any) -> BatchEnv:
    """Many games stepped together. Finished games restart.

    Args:
        games: How many.
        seed: Makes the deals repeatable.
        threads: That share each step. The games are the same for any number.
        **options: The options and ruleset, as `env` takes them.
    """
    return BatchEnv(exact_table("common_ground_v0", **options), games, seed, threads)
