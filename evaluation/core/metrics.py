"""A metric is a named figure of many games: what happened, over the chances that it had to happen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from commonground.agents.match import Played
from commonground.agents.rollout import Watcher
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.figures import Estimate, Figure, number, percent
from commonground.evaluation.core.result import Result

if TYPE_CHECKING:
    from commonground.evaluation.core.estimates import Contrast, Tally

# Each game's count; or its count and its chances; or two such pairs, to measure the first less the second.
Counts = ArrayLike | tuple[ArrayLike, ...]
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


class Piece(NamedTuple):
    """One of the things that a vector is over, such as an asset or a round."""

    slot: int  # Its column in the counts.
    key: str
    name: str


class Entry(NamedTuple):
    """A single figure: a whole metric, or one piece's part of a vector."""

    metric: "Metric"
    slot: int | None
    description: Description


@dataclass(frozen=True)
class Metric:
    """A figure that the lab measures. `metric` makes one from a function.

    Args:
        name: Its key in results, and its name in `--target` and `--outcome`.
        meaning: A few words for reports. In a vector's, {} stands for a piece's name.
        count: Takes a `Played`, and returns each game's count, or each game's count and its chances.
        share: Whether it is shown in per cent.
        tolerance: The least difference that a designer would care about.
        headline: Whether it is among the first figures shown.
        signed: Whether a figure in per cent may be negative, as a difference of shares may.
        over: Makes it a vector, counted by [game, piece]. It takes the table, and returns the pieces' keys.
        entry: The name of a piece's figure, with {} for its key. It is "NAME.{}" unless given.
        least: Where the interval of a figure that is no share stops.
        most: Where it stops above.
        watcher: Takes the table and a number of games, and returns something to call before each move.
        where: Takes the table, and says whether it has this metric.
    """

    name: str
    meaning: str
    count: Count
    share: bool = True
    tolerance: float = 0.03
    headline: bool = True
    signed: bool = False
    over: Callable[[Table], Iterable[Piece | str]] | None = None
    entry: str = ""
    least: float = -inf
    watcher: Callable[[Table, int], Watcher] | None = None
    where: Callable[[Table], bool] = lambda table: True
    most: float = inf

    @property
    def is_proportion(self) -> bool:
        return self.share and not self.signed

    def pieces(self, table: Table) -> list[Piece]:
        """Those that a vector is over.

        Args:
            table: The game with its options and ruleset.
        """
        given = enumerate(self.over(table) if self.over else ())
        return [each if isinstance(each, Piece) else Piece(slot, each, each) for slot, each in given]

    def entries(self, table: Table) -> dict[str, Entry]:
        """Its single figures, by name.

        Args:
            table: The game with its options and ruleset.
        """

        def entry(slot: int | None, meaning: str) -> Entry:
            facts = {"share": self.share, "tolerance": self.tolerance, "headline": self.headline}
            return Entry(self, slot, Description(meaning=meaning, **facts))

        if self.over is None:
            return {self.name: entry(None, self.meaning)}
        names = self.entry or f"{self.name}.{{}}"
        meanings = self.meaning if "{}" in self.meaning else f"{self.meaning}: {{}}"
        return {
            names.replace("{}", key): entry(slot, meanings.replace("{}", name))
            for slot, key, name in self.pieces(table)
        }

    def column(self, played: Played) -> Array:
        """[game, 2]: counts and chances. A game with no chance, or a count of NaN, counts for nothing.

        A vector's is [game, piece, 2], and a contrast's ends in 4.

        Args:
            played: Finished games.
        """
        counted, games = self.count(played), len(played.games)
        parts = counted if isinstance(counted, tuple) else (counted, 1)
        try:
            shape = (games,) if self.over is None else np.broadcast_shapes((games, 1), *map(np.shape, parts))
            column = np.stack([np.broadcast_to(np.asarray(each, np.float64), shape) for each in parts], axis=-1)
            pairs = column.reshape(*shape, 1 + (len(parts) > 2), 2)
        except (TypeError, ValueError) as error:
            raise InputError(f"The metric {self.name} must give a number for each game: {error}.") from None
        if self.over and any(piece.slot >= shape[1] for piece in self.pieces(played.games.table)):
            raise InputError(f"The metric {self.name} must give a number for each game and piece.")
        pairs[~(pairs[..., 1] > 0) | ~np.isfinite(pairs).all(axis=-1)] = 0
        if self.is_proportion and ((pairs[..., 0] < 0) | (pairs[..., 0] > pairs[..., 1] + 1e-6)).any():
            raise InputError(f"The metric {self.name} is not always from 0 to 1, so give it share=False.")
        return column

    def by_deal(self, played: Played) -> Array:
        """`column`, with a row for each game that a bot stopped too. Such a game counts for nothing.

        Args:
            played: The games.
        """
        column = self.column(played)
        whole = np.zeros((len(played.dealt.numbers), *column.shape[1:]))
        whole[played.finished] = column
        return whole

    def figure(self, sums: Array) -> "Tally | Contrast":
        """What gives its estimates.

        Args:
            sums: For each training run, the `sums_of` its columns.
        """
        from commonground.evaluation.core.estimates import Contrast, Tally  # SciPy would slow every start.

        products = np.moveaxis(sums, 0, -3)
        if products.shape[-1] > 3:
            return Contrast(products, self.is_proportion)
        return Tally(products, self.is_proportion, (self.least, self.most))


@dataclass(frozen=True)
class Histogram(Metric):
    """For the few figures that take all games at once, such as a median. No what-if can pair these.

    `count` gives the games in each bin, and `read` makes the figure of their totals by training run.
    """

    read: Callable[[Array], "Tally"] = field(kw_only=True)

    def figure(self, sums: Array) -> "Tally":
        return self.read(sums)


def metric(meaning: str, **settings: Any) -> Callable[[Count], Metric]:
    """A decorator that makes a function a `Metric` of the same name.

    Args:
        meaning: A few words for reports.
        **settings: The rest of what `Metric` takes.
    """
    kind = Histogram if "read" in settings else Metric
    return lambda count: kind(**{"name": count.__name__, "meaning": meaning, "count": count, **settings})


@dataclass(eq=False)
class MetricList:
    metrics: list[Metric] = field(default_factory=list, init=False)

    def add(self, meaning: str, **settings: Any) -> Callable[[Count], Count]:
        """A decorator: the function becomes one of these metrics.

        Args:
            meaning: A few words for reports.
            **settings: The rest of what `Metric` takes.
        """

        def added(count: Count) -> Count:
            self.metrics.append(metric(meaning, **settings)(count))
            return count

        return added


def entries_of(table: Table, metrics: Sequence[Metric]) -> dict[str, Entry]:
    return {name: entry for each in metrics for name, entry in each.entries(table).items()}


def described(table: Table, metrics: Sequence[Metric]) -> dict[str, Description]:
    return {name: entry.description for name, entry in entries_of(table, metrics).items()}
