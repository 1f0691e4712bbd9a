"""A topic is one subject of a report: its metrics, checks and section. A game's `Analysis` lists them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from commonground.agents.match import Played
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.findings import Check
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.core.metrics import Metric, MetricList, described
from commonground.evaluation.core.probes import Control
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.report import Block, Grid

_MOST_MEASURES = 4


class Variation(NamedTuple):
    """A smaller arm beside the report's own."""

    options: Mapping[str, Any] = {}
    bots: Mapping[str, str] = {}  # By role, in place of the report's.
    guest: tuple[str, str] | None = None  # A role, and the bot that takes one seat of it.


@dataclass(frozen=True)
class Survey:
    """The figures of one report.

    Args:
        focus: Those of the table that is analysed in detail.
        sizes: Those of each table size that was asked for.
        bots: Their names, by role.
        every_size: Those of all the game's sizes, in a full balance report.
        varied: By topic and label, those of its variations.
    """

    focus: Figures
    sizes: Sequence[Figures]
    bots: Mapping[str, str]
    every_size: Sequence[Figures] = ()
    varied: Mapping["Topic", Mapping[Any, Figures]] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        return self.focus.table


class Told(NamedTuple):
    """A topic's section.

    Args:
        figures: For the JSON. They hold whatever its charts plot.
        blocks: For the page: paragraphs, charts and tables.
    """

    figures: Any
    blocks: Sequence[Block]


class Headline(NamedTuple):
    """What `balance` says of a topic even without a full report."""

    sentences: Sequence[str]
    grids: Sequence[Grid] = ()


@dataclass(eq=False)
class Topic(MetricList):
    """Its metrics are measured at the table that is analysed in detail.

    Args:
        key: Of its figures under `sections` in the JSON.
        title: Of its section on the page.
        where: Takes the table, and says whether it has this topic.
    """

    key: str
    title: str
    where: Callable[[Table], bool] = lambda table: True

    def __post_init__(self) -> None:
        self.check: Callable[[Survey], Iterable[Check]] = lambda survey: ()
        self.tell: Callable[[Survey], Told] = lambda survey: Told({}, ())
        self.vary: Callable[[Table, Mapping[str, str]], Mapping[Hashable, Variation]] | None = None
        self.summarise: Callable[[Figures], dict[str, Any]] | None = None
        self.announce: Callable[[Sequence[Figures]], Headline] = lambda sizes: Headline(())

    def checks(self, function: Any) -> Any:
        """A decorator.

        Args:
            function: From a `Survey` to its `Check`s.
        """
        self.check = function
        return function

    def section(self, function: Any) -> Any:
        """A decorator.

        Args:
            function: From a `Survey` to a `Told`.
        """
        self.tell = function
        return function

    def variations(self, function: Any) -> Any:
        """A decorator. A study plays no variations, and so leaves this section out.

        Args:
            function: From the table and its bots' names by role, to each `Variation` by label.
        """
        self.vary = function
        return function

    def summary(self, function: Any) -> Any:
        """A decorator. The topic is then measured at every table.

        Args:
            function: From one table's figures to its part of that table's JSON.
        """
        self.summarise = function
        return function

    def headline(self, function: Any) -> Any:
        """A decorator.

        Args:
            function: From each size's figures to a `Headline`.
        """
        self.announce = function
        return function


@dataclass(frozen=True)
class Analysis:
    """What a game adds to the reports. Without one, it has outcomes, seat order and skill.

    Args:
        outcomes: The first topic: how games turn out.
        topics: Those that follow seat order.
        measures: By metric, its heading where tables are set side by side.
        scripted: By role, the built-in bot of a scripted table.
        labels: Words that qualify a table's figures, such as "provisional".
        notes: More such words, for where a row names a table size.
        caveats: Sentences that qualify the verdict on these tables, of which the first is analysed in detail.
        seat_knobs: The values that may even the seats, given each place's share of the prize.
        seat_control: What makes the seats alike, where the box treats them otherwise.
        wording: Takes a ruleset, a key and its new value, and says that change. A last {} is for the value.
        play: A study's topics on how the game is played. They check nothing.
        story: Tells one of some finished games, a line at a time.
        aims: By the words that `fix --aim` takes, a metric.
        sizes: The table sizes that a box is for, unless its designer says.
        pace: The time of one of its decisions, beside Common Ground's.
        rewards_are_shares: Whether a table's rewards lie from 0 to 1.
        columns: Of games.csv, by [game] or [game, seat]. None leaves one out.
        names: For a column that holds an index, what each stands for.
    """

    outcomes: Topic | None = None
    topics: Sequence[Topic] = ()
    measures: Mapping[str, str] = field(default_factory=dict)
    scripted: Mapping[str, str] = field(default_factory=dict)
    labels: Callable[[Table], list[str]] = lambda table: []
    notes: Callable[[Table], list[str]] = lambda table: []
    caveats: Callable[[Sequence[Table]], list[str]] = lambda tables: []
    seat_knobs: Callable[[Table, Sequence[float]], Sequence[Knob]] = lambda table, shares: ()
    seat_control: Callable[[Table], Control | None] = lambda table: None
    wording: Callable[[Any, str, Any], str] = lambda rules, key, value: ""
    play: Sequence[Topic] = ()
    story: Callable[[Played, int], list[str]] = lambda played, row: []
    aims: Mapping[str, str] = field(default_factory=dict)
    sizes: Sequence[int] = ()
    pace: float = 1
    rewards_are_shares: Callable[[Table], bool] = lambda table: False
    columns: Callable[[Played], Mapping[str, Array | None]] = lambda played: {}
    names: Callable[[Table], Mapping[str, Sequence[Any]]] = lambda table: {}


def analysis_of(game: Game) -> Analysis:
    return game.part("balance") or Analysis()


def measures_of(table: Table) -> Mapping[str, str]:
    headlines = [
        (name, each.meaning) for name, each in described(table, metrics_of(table)).items() if each.headline
    ]
    return analysis_of(table.game).measures or dict(headlines[:_MOST_MEASURES])


def labels_of(table: Table) -> list[str]:
    return list(
        dict.fromkeys([*analysis_of(table.game).labels(table), *["variant"] * table.ruleset.is_variant()])
    )


def details_of(table: Table, topics: Sequence[Topic]) -> list[Metric]:
    return [each for topic in topics if topic.where(table) for each in topic.metrics if each.where(table)]
