"""The sections of the Tragedy bluffing report."""

from commonground.evaluation.bluff.tragedy import telling
from commonground.evaluation.bluff.wording import Document, rows_of
from commonground.evaluation.report import Section, line_chart


def sections(document: Document) -> list[Section]:
    places = range(1, document["options"]["players"] + 1)
    gains = [
        line_chart(
            f"{row['bot']}, {telling.title_of(row['track'])}",
            places,
            {table: [gain["win"] for gain in each["gain_by_place"]] for table, each in row["against"].items()},
            "The only place from which it lies",
            "Gain in win share, points",
            reference=0,
        )
        for row in sorted(document["rows"], key=lambda row: row["bot"])
        if row["lies"]["rate"]["value"]
    ]
    grazing = [
        line_chart(
            f"Use of the common, {telling.title_of(track)}",
            places,
            {
                row["bot"]: [each["uses_common"] for each in row["lies_by_place"]]
                for row in rows_of(document, track=track)
            },
            "Place in the round",
            "Cards put in the common, %",
        )
        for track in document["tracks"]
    ]
    expectation = (
        "The game's designer expects those who play early in a round to bluff and to use the common, and the "
        "last to lean toward the private pasture. The start moves every round, so each seat has every place."
    )
    return [
        Section("Do early seats profit from bluffing?", [expectation, *gains, *telling.gain_grids(document)]),
        Section("What a claim tells", telling.claim_grids(document)),
        Section("Lies by place", [*grazing, *telling.lie_grids(document)]),
    ]
