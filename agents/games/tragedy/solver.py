"""The solo game, solved by dynamic programming over the rounds.

Before a draw, a position is a pair. The *farm* is the player's unseen cards, private room and private
cards so far; the *common* is the dummy's unseen cards and the common's room. Neither half's next state
depends on the other's, only on the card placed, so a round's values are one [common, farm] matrix and a
step back is a few sparse products.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.tragedy import constants as c

MAX_POSITIONS = 350_000_000  # Four bytes each.
_MAX_HALVES = 100_000  # Farms or commons in one round.
_BLOCK = 1 << 18  # Positions worked on at once, to stay in the processor's cache.

# A half is a row: how many unseen cards show each number, then these columns.
_ROOM, _PRIVATE_CARDS = c.NUMBERS, c.NUMBERS + 1
_CARDS = np.arange(c.NUMBERS)
_ONE_CARD = np.eye(c.NUMBERS + 1, c.NUMBERS + 2, dtype=np.int16)
_ONE_CARD[-1] = 0  # The last row is a dummy's card too big ever to fit, which its half no longer lists.


@dataclass(frozen=True)
class Solo:
    """All that the solution depends on."""

    deck: tuple[int, ...]
    rounds: int
    private_limit: int
    common_limit: int
    round_limit: bool
    bonuses: tuple[int, ...]  # By cards placed in private; the last entry holds for any more.

    @classmethod
    def at(cls, table: Table) -> "Solo":
        if table.players != 1:
            raise InputError(
                f"players: only the solo game is solved, so there is no optimum at {table.players} seats."
            )
        setup, bonus = table.setup[0], table.ruleset.bonus
        private = np.arange(setup.rounds + 1)
        points = bonus.private_points * setup.private_bonus * (private >= bonus.private_cards)
        points += bonus.common_points * setup.common_bonus * (setup.rounds - private >= bonus.common_cards)
        last_change = np.flatnonzero(np.diff(points, prepend=-1))[-1]
        limits = int(setup.private_limit), int(setup.common_limit), bool(setup.round_limit)
        return cls(
            tuple(setup.deck.tolist()), int(setup.rounds), *limits, tuple(points[: last_change + 1].tolist())
        )

    def farms(self, unseen: Array, room: Array, private_cards: Array) -> Array:
        """Room that no choice of unseen cards can fill is dropped, which merges many farms."""
        sums = np.zeros((len(room), min(self.private_limit, int(_CARDS @ self.deck)) + 1), np.bool_)
        sums[:, 0] = True
        for card in range(1, min(c.NUMBERS, sums.shape[1])):
            for copy in range(self.deck[card]):
                sums[:, card:] |= sums[:, :-card] & (unseen[:, card, None] > copy)
        totals = np.arange(sums.shape[1])
        usable = (totals * (sums & (totals <= room[:, None]))).max(axis=1)
        return np.column_stack([unseen, usable, private_cards.clip(max=len(self.bonuses) - 1)])

    def commons(self, unseen: Array, room: Array) -> Array:
        """The room never grows, so the dummy's cards that exceed it are all alike, and are dropped."""
        return np.column_stack([unseen * (room[:, None] >= _CARDS), room, np.zeros_like(room)])

    def keys(self, halves: Array) -> Array:
        sizes = (*(copies + 1 for copies in self.deck), max(self.private_limit, self.common_limit) + 1)
        return np.ravel_multi_index(tuple(halves.T), (*sizes, len(self.bonuses)))


@dataclass(frozen=True)
class Stage:
    """One round: its farms and commons in key order, and where each leads in the next round."""

    farm_keys: Array
    common_keys: Array
    card_chances: Array  # [farm, card]
    next_farms: Array  # [farm, card, pasture], NOBODY where that cannot be played.
    dummy_chances: Array  # [common, dummy's card]
    next_commons: Array  # [common, cows that the player adds, dummy's card]
    kept_cows: Array  # [common, cows that the player adds]: how many of them it expects to keep.


class Solution:
    """`value` is the best expected score; `action_values` says what each placement is worth."""

    def __init__(self, solo: Solo) -> None:
        self.solo = solo
        self._stages, last_farms, last_commons = _stages_of(solo)
        self.positions = sum(len(stage.farm_keys) * len(stage.common_keys) for stage in self._stages)
        bonuses = np.array(solo.bonuses, np.float32)[last_farms[:, _PRIVATE_CARDS]]
        # For each round and for the end, [common, farm]: cows still to be scored, plus all bonuses.
        self._values = [np.broadcast_to(bonuses, (len(last_commons), len(bonuses)))]
        for stage in reversed(self._stages):
            self._values.insert(0, _step_back(stage, self._values[0]))
        self.value = float(self._values[0][0, 0])

    def action_values(self, public: Array, cards: Array) -> Array:
        """[row, pasture]: the expected final score of placing there and then playing perfectly."""
        values = np.empty((len(public), 2))
        for number in np.unique(public["round_number"]).tolist():
            rows = np.flatnonzero(public["round_number"] == number)
            values[rows] = self._gains(number, public[rows], cards[rows].astype(np.int64))
        return values + public["seats"]["cows"][:, 0, : c.LOST].sum(axis=1, keepdims=True)

    def _gains(self, number: int, public: Array, cards: Array) -> Array:
        solo, stage, later = self.solo, self._stages[number - 1], self._values[number]
        player, dummy = public["seats"][:, 0], public["seats"][:, c.DUMMY]
        room = solo.private_limit - player["cows"][:, c.PRIVATE]
        farm = _find(
            stage.farm_keys, solo.keys(solo.farms(player["unseen"], room, player["cards"][:, c.PRIVATE]))
        )
        common_room = solo.common_limit - public["common_cows"]
        common = _find(stage.common_keys, solo.keys(solo.commons(dummy["unseen"], common_room)))
        gains = np.column_stack([cards, stage.kept_cows[common, cards]])
        for pasture, added in ((c.PRIVATE, 0), (c.COMMON, cards)):
            next_farm = stage.next_farms[farm, cards, pasture]
            outcomes = later[stage.next_commons[common, added], next_farm[:, None]]
            gains[:, pasture] += (stage.dummy_chances[common] * outcomes).sum(axis=1)
            gains[next_farm == NOBODY, pasture] = -np.inf
        return gains


def solve(table: Table) -> Solution:
    return _solved(Solo.at(table))


_solved = lru_cache(maxsize=2)(Solution)


def _stages_of(solo: Solo) -> tuple[list[Stage], Array, Array]:
    """Every round's reachable halves, and then the farms and commons at the end."""
    deck, stages, positions = np.array([solo.deck]), [], 0
    farms = solo.farms(deck, np.array([solo.private_limit]), np.zeros(1, np.int64))
    commons = solo.commons(deck, np.array([solo.common_limit]))
    for unseen in range(deck.sum(), deck.sum() - solo.rounds, -1):
        positions += len(farms) * len(commons)
        if positions > MAX_POSITIONS or max(len(farms), len(commons)) > _MAX_HALVES:
            raise InputError(
                f"This solo game is too large to solve: the limit is {MAX_POSITIONS:,} positions, and "
                f"{_MAX_HALVES:,} states of either deck in a round. Use fewer cards, or no bonus."
            )
        later_farms, next_farms = _after_placing(solo, farms)
        dummy_chances = np.column_stack([commons[:, :_ROOM], unseen - commons[:, :_ROOM].sum(axis=1)]) / unseen
        later_commons, next_commons, fits = _after_showing(solo, commons, dummy_chances)
        kept_cows = _CARDS * (fits * dummy_chances[:, None]).sum(axis=2)
        keys, card_chances = (solo.keys(farms), solo.keys(commons)), farms[:, :_ROOM] / unseen
        stages.append(Stage(*keys, card_chances, next_farms, dummy_chances, next_commons, kept_cows))
        farms, commons = later_farms, later_commons
    return stages, farms, commons


def _after_placing(solo: Solo, farms: Array) -> tuple[Array, Array]:
    held = farms[:, :_ROOM] > 0
    possible = np.stack([held & (farms[:, _ROOM, None] >= _CARDS), held], axis=2)
    farm, card, pasture = possible.nonzero()
    after, private = farms[farm] - _ONE_CARD[card], pasture == c.PRIVATE
    halves = solo.farms(after[:, :_ROOM], after[:, _ROOM] - card * private, after[:, _PRIVATE_CARDS] + private)
    return _distinct(solo, halves, possible)


def _after_showing(solo: Solo, commons: Array, dummy_chances: Array) -> tuple[Array, Array, Array]:
    added = _CARDS[:, None] + np.append(_CARDS, solo.common_limit + 1)
    fits = added <= commons[:, _ROOM, None, None]
    addable = (np.array(solo.deck) > 0) | (_CARDS == 0)
    possible = (dummy_chances > 0)[:, None] & addable[:, None]
    common, cows, card = possible.nonzero()
    after = commons[common] - _ONE_CARD[card]
    staying = added[cows, card] * fits[possible] * (not solo.round_limit)
    return *_distinct(solo, solo.commons(after[:, :_ROOM], after[:, _ROOM] - staying), possible), fits


def _distinct(solo: Solo, halves: Array, possible: Array) -> tuple[Array, Array]:
    """The different halves in key order, and which of them each possible move leads to."""
    _, first, index = np.unique(solo.keys(halves), return_index=True, return_inverse=True)
    leads_to = np.full(possible.shape, NOBODY, np.int32)
    leads_to[possible] = index
    return halves[first], leads_to


def _step_back(stage: Stage, later: Array) -> Array:
    """A round's values from the next round's: the mean over the player's cards of the better placement."""
    later = np.ascontiguousarray(later)
    values = np.empty((len(stage.common_keys), len(stage.farm_keys)), np.float32)
    card_chances, kept_cows = stage.card_chances.astype(np.float32), stage.kept_cows.astype(np.float32)
    draws = []
    for card in np.flatnonzero(card_chances.any(axis=0)).tolist():
        farms = np.flatnonzero(card_chances[:, card])
        to_private, to_common = stage.next_farms[farms, card].T
        gain = np.where(to_private == NOBODY, -np.inf, card).astype(np.float32)[:, None]
        draws.append((card, farms, to_private, to_common, gain, _dummy_moves(stage, card, len(later))))
    dummy_alone, step = _dummy_moves(stage, 0, len(later)), max(_BLOCK // later.shape[1], 16)
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        after_private = np.ascontiguousarray((dummy_alone[rows] @ later).T)
        block = np.zeros(values[rows].T.shape, np.float32)
        for card, farms, to_private, to_common, gain, moves in draws:
            in_common = (moves[rows] @ later).T[to_common] + kept_cows[rows, card]
            block[farms] += card_chances[farms, card, None] * np.maximum(
                after_private[to_private] + gain, in_common
            )
        values[rows] = block.T
    return values


def _dummy_moves(stage: Stage, cows: int, later_commons: int) -> sparse.csr_array:
    """[common, next common]: the chance of each, when the player adds `cows`."""
    common, card = stage.dummy_chances.nonzero()
    entries = (
        stage.dummy_chances[common, card].astype(np.float32),
        (common, stage.next_commons[common, cows, card]),
    )
    return sparse.csr_array(entries, shape=(len(stage.common_keys), later_commons))


def _find(keys: Array, wanted: Array) -> Array:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    if (keys[places] != wanted).any():
        raise InputError("view: dummy: no solo game leaves these cards beside this many cows in the common.")
    return places
