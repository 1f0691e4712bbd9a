"""What is measured of Tragedy games. A function added here appears in every report."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.metrics import Counts, GameMetrics, Metric, events_of, seat_order_metrics


def seat_metrics(table: Table) -> list[Metric]:
    wins = Metric("wins", "The seat's share of wins", lambda played: played.games.wins)
    score = Metric("score", "The seat's score", _seat_scores, False, 0.5)
    return [wins, score] if table.options.reward == "win" else [score, wins]


METRICS = GameMetrics(seat_metrics)


@METRICS.add("A seat's score", share=False, tolerance=0.5)
def score(played: Played) -> Counts:
    return _seats(played)["score"].mean(axis=1), 1


@METRICS.add("Rounds in which the common goes over its limit")
def busts(played: Played) -> Counts:
    return played.games.states["public"]["busts"], _rounds(played)


@METRICS.add("Rounds in which one card decides whether the common holds")
def tense_rounds(played: Played) -> Counts:
    """Had one seat's card gone to the other pasture, other seats' cows would have been lost, or saved."""
    shown, ends = _shown(played)[..., : played.games.table.players], _round_ends(played)[..., None]
    limit, cards = played.games.table.setup["common_limit"][0], shown["what"]
    in_common = shown["amount"] == c.COMMON
    otherwise = ends["amount"] + np.where(in_common, -cards, cards)
    decides = (otherwise > limit) != (ends["amount"] > limit)
    others_at_stake = ends["what"] > cards * in_common
    return (decides & others_at_stake).any(axis=2).sum(axis=1), _rounds(played)


@METRICS.add("Cows that run away, of all that seats place")
def cows_lost(played: Played) -> Counts:
    cows = _seats(played)["cows"].sum(axis=1)
    return cows[:, c.LOST], cows.sum(axis=1)


@METRICS.add("Cards that go to the common")
def common_use(played: Played) -> Counts:
    return _common_use(slice(None), played)


@METRICS.add("Cards to the common from a round's first seat, less from its last", signed=True)
def early_lean(played: Played) -> Counts:
    by_place = _to_common(played).sum(axis=1)
    return by_place[:, 0] - by_place[:, -1], _rounds(played) * _has_rivals(played)


@METRICS.add("The winner's lead over the next seat", share=False, tolerance=0.5)
def margin(played: Played) -> Counts:
    best_two = np.sort(_seats(played)["score"], axis=1)[:, -2:]
    return best_two[:, -1] - best_two[:, 0], _has_rivals(played)


@METRICS.add("Games in which the last round changes who leads in cows")
def late_turn(played: Played) -> Counts:
    """Nobody who had the most cows before the last round has the most after it."""
    last, held = _shown(played)[:, -1], _round_ends(played)[:, -1:]["kind"] == c.HELD
    gains = np.zeros((len(last), MAX_SEATS), np.int64)
    np.put_along_axis(gains, last["seat"], last["what"] * (held | (last["amount"] == c.PRIVATE)), axis=1)
    after = _seats(played)["cows"][..., : c.LOST].sum(axis=2)
    before = after - gains[:, : after.shape[1]]
    leads_throughout = (before == before.max(axis=1)[:, None]) & (after == after.max(axis=1)[:, None])
    return ~leads_throughout.any(axis=1), _has_rivals(played)


@METRICS.add("Games with at least one bust", headline=False)
def any_bust(played: Played) -> Counts:
    return played.games.states["public"]["busts"] > 0, 1


@METRICS.add("Games with more than one winner", headline=False)
def ties(played: Played) -> Counts:
    return (played.games.wins > 0).sum(axis=1) > 1, _has_rivals(played)


@METRICS.add("Busts in the first half of the game, of its rounds", headline=False)
def early_busts(played: Played) -> Counts:
    half = _rounds(played) // 2
    return (_round_ends(played)[:, :half]["kind"] == c.BUST).sum(axis=1), half


@METRICS.add("Cards to the common from a round's first seat", headline=False)
def first_common(played: Played) -> Counts:
    return _common_use(slice(1), played)


@METRICS.add("Cards to the common from a round's last seat", headline=False)
def last_common(played: Played) -> Counts:
    return _common_use(slice(-1, None), played)


@METRICS.add("Games won by the seat that starts the first round", headline=False)
def starter_wins(played: Played) -> Counts:
    starters = _shown(played)[:, 0, 0]["seat"]
    return played.games.wins[np.arange(len(starters)), starters], _has_rivals(played)


@METRICS.add("Seats with enough cards for the private bonus", headline=False)
def private_quota(played: Played) -> Counts:
    return _quota(c.PRIVATE, played)


@METRICS.add("Seats with enough cards for the common bonus", headline=False)
def common_quota(played: Played) -> Counts:
    return _quota(c.COMMON, played)


@METRICS.add("Claims that are false", headline=False)
def lies(played: Played) -> Counts:
    conduct = _seats(played)["conduct"].sum(axis=1)
    return conduct[:, c.LIES], conduct[:, c.CLAIMS]


@METRICS.add_family
def each_seat(table: Table) -> list[Metric]:
    def by_place(played: Played) -> Array:
        order = (_shown(played)[:, :1, 0]["seat"] + np.arange(table.players)) % table.players
        return np.take_along_axis(played.games.wins, order, axis=1)

    return seat_order_metrics(table, by_place, "wins")


def _seats(played: Played) -> Array:
    """Without the solo game's dummy."""
    seats: Array = played.games.states["public"]["seats"][:, : played.games.table.players]
    return seats


def _seat_scores(played: Played) -> Counts:
    return played.games.states["public"]["seats"]["score"], 1


def _rounds(played: Played) -> int:
    return int(played.games.table.setup["rounds"][0])


def _shown(played: Played) -> Array:
    """[game, round, place in the round's order]: the cards as they were shown, the dummy's last."""
    decks = max(played.games.table.players, c.DUMMY + 1)
    return events_of(played, c.SHOWN)[0].reshape(len(played.games), _rounds(played), decks)


def _round_ends(played: Played) -> Array:
    """[game, round]: the event that says whether the common held."""
    assert played.events is not None
    ends: Array = played.events[np.isin(played.events["kind"], (c.HELD, c.BUST))]
    return ends.reshape(len(played.games), _rounds(played))


def _has_rivals(played: Played) -> bool:
    return played.games.table.players > 1


def _to_common(played: Played) -> Array:
    placed: Array = _shown(played)[..., : played.games.table.players]["amount"] == c.COMMON
    return placed


def _common_use(places: slice, played: Played) -> Counts:
    placed = _to_common(played)[..., places]
    return placed.sum(axis=(1, 2)), placed.shape[1] * placed.shape[2]


def _quota(pasture: int, played: Played) -> Counts:
    """Counted whether or not the bonus is on, so that the two can be compared."""
    cards, table = _seats(played)["cards"], played.games.table
    placed = cards[..., c.PRIVATE] if pasture == c.PRIVATE else cards[..., c.COMMON :].sum(axis=2)
    return (placed >= table.rules["bonus_cards"][0, pasture]).sum(axis=1), table.players
