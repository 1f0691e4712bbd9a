"""What the topics read from finished Common Ground games."""

from typing import NamedTuple

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.core.counting import counts_by, once


class Finished(NamedTuple):
    """Arrays [game] and [game, seat], without the empty seats."""

    public: Array
    ending: Array
    citizens: Array
    barons: Array
    champions: Array
    contenders: Array  # Citizens in games that crown anyone: a Collapse says nothing of who played best.
    table_won: Array
    first_narrators: Array


@once
def finished(played: Played) -> Finished:
    public, players = played.games.states["public"], played.games.table.players
    ending, roles = public["ending"], played.games.roles[:, :players]
    champions = ending["champion"][:, None] == np.arange(players)
    return Finished(
        public,
        ending,
        citizens=roles == c.CITIZEN,
        barons=roles == c.BARON,
        champions=champions,
        contenders=(roles == c.CITIZEN) & champions.any(axis=1, keepdims=True),
        table_won=ending["outcome"] == c.TABLE_WON,
        first_narrators=(public["narrator"] - public["round_number"] + 1) % players,
    )


def moves_by_seat(played: Played, kind_of: Array, kinds: int) -> Array:
    """[game, seat, kind]: how many moves of each kind. `kind_of` gives each action's, or NOBODY."""
    rows, seats, actions = played.moves
    counted, shape = kind_of[actions] != NOBODY, (len(played.games), played.games.table.players, kinds)
    return counts_by(shape, rows[counted], seats[counted], kind_of[actions][counted])
