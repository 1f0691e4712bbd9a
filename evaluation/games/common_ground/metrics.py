"""What is measured of Common Ground games. A function added here appears in every report."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array
from commonground.evaluation.core.metrics import (
    Counts,
    GameMetrics,
    Metric,
    by_game,
    events_of,
    over_seats,
    seat_order_metrics,
)

CLOSE_PPM = 10


def seat_metrics(table: Table) -> list[Metric]:
    def champion(played: Played) -> Counts:
        crowned: Array = _ending(played)["champion"][:, None] == np.arange(MAX_SEATS)
        return crowned

    return [
        Metric("reward", "The seat's reward", lambda played: played.games.rewards, False, 0.02),
        Metric("wins", "Games that the seat's side wins", lambda played: played.games.wins),
        Metric("champion", "Games in which the seat is champion", champion),
        Metric("legacy", "The seat's Legacy", lambda played: _ending(played)["scores"], False, 1),
    ]


def action_groups(table: Table) -> dict[str, list[str]]:
    """An asset, a kind or a heat stands for building and buying such assets."""
    groups: dict[str, list[str]] = {}
    for key, asset in table.ruleset.assets.items():
        for group in {key, asset.kind, asset.heat}:
            groups.setdefault(group, []).extend([f"build {key}", f"buy {key}"])
    return groups


METRICS = GameMetrics(seat_metrics, action_groups)


@METRICS.add("Games that the table wins")
def table_wins(played: Played) -> Counts:
    return _ending(played)["outcome"] == c.TABLE_WON, 1


@METRICS.add("Games that a seated Baron wins")
def baron_wins(played: Played) -> Counts:
    return _ending(played)["outcome"] == c.BARON_WON, (played.games.roles == c.BARON).any(axis=1)


@METRICS.add("Games in which the Dial reaches Collapse")
def collapse(played: Played) -> Counts:
    return _public(played)["ppm"] >= played.games.table.ruleset.dial.collapse, 1


@METRICS.add("The Dial at the end, in ppm", share=False, tolerance=2)
def final_ppm(played: Played) -> Counts:
    return _public(played)["ppm"]


@METRICS.add(f"Games that end within {CLOSE_PPM} ppm of the table's limit")
def close_finish(played: Played) -> Counts:
    past = _public(played)["ppm"] - played.games.table.ruleset.dial.danger
    return (past >= -CLOSE_PPM) & (past < CLOSE_PPM), 1


@METRICS.add("Initiatives that pass")
def initiatives_passed(played: Played) -> Counts:
    return _enough(played, c.VOTE_COUNTED)


@METRICS.add("Collective Actions that succeed")
def seizures_won(played: Played) -> Counts:
    return _enough(played, c.DICE_ROLLED)


@METRICS.add("Agendas that are completed")
def agendas_completed(played: Played) -> Counts:
    return over_seats(_ending(played)["completed"], played.games.roles == c.CITIZEN)


@METRICS.add("A Citizen's Legacy", share=False, tolerance=1)
def citizen_legacy(played: Played) -> Counts:
    return over_seats(_ending(played)["scores"], played.games.roles == c.CITIZEN)


@METRICS.add("Dirty assets that a Citizen acquires", share=False, tolerance=0.25)
def citizen_dirty(played: Played) -> Counts:
    return over_seats(
        _public(played)["seats"]["conduct"][..., c.DIRTY_ACQUIRED], played.games.roles == c.CITIZEN
    )


@METRICS.add("Dirty assets that the Baron acquires", share=False, tolerance=0.25)
def baron_dirty(played: Played) -> Counts:
    return over_seats(_public(played)["seats"]["conduct"][..., c.DIRTY_ACQUIRED], played.games.roles == c.BARON)


@METRICS.add("Games in which a seated Baron is revealed")
def baron_revealed(played: Played) -> Counts:
    return over_seats(_public(played)["seats"]["revealed"], played.games.roles == c.BARON)


@METRICS.add_family
def each_agenda(table: Table) -> Iterator[Metric]:
    def completed(agenda: int, played: Played) -> Counts:
        holders = (played.games.roles == c.CITIZEN) & (_ending(played)["agendas"] == agenda)
        return over_seats(_ending(played)["completed"], holders)

    for index, (key, title, *_) in enumerate(table.ruleset.agenda_cards):
        yield Metric(f"agenda.{key}", f"{title} Agendas completed", partial(completed, index), headline=False)


@METRICS.add_family
def each_holder(table: Table) -> Iterator[Metric]:
    def champion(agenda: int, played: Played) -> Counts:
        crowned = _ending(played)["champion"][:, None]
        holders = (_ending(played)["agendas"] == agenda) & (played.games.roles == c.CITIZEN)
        return over_seats(crowned == np.arange(MAX_SEATS), holders & (crowned != NOBODY))

    for index, (key, title, *_) in enumerate(table.ruleset.agenda_cards):
        yield Metric(f"holder.{key}", f"{title}'s holder is champion", partial(champion, index), headline=False)


@METRICS.add_family
def each_seat(table: Table) -> list[Metric]:
    def by_place(played: Played) -> Array:
        first = _public(played)["narrator"] - _public(played)["round_number"] + 1
        order = (first[:, None] + np.arange(table.players)) % table.players
        crowned: Array = order == _ending(played)["champion"][:, None]
        return crowned.astype(np.float64)

    return seat_order_metrics(table, by_place, "is champion")


@METRICS.add_family
def each_asset(table: Table) -> Iterator[Metric]:
    def acquired(slot: int, played: Played) -> Counts:
        acquires = np.isin(a.VERBS, (a.BUILD, a.BUY)) & (slot == a.ASSETS)
        return by_game(played, played.moves.rows, acquires[played.moves.actions])

    for slot, key in enumerate(table.ruleset.asset_keys):
        if key in table.ruleset.assets:
            meaning = f"{table.ruleset.assets[key].name} tiles built or bought a game"
            yield Metric(f"asset.{key}", meaning, partial(acquired, slot), False, 0.25, headline=False)


def _public(played: Played) -> Array:
    public: Array = played.games.states["public"]
    return public


def _ending(played: Played) -> Array:
    return _public(played)["ending"]


def _enough(played: Played, kind: int) -> Counts:
    """Votes and dice both log what was reached and what was needed."""
    events, rows = events_of(played, kind)
    return by_game(played, rows, events["what"] >= events["amount"]), by_game(played, rows)
