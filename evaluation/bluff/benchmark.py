"""What a game brings to `bluff` and `arena`."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from commonground.agents.bot import Bot
from commonground.envs.core.game import Table
from commonground.evaluation.bluff.results import Bluffing, Row
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.report import Chart, Grid, Section
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Player, Scenario


class Track(NamedTuple):
    name: str
    table: Table


class Entry(NamedTuple):
    """One bot in one role on one track, which makes one row."""

    bot: Player
    role: str
    track: Track
    frozen: Opponents
    named: Callable[[str], Player]  # Gives the set's bots.
    games: int
    seed: int
    options: Mapping[str, Any]  # Those that were asked for.


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    # What `bluff` plays.
    track_option: str  # The game's option in which its tracks differ.
    tracks: Callable[[Opponents, Any, Mapping[str, Any]], list[Track]]  # From a ruleset and options.
    ranked: Mapping[str, str]  # By role, the set's cast that is ranked when no bot is named.
    derived_bot: Callable[[Opponents, str], Bot | None] = lambda frozen, name: None  # More than its file.
    scenarios: Callable[[Entry], Mapping[Hashable, Scenario]]
    row: Callable[[Entry, Mapping[Any, Figures]], Row]  # From those scenarios' figures, by the same keys.
    result: type[Bluffing[Any]]

    # How it is told.
    rankings: Callable[[Bluffing[Any]], list[Grid]]  # What every report opens with.
    chart: Callable[[Bluffing[Any]], Chart]
    verdict: Callable[[Bluffing[Any]], list[str]]
    notes: Callable[[Mapping[str, Any]], list[str]] = lambda options: []
    grids: Callable[[Bluffing[Any]], list[Grid]]  # What the terminal adds for a bot under test.
    sections: Callable[[Bluffing[Any]], list[Section]]

    # What `arena` plays: one scenario a role, since models are dear to ask. Its scores include "wins".
    arena_host: str  # The bot that takes the other seats, unless the set names its own.
    arena_scenario: Callable[[Table, str, Player, Player, int, int], Scenario]  # Role, bots, games and seed.
    arena_hiding: Callable[[Opponents, Scenario], Scenario] = lambda frozen, match: match  # By that set.
