"""What is measured of Tragedy games."""

from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.outcomes.outcome import Counts, Outcome, events_of


def outcomes(table: Table) -> list[Outcome]:
    amount = partial(Outcome, share=False, tolerance=0.5)
    detail = partial(Outcome, headline=False)
    return [
        amount("score", "A seat's score", _score),
        Outcome("busts", "Rounds in which the common goes over its limit", _busts),
        Outcome("tense_rounds", "Rounds in which one card decides whether the common holds", _tense_rounds),
        Outcome("cows_lost", "Cows that run away, of all that seats place", _cows_lost),
        Outcome("common_use", "Cards that go to the common", partial(_common_use, slice(None))),
        Outcome("early_lean", "Cards to the common from a round's first seat, less from its last", _early_lean),
        amount("margin", "The winner's lead over the next seat", _margin),
        Outcome("late_turn", "Games in which the last round changes who leads in cows", _late_turn),
        detail("any_bust", "Games with at least one bust", _any_bust),
        detail("early_busts", "Busts in the first half of the game, of its rounds", _early_busts),
        detail("first_common", "Cards to the common from a round's first seat", partial(_common_use, slice(1))),
        detail(
            "last_common", "Cards to the common from a round's last seat", partial(_common_use, slice(-1, None))
        ),
        detail("starter_wins", "Games won by the seat that starts the first round", _starter_wins),
        detail("private_quota", "Seats with enough cards for the private bonus", partial(_quota, c.PRIVATE)),
        detail("common_quota", "Seats with enough cards for the common bonus", partial(_quota, c.COMMON)),
        detail("lies", "Claims that are false", _lies),
    ]


def seat_outcomes(table: Table) -> list[Outcome]:
    """These count by [game, seat]. The first is the one that the seat plays for."""
    wins = Outcome("wins", "The seat's share of wins", lambda played: (played.games.wins, 1))
    score = Outcome("score", "The seat's score", _seat_scores, False, 0.5)
    return [wins, score] if table.options.reward == "win" else [score, wins]


def moves(played: Played) -> tuple[Array, Array, Array]:
    """The game's row, the seat and the action of every move."""
    (placed, placed_rows), (claimed, claimed_rows) = events_of(played, c.PLACED), events_of(played, c.CLAIMED)
    claims = np.where(claimed["what"] == NOBODY, c.PASS, c.CLAIM_ZERO + claimed["what"])
    seats = np.concatenate([placed["seat"], claimed["seat"]])
    return np.concatenate([placed_rows, claimed_rows]), seats, np.concatenate([placed["what"], claims])


def action_groups(table: Table) -> dict[str, list[str]]:
    return {}


def _seats(played: Played) -> Array:
    """Without the solo game's dummy."""
    seats: Array = played.games.states["public"]["seats"][:, : played.games.table.players]
    return seats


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


def _score(played: Played) -> Counts:
    return _seats(played)["score"].mean(axis=1), 1


def _seat_scores(played: Played) -> Counts:
    return played.games.states["public"]["seats"]["score"], 1


def _busts(played: Played) -> Counts:
    return played.games.states["public"]["busts"], _rounds(played)


def _any_bust(played: Played) -> Counts:
    return played.games.states["public"]["busts"] > 0, 1


def _early_busts(played: Played) -> Counts:
    half = _rounds(played) // 2
    return (_round_ends(played)[:, :half]["kind"] == c.BUST).sum(axis=1), half


def _tense_rounds(played: Played) -> Counts:
    """Had one seat's card gone to the other pasture, other seats' cows would have been lost, or saved."""
    shown, ends = _shown(played)[..., : played.games.table.players], _round_ends(played)[..., None]
    limit, cards = played.games.table.setup["common_limit"][0], shown["what"]
    in_common = shown["amount"] == c.COMMON
    otherwise = ends["amount"] + np.where(in_common, -cards, cards)
    decides = (otherwise > limit) != (ends["amount"] > limit)
    others_at_stake = ends["what"] > cards * in_common
    return (decides & others_at_stake).any(axis=2).sum(axis=1), _rounds(played)


def _cows_lost(played: Played) -> Counts:
    cows = _seats(played)["cows"].sum(axis=1)
    return cows[:, c.LOST], cows.sum(axis=1)


def _to_common(played: Played) -> Array:
    placed: Array = _shown(played)[..., : played.games.table.players]["amount"] == c.COMMON
    return placed


def _common_use(places: slice, played: Played) -> Counts:
    placed = _to_common(played)[..., places]
    return placed.sum(axis=(1, 2)), placed.shape[1] * placed.shape[2]


def _early_lean(played: Played) -> Counts:
    by_place = _to_common(played).sum(axis=1)
    return by_place[:, 0] - by_place[:, -1], _rounds(played) * _has_rivals(played)


def _margin(played: Played) -> Counts:
    best_two = np.sort(_seats(played)["score"], axis=1)[:, -2:]
    return best_two[:, -1] - best_two[:, 0], _has_rivals(played)


def _late_turn(played: Played) -> Counts:
    """Nobody who had the most cows before the last round has the most after it."""
    last, held = _shown(played)[:, -1], _round_ends(played)[:, -1:]["kind"] == c.HELD
    gains = np.zeros((len(last), MAX_SEATS), np.int64)
    np.put_along_axis(gains, last["seat"], last["what"] * (held | (last["amount"] == c.PRIVATE)), axis=1)
    after = _seats(played)["cows"][..., : c.LOST].sum(axis=2)
    before = after - gains[:, : after.shape[1]]
    leads_throughout = (before == before.max(axis=1)[:, None]) & (after == after.max(axis=1)[:, None])
    return ~leads_throughout.any(axis=1), _has_rivals(played)


def _starter_wins(played: Played) -> Counts:
    starters = _shown(played)[:, 0, 0]["seat"]
    return played.games.wins[np.arange(len(starters)), starters], _has_rivals(played)


def _quota(pasture: int, played: Played) -> Counts:
    """Counted whether or not the bonus is on, so that the two can be compared."""
    cards, table = _seats(played)["cards"], played.games.table
    placed = cards[..., c.PRIVATE] if pasture == c.PRIVATE else cards[..., c.COMMON :].sum(axis=2)
    return (placed >= table.rules["bonus_cards"][0, pasture]).sum(axis=1), table.players


def _lies(played: Played) -> Counts:
    conduct = _seats(played)["conduct"].sum(axis=1)
    return conduct[:, c.LIES], conduct[:, c.CLAIMS]
