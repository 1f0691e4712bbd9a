"""The frontier: the Barons that no other beats at both winning and hiding."""

from collections.abc import Mapping, Sequence
from typing import Any

Figures = Mapping[str, Any]


def standing(row: Figures) -> dict[str, Any]:
    """The little of a row that a set keeps for reference. `points` is (AUROC, win rate) by the Citizens."""
    points = {
        citizens: [seen["auroc"]["value"], row["against"][citizens]["baron_wins"]["value"]]
        for citizens, seen in row.get("detectability", {}).items()
    }
    return {key: row[key] for key in ("bot", "role", "track", "auroc")} | {
        "rating": row["rating"]["value"],
        "wins": row["wins"]["value"],
        "points": points,
    }


def on_the_frontier(points: Sequence[Sequence[float]]) -> list[int]:
    """Indices of the (AUROC, win rate) points that win more than every better hidden one, in that order."""
    kept: list[int] = []
    for index in sorted(range(len(points)), key=lambda index: (points[index][0], -points[index][1])):
        if not kept or points[index][1] > points[kept[-1]][1]:
            kept.append(index)
    return kept
