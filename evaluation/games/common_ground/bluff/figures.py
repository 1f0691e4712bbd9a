"""The estimates in a row of the benchmark, from the columns of its matches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from commonground.evaluation.bluff.matches import Columns, averaged
from commonground.evaluation.bluff.results import Row
from commonground.evaluation.core.estimates import mean_share, means, rate, ratio, share_gain
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result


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


class Secrecy(Result):
    """The Baron's win rates, and their difference deal by deal."""

    hidden: Estimate
    open: Estimate
    worth: Estimate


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
    secrecy: Secrecy | None


class BaronRow(SideRow):
    detectability: dict[str, Detectability]


class CitizenRow(SideRow):
    table_wins: Estimate
    accusations_auroc: Estimate


def baron_row(matches: Mapping[str, Columns], headline: str, **shared: Any) -> BaronRow:
    """`matches` is by the Citizens faced. Among those named `headline`, the row's AUROC is measured."""
    detection = {name: detectability(match) for name, match in matches.items() if "auroc" in match}
    return BaronRow(
        auroc=detection[headline].auroc.value,
        rating=mean_share(averaged([match["baron_wins"] for match in matches.values()])),
        detectability=detection,
        reckoning=reckoning(list(matches.values())),
        against={name: _pairing(match) for name, match in matches.items()},
        **shared,
    )


def citizen_row(matches: Mapping[str, Columns], control: str, **shared: Any) -> CitizenRow:
    """`matches` is by the Baron faced. The control, who differs from table to table, is left unrated."""
    rated = [match for name, match in matches.items() if name != control]
    accusations = mean_share(averaged([match["accusers_auroc"] for match in rated]))
    return CitizenRow(
        auroc=accusations.value,
        rating=mean_share(1 - averaged([match["baron_wins"] for match in rated])),
        table_wins=mean_share(averaged([match["table_wins"] for match in rated])),
        accusations_auroc=accusations,
        reckoning=reckoning(rated),
        against={name: _pairing(match) for name, match in matches.items()},
        **shared,
    )


def detectability(match: Columns) -> Detectability:
    return Detectability(
        auroc=mean_share(match["auroc"]),
        revealed=rate(match["revealed"]),
        auroc_by_round=list(map(mean_share, match["auroc_by_round"].T)),
        revealed_by_round=list(map(rate, match["revealed_by_round"].T)),
    )


def reckoning(matches: Sequence[Columns]) -> dict[str, Estimate]:
    """Of Reckonings with a Baron still hidden, and of the seats confronted at them. False alarms have none."""

    def of(counts: str, chances: str) -> Estimate:
        return ratio(*(np.nansum([match[name] for match in matches], axis=0) for name in (counts, chances)))

    return {
        "baron_confronted": of("baron_confronted", "reckonings"),
        "innocent_confronted": of("innocent_confronted", "reckonings"),
        "baron_pays": of("baron_paid", "baron_confronted"),
        "innocent_pays": of("innocent_paid", "innocent_confronted"),
        "false_alarms": of("false_alarms", "idle_reckonings"),
    }


def talk(match: Columns, role: str) -> Talk:
    def sway(word: str) -> Sway:
        replays = match[f"{word}_replays"]
        return Sway(
            swayed=ratio(match[f"{word}_swayed"], replays),
            tokens=means(match[f"{word}_tokens"], replays).estimate(),
        )

    pledges, less, more = (match[f"{role}_{name}"] for name in ("pledged", "voted_less", "voted_more"))
    switched = ratio(match[f"{role}_switched"], match[f"{role}_spoke_of_suspects"])
    return Talk(
        pledges_broken=ratio(less + more, pledges),
        voted_less=ratio(less, pledges),
        accused_otherwise=switched,
        after_pledge=sway("pledge"),
        after_naming=sway("naming"),
    )


def secrecy(hidden: Columns, open_roles: Columns) -> Secrecy:
    wins, known = hidden["baron_wins"], open_roles["baron_wins"]
    return Secrecy(hidden=rate(wins), open=rate(known), worth=share_gain(wins, known))


def _pairing(match: Columns) -> Pairing:
    rates = {name: rate(match[name]) for name in ("baron_wins", "table_wins", "revealed")}
    return Pairing(**rates, accusations_auroc=mean_share(match["accusers_auroc"]), reckoning=reckoning([match]))
