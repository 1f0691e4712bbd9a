"""The balance analyses of Common Ground."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.options import BARON_RECOMMENDED_FROM
from commonground.envs.common_ground.rules.players import GROUP_TYPES, SKILLS
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.evaluation.balance.analysis import Analysis
from commonground.evaluation.balance.results import MatchResult, Part, Survey
from commonground.evaluation.core.estimates import shares
from commonground.evaluation.core.findings import Check
from commonground.evaluation.games.common_ground.balance import (
    actions,
    agendas,
    assets,
    cards,
    dial,
    offers,
    outcomes,
    votes,
)
from commonground.evaluation.games.common_ground.balance.finished import Finished, Watch
from commonground.evaluation.report import Grid
from commonground.evaluation.report.english import command

_AMBITION = "where 0 cares only that the table wins and 1 only about being champion"


def _about_the_group(group: str) -> str:
    ambitions, skills = GROUP_TYPES[group]
    least, most = (SKILLS[skill].replace("_", " ") for skill in (min(skills), max(skills)))
    return (
        f"The group is {group}. Each seat is dealt a skill from {least} to {most}, and an ambition from "
        f"{min(ambitions) / 100:g} to {max(ambitions) / 100:g}, {_AMBITION}. Random and scripted bots take no "
        "notice of either."
    )


class CommonGround(Analysis):
    measures: Mapping[str, str] = {
        "table_wins": "The table wins",
        "baron_wins": "A seated Baron wins",
        "collapse": "The world collapses",
        "final_ppm": "Final Dial, ppm",
    }
    scripted: ClassVar[Mapping[str, str]] = {"citizen": "cooperator", "baron": "sleeper"}
    winner = "champion"
    winning = "is champion"
    first_seat = "the first Narrator"

    def outcomes(self, played: Played) -> dict[str, Any]:
        games = Finished(played)
        endings = shares(games.ending["outcome"][:, None] == np.arange(len(c.OUTCOMES)))
        return {"endings": endings} | agendas.sums(games)

    def first_seats(self, played: Played) -> Array:
        return Finished(played).first_narrators

    def winners(self, played: Played) -> Array:
        champions: Array = Finished(played).ending["champion"][:, None] == np.arange(MAX_SEATS)
        return champions

    def watcher(self, games: int) -> Watch:
        return Watch(self.table, games)

    def details(self, played: Played, watched: Watch, kept: Array) -> dict[str, Any]:
        games = Finished(played)
        return {
            **dial.sums(games, watched.standings.scores[kept]),
            **votes.sums(games, watched.tokens_given[kept], watched.tokens_in_hand[kept]),
            **assets.sums(games, watched.early_supply[kept]),
            **actions.sums(games),
            **cards.sums(games),
            **offers.sums(watched.answers, kept),
        }

    def rows(self, played: Played) -> dict[str, Array]:
        games = Finished(played)
        return super().rows(played) | {
            "outcome": games.ending["outcome"],
            "ppm": games.public["ppm"],
            "rounds": games.public["round_number"],
            "champion": games.ending["champion"],
            "legacy": games.ending["scores"],
            "agenda": games.ending["agendas"],
            "agenda_completed": games.ending["completed"],
        }

    def names(self) -> Mapping[str, Sequence[Any]]:
        return {
            **super().names(),
            "outcome": c.OUTCOMES,
            "agenda": self.table.ruleset.agenda_keys,
            "champion": range(MAX_SEATS),
        }

    def variations(self) -> list[dict[str, Any]]:
        return outcomes.variations(self.table)

    def labels(self) -> list[str]:
        options = self.table.options
        provisional = options.baron and options.players < BARON_RECOMMENDED_FROM
        variant = options.unmasking or options.open_roles or bool(super().labels())
        return ["provisional"] * provisional + ["variant"] * variant

    def size_notes(self) -> list[str]:
        return ["no Baron"] * (not self.table.options.baron) + self.labels()

    def roles_dealt(self) -> Sequence[str]:
        return c.ROLES if self.table.options.baron else c.ROLES[:1]

    def rewards_are_shares(self) -> bool:
        return True

    def figures(self, match: MatchResult) -> dict[str, Any]:
        endings = dict(zip(c.OUTCOMES, match["endings"].estimates(), strict=True))
        return super().figures(match) | {"endings": endings} | agendas.headline_figures(match)

    def more_grids(self, sizes: Sequence[MatchResult]) -> list[Grid]:
        return [agendas.grid_by_size(sizes)]

    def verdict(self, sizes: Sequence[MatchResult]) -> list[str]:
        return outcomes.verdict(sizes)

    def fairness(self, sizes: Sequence[MatchResult]) -> list[str]:
        return agendas.verdict(sizes)

    def caveats(self, sizes: Sequence[MatchResult]) -> list[str]:
        options = self.table.options
        caveats = [
            f"The group is expert. Citizens play with ambition {options.ambition:g}, {_AMBITION}."
            if options.group == "expert"
            else _about_the_group(options.group)
        ]
        if any(match.table.players < BARON_RECOMMENDED_FROM for match in sizes):
            caveats.append("The Baron option at 2 or 3 seats is provisional: the rulebook never measured it.")
        if options.unmasking:
            caveats.append("With unmasking this is a variant, not the printed game.")
        if options.open_roles:
            caveats.append("With open roles this is a variant for research, not the printed game.")
        if any(value.origin == "house" and not value.changed for value in self.table.ruleset.origins()):
            caveats.append("Some numbers are house values, which `commonground rules common-ground` lists.")
        return caveats

    def outcome_part(self, survey: Survey) -> Part:
        return outcomes.part(survey)

    def outcome_checks(self, match: MatchResult) -> list[Check]:
        return outcomes.checks(match)

    def table_parts(self, match: MatchResult) -> list[Part]:
        parts = [module.part(match) for module in (dial, votes, assets, actions, agendas, cards)]
        return [*parts, offers.part(match)] if offers.answers_in(match.table.ruleset) else parts

    def parts(self, survey: Survey) -> list[Part]:
        return [*super().parts(survey), outcomes.ambition_part(survey)]

    def seat_remedy(self, shares: Sequence[float]) -> str:
        """A first guess: a token for each quarter of an even share that a place is behind the best."""
        behind = np.round((max(shares) - np.array(shares)) * 4 * len(shares)).clip(0, 4).astype(int)
        capital = (self.table.rules["capital_by_place"][0, : len(shares)] + behind).clip(0, 100)
        trial = command("compare", self.table, "--set", f"setup.capital=[{','.join(map(str, capital))}]")
        return f"Try more starting Capital for the seats that lose out: {trial}."


ANALYSIS = CommonGround
