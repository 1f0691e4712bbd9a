"""How long a game is, how many decisions are forced, and how often a seat that has lost picks the winner."""

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.agents.rollout import Rollout
from commonground.envs.core.chance import scrambled
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array, taken
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import noted
from commonground.evaluation.core.game_metrics import game_metrics
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.lab.listing import figure_list
from commonground.evaluation.lab.topics import Survey, Told, Topic

PACE = Topic("pace", "Length and kingmaking")
_SECONDS_A_CHOICE, _SECONDS_IF_FORCED = 15, 3
_ONE_GAME_IN, _MOST_MOVES_TRIED, _REPLAYS = 8, 8, 4


class _Choices:
    """By game: the decisions so far, the forced ones, and for each seat the number of its last real choice."""

    def __init__(self, table: Table, games: int) -> None:
        self.made, self.forced = np.zeros((2, games), np.int64)
        self.last = np.full((games, table.players), NOBODY)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        free = np.count_nonzero(turns.masks, axis=1) > 1
        self.last[turns.games[free], turns.seats[free]] = self.made[turns.games[free]]
        self.made[turns.games] += 1
        self.forced[turns.games] += ~free


@PACE.add("Decisions that a player makes", share=False, tolerance=1, watcher=_Choices)
def decisions(played: Played) -> Counts:
    return noted(played, _Choices, "made"), played.games.table.players


@PACE.add(
    f"Minutes a game, at {_SECONDS_A_CHOICE} seconds a choice and {_SECONDS_IF_FORCED} for a forced move",
    share=False,
    tolerance=2,
    watcher=_Choices,
)
def minutes(played: Played) -> Counts:
    made, forced = (noted(played, _Choices, name) for name in ("made", "forced"))
    return (_SECONDS_A_CHOICE * (made - forced) + _SECONDS_IF_FORCED * forced) / 60


@PACE.add("Decisions with only one legal move", watcher=_Choices)
def forced(played: Played) -> Counts:
    return noted(played, _Choices, "forced"), noted(played, _Choices, "made")


@PACE.add("Games in which a seat that cannot come first decides who does", watcher=_Choices)
def kingmaking(played: Played) -> Counts:
    """At a seat's last choice. Each move is replayed, and counts only if every replay has the same winner."""
    sampled, found = played.numbers % _ONE_GAME_IN == 0, np.zeros(len(played.games), np.bool_)
    rows, seats = np.nonzero((noted(played, _Choices, "last") != NOBODY) & sampled[:, None])
    if len(rows):
        choices, winners = _replays(played, rows, seats)
        for choice, (row, seat) in enumerate(zip(rows, seats, strict=True)):
            own = winners[choices == choice]  # [move, replay, seat]
            sure = own[(own == own[:, :1]).all(axis=(1, 2)), 0]
            found[row] |= not own[..., seat].any() and len(np.unique(sure[sure.any(axis=1)], axis=0)) > 1
    return found, sampled


def _moves_in_order(played: Played) -> tuple[Array, Array]:
    """Every game's actions, game after game, and where each game's begin."""
    order = np.argsort(played.moves.rows, kind="stable")
    return played.moves.actions[order], np.searchsorted(played.moves.rows[order], np.arange(len(played.games)))


def _replays(played: Played, rows: Array, seats: Array) -> tuple[Array, Array]:
    """For each move tried: which of the choices it is at, and by [replay, seat] who then comes first."""
    table, (actions, starts) = played.games.table, _moves_in_order(played)
    games, stops = Games.dealt(table, played.seeds[rows]), noted(played, _Choices, "last")[rows, seats]
    for step in range(stops.max()):
        going = np.flatnonzero(step < stops)
        games.play(going, actions[starts[rows[going]] + step].astype(np.int64))
    legal = map(np.flatnonzero, games.look(np.arange(len(rows)), seats)[1])
    moves = [each[:: -(-len(each) // _MOST_MOVES_TRIED)] for each in legal]
    choices = np.repeat(np.arange(len(rows)), list(map(len, moves)))
    copies = np.repeat(choices, _REPLAYS)
    branches, seating = Games(table, taken(games.states, copies)), played.seating[rows[copies]]
    seeds = scrambled(
        played.seeds[rows[copies]] + (np.arange(len(copies)) % _REPLAYS).astype(np.uint64), "replay"
    )
    rollout = Rollout(branches, played.lineup.load(0), seating, seeds)
    rollout.play(np.arange(len(copies)), np.repeat(np.concatenate(moves), _REPLAYS))
    rollout.play_out()
    ended = Played(branches, copies, played.seeds[rows[copies]], seating, [])
    winners = game_metrics(table.game).prize.winners(ended)[:, : table.players] > 0
    return choices, winners.reshape(len(choices), _REPLAYS, table.players)


@PACE.section
def section(survey: Survey) -> Told:
    told, grid = figure_list("A game", survey.focus, ["decisions", "minutes", "forced", "kingmaking"])
    method = (
        f"For kingmaking, each seat's last choice is replayed with up to {_MOST_MOVES_TRIED} other moves, "
        f"{_REPLAYS} times each, in one game of {_ONE_GAME_IN}. It counts if that seat never comes first, and "
        "two "
        "of its moves always crown different seats. Earlier choices are not tried, so the true share is higher."
    )
    return Told(told, [grid, method])
