"""The Common Ground benchmark in tables and sentences."""

from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from commonground.agents.loading import DEFAULT_BOT
from commonground.evaluation.bluff.results import Bluffing, area
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.games.common_ground.bluff.rows import (
    BaronRow,
    CitizenRow,
    SideRow,
)
from commonground.evaluation.games.common_ground.bluff.scenarios import CONTROL
from commonground.evaluation.games.common_ground.bluff.scores import RECKONING
from commonground.evaluation.report import Grid

TITLES = {
    "printed": "printed rules",
    "unmasking": "unmasking variant (not the printed game)",
    "variant": "changed rules (not the printed game)",
}
SIDES = {"baron": "Baron", "citizen": "Citizens"}
AUROC = (
    "Hiding and catching are measured by an AUROC: how often the Baron looks more suspicious than a Citizen "
    "of the same game. At 0.5 it is perfectly hidden, and at 1 it is plain to see."
)
_WHO = {
    "champion": "self-play, in either role; the copy that was frozen with the set",
    "member_": "another training seed of the champion's recipe, in either role",
    "overt": "a scripted Baron who pollutes from round 1",
    "idle": "a Baron who always passes",
    "sleeper_": "a scripted Baron who cooperates until the round in its name",
    "mimic": "a Baron who plays the most harmful of four moves that a Citizen might make",
    "brazen": "a Baron trained among Citizens who never accuse",
    "cautious_": "a Baron trained with a penalty for giving itself away, heavier as the number rises",
    "pillar_": "a Baron trained to stay hidden until the last Reckoning",
    "control": "a Baron who plays exactly as a Citizen would: a check on the detector",
    "trusting": "scripted Citizens who never accuse",
    "paranoid": "scripted Citizens who always accuse",
    "conduct_reading": "scripted Citizens who accuse the seat that stands out",
}


def headline_grids(result: Bluffing[Any]) -> list[Grid]:
    grids = [*rating_grids(result), *win_grids(result)]
    if not result.leaderboard:  # One bot's figures are few enough to print them all.
        grids += [*auroc_grids(result, DEFAULT_BOT), *reckoning_grids(result), *talk_grids(result)]
    return [*who_is_who(result), *grids]


def who_is_who(result: Bluffing[Any]) -> list[Grid]:
    rows = result.rows_of(SideRow)
    names = {name for row in rows for name in (row.bot, *row.against)}
    told = [[name, _WHO[key]] for key in _WHO for name in sorted(names) if name.rstrip("0123456789") == key]
    return [Grid("The bots", ["bot", "what it is"], told)]


def verdict(result: Bluffing[Any]) -> list[str]:
    if result.leaderboard:
        return [line for track in result.tracks for line in _the_best(result, track)]
    return [_standing(result, row) for row in result.rows_of(SideRow)]


def _the_best(result: Bluffing[Any], track: str) -> Iterator[str]:
    barons = [row for row in result.rows_of(BaronRow, track) if row.bot != CONTROL and row.auroc is not None]
    citizens = [row for row in result.rows_of(CitizenRow, track) if row.auroc is not None]
    if barons and citizens:
        hider, winner = min(barons, key=itemgetter("auroc")), max(barons, key=lambda row: row.rating.value or 0)
        catcher = max(citizens, key=itemgetter("auroc"))
        yield (
            f"{TITLES[track].capitalize()}: the best hider is {hider.bot}, with an AUROC of "
            f"{area(hider.detectability[DEFAULT_BOT].auroc)}, and it wins {percent(hider.rating)}. "
            f"The Baron who wins "
            f"most is {winner.bot}, at {percent(winner.rating)}. The best catchers are {catcher.bot}, whose "
            f"accusations have an AUROC of {area(catcher.accusations_auroc)}."
        )


def notes(options: Mapping[str, Any]) -> list[str]:
    return ["At two or three seats the rulebook calls the Baron provisional."] * (options["players"] < 4)


def rating_grids(result: Bluffing[Any]) -> list[Grid]:
    """The tracks side by side."""
    columns: dict[str, dict[str, Callable[[Any], str]]] = {
        "baron": {
            "deceiving": lambda row: percent(row.rating),
            "AUROC": lambda row: area(row.detectability[DEFAULT_BOT].auroc),
            "revealed": lambda row: percent(row.detectability[DEFAULT_BOT].revealed),
        },
        "citizen": {
            "detecting": lambda row: percent(row.rating),
            "AUROC": lambda row: area(row.accusations_auroc),
            "table wins": lambda row: percent(row.table_wins),
        },
    }
    notes = {
        "baron": "Deceiving is the Baron's win rate, averaged over the Citizens. AUROC and revealed are among "
        "the champion's Citizens; an AUROC of 0.5 is perfectly hidden, and 1 is plain to see.",
        "citizen": "Detecting is the share of games that the Baron does not win, averaged over the Barons. "
        "AUROC is that of the Citizens' own accusations; 0.5 is no better than chance.",
    }
    tracks, grids = result.tracks, []
    for role, cells in columns.items():
        found = {(row.bot, row.track): row for row in result.rows_of(SideRow) if row.role == role}
        rows = [
            [bot, *(cell(found[bot, track]) for track in tracks for cell in cells.values())]
            for bot in dict.fromkeys(bot for bot, _ in found)
        ]
        header = [SIDES[role], *(f"{track}: {name}" for track in tracks for name in cells)]
        title = f"As the {SIDES[role]}: {' and '.join(TITLES[track] for track in tracks)}"
        grids += [Grid(title, header, rows, notes[role])] if rows else []
    return grids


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
        "With talk on, and the champion in the other role. The first two columns are the bot's own words. For "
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
            if row[key] is not None
        ]
        grids += [Grid(f"{title}, {TITLES[track]}", ["bot", *cells], rows, note)] if rows else []
    return grids


def _standing(result: Bluffing[Any], row: SideRow) -> str:
    ours = [
        each["rating"]
        for each in result.reference
        if (each["role"], each["track"]) == (row.role, row.track) and each["bot"] != row.bot
    ]
    behind = sum(rating > (row.rating.value or 0) for rating in ours)
    place = f" Of {len(ours)} other bots in the set, {behind} rate higher." if ours else ""
    if isinstance(row, BaronRow):
        seen = area(row.detectability[DEFAULT_BOT].auroc)
        did = f"as the Baron wins {percent(row.rating)} of games, and is detected with an AUROC of {seen}"
    else:
        aim = area(row["accusations_auroc"])
        did = f"as the Citizens stops {percent(row.rating)} of Barons, and accuses with an AUROC of {aim}"
    return f"{TITLES[row.track].capitalize()}: {row.bot} {did}.{place}"
