"""The sections of the Tragedy bluffing report."""

from commonground.evaluation.bluff.results import Bluffing
from commonground.evaluation.games.tragedy.bluff import text
from commonground.evaluation.games.tragedy.bluff.rows import FarmerRow
from commonground.evaluation.report import Chart, Section, interval_chart, line_chart


def opening_chart(result: Bluffing[FarmerRow]) -> Chart:
    rows = result.rows_of(FarmerRow, track := result.tracks[0])
    gains = {table: [row.against[table].gain.win for row in rows] for table in rows[0].against}
    title = f"What lying gains at each table, {text.title_of(track)}"
    return interval_chart(title, [row.bot for row in rows], gains, "Points of win share", reference=0)


def sections(result: Bluffing[FarmerRow]) -> list[Section]:
    places = range(1, result.options["players"] + 1)
    gains = [
        line_chart(
            f"{row.bot}, {text.title_of(row.track)}",
            places,
            {table: [gain.win for gain in each.gain_by_place] for table, each in row.against.items()},
            "The only place from which it lies",
            "Gain in win share, points",
            reference=0,
        )
        for row in sorted(result.rows_of(FarmerRow), key=lambda row: row.bot)
        if row.lies.rate.value
    ]
    grazing = [
        line_chart(
            f"Use of the common, {text.title_of(track)}",
            places,
            {
                row.bot: [each.uses_common for each in row.lies_by_place]
                for row in result.rows_of(FarmerRow, track)
            },
            "Place in the round",
            "Cards put in the common, %",
        )
        for track in result.tracks
    ]
    expectation = (
        "The game's designer expects those who play early in a round to bluff and to use the common, and the "
        "last to lean toward the private pasture. The start moves every round, so each seat has every place."
    )
    return [
        Section("Who is who", [text.who_is_who(result)]),
        Section("Do early seats profit from bluffing?", [expectation, *gains, *text.gain_grids(result)]),
        Section("What a claim tells", text.claim_grids(result)),
        Section("Lies by place", [*grazing, *text.lie_grids(result)]),
    ]
