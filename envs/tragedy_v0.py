"""The Tragedy of the Commons: Mark Chen's card game of grazing and bluffing, for 1 to 6 seats."""

from typing import Any

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.batch import BatchEnv
from commonground.envs.core.parallel import ParallelGameEnv
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game

__all__ = ["batch", "env", "parallel_env", "raw_env"]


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
    """A PettingZoo AEC environment.

    Args:
        players: Seats at the table. One seat plays beside a dummy.
        limit: The common's limit: game (it fills up) or round (it is emptied every round).
        private_bonus: Points for placing enough cards in the private pasture.
        common_bonus: Points for placing enough cards in the common.
        face_cards: Add cards worth 0 cows, and a round for each.
        low_deck: Two each of 1 to 5, with lower limits.
        talk: After placing, a seat may claim a number for its card.
        reward: win (a share of the win; the default) or score (always, with one seat).
        ruleset: A TOML file or a mapping of the rule values that differ.
        render_mode: "ansi", "human" or "rgb_array".
    """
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
    return ParallelGameEnv(find_game("tragedy").table(**options), render_mode, flat, illegal)


def batch(games: int, seed: int | None = None, *, threads: int = 1, **options: Any) -> BatchEnv:
    """Many games stepped together. Finished games restart.

    Args:
        games: How many.
        seed: Makes the deals repeatable.
        threads: That share each step. The games are the same for any number.
        **options: The options and ruleset, as `env` takes them.
    """
    return BatchEnv(find_game("tragedy").table(**options), games, seed, threads)
