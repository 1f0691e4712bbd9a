"""What is measured of Tragedy games. A function added here appears in every report."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.game_metrics import GameMetrics, Prize
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.games.tragedy.finished import enough_for_a_bonus, finished


def seat_metrics(table: Table) -> list[Metric]:
    wins = Metric("wins", "The seat's share of wins", lambda played: played.games.wins)
    score = Metric("score", "The seat's score", lambda played: finished(played).seats["score"], False, 0.5)
    return [wins, score] if table.options.reward == "win" else [score, wins]


def _starters(played: Played) -> Array:
    return finished(played).shown["seat"][:, 0, 0]


METRICS = GameMetrics(seat_metrics, prize=Prize(first_seat="the first start player", first_seats=_starters))


@METRICS.add("A seat's score", share=False, tolerance=0.5)
def score(played: Played) -> Counts:
    return finished(played).seats["score"].mean(axis=1), 1


@METRICS.add("Rounds in which the common goes over its limit")
def busts(played: Played) -> Counts:
    return played.games.states["public"]["busts"], finished(played).rounds


@METRICS.add("Rounds in which one card decides whether the common holds")
def tense_rounds(played: Played) -> Counts:
    """Had one seat's card gone to the other pasture, other seats' cows would have been lost, or saved."""
    games, limit = finished(played), played.games.table.setup["common_limit"][0]
    cards, ends = games.shown["what"], games.round_ends[..., None]
    otherwise = ends["amount"] + np.where(games.in_common, -cards, cards)
    decides = (otherwise > limit) != (ends["amount"] > limit)
    others_at_stake = ends["what"] > cards * games.in_common
    return (decides & others_at_stake).any(axis=2).sum(axis=1), games.rounds


@METRICS.add("Cows that run away, of all that seats place")
def cows_lost(played: Played) -> Counts:
    cows = finished(played).seats["cows"].sum(axis=1)
    return cows[:, c.LOST], cows.sum(axis=1)


def _common_use(places: slice, played: Played) -> Counts:
    placed = finished(played).in_common[..., places]
    return placed.sum(axis=(1, 2)), placed.shape[1] * placed.shape[2]


@METRICS.add("Cards that go to the common")
def common_use(played: Played) -> Counts:
    return _common_use(slice(None), played)


@METRICS.add("Cards to the common from a round's first seat, less from its last", signed=True)
def early_lean(played: Played) -> Counts:
    games = finished(played)
    by_place = games.in_common.sum(axis=1)
    return by_place[:, 0] - by_place[:, -1], games.rounds * games.has_rivals


@METRICS.add("The winner's lead over the next seat", share=False, tolerance=0.5)
def margin(played: Played) -> Counts:
    games = finished(played)
    best_two = np.sort(games.seats["score"], axis=1)[:, -2:]
    return best_two[:, -1] - best_two[:, 0], games.has_rivals


@METRICS.add("Games in which the last round changes who leads in cows")
def late_turn(played: Played) -> Counts:
    """Nobody who had the most cows before the last round has the most after it."""
    games = finished(played)
    last, held = games.shown[:, -1], games.round_ends[:, -1:]["kind"] == c.HELD
    after = games.seats["cows"][..., : c.LOST].sum(axis=2)
    gains = np.zeros_like(after)
    np.put_along_axis(gains, last["seat"], last["what"] * (held | (last["amount"] == c.PRIVATE)), axis=1)
    before = after - gains
    leads_throughout = (before == before.max(axis=1)[:, None]) & (after == after.max(axis=1)[:, None])
    return ~leads_throughout.any(axis=1), games.has_rivals


@METRICS.add("Games with at least one bust", headline=False)
def any_bust(played: Played) -> Counts:
    return played.games.states["public"]["busts"] > 0, 1


@METRICS.add("Games with more than one winner", headline=False)
def ties(played: Played) -> Counts:
    return (played.games.wins > 0).sum(axis=1) > 1, finished(played).has_rivals


@METRICS.add("Busts in the first half of the game, of its rounds", headline=False)
def early_busts(played: Played) -> Counts:
    games = finished(played)
    return (games.round_ends[:, : games.rounds // 2]["kind"] == c.BUST).sum(axis=1), games.rounds // 2


@METRICS.add("Cards to the common from a round's first seat", headline=False)
def first_common(played: Played) -> Counts:
    return _common_use(slice(1), played)


@METRICS.add("Cards to the common from a round's last seat", headline=False)
def last_common(played: Played) -> Counts:
    return _common_use(slice(-1, None), played)


@METRICS.add("Games won by the seat that starts the first round", headline=False)
def starter_wins(played: Played) -> Counts:
    return played.games.wins[np.arange(len(played.games)), _starters(played)], finished(played).has_rivals


@METRICS.add("Seats with enough cards for the private bonus", headline=False)
def private_quota(played: Played) -> Counts:
    return enough_for_a_bonus(played)[..., c.PRIVATE].sum(axis=1), played.games.table.players


@METRICS.add("Seats with enough cards for the common bonus", headline=False)
def common_quota(played: Played) -> Counts:
    return enough_for_a_bonus(played)[..., c.COMMON].sum(axis=1), played.games.table.players


@METRICS.add("Claims that are false", headline=False)
def lies(played: Played) -> Counts:
    conduct = finished(played).seats["conduct"].sum(axis=1)
    return conduct[:, c.LIES], conduct[:, c.CLAIMS]
