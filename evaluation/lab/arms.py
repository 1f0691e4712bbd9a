"""An arm is a table and who plays at it. Its games are shared out among runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from commonground.agents.lineup import Lineup
from commonground.agents.match import CHUNK, Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.panels import shared_out


class Run(NamedTuple):
    """Some of an arm's deals, and the bots that play them."""

    bots: Lineup | Callable[[], Lineup]  # A function is called in a worker, where bots may be loaded.
    seed: int
    games: int
    first: int = 0  # The number of its first game in the seed's series.
    member: int = 0  # Runs of one member share its luck of training, so they count as one.


@dataclass(frozen=True, eq=False)
class Arm:
    key: str  # Names its jobs in the cache.
    table: Table
    runs: Sequence[Run]
    metrics: Sequence[Metric]  # Those that the result lists.
    where: str  # For a message, such as "at 5 seats".
    details: Sequence[Metric] = ()  # Those that only its topics read.
    paired: bool = False  # Keep each deal's counts, to set against another arm's.
    rows: Callable[[Played], dict[str, Array]] | None = None  # Columns to keep for each game.
    optional: bool = False  # A bot that cannot play this table is then no error.
    stored: bool = True  # Whether the cache keeps its finished jobs.
    chunk: int = CHUNK  # The games that are played and counted at once.

    @property
    def games(self) -> int:
        return sum(run.games for run in self.runs)


def in_turn(lineups: Sequence[Lineup], games: int, seed: int) -> list[Run]:
    """Each member plays its own stretch of one series of deals, so that the runs are independent."""
    sizes = shared_out(games, len(lineups))
    stretches = zip(lineups, sizes, accumulate([0, *sizes]), strict=False)
    return [Run(lineup, seed, size, first, member) for member, (lineup, size, first) in enumerate(stretches)]
