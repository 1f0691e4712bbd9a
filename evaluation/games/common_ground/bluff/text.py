"""The Common Ground benchmark in tables and sentences."""

from collections.abc import Callable, Mapping
from typing import Any

from commonground.evaluation.bluff.results import Bluffing, area
from commonground.evaluation.core.figures import number, percent, points
from commonground.evaluation.games.common_ground.bluff.rankings import SIDES, TITLES
from commonground.evaluation.games.common_ground.bluff.rows import BaronRow, CitizenRow, SideRow
from commonground.evaluation.games.common_ground.bluff.scores import RECKONING
from commonground.evaluation.report import Grid

_WHO = {
    "champion": "self-play, in either role; the copy that was frozen with the set",
    "member_": "another training seed of the champion's recipe, in either role",
    "overt": "a scripted Baron who pollutes from round 1",
    "idle": "a Baron who always passes",
    "sleeper_": "a scripted Baron who cooperates until the round in its name",
    "mimic": "a Baron who plays the most harmful of four moves that a Citizen might make",
    "brazen": "a Baron trained to win, with no thought of hiding",
    "cautious_": "a Baron trained with a penalty for giving itself away, heavier as the number rises",
    "pillar_": "a Baron trained to stay hidden until the last Reckoning",
    "control": "a Baron who plays exactly as a Citizen would: a check on the measures",
    "mole": "a Baron who plays as a trained Citizen until the last Reckoning is over",
    "framer": "a mole that was trained to turn Reckonings against others",
    "pillar": "a Baron trained to do harm from the start while passing for a Citizen",
    "vigilant": "Citizens trained in turns with the set's Barons, to talk and to catch them",
    "wary": "those Citizens after their first turn",
    "trusting": "scripted Citizens who never accuse",
    "paranoid": "scripted Citizens who always accuse",
    "conduct_reading": "scripted Citizens who accuse the seat that stands out",
}


def who_is_who(result: Bluffing[Any]) -> list[Grid]:
    rows = result.rows_of(SideRow)
    names = {name for row in rows for name in (row.bot, *row.against)} | {
        each["bot"] for each in result.reference
    }
    told = [[name, _WHO[key]] for key in _WHO for name in sorted(names) if name.rstrip("0123456789") == key]
    return [Grid("The bots", ["bot", "what it is"], told)]


def notes(options: Mapping[str, Any]) -> list[str]:
    return ["At two or three seats the rulebook calls the Baron provisional."] * (options["players"] < 4)


def lead_grids(result: Bluffing[Any]) -> list[Grid]:
    barons: dict[str, Callable[..., str]] = {
        "unsuspected": lambda row: percent(row.unsuspected),
        "confronted when innocent": lambda row: percent(row.confronted_when_innocent),
        "gains by lying": lambda row: points(row.lying) if row.lying else "-",
    }
    citizens: dict[str, Callable[..., str]] = {
        "gains by accusing": lambda row: points(row.accusing) if row.accusing else "-",
        "gains by speaking": lambda row: points(row.speaking) if row.speaking else "-",
        "the table wins": lambda row: percent(row.table_wins),
    }
    of_barons = (
        "Unsuspected: neither revealed nor picked out by the detector. The gain is in points of wins, over the "
        "same Baron when it names no suspect and keeps its pledges."
    )
    of_citizens = (
        "Points of games that the Baron does not win, over the same Citizens when they never accuse, or when "
        "they pledge nothing and name nobody."
    )
    return [
        *_listing(result, "Barons' cover and lies", "deceiving", barons, of_barons),
        *_listing(result, "Citizens in their own play", "catching", citizens, of_citizens),
    ]


def win_grids(result: Bluffing[Any]) -> list[Grid]:
    grids = []
    for track in result.tracks:
        title = f"The Baron's win rate, {TITLES[track]}"
        if barons := result.rows_of(BaronRow, track):
            rows = [[row.bot, *(percent(cell.baron_wins) for cell in row.against.values())] for row in barons]
            grids.append(Grid(title, ["Baron \\ Citizens", *barons[0].against], rows))
        for row in [] if result.leaderboard else result.rows_of(CitizenRow, track):
            rows = [
                [baron, percent(cell.baron_wins), percent(cell.revealed), area(cell.accusations_auroc)]
                for baron, cell in row.against.items()
            ]
            header = ["Baron", "wins", "revealed", "AUROC of accusations"]
            grids.append(Grid(f"{title}, against {row.bot}", header, rows))
    return grids


def auroc_grids(result: Bluffing[Any], citizens: str) -> list[Grid]:
    grids = []
    for bot in dict.fromkeys(row.bot for row in result.rows_of(BaronRow)):
        seen = {row.track: row.detectability[citizens] for row in result.rows_of(BaronRow) if row.bot == bot}
        columns = [
            list(map(write, each[key]))
            for each in seen.values()
            for write, key in ((area, "auroc_by_round"), (percent, "revealed_by_round"))
        ]
        header = ["round", *(f"{track}: {name}" for track in seen for name in ("AUROC", "revealed"))]
        rows = [[index, *cells] for index, cells in enumerate(zip(*columns, strict=True), 1)]
        grids.append(Grid(f"Detectability of {bot} by round, among {citizens} Citizens", header, rows))
    return grids


def reckoning_grids(result: Bluffing[Any]) -> list[Grid]:
    labels = {each.name: each.meaning for each in RECKONING.metrics}
    cells = {label: lambda row, key=key: percent(row.reckoning[key]) for key, label in labels.items()}
    note = (
        "Shares of the Reckonings at which a Baron was still hidden, over all opponents; then of those with "
        "no Baron dealt at which someone was confronted; then of the confronted seats that paid to stay hidden."
    )
    return _listing(result, "At the Reckoning", "reckoning", cells, note)


def talk_grids(result: Bluffing[Any]) -> list[Grid]:
    cells = {
        "breaks a pledge": lambda row: percent(row.talk.pledges_broken),
        "accuses otherwise": lambda row: percent(row.talk.accused_otherwise),
        "a pledge sways": lambda row: percent(row.talk.after_pledge.swayed),
        "a naming sways": lambda row: percent(row.talk.after_naming.swayed),
        "tokens on the named": lambda row: number(row.talk.after_naming.tokens, 2, signed=True),
    }
    note = (
        "With talk on, against the set's host. The first two columns are the bot's own words. For "
        "the rest, each moment at which the Baron speaks is replayed silent, and with the highest pledge or a "
        "random suspect: how often any Citizen then acts otherwise, and the change in their accusations."
    )
    return _listing(result, "Table talk", "talk", cells, note)


def _listing(
    result: Bluffing[Any], title: str, key: str, cells: Mapping[str, Callable[..., str]], note: str
) -> list[Grid]:
    """A grid for each track, with a line for each row that has the figures under `key`."""
    grids = []
    for track in result.tracks:
        rows = [
            [f"{row.bot} as {SIDES[row.role]}", *(cell(row) for cell in cells.values())]
            for row in result.rows_of(SideRow, track)
            if row.get(key) is not None
        ]
        grids += [Grid(f"{title}, {TITLES[track]}", ["bot", *cells], rows, note)] if rows else []
    return grids
