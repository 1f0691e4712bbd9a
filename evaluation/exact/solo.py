"""How near a bot comes to perfect solo play."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.games.tragedy.solver import Solution, solve
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import CHUNK, MAX_GAMES, Played, play_games
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.estimates import mean


def solo_optimum(
    table: Table,
    bots: Sequence[BotSource] = (),
    games: int = 20_000,
    seed: int | None = None,
    *,
    progress: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """The best expected score of a solo table, and each bot's share of it, as plain JSON.

    A bot's "value" is the optimum less the expected score that its placements gave away. That has the
    same mean as its "score", without the luck of the cards, so its interval is narrower: for a good
    bot, several times.
    """
    if table.game.name != "tragedy":
        raise InputError(f"{table.game.name} has no solo game to solve; tragedy has.")
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"A match has 1 to {MAX_GAMES:,} games, not {games!r}.")
    seed = checked_seed(seed)
    loaded = [load_bot(table.game, bot, seed) for bot in bots]
    solution, rows = solve(table), []
    for bot in loaded:
        scores, regrets = [], []
        for first in range(0, games, CHUNK):
            count = min(CHUNK, games - first)
            played, regret = _play(solution, table, Lineup(table.game, bot), count, seed, first)
            if played.failures:
                raise InputError(f"The bot '{bot.name}' {played.failures[0].reason}.")
            scores.append(played.games.rewards[:, 0].copy())
            regrets.append(regret)
            if progress is not None:
                progress(count)
        values = solution.value - np.concatenate(regrets)
        share = values / solution.value if solution.value else np.ones(games)
        rows.append(
            {
                "bot": bot.name,
                "score": mean(np.concatenate(scores)),
                "value": mean(values),
                "share": mean(share),
            }
        )
    return {
        "options": table.options.model_dump(),
        "ruleset_hash": table.ruleset.fingerprint,
        "seed": seed,
        "optimum": solution.value,
        "positions": solution.positions,
        "bots": rows,
    }


def _play(
    solution: Solution, table: Table, lineup: Lineup, count: int, seed: int, first: int
) -> tuple[Played, Array]:
    regrets = np.zeros(count)

    def judge(games: Games, turns: Turns, actions: Array) -> None:
        public, private = turns.known
        rows = np.flatnonzero(public["phase"] == c.PLACE)
        values = solution.action_values(public[rows], private["card"][rows])
        regrets[turns.games[rows]] += values.max(axis=1) - values[np.arange(len(rows)), actions[rows]]

    return play_games(table, lineup, count, seed, first=first, watch=judge), regrets
