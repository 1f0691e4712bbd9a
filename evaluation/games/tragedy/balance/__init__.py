"""The balance analyses of The Tragedy of the Commons."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.analysis import Analysis
from commonground.evaluation.balance.results import MatchResult, Part, Survey
from commonground.evaluation.balance.standings import Standings
from commonground.evaluation.core.findings import Check
from commonground.evaluation.games.tragedy.balance import claims, commons, outcomes, scores
from commonground.evaluation.games.tragedy.balance.finished import Finished
from commonground.evaluation.report.english import command, option_text


class Tragedy(Analysis):
    measures: Mapping[str, str] = {
        "score": "A seat's score",
        "busts": "Rounds that bust",
        "cows_lost": "Cows lost",
        "common_use": "Cards to the common",
        "ties": "Tied games",
    }
    scripted: ClassVar[Mapping[str, str]] = {"farmer": "counter"}
    first_seat = "the first start player"

    def watcher(self, games: int) -> Standings:
        rounds = int(self.table.setup["rounds"][0])
        return Standings(games, rounds, self.table.players, lambda seats, rows: seats["score"][rows])

    def details(self, played: Played, watched: Standings, kept: Array) -> dict[str, Any]:
        games = Finished(played)
        return {
            **commons.sums(games),
            **scores.sums(games, watched.scores[kept]),
            **(claims.sums(games) if self.table.options.talk else {}),
        }

    def rows(self, played: Played) -> dict[str, Array]:
        public = played.games.states["public"]
        cows = {f"{pile}_cows": public["seats"]["cows"][..., index] for index, pile in enumerate(c.PILES)}
        columns = super().rows(played) | {"busts": public["busts"], "score": public["seats"]["score"], **cows}
        del columns["role"]
        return columns

    def variations(self) -> list[dict[str, Any]]:
        return list(outcomes.variations(self.table).values())

    def rewards_are_shares(self) -> bool:
        return bool(self.table.options.reward == "win")

    def figures(self, match: MatchResult) -> dict[str, Any]:
        return super().figures(match) | {"any_bust": match["any_bust"].estimate()}

    def verdict(self, sizes: Sequence[MatchResult]) -> list[str]:
        return outcomes.verdict(sizes)

    def caveats(self, sizes: Sequence[MatchResult]) -> list[str]:
        return [
            f"The options are {option_text(self.table)}. The rulebook gives no scoring, so that is a house "
            "rule."
        ]

    def outcome_part(self, survey: Survey) -> Part:
        return outcomes.part(survey)

    def outcome_checks(self, match: MatchResult) -> list[Check]:
        return outcomes.checks(match)

    def table_parts(self, match: MatchResult) -> list[Part]:
        talk = [claims.part(match)] if self.table.options.talk else []
        return [commons.part(match), scores.part(match), scores.bonus_part(match), *talk]

    def seat_remedy(self, shares: Sequence[float]) -> str:
        rounds, discards = int(self.table.setup["rounds"][0]), self.table.ruleset.deck.discards
        over = rounds % len(shares)
        if over == 0:
            return "Every seat starts as many rounds, so try the other value of the option limit."
        even = discards + over if over < rounds else 0
        trial = command("compare", self.table, "--set", f"deck.discards={even}")
        return f"Try a game in which the seats start more nearly as many rounds: {trial}."


ANALYSIS = Tragedy
