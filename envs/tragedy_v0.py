"""The Tragedy of the Commons: Mark Chen's card game of grazing and bluffing, for 1 to 6 seats."""

from typing import Any

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game

__all__ = ["batch", "env", "raw_env"]


def env(
    players: int = 4,
    limit: str = "game",
    private_bonus: bool = False,
    common_bonus: bool = False,
    face_cards: bool = False,
    low_deck: bool = False,
    talk: bool = False,
    reward: str | None = None,
    ruleset: RulesetSource = None,
    render_mode: str | None = None,
) -> GameEnv:
    """A PettingZoo AEC environment. `reward` is "win" unless given, and always "score" with one seat."""
    table = find_game("tragedy").table(
        ruleset,
        players=players,
        limit=limit,
        private_bonus=private_bonus,
        common_bonus=common_bonus,
        face_cards=face_cards,
        low_deck=low_deck,
        talk=talk,
        reward=reward,
    )
    return GameEnv(table, render_mode)


raw_env = env


def batch(games: int, seed: int | None = None, *, threads: int = 1, **options: Any) -> BatchEnv:
    """`games` games stepped together, with the options of `env`. Finished games restart."""
    return BatchEnv(find_game("tragedy").table(**options), games, seed, threads)
