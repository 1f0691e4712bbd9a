"""A scenario seats one bot among others at a table, and names what it is scored on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource
from commonground.agents.match import CHUNK, Played
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.lab.arms import Arm, Run
from commonground.evaluation.lab.measuring import Figures, measure
from commonground.evaluation.report.english import option_text
from commonground.evaluation.scoring.scores import Score

MOST_FITTING_GAMES, FEWEST_FITTING_GAMES = 4000, 300

Columns = Mapping[str, Array]


class Player(NamedTuple):
    """A bot as scenarios seat it. Two may share a name, but not a key."""

    name: str
    source: BotSource
    key: str

    @classmethod
    def of(cls, bot: str | Bot) -> "Player":
        name = bot if isinstance(bot, str) else bot.name
        return cls(name, bot, name)


class Pilot(NamedTuple):
    """Games that must be played first. Given their figures, `revise` returns the scenario to play."""

    scenario: "Scenario"
    revise: Callable[["Scenario", Figures], "Scenario"]


@dataclass(frozen=True, eq=False)
class Scenario:
    table: Table
    role: str
    bot: Player
    others: Player | Mapping[str, Player]  # By role, if they differ.
    scores: Sequence[Metric]
    games: int
    seed: int
    alone: bool = False  # Whether the bot takes one seat of its role, or them all.
    label: str = ""  # Tells apart scenarios that differ only in their scores or in `adjust`.
    adjust: Callable[[Lineup], Lineup] | None = None  # Is called in the worker, where bots may be loaded.
    pilot: Pilot | None = None
    rows: Callable[[Played], dict[str, Array]] | None = None  # Columns to keep, beside the scores.
    first: int = 0  # The number of its first deal.
    chunk: int = CHUNK  # The games that its scores see at once.

    def other(self, role: str) -> Player:
        return self.others if isinstance(self.others, Player) else self.others[role]

    @property
    def players(self) -> dict[str, list[Player]]:
        """By role, as a lineup takes them."""
        players = {role: [self.other(role)] for role in self.table.game.roles}
        return players | {self.role: [self.bot, *players[self.role] * self.alone]}

    @property
    def lineup(self) -> Lineup:
        sources: dict[str, Any] = {role: [each.source for each in own] for role, own in self.players.items()}
        return Lineup(self.table.game, **sources)

    @property
    def key(self) -> str:
        """Scenarios with the same key are played once, as the first of them."""
        players = {role: [each.key for each in own] for role, own in self.players.items()}
        deals = f"{self.games} from {self.first} of seed {self.seed}"
        return f"{self.label}; {players}; {self.table.players} seats, {option_text(self.table)}; {deals}"

    def arm(self, stored: bool = False) -> Arm:
        lineup, names = self.lineup, {each.name for own in self.players.values() for each in own}
        seated: dict[str, Any] = {"bot": lineup.index(self.role), "plays_itself": len(names) == 1}
        return Arm(
            self.key,
            self.table,
            [Run(partial(self.adjust, lineup) if self.adjust else lineup, self.seed, self.games, self.first)],
            [replace(each, **seated) if isinstance(each, Score) else each for each in self.scores],
            f"with {self.bot.name} as a {self.role}",
            paired=True,
            rows=self.rows,
            stored=stored and bool(self.scores),  # Evidence alone is bulky, and quick to play again.
            chunk=self.chunk,
        )

    def play(self) -> Figures:
        """In this process, for a job that judges what it has made. Verbs use a `Scorer`."""
        scenario = self.pilot.revise(self, self.pilot.scenario.play()) if self.pilot else self
        arm = scenario.arm()
        return Figures(arm, [(run, measure(arm, run)) for run in arm.runs])

    def fitting(
        self,
        purpose: str,
        evidence: Callable[[Played], dict[str, Array]],
        fit: Callable[[Columns], list[Metric]],
    ) -> "Scenario":
        """With more scores, which are first fitted to the evidence from as many other deals."""

        def revise(scenario: Scenario, seen: Figures) -> Scenario:
            return replace(scenario, scores=[*scenario.scores, *fit(seen.rows())])

        games, seed = min(self.games, MOST_FITTING_GAMES), derived_seed(self.seed, purpose)
        pilot = replace(self, scores=(), games=games, seed=seed, rows=evidence)
        return replace(self, pilot=Pilot(pilot, revise))
