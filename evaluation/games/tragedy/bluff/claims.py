"""One seat's claims against its cards: its lies, and how much its words tell."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.counting import once
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.scoring.auroc import auroc
from commonground.evaluation.scoring.pooling import averaged
from commonground.evaluation.scoring.scenarios import Columns
from commonground.evaluation.scoring.scores import FRACTION, Score

_FITTING_STEPS = 25
_CARDS = np.arange(c.NUMBERS)


@once
def turns_of_first_bot(played: Played) -> dict[str, Array]:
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


def telling_scores(table: Table, seen: Columns) -> list[Metric]:
    """By a reader that is fitted to those turns."""
    read = partial(_read, Reader.fitted(table, seen))
    return [
        Score("auroc", "Its claims give its card away", partial(read, "auroc"), worst=1, **FRACTION),
        Metric("bits", "Bits that a claim adds", partial(read, "bits"), share=False),
        Metric("unknown_bits", "Bits that were unknown before it", partial(read, "unknown_bits"), share=False),
    ]


def _read(reader: Reader, name: str, played: Played) -> Array:
    return reader.read(played.games.table, turns_of_first_bot(played))[name]


@once
def _counts(played: Played) -> dict[str, Array]:
    """[game, place]. The last column is for all places."""
    turns = turns_of_first_bot(played)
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
        "private_lies": (excess != 0) & ~common,
        "private_excess": excess * ~common,
    }
    places = turns["place"][..., None] == np.arange(played.games.table.players + 1)
    places[..., -1] = True
    return {name: (each[..., None] * places).sum(axis=1) for name, each in counts.items()}


def _ratio(count: str, chances: str, played: Played) -> Counts:
    return _counts(played)[count], _counts(played)[chances]


def _places(table: Table) -> list[str]:
    return [*map(str, range(1, table.players + 1)), "all"]


LIES = [
    Metric(name, meaning, partial(_ratio, count, chances), share, over=_places)
    for name, meaning, count, chances, share in (
        ("uses_common", "Cards put in the common", "common", "turns", True),
        ("speaks", "Turns with a claim", "claims", "turns", True),
        ("rate", "Claims that are false", "lies", "claims", True),
        ("size", "A lie's size, in cows", "size", "lies", False),
        ("overstated", "Lies that overstate", "overstated", "lies", True),
        ("excess_in_common", "A lie less the card, in the common", "common_excess", "common_lies", False),
        ("excess_in_private", "The same in private", "private_excess", "private_lies", False),
    )
]
