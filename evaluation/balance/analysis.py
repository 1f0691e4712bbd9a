"""What the balance report knows of any game. A game adds to it with a module of its own name beside this."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.findings import Part
from commonground.evaluation.balance.tallies import means, shares
from commonground.evaluation.outcomes import find_outcomes
from commonground.evaluation.report import Grid

if TYPE_CHECKING:
    from commonground.evaluation.balance.playing import Match
    from commonground.evaluation.balance.study import Study


class Analysis:
    """The analyses of one table. As it stands it needs nothing but a game's description."""

    # The name of each figure of `outcomes` that is shown by table size and by skill.
    measures: ClassVar[Mapping[str, str]] = {"mean_wins": "Seats that win", "mean_reward": "Mean reward"}
    scripted: ClassVar[Mapping[str, str]] = {}  # By role: the built-in bots of a scripted table.
    outcomes_need_events: ClassVar[bool] = False
    # Words for whoever `winners` and `first_seats` mark.
    winner: ClassVar[str] = "winner"
    winning: ClassVar[str] = "wins"
    first_seat: ClassVar[str] = "the seat that moves first"

    def __init__(self, table: Table) -> None:
        self.table = table

    # Measuring: these run in the workers, on a chunk of finished games, and return sums.

    def outcomes(self, played: Played) -> dict[str, Any]:
        players = self.table.players
        return {
            "mean_wins": shares(played.games.wins.sum(axis=1), players),
            "mean_reward": means(played.games.rewards.sum(axis=1), players),
        }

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

    def common_outcomes(self, played: Played, lineup: Lineup) -> dict[str, Any]:
        """By place in the first round's order, by role, and for the first bot that the lineup gives a role."""
        players, roles = self.table.players, self.table.game.roles
        order = (self.first_seats(played)[:, None] + np.arange(players)) % players
        winners = np.take_along_axis(self.winners(played), order, axis=1)
        sums = {
            "winner_by_place": shares(winners, winners.sum(axis=1, keepdims=True).round(9)),
            "reward_by_place": means(np.take_along_axis(played.games.rewards, order, axis=1)),
        }
        groups = {
            "role": played.games.roles[..., None] == np.arange(len(roles)),
            "guest": played.seating[..., None] == [lineup.index(role) for role in roles],
        }
        for name, seats in groups.items():
            sums[f"{name}_wins"] = shares((played.games.wins[..., None] * seats).sum(1), seats.sum(1))
            sums[f"{name}_reward"] = means((played.games.rewards[..., None] * seats).sum(1), seats.sum(1))
        return sums

    def named_outcomes(self, played: Played, names: Sequence[str]) -> dict[str, Any]:
        """Outcomes that what-ifs and tuning measure too, under the same names."""
        outcomes = find_outcomes(self.table, names)
        return {each.name: (shares if each.share else means)(*each.column(played).T) for each in outcomes}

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

    def figures(self, match: "Match") -> dict[str, Any]:
        """A table's headline figures, as plain JSON."""
        return {name: match[name].estimate() for name in self.measures} | {
            f"{self.winner}_by_place": match["winner_by_place"].estimates(),
            "reward_by_place": match["reward_by_place"].estimates(),
        }

    def more_grids(self, sizes: Sequence["Match"]) -> list[Grid]:
        """Printed after the outcomes and the seat order."""
        return []

    def verdict(self, sizes: Sequence["Match"]) -> list[str]:
        """Sentences on the outcomes, which open the verdict and the page."""
        return []

    def fairness(self, sizes: Sequence["Match"]) -> list[str]:
        """Sentences on whatever else than seat order the deal may decide."""
        return []

    def caveats(self, sizes: Sequence["Match"]) -> list[str]:
        return []

    def outcome_part(self, study: "Study") -> Part | None:
        """What the report's first section has besides the outcomes by table size."""
        return None

    def parts(self, study: "Study") -> list[Part]:
        return []


def analysis_for(table: Table) -> Analysis:
    module = f"{__package__}.{table.game.package}"
    kind: type[Analysis] = import_module(module).ANALYSIS if find_spec(module) else Analysis
    return kind(table)
