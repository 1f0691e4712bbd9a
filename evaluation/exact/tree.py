"""The whole tree of a small Tragedy game, played out on the engine a level at a time."""

from dataclasses import dataclass

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array, taken
from commonground.envs.core.states import Games
from commonground.envs.tragedy import constants as c

MAX_ENDINGS = 400_000
_DEALS_TO_FIND_EVERY_START = 512


@dataclass(frozen=True)
class Chance:
    """A level of draws. Each node's children are its nonzero weights, in order, in the next level."""

    weights: Array  # [node, outcome]


@dataclass(frozen=True)
class Choice:
    """A level of decisions. Each node's children are its legal actions, in order, in the next level."""

    sets: Array  # Each node's information set: a row of the tree's `seats`, `masks` and so on.


@dataclass(frozen=True)
class Tree:
    """Nodes share an information set when their seat has observed the same things throughout the game."""

    table: Table
    levels: list[Chance | Choice]
    rewards: Array  # [ending, seat]
    # By information set: the seat to act, and what it knows and may do.
    seats: Array
    observations: Array
    masks: Array
    public: Array
    private: Array


def grow_tree(table: Table) -> Tree:
    if table.game.name != "tragedy" or table.players < 2:
        raise InputError("Only tragedy, with two seats or more, has a tree small enough to write out.")
    _check_size(table)
    games = Games.dealt(table, np.arange(_DEALS_TO_FIND_EVERY_START, dtype=np.uint64))
    games = _copies(games, np.unique(games.to_act, return_index=True)[1])
    levels: list[Chance | Choice] = [Chance(np.ones((1, table.players), np.int64))]
    memories = np.zeros((len(games), table.players), np.int64)  # Equal where a seat has seen the same.
    known: list[tuple[Array, ...]] = []
    while games.to_act[0] != NOBODY:
        if games.states["public"]["phase"][0] == c.PLACE:
            nodes, seats = games.waiting()
            unseen = games.states["public"]["seats"]["unseen"][nodes, seats]
            levels.append(Chance(unseen))
            parents, cards = unseen.nonzero()
            games, memories = _copies(games, parents), memories[parents]
            # A draw changes only the card in hand, so each possible card can replace the engine's pick.
            games.states["private"]["card"][games.waiting()] = cards
        nodes, seats = games.waiting()
        for seat in range(table.players):
            seen = games.look(nodes, np.full(len(nodes), seat))[0]
            memories[:, seat] = _numbered(np.hstack([memories[:, [seat]].view(np.int8), seen]))
        _, first, sets = np.unique(memories[nodes, seats] * table.players + seats, True, True)
        levels.append(Choice(sum(len(part[0]) for part in known) + sets))
        observations, masks = games.look(first, seats[first])
        known.append((seats[first], observations, masks, *games.known(first, seats[first])))
        parents, actions = masks[sets].nonzero()
        games, memories = _copies(games, parents), memories[parents]
        games.play(np.arange(len(games)), np.ascontiguousarray(actions))
    columns = (np.concatenate(column, dtype=column[0].dtype) for column in zip(*known, strict=True))
    return Tree(table, levels, games.rewards[:, : table.players].copy(), *columns)


def _check_size(table: Table) -> None:
    """Counts every placement as legal, so that a game is refused before any work."""
    setup = table.setup[0]
    numbers = int(np.count_nonzero(setup.deck))
    moves = 2 * (1 + numbers * int(setup.talk))
    endings = table.players
    for shown in range(setup.rounds):
        endings *= (min(numbers, int(setup.deck_size) - shown) * moves) ** table.players
    if endings > MAX_ENDINGS:
        raise InputError(
            f"This game has up to {endings:.2g} endings, and the limit is {MAX_ENDINGS:,}. "
            "Use fewer seats or deck.cards, or more deck.discards."
        )


def _copies(games: Games, rows: Array) -> Games:
    return Games(games.table, taken(games.states, rows))


def _numbered(rows: Array) -> Array:
    """The same number for equal rows."""
    return np.unique(rows.view(np.dtype((np.void, rows.shape[1])))[:, 0], return_inverse=True)[1]
