"""Tables of figures, made once for both the page and the JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.game import Table
from commonground.evaluation.core.estimates import Contrast, Tally
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Piece
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.report import Grid
from commonground.evaluation.report.english import PLACES


def places(table: Table) -> list[Piece]:
    """For a vector over the seats in some order."""
    return [Piece(place, name, name) for place, name in enumerate(PLACES[: table.players])]


def listing(
    title: str, heading: str, pieces: Sequence[Piece], columns: Mapping[str, tuple[str, Any]], note: str = ""
) -> tuple[dict[str, Any], Grid]:
    """A row for each piece. `columns` gives, by JSON key, a heading and a vector or plain values by slot."""
    figures = {
        piece.key: {"name": piece.name}
        | {key: plain(column[piece.slot]) for key, (_, column) in columns.items()}
        for piece in pieces
    }
    rows = [[piece.name, *(column[piece.slot] for _, column in columns.values())] for piece in pieces]
    return figures, Grid(title, [heading, *(header for header, _ in columns.values())], rows, note)


def figure_list(title: str, figures: Figures, names: Sequence[str]) -> tuple[dict[str, Any], Grid]:
    """A row for each metric."""
    rows = [[figures.description(name).meaning, figures[name], f"{figures[name].games:,}"] for name in names]
    return {name: plain(figures[name]) for name in names}, Grid(title, ["", "Figure", "Games"], rows)


def estimates_of(vector: Any, pieces: Sequence[Piece]) -> list[Estimate]:
    return [vector[piece.slot].estimate() for piece in pieces]


def plain(figure: Any) -> Any:
    if isinstance(figure, Contrast):
        return {"with": plain(figure.first), "others": plain(figure.second), "difference": figure.estimate()}
    return figure.estimate() if isinstance(figure, Tally) else figure
