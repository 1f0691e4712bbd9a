"""The Tragedy benchmark in tables and sentences."""

from statistics import fmean

from commonground.evaluation.bluff.results import Bluffing, area
from commonground.evaluation.core.figures import number, percent, points
from commonground.evaluation.games.tragedy.bluff.rows import FarmerRow
from commonground.evaluation.games.tragedy.bluff.scenarios import TRICKSTER
from commonground.evaluation.report import Grid

_WHO = {
    "honest": "counts the cards, claims its own, and believes each seat as often as it has told the truth",
    "bluffer": "counts the cards, and claims its highest unseen one on the common and its lowest in private",
    "credulous": "counts the cards, and believes every claim that could be true",
    "sceptical": "counts the cards, and ignores claims",
    "trained": "self-play with talk",
    "trickster": "trained in one seat among bots that heed claims",
    **{f"member_{number}": "another training seed of the champion's recipe" for number in range(1, 5)},
}


def title_of(track: str) -> str:
    return track.replace("_variant", ", changed rules").replace("_", " ")


def headline_grids(result: Bluffing[FarmerRow]) -> list[Grid]:
    return [*claim_grids(result), *lie_grids(result), *gain_grids(result)]


def verdict(result: Bluffing[FarmerRow]) -> list[str]:
    """On the leaderboard the two practised liars answer the designer's question; else the bot under test."""
    rows = [row for row in result.rows_of(FarmerRow) if row.bot in ("bluffer", TRICKSTER)] or result.rows_of(
        FarmerRow
    )
    return [*map(_answer, rows), *(line for track in result.tracks for line in _the_best(result, track))]


def _ranked(result: Bluffing[FarmerRow], track: str) -> list[FarmerRow]:
    return sorted(result.rows_of(FarmerRow, track), key=lambda row: -_mean_wins(row))


def _mean_wins(row: FarmerRow) -> float:
    return fmean(gains.wins.value or 0 for gains in row.against.values())


def _the_best(result: Bluffing[FarmerRow], track: str) -> list[str]:
    if len(rows := _ranked(result, track)) < 2:
        return []
    hider = min(rows, key=lambda row: row.auroc or 1)
    return [
        f"{title_of(track).capitalize()}: {rows[0].bot} wins most, {_mean_wins(rows[0]):.1%} over the tables. "
        f"The best hider is {hider.bot}, with an AUROC of {area(hider.telling.auroc)}."
    ]


def who_is_who(result: Bluffing[FarmerRow]) -> Grid:
    names = {name for row in result.rows_of(FarmerRow) for name in (row.bot, *row.against)}
    return Grid(
        "The bots", ["bot", "what it is"], [[name, what] for name, what in _WHO.items() if name in names]
    )


def ranking_grids(result: Bluffing[FarmerRow]) -> list[Grid]:
    grids = []
    for track in result.tracks:
        rows = _ranked(result, track)
        cells = [
            [
                f"{rank}. {row.bot}",
                *(percent(gains.wins) for gains in row.against.values()),
                percent(row.lies.rate),
            ]
            for rank, row in enumerate(rows, 1)
        ]
        header = ["bot", *(f"wins among {table}" for table in rows[0].against), "lies"]
        note = f"By mean wins over the tables. One in {result.options['players']} is par."
        grids.append(Grid(f"Ranking, {title_of(track)}", header, cells, note))
    return grids


def claim_grids(result: Bluffing[FarmerRow]) -> list[Grid]:
    note = (
        "At the trained table. A reader fitted on separate games guesses the card from the unseen cards and "
        "the pasture, and then from the claim too. AUROC is how often the claim ranks the true card above "
        "another unseen one, so at 0.5 it gives nothing away. Bits below 0 mean that the claims tell nothing: "
        "the reader learned only noise from them, which misled it here."
    )
    rows = [
        [
            row.bot,
            title_of(row.track),
            percent(row.lies.speaks),
            percent(row.lies.rate),
            number(row.telling.bits, 2),
            number(row.telling.unknown_bits, 2),
            area(row.telling.auroc),
        ]
        for row in result.rows_of(FarmerRow)
    ]
    header = ["bot", "common", "speaks", "lies", "bits in a claim", "of bits unknown", "AUROC"]
    return [Grid("What a claim tells about the card", header, rows, note)]


def lie_grids(result: Bluffing[FarmerRow]) -> list[Grid]:
    header = ["bot, place", "uses the common", "lies", "size", "overstates", "in the common", "in private"]
    note = (
        "Place 1 starts the round. Lies are a share of the claims; size is in cows; the last two columns are "
        "a lie's mean claim less the card, by pasture."
    )
    return [
        Grid(
            f"Lies by place in the round, {title_of(track)}",
            header,
            [
                [
                    f"{row.bot}, {place}",
                    percent(lies.uses_common),
                    percent(lies.rate),
                    number(lies.size),
                    percent(lies.overstated),
                    number(lies.excess_in_common, signed=True),
                    number(lies.excess_in_private, signed=True),
                ]
                for row in result.rows_of(FarmerRow, track)
                for place, lies in enumerate(row.lies_by_place, 1)
            ],
            note,
        )
        for track in result.tracks
    ]


def gain_grids(result: Bluffing[FarmerRow]) -> list[Grid]:
    places = [f"only from place {place}" for place in range(1, result.options["players"] + 1)]
    note = "Points of win share over the same bot with its lies put right, on the same deals."
    return [
        Grid(
            f"What lying gains, {title_of(track)}",
            ["bot, table", "wins", "gain", *places],
            [
                [
                    f"{row.bot}, {table}",
                    percent(gains.wins),
                    *(points(gain.win) for gain in (gains.gain, *gains.gain_by_place)),
                ]
                for row in result.rows_of(FarmerRow, track)
                for table, gains in row.against.items()
            ],
            note,
        )
        for track in result.tracks
    ]


def _answer(row: FarmerRow) -> str:
    where = title_of(row.track).capitalize()
    if not row.lies.rate.value:
        return f"{where}: {row.bot} told no lies."
    first = {table: gains.gain_by_place[0].win for table, gains in row.against.items()}
    fooled = [table for table, gain in first.items() if gain.sign > 0]
    claim = f"profits from lying early only at the {' and '.join(fooled)} table{'s' * (len(fooled) > 1)}"
    if len(fooled) in (0, len(first)):
        claim = (
            "profits from lying early at every table" if fooled else "is not shown to profit from lying early"
        )
    figures = ", ".join(f"{points(gain)} at the {table} table" for table, gain in first.items())
    last = ", ".join(points(gains.gain_by_place[-1].win) for gains in row.against.values())
    return (
        f"{where}: {row.bot} {claim}. Lying only when it starts the round gains, in points of win share, "
        f"{figures}; lying only when last gains {last}."
    )
