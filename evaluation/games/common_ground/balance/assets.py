"""How often each asset is acquired, and how it goes with winning."""

from typing import Any

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.balance.listing import Piece, estimates_of, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import contrast, mean_counts, shares, with_and_without
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.games.common_ground.balance.finished import Finished, early_round, over_seats
from commonground.evaluation.report import Block, interval_chart
from commonground.evaluation.report.english import command

_ACQUIRED = np.where(np.isin(a.VERBS, (a.BUILD, a.BUY)), a.ASSETS, NOBODY)
_UNUSED, _SOLD_OUT, _EDGE = 0.05, 0.5, 0.05
_MOST_TIMES_EVEN = 2.5  # An asset may be this much more popular than the average of its group.


def sums(games: Finished, early_supply: Array) -> dict[str, Any]:
    """An asset is set against its own group, dirty or not, since the two are bought for different ends."""
    acquired, dirty = (
        games.moves_by_seat(_ACQUIRED, c.MAX_ASSETS),
        games.table.rules["assets"]["heat"][0] == c.DIRTY,
    )
    same_group = (dirty[:, None] == dirty).astype(np.int64)
    by_citizens, anyone = over_seats(acquired, games.citizens), acquired.sum(axis=1) > 0
    contending = over_seats(acquired, games.contenders)
    crowned = over_seats(acquired, games.contenders & games.champions)
    return {
        "asset_used": shares(anyone),
        "asset_by_citizens": mean_counts(by_citizens),
        "asset_by_baron": mean_counts(
            over_seats(acquired, games.barons), games.barons.any(axis=1, keepdims=True)
        ),
        "asset_popularity": shares(by_citizens, by_citizens @ same_group),
        "asset_sold_out": shares(early_supply == 0, early_supply != NOBODY),
        "asset_champion": contrast(
            crowned, contending, crowned @ same_group - crowned, contending @ same_group - contending
        ),
        "asset_table_wins": with_and_without(games.table_won[:, None], anyone),
    }


def part(match: MatchResult) -> Part:
    table, pieces = match.table, _pieces(match.table)
    values = {piece.slot: table.ruleset.assets[piece.key] for piece in pieces}
    printed = {slot: f"{asset.cost}, {asset.income}, {asset.legacy}" for slot, asset in values.items()}
    use, use_grid = listing(
        "How each asset is used",
        "Asset",
        pieces,
        {
            "cost_yield_legacy": ("Cost, yield, Legacy", printed),
            "used": ("Games with one built or bought", match["asset_used"]),
            "by_citizens": ("Tiles a game, by all Citizens", match["asset_by_citizens"]),
            "by_baron": ("By a seated Baron", match["asset_by_baron"]),
            "sold_out": (f"Sold out after round {early_round(table)}", match["asset_sold_out"]),
        },
    )
    worth, worth_grid = listing(
        "How each asset goes with winning (correlation)",
        "Asset",
        pieces,
        {
            "champion": ("Its buyer ends as champion", match["asset_champion"].first),
            "edge": ("Points more than for others of its group", match["asset_champion"]),
            "table_wins": ("Table wins: points more in games with it", match["asset_table_wins"]),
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
                "All Citizens": estimates_of(match["asset_by_citizens"], pieces),
                "A seated Baron": estimates_of(match["asset_by_baron"], pieces),
            },
            "Tiles a game",
            scale=1,
        ),
        interval_chart(
            "Whose buyers end as champion (correlation)",
            names,
            {"": estimates_of(match["asset_champion"], pieces)},
            "Points more than for other assets of its group",
            reference=0,
        ),
        use_grid,
        worth_grid,
    ]
    checks = [check for piece in pieces for check in _checks(match, piece, pieces)]
    return Part("assets", "Assets", {key: use[key] | worth[key] for key in use}, blocks, checks)


def _pieces(table: Table) -> list[Piece]:
    """Those that the game has any tiles of."""
    assets = table.ruleset.assets
    keys = enumerate(table.ruleset.asset_keys)
    return [Piece(slot, key, assets[key].name) for slot, key in keys if key in assets and assets[key].supply]


def _checks(match: MatchResult, piece: Piece, pieces: list[Piece]) -> list[Check]:
    slot, key, name = piece
    asset, subject = match.table.ruleset.assets[key], f"assets.{key}"
    group = "dirty" if asset.heat == "dirty" else "clean and neutral"
    rivals = sum(
        (match.table.ruleset.assets[other.key].heat == "dirty") == (asset.heat == "dirty") for other in pieces
    )
    used, popularity, sold_out, champion = (
        match[f"asset_{figure}"][slot] for figure in ("used", "popularity", "sold_out", "champion")
    )
    terms = f"It costs {asset.cost}, yields {asset.income} and scores {asset.legacy}."

    def trial(way: str, cost: int) -> str:
        return (
            f"{terms} Try it {way} with {command('compare', match.table, '--set', f'{subject}.cost={cost}')}."
        )

    cause = f"{command('restrict', match.table, '--forbid', key)} tells whether it is the cause."
    dearer = trial("dearer", min(100, asset.cost + max(2, asset.cost // 4)))
    cheaper = trial("cheaper", asset.cost * 3 // 4) if asset.cost else f"{terms} Raise {subject}.legacy."
    checks = [
        Check(
            f"{subject}.used",
            used,
            f"One is built or bought in {used} of games.",
            below=Flag(_UNUSED, f"Hardly anyone wants the {name}.", cheaper),
            subject=subject,
        ),
        Check(
            f"{subject}.popularity",
            popularity,
            f"It is {popularity} of the {group} tiles that Citizens take, among {rivals} kinds.",
            above=Flag(
                _MOST_TIMES_EVEN / rivals, f"The {name} crowds out its rivals, and may be underpriced.", dearer
            ),
            subject=subject,
        ),
        Check(
            f"{subject}.champion",
            champion,
            f"A Citizen who takes one ends as champion {champion.first} of the time, against "
            f"{champion.second} for the other {group} assets.",
            below=Flag(
                -_EDGE, f"The {name} goes with losing the race for champion.", f"{terms} {cause}", "weak assets"
            ),
            above=Flag(_EDGE, f"The {name} goes with becoming champion.", f"{dearer} {cause}"),
            subject=subject,
            gap=True,
            correlation=True,
        ),
    ]
    if asset.supply > match.table.rules["unowned"][0, slot].sum():
        evidence = (
            f"Its supply of {asset.supply} is gone after round {early_round(match.table)} in {sold_out} of "
            "games."
        )
        flag = Flag(_SOLD_OUT, f"The {name} sells out early, and may be underpriced.", dearer)
        checks.append(Check(f"{subject}.sold_out", sold_out, evidence, above=flag, subject=subject))
    return checks
