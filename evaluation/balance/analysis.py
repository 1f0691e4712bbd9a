"""What the balance report knows of any game. A game adds to it with a subclass."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.results import MatchResult, Part, Survey
from commonground.evaluation.core.estimates import means, shares
from commonground.evaluation.core.findings import Check
from commonground.evaluation.core.metrics import metrics_of
from commonground.evaluation.report import Grid

_MOST_MEASURES = 4


class Analysis:
    """The analyses of one table. As it stands it needs nothing but a game's description."""

    scripted: ClassVar[Mapping[str, str]] = {}  # By role: the built-in bots of a scripted table.
    # Words for whoever `winners` and `first_seats` mark.
    winner: ClassVar[str] = "winner"
    winning: ClassVar[str] = "wins"
    first_seat: ClassVar[str] = "the seat that moves first"

    def __init__(self, table: Table) -> None:
        self.table = table

    @property
    def measures(self) -> Mapping[str, str]:
        """The heading of each metric, or figure of `outcomes`, that is shown by table size and by skill."""
        headlines = [each for each in metrics_of(self.table).values() if each.headline]
        return {each.name: each.meaning for each in headlines[:_MOST_MEASURES]}

    # Measuring: these run in the workers, on a chunk of finished games, and return sums.

    def outcomes(self, played: Played) -> dict[str, Any]:
        """Sums of every match, besides its metrics."""
        return {}

    def first_seats(self, played: Played) -> Array:
        return Games.dealt(self.table, played.seeds).to_act

    def winners(self, played: Played) -> Array:
        """[game, seat]: each seat's part in whatever the seats compete for."""
        return played.games.wins

    def watcher(self, games: int) -> Any:
        """Something to call before each move of the games that are analysed in detail."""
        return None

    def details(self, played: Played, watched: Any, kept: Array) -> dict[str, Any]:
        """Sums that need the events, or the watcher's rows `kept`."""
        return {}

    def rows(self, played: Played) -> dict[str, Array]:
        """Columns of the per-game table, [game] or [game, seat]."""
        return {
            "game": played.numbers,
            "seed": played.seeds,
            "first_seat": self.first_seats(played).astype(np.int8),
            "role": played.games.roles.astype(np.int8),
            "win": played.games.wins.astype(np.float32),
            "reward": played.games.rewards.astype(np.float32),
        }

    def common_outcomes(self, played: Played, first_bots: Sequence[int]) -> dict[str, Any]:
        """By place in the first round's order, by role, and for the first bot that a lineup gives each role."""
        players, roles = self.table.players, self.table.game.roles
        order = (self.first_seats(played)[:, None] + np.arange(players)) % players
        winners = np.take_along_axis(self.winners(played), order, axis=1)
        sums = {
            "winner_by_place": shares(winners, winners.sum(axis=1, keepdims=True).round(9)),
            "reward_by_place": means(np.take_along_axis(played.games.rewards, order, axis=1)),
        }
        groups = {
            "role": played.games.roles[..., None] == np.arange(len(roles)),
            "guest": played.seating[..., None] == first_bots,
        }
        for name, seats in groups.items():
            sums[f"{name}_wins"] = shares((played.games.wins[..., None] * seats).sum(1), seats.sum(1))
            sums[f"{name}_reward"] = means((played.games.rewards[..., None] * seats).sum(1), seats.sum(1))
        return sums

    # Telling: these read the sums.

    def variations(self) -> list[dict[str, Any]]:
        """Changes of options that the full report also plays, besides every table size."""
        return []

    def names(self) -> Mapping[str, Sequence[Any]]:
        """For the per-game columns that hold an index, what each stands for."""
        return {"role": self.table.game.roles}

    def labels(self) -> list[str]:
        """Words that qualify this table's figures, such as "provisional"."""
        return ["variant"] if self.table.ruleset.is_variant() else []

    def size_label(self) -> str:
        """How a row of a table names this table size."""
        notes = self.size_notes()
        return f"{self.table.players} ({', '.join(notes)})" if notes else str(self.table.players)

    def size_notes(self) -> list[str]:
        return self.labels()

    def roles_dealt(self) -> Sequence[str]:
        return self.table.game.roles

    def rewards_are_shares(self) -> bool:
        return False

    def figures(self, match: MatchResult) -> dict[str, Any]:
        """A table's headline figures, as plain JSON."""
        return {name: match[name].estimate() for name in self.measures} | {
            f"{self.winner}_by_place": match["winner_by_place"].estimates(),
            "reward_by_place": match["reward_by_place"].estimates(),
        }

    def more_grids(self, sizes: Sequence[MatchResult]) -> list[Grid]:
        """Printed after the outcomes and the seat order."""
        return []

    def verdict(self, sizes: Sequence[MatchResult]) -> list[str]:
        """Sentences on the outcomes, which open the verdict and the page."""
        return []

    def fairness(self, sizes: Sequence[MatchResult]) -> list[str]:
        """Sentences on whatever else than seat order the deal may decide."""
        return []

    def caveats(self, sizes: Sequence[MatchResult]) -> list[str]:
        return []

    def outcome_part(self, survey: Survey) -> Part | None:
        """What the report's first section has besides the outcomes by table size."""
        return None

    def outcome_checks(self, match: MatchResult) -> list[Check]:
        """Of one table, from its metrics and `outcomes`."""
        return []

    def table_parts(self, match: MatchResult) -> list[Part]:
        """The sections on the one table that was analysed in detail."""
        return []

    def parts(self, survey: Survey) -> list[Part]:
        """Those, and any that need other matches."""
        return self.table_parts(survey.focus)

    def seat_remedy(self, shares: Sequence[float]) -> str:
        """A setting to try, given each place's share of the wins."""
        return ""


def analysis_for(table: Table) -> Analysis:
    kind: type[Analysis] = table.game.part("balance") or Analysis
    return kind(table)
