"""What is measured of Common Ground games."""

from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.evaluation.outcomes.outcome import Counts, Outcome, by_game, events_of

CLOSE_PPM = 10


def outcomes(table: Table) -> list[Outcome]:
    amount = partial(Outcome, share=False, tolerance=0.25)
    return [
        Outcome("table_wins", "Games that the table wins", _table_wins),
        Outcome("baron_wins", "Games that a seated Baron wins", _baron_wins),
        Outcome("collapse", "Games in which the Dial reaches Collapse", _collapse),
        amount("final_ppm", "The Dial at the end, in ppm", _final_ppm, tolerance=2),
        Outcome("close_finish", f"Games that end within {CLOSE_PPM} ppm of the table's limit", _close_finish),
        Outcome("initiatives_passed", "Initiatives that pass", _initiatives_passed),
        Outcome("seizures_won", "Collective Actions that succeed", _seizures_won),
        Outcome("agendas_completed", "Agendas that are completed", partial(_completed, None)),
        amount("citizen_legacy", "A Citizen's Legacy", _citizen_legacy, tolerance=1),
        amount("citizen_dirty", "Dirty assets that a Citizen acquires", partial(_dirty, c.CITIZEN)),
        amount("baron_dirty", "Dirty assets that the Baron acquires", partial(_dirty, c.BARON)),
        Outcome("baron_revealed", "Games in which a seated Baron is revealed", _baron_revealed),
        *(
            Outcome(
                f"agenda.{key}", f"{key.title()} Agendas completed", partial(_completed, index), headline=False
            )
            for index, key in enumerate(c.AGENDAS)
        ),
        *(
            amount(
                f"asset.{key}",
                f"{table.ruleset.assets[key].name} tiles built or bought a game",
                partial(_acquired, slot),
                headline=False,
            )
            for slot, key in enumerate(table.ruleset.asset_keys)
            if key in table.ruleset.assets
        ),
    ]


def seat_outcomes(table: Table) -> list[Outcome]:
    """These count by [game, seat]. The first is the one that the seat plays for."""
    return [
        Outcome("reward", "The seat's reward", lambda played: (played.games.rewards, 1), False, 0.02),
        Outcome("wins", "Games that the seat's side wins", lambda played: (played.games.wins, 1)),
        Outcome("champion", "Games in which the seat is champion", _champion),
        Outcome(
            "legacy", "The seat's Legacy", lambda played: (_public(played)["ending"]["scores"], 1), False, 1
        ),
    ]


def moves(played: Played) -> tuple[Array, Array, Array]:
    """The game's row, the seat and the action of every move."""
    events, rows = events_of(played, c.MOVED)
    return rows, events["seat"], events["what"]


def action_groups(table: Table) -> dict[str, list[str]]:
    """An asset, a kind or a heat stands for building and buying such assets."""
    groups: dict[str, list[str]] = {}
    for key, asset in table.ruleset.assets.items():
        for group in {key, asset.kind, asset.heat}:
            groups.setdefault(group, []).extend([f"build {key}", f"buy {key}"])
    return groups


def _public(played: Played) -> Array:
    public: Array = played.games.states["public"]
    return public


def _barons(played: Played) -> Array:
    seats: Array = played.games.roles == c.BARON
    return seats


def _table_wins(played: Played) -> Counts:
    return _public(played)["ending"]["outcome"] == c.TABLE_WON, 1


def _baron_wins(played: Played) -> Counts:
    return _public(played)["ending"]["outcome"] == c.BARON_WON, _barons(played).any(axis=1)


def _champion(played: Played) -> Counts:
    return _public(played)["ending"]["champion"][:, None] == np.arange(MAX_SEATS), 1


def _collapse(played: Played) -> Counts:
    return _public(played)["ppm"] >= played.games.table.ruleset.dial.collapse, 1


def _final_ppm(played: Played) -> Counts:
    return _public(played)["ppm"], 1


def _close_finish(played: Played) -> Counts:
    past = _public(played)["ppm"] - played.games.table.ruleset.dial.danger
    return (past >= -CLOSE_PPM) & (past < CLOSE_PPM), 1


def _enough(played: Played, kind: int) -> Counts:
    """Votes and dice both log what was reached and what was needed."""
    events, rows = events_of(played, kind)
    return by_game(played, rows, events["what"] >= events["amount"]), by_game(played, rows)


def _initiatives_passed(played: Played) -> Counts:
    return _enough(played, c.VOTE_COUNTED)


def _seizures_won(played: Played) -> Counts:
    return _enough(played, c.DICE_ROLLED)


def _over_seats(values: Array, seats: Array) -> Counts:
    return (values[:, : seats.shape[1]] * seats).sum(axis=1), seats.sum(axis=1)


def _completed(agenda: int | None, played: Played) -> Counts:
    ending, holders = _public(played)["ending"], played.games.roles == c.CITIZEN
    return _over_seats(
        ending["completed"], holders if agenda is None else holders & (ending["agendas"] == agenda)
    )


def _citizen_legacy(played: Played) -> Counts:
    return _over_seats(_public(played)["ending"]["scores"], played.games.roles == c.CITIZEN)


def _dirty(role: int, played: Played) -> Counts:
    return _over_seats(_public(played)["seats"]["conduct"][..., c.DIRTY_ACQUIRED], played.games.roles == role)


def _baron_revealed(played: Played) -> Counts:
    return _over_seats(_public(played)["seats"]["revealed"], _barons(played))


def _acquired(slot: int, played: Played) -> Counts:
    rows, _, actions = moves(played)
    acquires = np.isin(a.VERB_OF, (a.BUILD, a.BUY)) & (slot == a.ASSET_OF)
    return by_game(played, rows, acquires[actions]), 1
