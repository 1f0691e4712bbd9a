"""Common Ground: a climate game for 2 to 6 seats, with a hidden Baron."""

from typing import Any

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game

__all__ = ["batch", "env", "raw_env"]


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
) -> GameEnv:
    """A PettingZoo AEC environment. `baron` is on from four seats unless given; `ruleset` is a TOML path."""
    table = find_game("common_ground").table(
        ruleset,
        players=players,
        baron=baron,
        difficulty=difficulty,
        talk=talk,
        open_roles=open_roles,
        unmasking=unmasking,
        ambition=ambition,
    )
    return GameEnv(table, render_mode)


raw_env = env


def batch(games: int, seed: int | None = None, *, threads: int = 1, **options: Any) -> BatchEnv:
    """`games` games stepped together, with the options of `env`. Finished games restart."""
    return BatchEnv(find_game("common_ground").table(**options), games, seed, threads)
