"""Matches between our own network, and a torch module of the same size that was made a bot."""

from functools import partial
from itertools import pairwise
from typing import Any

import torch

from commonground.agents import Lineup, load_bot, play_games
from commonground.training import as_bot
from speed_rows.timing import TABLES, Effort, race

GAMES = 1024


class Outside:
    """Only `act_batch`, as a user's own object has."""

    def __init__(self, bot: Any) -> None:
        self.act_batch = bot.act_batch


def decisions(table: Any, bot: Any) -> int:
    counts: list[int] = []
    play_games(
        table, Lineup(table.game, bot), GAMES, 0, watch=lambda games, turns, actions: counts.append(len(turns))
    )
    return sum(counts)


def measure(effort: Effort) -> dict[str, float]:
    torch.set_num_threads(1)
    contestants = {}
    for name, (module, players) in TABLES.items():
        table = module.env(players=players).table
        ours: Any = load_bot(table.game)
        widths = [table.game.layout.size, *ours.network.hidden, table.game.action_count]
        layers = [each for pair in pairwise(widths) for each in (torch.nn.Linear(*pair), torch.nn.ReLU())]
        theirs = Outside(as_bot(table.game, torch.nn.Sequential(*layers[:-1])))
        contestants |= {
            f"{name}.{who}": partial(decisions, table, bot) for who, bot in (("ours", ours), ("theirs", theirs))
        }
    return race(contestants, effort)
