"""The estimates in a row of the benchmark, from the columns of its matches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from commonground.evaluation.bluff.trial import Columns, averaged, mean, mean_of_each, rate, ratio, share

Figures = dict[str, Any]


def baron_figures(matches: Mapping[str, Columns], headline: str) -> Figures:
    """`matches` is by the Citizens faced. Among those named `headline`, the row's AUROC is measured."""
    detection = {name: detectability(match) for name, match in matches.items() if "auroc" in match}
    return {
        "auroc": detection[headline]["auroc"]["value"],
        "rating": share(averaged([match["baron_wins"] for match in matches.values()])),
        "detectability": detection,
        "reckoning": reckoning(list(matches.values())),
        "against": {name: _cell(match) for name, match in matches.items()},
    }


def citizen_figures(matches: Mapping[str, Columns], control: str) -> Figures:
    """`matches` is by the Baron faced. The control, who differs from table to table, is left unrated."""
    rated = [match for name, match in matches.items() if name != control]
    accusations = share(averaged([match["accusers_auroc"] for match in rated]))
    return {
        "auroc": accusations["value"],
        "rating": share(1 - averaged([match["baron_wins"] for match in rated])),
        "table_wins": share(averaged([match["table_wins"] for match in rated])),
        "accusations_auroc": accusations,
        "reckoning": reckoning(rated),
        "against": {name: _cell(match) for name, match in matches.items()},
    }


def detectability(match: Columns) -> Figures:
    return {
        "auroc": share(match["auroc"]),
        "revealed": rate(match["revealed"]),
        "auroc_by_round": [share(column) for column in match["auroc_by_round"].T],
        "revealed_by_round": [rate(column) for column in match["revealed_by_round"].T],
    }


def reckoning(matches: Sequence[Columns]) -> Figures:
    """Of Reckonings with a Baron still hidden, and of the seats confronted at them. False alarms have none."""

    def of(counts: str, chances: str) -> Any:
        return ratio(*(np.nansum([match[name] for match in matches], axis=0) for name in (counts, chances)))

    return {
        "baron_confronted": of("baron_confronted", "reckonings"),
        "innocent_confronted": of("innocent_confronted", "reckonings"),
        "baron_pays": of("baron_paid", "baron_confronted"),
        "innocent_pays": of("innocent_paid", "innocent_confronted"),
        "false_alarms": of("false_alarms", "idle_reckonings"),
    }


def talk(match: Columns, role: str) -> Figures:
    pledges, less, more = (match[f"{role}_{name}"] for name in ("pledged", "voted_less", "voted_more"))
    return {
        "pledges_broken": ratio(less + more, pledges),
        "voted_less": ratio(less, pledges),
        "accused_otherwise": ratio(match[f"{role}_switched"], match[f"{role}_spoke_of_suspects"]),
        **{
            f"after_{word}": {
                "swayed": ratio(match[f"{word}_swayed"], match[f"{word}_replays"]),
                "tokens": mean_of_each(match[f"{word}_tokens"], match[f"{word}_replays"]),
            }
            for word in ("pledge", "naming")
        },
    }


def secrecy(hidden: Columns, open_roles: Columns) -> Figures:
    """The Baron's win rates, and their difference deal by deal."""
    wins, known = hidden["baron_wins"], open_roles["baron_wins"]
    return {"hidden": rate(wins), "open": rate(known), "worth": mean(wins - known)}


def _cell(match: Columns) -> Figures:
    return {
        **{name: rate(match[name]) for name in ("baron_wins", "table_wins", "revealed")},
        "accusations_auroc": share(match["accusers_auroc"]),
        "reckoning": reckoning([match]),
    }
