"""Tables side by side, by their headline outcomes."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.evaluation.balance.seat_order import SEAT_ORDER
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Survey, Told, Topic, analysis_of, labels_of, measures_of
from commonground.evaluation.report import Grid, line_chart

OUTCOMES = Topic("outcomes", "Outcomes")  # For a game that brings none.


def summary_of(figures: Figures) -> dict[str, Any]:
    """One table in the JSON."""
    table = figures.table
    analysis = analysis_of(table.game)
    summary = {
        "players": table.players,
        "options": table.options.model_dump(),
        "labels": labels_of(table),
        "games": figures.games,
        "failed_games": len(figures.failures),
        **{name: figures[name].estimate() for name in measures_of(table)},
    }
    for topic in (analysis.outcomes, SEAT_ORDER, *analysis.topics):
        summary |= topic.summarise(figures) if topic and topic.summarise else {}
    return summary | {"metrics": figures.estimates()}


def size_label(figures: Figures) -> str:
    notes = [*analysis_of(figures.table.game).notes(figures.table), *labels_of(figures.table)]
    return f"{figures.table.players}" + f" ({', '.join(notes)})" * bool(notes)


def outcome_grid(title: str, heading: str, tables: Mapping[str, Figures]) -> Grid:
    measures = measures_of(next(iter(tables.values())).table)
    rows = [[name, f"{each.games:,}", *(each[key] for key in measures)] for name, each in tables.items()]
    refusals = dict.fromkeys(f"Not played: {each.refusal}" for each in tables.values() if each.refusal)
    return Grid(title, [heading, "Games", *measures.values()], rows, " ".join(refusals))


def grid_by_size(sizes: Sequence[Figures]) -> Grid:
    return outcome_grid("Outcomes by table size", "Seats", {size_label(each): each for each in sizes})


def by_size(survey: Survey, figures: Mapping[str, Any], blocks: Sequence[Any]) -> Told:
    """A section on outcomes, which opens with every table size."""
    sizes = survey.every_size
    return Told({"by_size": list(map(summary_of, sizes)), **figures}, [grid_by_size(sizes), *blocks])


@OUTCOMES.variations
def no_others(table: Any, bots: Any) -> dict[str, Any]:
    return {}


@OUTCOMES.section
def section(survey: Survey) -> Told:
    key, meaning = next(iter(measures_of(survey.table).items()))
    series, is_share = {"": [each[key].estimate() for each in survey.every_size]}, survey.focus[key].is_share
    counts, axis = survey.table.game.seat_counts, meaning + ", %" * is_share
    return by_size(
        survey, {}, [line_chart(meaning, counts, series, "Seats", axis, scale=100 if is_share else 1)]
    )
