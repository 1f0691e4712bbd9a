"""What a Common Ground report opens with: on each track, the Barons and the Citizens in order."""

from typing import Any, NamedTuple

from commonground.evaluation.bluff.results import Bluffing, area
from commonground.evaluation.core.figures import Estimate, percent, points
from commonground.evaluation.games.common_ground.bluff.rows import BaronRow, SideRow
from commonground.evaluation.report import Chart, Grid, interval_chart

TITLES = {
    "printed": "printed rules",
    "unmasking": "unmasking variant (not the printed game)",
    "variant": "changed rules (not the printed game)",
}
SIDES = {"baron": "Baron", "citizen": "Citizens"}
_USUALLY = 0.6  # Two Reckonings among five seats confront any one of them up to two times in five.
_LISTS = {"baron": ("Barons", "wins", "detected"), "citizen": ("Citizens", "Barons stopped", "aim")}
_NOTES = {
    ("baron", "deceiving"): (
        "Deceiving: in 100 games, how many more the table loses than when this bot is innocent, with nobody "
        "suspecting it. Detected: how well its two roles can be told apart, from 0.5, not at all, to 1 (AUROC)."
    ),
    ("citizen", "catching"): (
        "Catching: in 100 games, how many fewer the Baron wins for this bot's accusations, with all other play "
        "held fixed. Aim: how well they pick the Baron, from 0.5, which is chance, to 1 (AUROC)."
    ),
    ("baron", "wins"): (
        "This set rates a Baron by its wins. Detected: how often a detector ranks it above a Citizen, for its "
        "style as well as its guilt; 0.5 is perfectly hidden (AUROC)."
    ),
    ("citizen", "wins"): (
        "This set rates Citizens by the games that the Baron does not win, however they bring that about. "
        "Aim: how well their accusations pick the Baron, from 0.5, which is chance, to 1 (AUROC)."
    ),
}


class Place(NamedTuple):
    bot: str
    rating: Estimate
    wins: Estimate
    auroc: Estimate
    is_stored: bool = False  # With the set, and not scored in this run.


class Ranking(NamedTuple):
    track: str
    role: str
    rated_by: str
    places: list[Place]  # The best first.

    @property
    def title(self) -> str:
        return f"{_LISTS[self.role][0]}, {TITLES[self.track]}"


def rankings(result: Bluffing[Any]) -> list[Ranking]:
    found = []
    for track, role in ((track, role) for track in result.tracks for role in SIDES):
        if not (rows := [row for row in result.rows_of(SideRow, track) if row.role == role]):
            continue
        auroc = "detected" if role == "baron" else "accusations_auroc"
        places = [Place(row.bot, row.rating, row.wins, row[auroc]) for row in rows] + [
            _stored(each)
            for each in result.reference
            if (each["track"], each["role"]) == (track, role) and all(row.bot != each["bot"] for row in rows)
        ]
        places.sort(key=lambda place: (place.rating.value or 0, place.wins.value or 0), reverse=True)
        found.append(Ranking(track, role, rows[0].rated_by, places))
    return found


def _stored(standing: dict[str, Any]) -> Place:
    rating, wins, auroc = (Estimate(standing.get(key)) for key in ("rating", "wins", "auroc"))
    return Place(standing["bot"], rating, wins, auroc, is_stored=True)


def ranking_grids(result: Bluffing[Any]) -> list[Grid]:
    return list(map(_grid, rankings(result)))


def _grid(ranking: Ranking) -> Grid:
    (_, wins, auroc), lines = _LISTS[ranking.role], []
    is_among_stored, by_wins = any(each.is_stored for each in ranking.places), ranking.rated_by == "wins"
    for rank, each in enumerate(ranking.places, 1):
        name = f"{rank}. {each.bot}{' (scored here)' * (is_among_stored and not each.is_stored)}"
        figures = [percent(each.rating)] if by_wins else [points(each.rating), percent(each.wins)]
        lines.append([name, *figures, area(each.auroc)])
    header = ["bot", *[ranking.rated_by] * (not by_wins), wins, auroc]
    return Grid(ranking.title, header, lines, _NOTES[ranking.role, ranking.rated_by])


def opening_chart(result: Bluffing[Any]) -> Chart:
    first = rankings(result)[0]
    names, ratings = [each.bot for each in first.places], {"": [each.rating for each in first.places]}
    return interval_chart(
        first.title, names, ratings, f"{first.rated_by.capitalize()}, in 100 games", reference=0
    )


def verdict(result: Bluffing[Any]) -> list[str]:
    """Of the best in each list that was scored in this run."""
    lines = []
    for track, role, rated_by, places in rankings(result):
        rank, own = next((rank, each) for rank, each in enumerate(places, 1) if not each.is_stored)
        scores = f"scores {points(own.rating)} at {rated_by}, " * (rated_by != "wins")
        did = f"wins {percent(own.wins)}" if role == "baron" else f"stops {percent(own.wins)} of Barons"
        seen = f"{'is detected' if role == 'baron' else 'accuses'} with an AUROC of {area(own.auroc)}"
        place = f" That is place {rank} of {len(places)}." * (len(places) > 1)
        lines.append(
            f"{TITLES[track].capitalize()}: as the {SIDES[role]}, {own.bot} {scores}{did} and {seen}.{place}"
        )
    return lines + ([] if result.leaderboard else _of_poor_citizens(result))


def _of_poor_citizens(result: Bluffing[Any]) -> list[str]:
    return [
        f"{row.bot} is confronted in {percent(confronted)} of games even as a Citizen, which leaves it few in "
        "which to deceive. These Citizens accuse the seat that helps least."
        for row in result.rows_of(BaronRow, result.tracks[0])
        if (confronted := row.confronted_when_innocent) and (confronted.low or 0) > _USUALLY
    ]
