"""How often each asset is acquired, and how it goes with winning."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import noted, over_seats, with_and_without
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import lowered, raised
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.core.probes import Pursuit, Restraint
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.games.common_ground.metrics import acquired, assets
from commonground.evaluation.lab.listing import estimates_of, listing
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, interval_chart
from commonground.evaluation.report.english import command

ASSETS = Topic("assets", "Assets")
_UNUSED, _SOLD_OUT, _EDGE = 0.05, 0.5, 0.05
_MOST_TIMES_EVEN = 2.5  # An asset may be this much more popular than the average of its group.
_LURE = 6  # Legacy, beyond a third of its cost, that pays a seat to own an asset.
_TILES = {"share": False, "tolerance": 0.25, "least": 0, "over": assets}


def _first_third(table: Table) -> int:
    return int(table.ruleset.setup.rounds // 3)


class _Supply:
    """`left[game, asset]` when the first third of the rounds is over."""

    def __init__(self, table: Table, games: int) -> None:
        self._round, self.left = _first_third(table), np.full((games, c.MAX_ASSETS), NOBODY, np.int8)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        public, rows = games.states["public"], turns.games
        rows = rows[(public["round_number"][rows] > self._round) & (self.left[rows, 0] < 0)]
        self.left[rows] = public["supply"][rows]


def _in_its_group(played: Played, tiles: Array) -> Array:
    """An asset is set against its own group, dirty or not, since the two are bought for different ends."""
    dirty = played.games.table.rules["assets"]["heat"][0] == c.DIRTY
    totals: Array = tiles @ (dirty[:, None] == dirty).astype(np.int64)
    return totals


@ASSETS.add("Games with a {} built or bought", over=assets, entry="assets.{}.used")
def asset_used(played: Played) -> Counts:
    return acquired(played).any(axis=1)


@ASSETS.add("{} tiles a game, by all Citizens", entry="assets.{}.by_citizens", **_TILES)
def asset_by_citizens(played: Played) -> Counts:
    return over_seats(acquired(played), finished(played).citizens)[0]


@ASSETS.add("{} tiles a game, by a seated Baron", entry="assets.{}.by_baron", **_TILES)
def asset_by_baron(played: Played) -> Counts:
    return over_seats(acquired(played), finished(played).barons)


@ASSETS.add("The {}, of the tiles in its group that Citizens take", over=assets, entry="assets.{}.popularity")
def asset_popularity(played: Played) -> Counts:
    tiles = over_seats(acquired(played), finished(played).citizens)[0]
    return tiles, _in_its_group(played, tiles)


@ASSETS.add("Games in which the {} sells out early", over=assets, entry="assets.{}.sold_out", watcher=_Supply)
def asset_sold_out(played: Played) -> Counts:
    left = noted(played, _Supply, "left")
    return left == 0, left != NOBODY


@ASSETS.add("A Citizen who takes a {} is champion", over=assets, entry="assets.{}.champion")
def asset_champion(played: Played) -> Counts:
    """Against those who take another of its group."""
    games, tiles = finished(played), acquired(played)
    crowned, contending = (over_seats(tiles, games.contenders & each)[0] for each in (games.champions, True))
    return crowned, contending, *(_in_its_group(played, each) - each for each in (crowned, contending))


@ASSETS.add("The table wins in games with a {}", over=assets, entry="assets.{}.table_wins")
def asset_table_wins(played: Played) -> Counts:
    return with_and_without(finished(played).table_won[:, None], acquired(played).sum(axis=1) > 0)


def _in_the_box(table: Table) -> list[Piece]:
    return [piece for piece in assets(table) if table.ruleset.assets[piece.key].supply]


@ASSETS.checks
def checks(survey: Survey) -> list[Check]:
    return [check for piece in _in_the_box(survey.table) for check in _checks(survey.focus, piece)]


def _checks(figures: Figures, piece: Piece) -> Iterator[Check]:
    table, (slot, key, name) = figures.table, piece
    asset, subject = table.ruleset.assets[key], f"assets.{key}"
    group = "dirty" if asset.heat == "dirty" else "clean and neutral"
    heats = [table.ruleset.assets[other.key].heat for other in _in_the_box(table)]
    rivals = sum((heat == "dirty") == (group == "dirty") for heat in heats)
    cost, legacy = f"{subject}.cost", f"{subject}.legacy"
    dearer = [raised(table, cost, 100), lowered(table, legacy), lowered(table, f"{subject}.yield")]
    cheaper = [lowered(table, cost), raised(table, legacy), raised(table, f"{subject}.yield")]
    too_good: dict[str, Any] = {
        "knobs": dearer,
        "probe": Restraint(f"the {name}", [f"build {key}", f"buy {key}"], _leads),
    }
    lure = {legacy: min(30, max(asset.legacy, 0) + _LURE + asset.cost // 3)}
    cause = f"{command('restrict', table, '--forbid', key)} tells whether it is the cause."
    used, popularity, champion, sold_out = (
        f"{subject}.{each}" for each in ("used", "popularity", "champion", "sold_out")
    )
    yield Check(
        figures,
        used,
        f"One is built or bought in {figures[used]} of games.",
        below=Flag(
            _UNUSED,
            f"Hardly anyone wants the {name}.",
            knobs=cheaper,
            probe=Pursuit(f"to own the {name}", partial(_takes, slot), lure),
            weight=1.5,
        ),
        subject=subject,
    )
    yield Check(
        figures,
        popularity,
        f"It is {figures[popularity]} of the {group} tiles that Citizens take, among {rivals} kinds.",
        above=Flag(
            _MOST_TIMES_EVEN / rivals,
            f"The {name} crowds out its rivals, and may be underpriced.",
            weight=0.3,
            **too_good,
        ),
        subject=subject,
    )
    yield Check(
        figures,
        champion,
        f"A Citizen who takes one ends as champion {figures[champion].first} of the time, against "
        f"{figures[champion].second} for the other {group} assets.",
        below=Flag(-_EDGE, f"The {name} goes with losing the race for champion.", cause, "weak assets"),
        above=Flag(_EDGE, f"The {name} goes with becoming champion.", cause, weight=0.4, **too_good),
        subject=subject,
        correlation=True,
    )
    if asset.supply > table.rules["unowned"][0, slot].sum():
        yield Check(
            figures,
            sold_out,
            f"Its supply of {asset.supply} is gone after round {_first_third(table)} "
            f"in {figures[sold_out]} of games.",
            above=Flag(
                _SOLD_OUT, f"The {name} sells out early, and may be underpriced.", weight=0.3, **too_good
            ),
            subject=subject,
        )


def _takes(slot: int, played: Played) -> tuple[Array, Array]:
    return acquired(played)[..., slot] > 0, finished(played).citizens


def _leads(played: Played) -> tuple[Array, Array]:
    games = finished(played)
    scores = games.ending["scores"][:, : played.games.table.players]
    return scores == scores.max(axis=1, keepdims=True), games.citizens


@ASSETS.section
def section(survey: Survey) -> Told:
    figures, table, pieces = survey.focus, survey.table, _in_the_box(survey.table)
    values = {piece.slot: table.ruleset.assets[piece.key] for piece in pieces}
    printed = {slot: f"{asset.cost}, {asset.income}, {asset.legacy}" for slot, asset in values.items()}
    use, use_grid = listing(
        "How each asset is used",
        "Asset",
        pieces,
        {
            "cost_yield_legacy": ("Cost, yield, Legacy", printed),
            "used": ("Games with one built or bought", figures["asset_used"]),
            "by_citizens": ("Tiles a game, by all Citizens", figures["asset_by_citizens"]),
            "by_baron": ("By a seated Baron", figures["asset_by_baron"]),
            "sold_out": (f"Sold out after round {_first_third(table)}", figures["asset_sold_out"]),
        },
    )
    worth, worth_grid = listing(
        "How each asset goes with winning (correlation)",
        "Asset",
        pieces,
        {
            "champion": ("Its buyer ends as champion", figures["asset_champion"].first),
            "edge": ("Points more than for others of its group", figures["asset_champion"]),
            "table_wins": ("Table wins: points more in games with it", figures["asset_table_wins"]),
        },
        "Buyers are Citizens, counted once a tile. Dirty assets are one group, and all the others another.",
    )
    names = [piece.name for piece in pieces]
    blocks: list[Block] = [
        "Going with winning is not causing it: a seat that is already ahead can afford the dearer tiles. To "
        "learn what an asset is really worth, forbid it to one seat with `commonground restrict`, or change "
        "its cost with `commonground compare`.",
        interval_chart(
            "What is built or bought",
            names,
            {
                "All Citizens": estimates_of(figures["asset_by_citizens"], pieces),
                "A seated Baron": estimates_of(figures["asset_by_baron"], pieces),
            },
            "Tiles a game",
            scale=1,
        ),
        interval_chart(
            "Whose buyers end as champion (correlation)",
            names,
            {"": estimates_of(figures["asset_champion"], pieces)},
            "Points more than for other assets of its group",
            reference=0,
        ),
        use_grid,
        worth_grid,
    ]
    return Told({key: use[key] | worth[key] for key in use}, blocks)
