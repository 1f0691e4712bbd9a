"""A metric is a named figure of many games: what happened, over the chances that it had to happen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from commonground.agents.match import Played
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.figures import Estimate, Figure, number, percent
from commonground.evaluation.core.result import Result

if TYPE_CHECKING:
    from commonground.evaluation.core.estimates import Tally

# Each game's count, or its count and its chances. One number stands for every game.
Counts = ArrayLike | tuple[ArrayLike, ArrayLike]
Count = Callable[[Played], Counts]


class Description(Result):
    """A metric as results describe it."""

    meaning: str
    share: bool
    tolerance: float
    headline: bool

    @property
    def scale(self) -> int:
        return 100 if self.share else 1

    def figure(self, estimate: Estimate, signed: bool = False) -> Figure:
        digits = 3 if self.tolerance < 0.1 else 2 if self.tolerance < 2 else 1
        return percent(estimate, signed) if self.share else number(estimate, digits, signed)

    def bare(self, value: float | None) -> str:
        return self.figure(Estimate(value))


@dataclass(frozen=True)
class Metric:
    """A figure that `balance`, `compare`, `sweep` and `tune` measure. `metric` makes one from a function.

    Args:
        name: Its key in results, and its name in `--target` and `--outcome`.
        meaning: A few words for reports.
        count: Takes a `Played`, and returns each game's count, or each game's count and its chances.
        share: Whether it is shown in per cent.
        tolerance: The least difference that a designer would care about.
        headline: Whether it is among the first figures shown.
        signed: Whether a figure in per cent may be negative, as a difference of shares may.
    """

    name: str
    meaning: str
    count: Count
    share: bool = True
    tolerance: float = 0.03
    headline: bool = True
    signed: bool = False

    @property
    def description(self) -> Description:
        return Description(self.meaning, self.share, self.tolerance, self.headline)

    @property
    def is_proportion(self) -> bool:
        return self.share and not self.signed

    def column(self, played: Played) -> Array:
        """[game, 2]: counts and chances. A game with no chance, or a count of NaN, counts for nothing.

        Args:
            played: Finished games.
        """
        column, counted = np.empty((len(played.games), 2), np.float32), self.count(played)
        try:
            column[:, 0], column[:, 1] = counted if isinstance(counted, tuple) else (counted, 1)
        except (TypeError, ValueError) as error:
            raise InputError(f"The metric {self.name} must give a number for each game: {error}.") from None
        column[~(column[:, 1] > 0) | ~np.isfinite(column).all(axis=1)] = 0
        if self.is_proportion and ((column[:, 0] < 0) | (column[:, 0] > column[:, 1])).any():
            raise InputError(f"The metric {self.name} is not always from 0 to 1, so give it share=False.")
        return column

    def tally(self, column: Array) -> "Tally":
        """Its running sums.

        Args:
            column: What `column` gave.
        """
        from commonground.evaluation.core.estimates import means, shares  # SciPy would slow every start.

        return (shares if self.is_proportion else means)(column[:, 0], column[:, 1])


def metric(meaning: str, **settings: Any) -> Callable[[Count], Metric]:
    """A decorator that makes a function a `Metric` of the same name.

    Args:
        meaning: A few words for reports.
        **settings: `share`, `tolerance`, `headline` and `signed`, as `Metric` takes them.
    """
    return lambda count: Metric(count.__name__, meaning, count, **settings)


def _of_any_seat(table: Table) -> list[Metric]:
    return [
        Metric("reward", "The seat's reward", lambda played: played.games.rewards, False, 0.02),
        Metric("wins", "Games that the seat wins", lambda played: played.games.wins),
    ]


def _of_any_game(table: Table) -> list[Metric]:
    def wins(role: int) -> Count:
        return lambda played: over_seats(played.games.wins, played.games.roles == role)

    def reward(played: Played) -> Counts:
        return played.games.rewards.sum(axis=1), table.players

    roles = table.game.roles
    return [
        Metric("mean_wins", "Seats that win", lambda played: (played.games.wins.sum(axis=1), table.players)),
        Metric("mean_reward", "Mean reward", reward, False, 0.02),
        *(Metric(f"{role}_wins", f"Wins of a {role}", wins(roles.index(role))) for role in roles if roles[1:]),
    ]


@dataclass
class GameMetrics:
    """A game's metrics. Without one, a game is measured by its wins and rewards.

    Args:
        of_seat: For `restrict`: metrics that count by [game, seat]. The first is what the seat plays for.
        action_groups: For `restrict`: names that each stand for several patterns of actions.
    """

    of_seat: Callable[[Table], list[Metric]] = _of_any_seat
    action_groups: Callable[[Table], dict[str, list[str]]] = lambda table: {}
    families: list[Callable[[Table], Iterable[Metric]]] = field(default_factory=list, init=False)

    def add(self, meaning: str, **settings: Any) -> Callable[[Count], Count]:
        """A decorator: the function becomes one of the game's metrics, as with `metric`."""

        def added(count: Count) -> Count:
            self.families.append(lambda table: [metric(meaning, **settings)(count)])
            return count

        return added

    def add_family(self, family: Callable[[Table], Iterable[Metric]]) -> Callable[[Table], Iterable[Metric]]:
        """A decorator for metrics that depend on the table, such as one for each card."""
        self.families.append(family)
        return family


def game_metrics(game: Game) -> GameMetrics:
    return game.part("metrics") or GameMetrics()


def metrics_of(table: Table, own: Sequence[Metric] = ()) -> dict[str, Metric]:
    """By name: the game's metrics at this table, and then the caller's."""
    families = game_metrics(table.game).families or [_of_any_game]
    metrics = {each.name: each for family in families for each in family(table)}
    if not isinstance(own, Sequence) or not all(isinstance(each, Metric) for each in own):
        raise InputError(f"metrics is a list of Metric, which @metric makes of a function, not {own!r:.60}.")
    for each in own:
        if each.name in (*metrics, "number") or each.name != plain_name(each.name):
            raise InputError(f"A metric needs a lower-case name that no other has, unlike {each.name!r:.60}.")
        metrics[each.name] = each
    return metrics


def find_metrics(table: Table, names: Sequence[str], own: Sequence[Metric] = ()) -> list[Metric]:
    known = metrics_of(table, own)
    for name in names:
        if plain_name(name) not in known:
            raise InputError(
                f"There is no outcome {name!r:.60}.{suggestion(plain_name(name), known)} "
                f"`commonground outcomes {table.game.name}` lists them."
            )
    return [known[plain_name(name)] for name in names]


def seat_order_metrics(table: Table, by_place: Callable[[Played], Array], winning: str) -> list[Metric]:
    """`by_place` gives [game, place in the first round's order]: that seat's part of the prize."""

    def share(place: int, played: Played) -> Counts:
        parts = by_place(played)
        return parts[:, place], parts.sum(axis=1).round(9)

    def edge(played: Played) -> Counts:
        parts, early = by_place(played), table.players // 2
        return parts[:, :early].mean(axis=1) - parts[:, -early:].mean(axis=1), parts.sum(axis=1).round(9)

    if table.players < 2:
        return []
    return [
        Metric(
            "early_seat_edge",
            f"How much more often an early seat {winning} than a late one",
            edge,
            headline=False,
            signed=True,
        ),
        *(
            Metric(
                f"seat.{place + 1}",
                f"Seat {place + 1} in the first round's order {winning}",
                partial(share, place),
                headline=False,
            )
            for place in range(table.players)
        ),
    ]


def events_of(played: Played, kind: int) -> tuple[Array, Array]:
    """The events of one kind, in order, and the row of the game that each is from."""
    assert played.events is not None
    assert played.event_rows is not None
    chosen = played.events["kind"] == kind
    return played.events[chosen], played.event_rows[chosen]


def by_game(played: Played, rows: Array, amounts: Array | None = None) -> Array:
    """For each game, how often it is among `rows`, or the sum of its `amounts`."""
    return np.bincount(rows, amounts, len(played.games))


def over_seats(values: Array, seats: Array) -> tuple[Array, Array]:
    """The total of [game, seat] values over the marked seats, and how many those are."""
    return (values[:, : seats.shape[1]] * seats).sum(axis=1), seats.sum(axis=1)


def counts_by(shape: tuple[int, ...], *indices: Array) -> Array:
    """How often each combination of the indices occurs."""
    cells = np.ravel(np.ravel_multi_index(indices, shape))
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)
