"""What the analyses read from Common Ground games, during play and after it."""

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.standings import Standings
from commonground.evaluation.core.metrics import counts_by
from commonground.evaluation.games.common_ground.balance.offers import Answers


def early_round(table: Table) -> int:
    """The last round of the game's first third."""
    return int(table.ruleset.setup.rounds // 3)


class Watch:
    """Notes what neither the events nor the final state hold."""

    def __init__(self, table: Table, games: int) -> None:
        rounds = table.ruleset.setup.rounds
        self._table = table
        self.standings = Standings(games, rounds, table.players, _legacy_so_far)
        # [game, round, place in the voting order]. A seat with no tokens is not asked.
        self.tokens_given = np.zeros((games, rounds + 1, table.players), np.int8)
        self.tokens_in_hand = np.zeros_like(self.tokens_given)
        self.early_supply = np.full((games, c.MAX_ASSETS), NOBODY, np.int8)  # When the first third is over.
        self.answers = Answers(table, games)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        self.standings(games, turns, actions)
        self.answers(games, turns, actions)
        public, rows = games.states["public"], turns.games
        just_past = (public["round_number"][rows] > early_round(self._table)) & (self.early_supply[rows, 0] < 0)
        self.early_supply[rows[just_past]] = public["supply"][rows[just_past]]

        voting = public["phase"][rows] == c.VOTE
        rows, voters = rows[voting], turns.seats[voting]
        where = rows, public["round_number"][rows], (voters - public["narrator"][rows]) % self._table.players
        self.tokens_given[where] = a.TOKENS[actions[voting]]
        held = public["seats"]["votes"][rows, voters]
        self.tokens_in_hand[where] = np.minimum(held, self._table.ruleset.vote.max_tokens)


class Finished:
    """Finished games as arrays [game] and [game, seat], without the empty seats."""

    def __init__(self, played: Played) -> None:
        self.played = played
        self.table = played.games.table
        self.count, self.players = len(played.games), self.table.players
        self.public = played.games.states["public"]
        self.ending = self.public["ending"]
        roles = played.games.roles[:, : self.players]
        self.citizens, self.barons = roles == c.CITIZEN, roles == c.BARON
        self.champions = self.ending["champion"][:, None] == np.arange(self.players)
        # Citizens in games that crown anyone: a Collapse says nothing of who played best.
        self.contenders = self.citizens & self.champions.any(axis=1, keepdims=True)
        self.table_won = self.ending["outcome"] == c.TABLE_WON
        self.first_narrators: Array = (self.public["narrator"] - self.public["round_number"] + 1) % self.players

    def moves_by_seat(self, kind_of: Array, kinds: int) -> Array:
        """[game, seat, kind]: how many moves of each kind. `kind_of` gives each action's, or NOBODY."""
        rows, seats, actions = self.played.moves
        counted = kind_of[actions] != NOBODY
        return counts_by(
            (self.count, self.players, kinds), rows[counted], seats[counted], kind_of[actions][counted]
        )


def over_seats(counts: Array, seats: Array) -> Array:
    """Sums [game, seat, kind] over the marked seats."""
    total: Array = (counts * seats[..., None]).sum(axis=1)
    return total


def _legacy_so_far(seats: Array, games: Array) -> Array:
    legacy: Array = seats["asset_legacy"][games] + seats["community_legacy"][games] + seats["awards"][games]
    return legacy
