"""The metrics that every result of the lab lists: the game's own, those of seat order, and the caller's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.metrics import Counts, Metric, MetricList, Piece, entries_of

REWARD = Metric("reward", "The seat's reward", lambda played: played.games.rewards, False, 0.02)


class Prize(NamedTuple):
    """What the seats compete for, and the order in which they start."""

    winner: str = "winner"
    winning: str = "wins"
    first_seat: str = "the seat that moves first"
    winners: Callable[[Played], Array] = lambda played: played.games.wins  # [game, seat]: each one's part.
    first_seats: Callable[[Played], Array] = lambda played: Games.dealt(played.games.table, played.seeds).to_act


def _of_any_seat(table: Table) -> list[Metric]:
    return [REWARD, Metric("wins", "Games that the seat wins", lambda played: played.games.wins)]


@dataclass(eq=False)
class GameMetrics(MetricList):
    """A game's metrics. Without one, a game is measured by its wins and rewards.

    Args:
        of_seat: For `restrict`: metrics that count by [game, seat]. The first is what the seat plays for.
        action_groups: For `restrict`: names that each stand for several patterns of actions.
        prize: For the metrics of seat order.
    """

    of_seat: Callable[[Table], list[Metric]] = _of_any_seat
    action_groups: Callable[[Table], dict[str, list[str]]] = lambda table: {}
    prize: Prize = field(default_factory=Prize)


_ANY_GAME = GameMetrics()


@_ANY_GAME.add("Seats that win")
def mean_wins(played: Played) -> Counts:
    return played.games.wins.sum(axis=1), played.games.table.players


@_ANY_GAME.add("Mean reward", share=False, tolerance=0.02)
def mean_reward(played: Played) -> Counts:
    return played.games.rewards.sum(axis=1), played.games.table.players


@_ANY_GAME.add(
    "Wins of a {}",
    over=lambda table: table.game.roles,
    entry="{}_wins",
    where=lambda table: table.game.roles[1:],
)
def wins_by_role(played: Played) -> Counts:
    roles = played.games.roles[..., None] == np.arange(len(played.games.table.game.roles))
    return over_seats(played.games.wins, roles)


def game_metrics(game: Game) -> GameMetrics:
    return game.part("metrics") or _ANY_GAME


def by_place(played: Played, values: Array) -> Array:
    """Values by [game, seat], in the order of the first round."""
    table = played.games.table
    order = game_metrics(table.game).prize.first_seats(played)[:, None] + np.arange(table.players)
    return np.take_along_axis(values, order % table.players, axis=1)


def _seat_order(prize: Prize) -> list[Metric]:
    def seat(played: Played) -> tuple[Array, Array]:
        parts = by_place(played, prize.winners(played)).astype(np.float64)
        return parts, parts.sum(axis=1, keepdims=True).round(9)

    def edge(played: Played) -> Counts:
        (parts, whole), early = seat(played), played.games.table.players // 2
        return parts[:, :early].mean(axis=1) - parts[:, -early:].mean(axis=1), whole[:, 0]

    def places(table: Table) -> list[Piece]:
        return [Piece(place, *[str(place + 1)] * 2) for place in range(table.players * (table.players > 1))]

    lead = f"How much more often an early seat {prize.winning} than a late one"
    return [
        Metric(
            "early_seat_edge", lead, edge, headline=False, signed=True, where=lambda table: table.players > 1
        ),
        Metric(
            "seat", f"Seat {{}} in the first round's order {prize.winning}", seat, headline=False, over=places
        ),
    ]


def metrics_of(table: Table, own: Any = ()) -> list[Metric]:
    if not isinstance(own, Sequence) or not all(isinstance(each, Metric) for each in own):
        raise InputError(f"metrics is a list of Metric, which @metric makes of a function, not {own!r:.60}.")
    game = game_metrics(table.game)
    metrics = [each for each in (*game.metrics, *_seat_order(game.prize)) if each.where(table)]
    for each in own:
        taken = {*entries_of(table, metrics), *(other.name for other in metrics)}
        if taken & {each.name, *each.entries(table)} or each.name != plain_name(each.name):
            raise InputError(f"A metric needs a lower-case name that no other has, unlike {each.name!r:.60}.")
        metrics += [each] * each.where(table)
    return metrics
