"""A row of the Common Ground benchmark, from the figures of its scenarios."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.agents.loading import DEFAULT_BOT
from commonground.envs.core.records import Array
from commonground.evaluation.bluff.benchmark import Entry
from commonground.evaluation.bluff.results import Bluffing, Row
from commonground.evaluation.core.estimates import means
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.games.common_ground.bluff.scenarios import CONTROL, TALK
from commonground.evaluation.games.common_ground.bluff.scores import RECKONING
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.scoring.pooling import averaged, by_deal, estimates_of, together


class Detectability(Result):
    auroc: Estimate
    revealed: Estimate
    auroc_by_round: list[Estimate]
    revealed_by_round: list[Estimate]


class Sway(Result):
    swayed: Estimate
    tokens: Estimate


class Talk(Result):
    pledges_broken: Estimate
    voted_less: Estimate
    accused_otherwise: Estimate
    after_pledge: Sway
    after_naming: Sway


class Pairing(Result):
    baron_wins: Estimate
    table_wins: Estimate
    revealed: Estimate
    accusations_auroc: Estimate
    reckoning: dict[str, Estimate]


class SideRow(Row):
    rating: Estimate
    reckoning: dict[str, Estimate]
    against: dict[str, Pairing]
    talk: Talk | None

    @property
    def merit(self) -> float:
        return self.rating.value or 0


class BaronRow(SideRow):
    detectability: dict[str, Detectability]


class CitizenRow(SideRow):
    table_wins: Estimate
    accusations_auroc: Estimate


class CommonGroundBluffing(Bluffing[BaronRow | CitizenRow]):
    pass


def row(entry: Entry, figures: Mapping[Any, Figures]) -> SideRow:
    rivals = {name: each for name, each in figures.items() if name != TALK}
    rated = [each for name, each in rivals.items() if name != CONTROL]  # It differs from table to table.
    shared: dict[str, Any] = {
        "bot": entry.bot.name,
        "role": entry.role,
        "track": entry.track.name,
        "reckoning": reckoning(rated),
        "against": {name: _pairing(each) for name, each in rivals.items()},
        "talk": talk(figures[TALK], entry.role) if TALK in figures else None,
    }

    def over_rivals(name: str) -> Array:
        return averaged([by_deal(each, name) for each in rated])

    if entry.role == "baron":
        seen = {name: detectability(each) for name, each in rivals.items() if "auroc" in each}
        rating = _mean(over_rivals("baron_wins"))
        return BaronRow(auroc=seen[DEFAULT_BOT].auroc.value, rating=rating, detectability=seen, **shared)
    accusations = _mean(over_rivals("accusations_auroc"))
    return CitizenRow(
        auroc=accusations.value,
        rating=_mean(1 - over_rivals("baron_wins")),
        table_wins=_mean(over_rivals("table_wins")),
        accusations_auroc=accusations,
        **shared,
    )


def detectability(figures: Figures) -> Detectability:
    by_round = {name: figures[name].estimates() for name in ("auroc_by_round", "revealed_by_round")}
    return Detectability(**estimates_of(figures, ("auroc", "revealed")), **by_round)


def reckoning(scenarios: Sequence[Figures]) -> dict[str, Estimate]:
    return {each.name: together(scenarios, each.name) for each in RECKONING.metrics}


def talk(figures: Figures, role: str) -> Talk:
    own = ("pledges_broken", "voted_less", "accused_otherwise")
    after = {
        f"after_{word}": Sway(**{name: figures[f"{word}.{name}"].estimate() for name in Sway.model_fields})
        for word in ("pledge", "naming")
    }
    return Talk(**{name: figures[f"{role}.{name}"].estimate() for name in own}, **after)


def _pairing(figures: Figures) -> Pairing:
    names = ("baron_wins", "table_wins", "revealed", "accusations_auroc")
    return Pairing.model_validate({**estimates_of(figures, names), "reckoning": reckoning([figures])})


def _mean(fractions: Array) -> Estimate:
    return means(fractions, least=0, most=1).estimate()
