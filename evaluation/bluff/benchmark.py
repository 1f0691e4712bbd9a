"""What a game brings to the bluffing benchmark."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.evaluation.bluff.matches import Contest, Track
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.results import Bluffing
from commonground.evaluation.report import Grid, Section

Counts = tuple[Array, Array | int]  # By game: how often something happened, and the chances that it had.


@dataclass(frozen=True)
class Arena:
    """The few matches and measures by which bots that are dear to ask are compared."""

    against: str  # The set's bot that takes the other seats.
    alone: bool  # Whether an entrant holds one seat of its role, or all of them.
    # (games, role, [game, seat] that the entrant held) -> by key of `labels`. "wins" is needed.
    measure: Callable[[Played, str, Array], dict[str, Counts]]
    labels: Mapping[str, tuple[str, str]]  # A heading, and what it means.
    seated: Callable[[Bot, Bot], Bot] = lambda bot, against: bot  # For one that depends on its company.
    # By role: an entrant's figures for hiding and catching, in a game that it stops by failing.
    worst: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Benchmark:
    track_option: str  # The game's option in which its tracks differ.
    tracks: Callable[
        [Opponents, Any, Mapping[str, Any]], list[Track]
    ]  # From the ruleset and options asked for.
    # Plays, and returns the rows and the studies.
    score: Callable[
        [Contest, Mapping[str, Any], Executor, Callable[[int, int], None]], tuple[list[Any], list[Any]]
    ]
    verdict: Callable[[Bluffing], list[str]]
    grids: Callable[[Bluffing], list[Grid]]
    sections: Callable[[Bluffing], list[Section]]
    notes: Callable[[Mapping[str, Any]], list[str]] = lambda options: []
    # A bot of the set that is more than its file, by name.
    derived_bot: Callable[[Opponents, str], Bot | None] = lambda opponents, name: None
    arena: Arena | None = None
    preface: str = ""  # What a reader must know before any figure.
