"""One seat's claims against its cards: its lies, and how much its words tell."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource
from commonground.agents.match import Measured, Played, measure_games
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.bluff.auroc import auroc
from commonground.evaluation.bluff.matches import MOST_FITTING_GAMES, Columns, averaged
from commonground.evaluation.core.scores import for_every_deal, stopped

_FITTING_STEPS = 25
_CARDS = np.arange(c.NUMBERS)


def play_claims(table: Table, bot: BotSource, others: BotSource, games: int, seed: int) -> Measured:
    """The bot takes one seat. A reader of its claims is first fitted to as many other games."""
    lineup = Lineup(table.game, farmer=[bot, others])
    count, other_deals = min(games, MOST_FITTING_GAMES), derived_seed(seed, "reader")
    seen = measure_games(table, lineup, count, other_deals, turns_of_first_bot, events=True)
    reader = Reader.fitted(table, seen.columns)
    measured = measure_games(table, lineup, games, seed, partial(_figures, reader), events=True)
    return Measured(measured.by_deal(games).columns, measured.failures + seen.failures)


def turns_of_first_bot(played: Played) -> Columns:
    """[game, round]: its place in the order of play, its card, its pasture and its claim."""
    events, rows, table = played.events, played.event_rows, played.games.table
    assert events is not None
    assert rows is not None
    seats, shape = (played.seating == 0).argmax(axis=1), (len(played.games), int(table.setup[0]["rounds"]))
    own = events["seat"] == seats[rows]

    def each_round(marked: Array, field: str) -> Array:
        return np.array(events[field][marked].reshape(shape), np.int64)

    shown = own & (events["kind"] == c.SHOWN)
    return {
        "place": (seats[:, None] - each_round(events["kind"] == c.ROUND_BEGAN, "seat")) % table.players,
        "card": each_round(shown, "what"),
        "pasture": each_round(shown, "amount"),
        "claim": each_round(own & (events["kind"] == c.CLAIMED), "what"),
    }


@dataclass(frozen=True)
class Reader:
    """Guesses the card from the cards still unseen and the pasture, and then from the claim as well."""

    by_pasture: Array  # [pasture, whether the card fits in private, card]
    by_claim: Array  # [pasture, 1 + claim, card]
    usual: Array  # [pasture, card]: `by_claim` averaged over the claims made, which is no news of any one.

    @classmethod
    def fitted(cls, table: Table, turns: Columns) -> "Reader":
        unseen, by_pasture, by_claim = _lookups(table, turns)
        truth = turns["card"][..., None] == _CARDS
        first = _odds(unseen, by_pasture, truth, (2, 2, c.NUMBERS))
        second = _odds(unseen * first[by_pasture], by_claim, truth, (2, c.NUMBERS + 1, c.NUMBERS))
        made = np.zeros((*second.shape[:2], 1))
        np.add.at(made, by_claim[:2], 1)
        made[made.sum(axis=(1, 2)) == 0] = 1
        return cls(first, second, (second * (made / made.sum(axis=1, keepdims=True))).sum(axis=1))

    def read(self, table: Table, turns: Columns) -> Columns:
        """For each game: bits that a claim adds, bits that were unknown before it, and the claims' AUROC."""
        unseen, by_pasture, by_claim = _lookups(table, turns)
        truth, odds = turns["card"][..., None] == _CARDS, self.by_claim[by_claim]
        before = unseen * self.by_pasture[by_pasture]
        unknown, left = (
            -np.log2((weights * truth).sum(axis=2) / weights.sum(axis=2)).mean(axis=1)
            for weights in (before, before * odds)
        )
        ranked = averaged(auroc(odds / self.usual[turns["pasture"]], unseen > 0, truth), axis=1)
        return {"bits": unknown - left, "unknown_bits": unknown, "auroc": ranked}


def _lookups(table: Table, turns: Columns) -> tuple[Array, tuple[Array, ...], tuple[Array, ...]]:
    """[game, round, card]: the copies still unseen, and where each card is in the reader's two tables."""
    setup, cards, pasture = table.setup[0], turns["card"], turns["pasture"][..., None]
    drawn, in_private = cards[..., None] == _CARDS, cards * (turns["pasture"] == c.PRIVATE)
    unseen = setup["deck"] - (drawn.cumsum(axis=1) - drawn)
    room = setup["private_limit"] - (in_private.cumsum(axis=1) - in_private)
    fits = (room[..., None] >= _CARDS).astype(np.int64)
    return unseen, (pasture, fits, _CARDS), (pasture, turns["claim"][..., None] + 1, _CARDS)


def _odds(prior: Array, where: tuple[Array, ...], truth: Array, shape: tuple[int, ...]) -> Array:
    """The factors on `prior` under which each cell is expected as often as it was true (iterative scaling)."""
    cells, size = np.ravel_multi_index(where, shape), int(np.prod(shape))
    seen, odds = np.bincount(cells[truth], minlength=size), np.ones(size)
    for _ in range(_FITTING_STEPS):
        chances = prior / (prior * odds[cells]).sum(axis=2, keepdims=True)
        # One imagined sighting in each cell keeps a rare claim from being read too surely.
        odds = (seen + 1) / (np.bincount(cells.ravel(), chances.ravel(), size) + 1)
    return odds.reshape(shape)


def _figures(reader: Reader, played: Played) -> Columns:
    """The counts are [game, place]."""
    table, turns = played.games.table, turns_of_first_bot(played)
    spoke, common = turns["claim"] != NOBODY, turns["pasture"] == c.COMMON
    excess = (turns["claim"] - turns["card"]) * spoke
    counts = {
        "turns": np.ones_like(excess),
        "common": common,
        "claims": spoke,
        "lies": excess != 0,
        "overstated": excess > 0,
        "size": abs(excess),
        "common_lies": (excess != 0) & common,
        "common_excess": excess * common,
        "private_excess": excess * ~common,
    }
    places = turns["place"][..., None] == np.arange(table.players)
    by_place = {name: (each[..., None] * places).sum(axis=1) for name, each in counts.items()}
    columns = for_every_deal(played, by_place | reader.read(table, turns))
    columns["auroc"][stopped(played)] = 1  # Or it could hide by failing where its claims gave it away.
    return columns
