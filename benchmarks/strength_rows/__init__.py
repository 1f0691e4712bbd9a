"""What the commands of strength.py share."""

from typing import Any

from commonground.agents import Lineup
from commonground.agents.loading import BotSource
from commonground.agents.match import Measured
from commonground.envs import find_game
from commonground.envs.core.game import Table
from commonground.evaluation import Estimate
from commonground.evaluation.bluff import Opponents
from commonground.evaluation.core.estimates import mean
from commonground.evaluation.core.figures import number, points
from seat_scores import paired_gain, seat_scores

GAME = find_game("common-ground")
SEED = 502
MEASURES = {"baron": "win", "citizen": "reward"}
REFERENCE = Opponents(GAME, "v1").trained("champion")  # Frozen, so its figures never move.


def scores(role: str, games: int, bots: BotSource, table: Table | None = None, **by_role: Any) -> Measured:
    return seat_scores(table or GAME.table(), Lineup(GAME, bots, **by_role), role, games, SEED)


def in_one_seat(
    role: str, games: int, host: BotSource, guest: BotSource, table: Table | None = None
) -> Measured:
    return scores(role, games, host, table, **{role: [guest, host]})


def gain(role: str, after: Measured, before: Measured) -> Estimate:
    return mean(paired_gain(after, before, MEASURES[role]))


def written(role: str, change: Estimate) -> str:
    return points(change) if MEASURES[role] == "win" else number(change, 3, True)


def show(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def head(*cells: str) -> None:
    print()
    show(*cells)
    print("|---" * len(cells) + "|")
