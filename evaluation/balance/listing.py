"""A table of a game's pieces, made once for both the page and the JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from commonground.evaluation.core.estimates import Contrast, Tally
from commonground.evaluation.report import Grid


class Piece(NamedTuple):
    slot: int  # Where the columns hold its figures.
    key: str
    name: str


def listing(
    title: str, heading: str, pieces: Sequence[Piece], columns: Mapping[str, tuple[str, Any]], note: str = ""
) -> tuple[dict[str, Any], Grid]:
    """`columns` gives, by JSON key, a heading and what to index: a tally, a contrast or plain values."""
    figures = {
        piece.key: {"name": piece.name}
        | {key: plain(column[piece.slot]) for key, (_, column) in columns.items()}
        for piece in pieces
    }
    rows = [[piece.name, *(column[piece.slot] for _, column in columns.values())] for piece in pieces]
    return figures, Grid(title, [heading, *(header for header, _ in columns.values())], rows, note)


def figure_list(title: str, sums: Any, meanings: Mapping[str, str]) -> tuple[dict[str, Any], Grid]:
    """Single figures, a row each."""
    rows = [[meaning, sums[key], f"{sums[key].games:,}"] for key, meaning in meanings.items()]
    return {key: plain(sums[key]) for key in meanings}, Grid(title, ["", "Figure", "Games"], rows)


def estimates_of(column: Any, pieces: Sequence[Piece]) -> list[Any]:
    return [column[piece.slot].estimate() for piece in pieces]


def plain(figure: Any) -> Any:
    if isinstance(figure, Contrast):
        return {"with": plain(figure.first), "others": plain(figure.second), "difference": figure.estimate()}
    return figure.estimate() if isinstance(figure, Tally) else figure
