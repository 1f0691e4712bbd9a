"""What is measured of Common Ground games. A function added here appears in every report."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.core.counting import by_game, events_of, once, over_seats
from commonground.evaluation.core.game_metrics import REWARD, GameMetrics, Prize
from commonground.evaluation.core.metrics import Counts, Metric, Piece
from commonground.evaluation.games.common_ground.finished import finished, moves_by_seat

CLOSE_PPM = 10
_ACQUIRED = np.where(np.isin(a.VERBS, (a.BUILD, a.BUY)), a.ASSETS, NOBODY)


def seat_metrics(table: Table) -> list[Metric]:
    return [
        REWARD,
        Metric("wins", "Games that the seat's side wins", lambda played: played.games.wins),
        Metric("champion", "Games in which the seat is champion", lambda played: finished(played).champions),
        Metric("legacy", "The seat's Legacy", lambda played: finished(played).ending["scores"], False, 1),
    ]


def action_groups(table: Table) -> dict[str, list[str]]:
    """An asset, a kind or a heat stands for building and buying such assets."""
    groups: dict[str, list[str]] = {}
    for key, asset in table.ruleset.assets.items():
        for group in {key, asset.kind, asset.heat}:
            groups.setdefault(group, []).extend([f"build {key}", f"buy {key}"])
    return groups


CROWN = Prize(
    "champion",
    "is champion",
    "the first Narrator",
    lambda played: finished(played).champions,
    lambda played: finished(played).first_narrators,
)
METRICS = GameMetrics(seat_metrics, action_groups, CROWN)


@METRICS.add("Games that the table wins")
def table_wins(played: Played) -> Counts:
    return finished(played).table_won


@METRICS.add("Games that a seated Baron wins")
def baron_wins(played: Played) -> Counts:
    games = finished(played)
    return games.ending["outcome"] == c.BARON_WON, games.barons.any(axis=1)


@METRICS.add("Games in which the Dial reaches Collapse")
def collapse(played: Played) -> Counts:
    return finished(played).public["ppm"] >= played.games.table.ruleset.dial.collapse, 1


@METRICS.add("The Dial at the end, in ppm", share=False, tolerance=2)
def final_ppm(played: Played) -> Counts:
    return finished(played).public["ppm"]


@METRICS.add(f"Games that end within {CLOSE_PPM} ppm of the table's limit")
def close_finish(played: Played) -> Counts:
    past = finished(played).public["ppm"] - played.games.table.ruleset.dial.danger
    return (past >= -CLOSE_PPM) & (past < CLOSE_PPM), 1


@METRICS.add("Initiatives that pass")
def initiatives_passed(played: Played) -> Counts:
    return _enough(played, c.VOTE_COUNTED)


@METRICS.add("Collective Actions that succeed")
def seizures_won(played: Played) -> Counts:
    return _enough(played, c.DICE_ROLLED)


def _enough(played: Played, kind: int) -> Counts:
    """Votes and dice both log what was reached and what was needed."""
    events, rows = events_of(played, kind)
    return by_game(played, rows, events["what"] >= events["amount"]), by_game(played, rows)


@METRICS.add("Agendas that are completed")
def agendas_completed(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.ending["completed"], games.citizens)


@METRICS.add("A Citizen's Legacy", share=False, tolerance=1)
def citizen_legacy(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.ending["scores"], games.citizens)


@METRICS.add("Dirty assets that a Citizen acquires", share=False, tolerance=0.25)
def citizen_dirty(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.public["seats"]["conduct"][..., c.DIRTY_ACQUIRED], games.citizens)


@METRICS.add("Dirty assets that the Baron acquires", share=False, tolerance=0.25)
def baron_dirty(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.public["seats"]["conduct"][..., c.DIRTY_ACQUIRED], games.barons)


@METRICS.add("Games in which a seated Baron is revealed")
def baron_revealed(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.public["seats"]["revealed"], games.barons)


def agendas(table: Table) -> list[Piece]:
    return [Piece(slot, each.key, each.title) for slot, each in enumerate(table.ruleset.agenda_cards)]


@once
def holders(played: Played) -> Array:
    """[game, seat, Agenda]"""
    table = played.games.table
    holds: Array = finished(played).ending["agendas"][:, : table.players, None] == np.arange(
        len(agendas(table))
    )
    return holds


@METRICS.add("{} Agendas completed", headline=False, over=agendas)
def agenda(played: Played) -> Counts:
    return over_seats(finished(played).ending["completed"], holders(played))


@METRICS.add("{}'s holder is champion", headline=False, over=agendas)
def holder(played: Played) -> Counts:
    games = finished(played)
    return over_seats(games.champions, holders(played) & games.contenders[..., None])


def assets(table: Table) -> list[Piece]:
    known = table.ruleset.assets
    return [
        Piece(slot, key, known[key].name) for slot, key in enumerate(table.ruleset.asset_keys) if key in known
    ]


@once
def acquired(played: Played) -> Array:
    """[game, seat, asset]: tiles built or bought."""
    return moves_by_seat(played, _ACQUIRED, c.MAX_ASSETS)


@METRICS.add("{} tiles built or bought a game", share=False, tolerance=0.25, headline=False, over=assets)
def asset(played: Played) -> Counts:
    tiles: Array = acquired(played).sum(axis=1)
    return tiles
