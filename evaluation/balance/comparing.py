"""Matches side by side, by their headline outcomes."""

from collections.abc import Mapping
from typing import Any

from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.results import MatchResult
from commonground.evaluation.report import Grid


def match_document(match: MatchResult) -> dict[str, Any]:
    analysis = analysis_for(match.table)
    return {
        "players": match.table.players,
        "options": match.table.options.model_dump(),
        "labels": analysis.labels(),
        "games": match.games,
        "failed_games": len(match.failures),
        **analysis.figures(match),
        "metrics": {name: tally.estimate() for name, tally in match.metrics.items()},
    }


def size_label(match: MatchResult) -> str:
    return analysis_for(match.table).size_label()


def outcome_grid(title: str, heading: str, matches: Mapping[str, MatchResult], note: str = "") -> Grid:
    measures = analysis_for(next(iter(matches.values())).table).measures
    rows = [[name, f"{match.games:,}", *(match[key] for key in measures)] for name, match in matches.items()]
    refusals = dict.fromkeys(f"Not played: {match.refusal}" for match in matches.values() if match.refusal)
    return Grid(title, [heading, "Games", *measures.values()], rows, " ".join([note, *refusals]).strip())
