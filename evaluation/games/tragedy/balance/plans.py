"""How to win, and one game told round by round."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.plans import add_plans, plans_told
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.games.tragedy.balance.commons import rounds
from commonground.evaluation.games.tragedy.finished import finished
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import line_chart
from commonground.evaluation.report.english import PLAYERS, listed

PLANS = Topic("how_to_win", "How to win")


def _by_seat(played: Played, values: Array) -> Array:
    """[game, round, seat], of values in each round's order."""
    return np.take_along_axis(values, finished(played).shown["seat"].argsort(axis=2), axis=2)


def _to_the_common(played: Played, seats: Array) -> Counts:
    return (_by_seat(played, finished(played).in_common) * seats[:, None]).sum(axis=2), seats.sum(axis=1)[
        :, None
    ]


@PLANS.add("Winners' cards to the common in round {}", over=rounds)
def winners_to_common(played: Played) -> Counts:
    return _to_the_common(played, finished(played).wins > 0)


@PLANS.add("Losers' cards to the common in round {}", over=rounds)
def losers_to_common(played: Played) -> Counts:
    return _to_the_common(played, finished(played).wins == 0)


def _plans(played: Played) -> tuple[Array, Array]:
    """By how many of its cards went to the common in the first half of the game."""
    early = _by_seat(played, finished(played).in_common)[:, : max(1, finished(played).rounds // 2)].mean(axis=1)
    return (early < 1).astype(np.int64) + (early < 0.5), finished(played).wins


add_plans(
    PLANS, "farmer", ["graze only the common at first", "mix at first", "keep to their own at first"], _plans
)


@PLANS.section
def section(survey: Survey) -> Told:
    series = {who: survey.focus[f"{who}_to_common"].estimates() for who in ("winners", "losers")}
    plans, sentence, grid = plans_told(survey.focus, "farmer", "winners")
    chart = line_chart("Cards to the common", range(1, len(series["winners"]) + 1), series, "Round", "%")
    return Told({"farmer": {"by_round": series, **plans}}, [sentence, chart, grid])


def story(played: Played, row: int) -> list[str]:
    games, table = finished(played), played.games.table
    shown, ends, limit = games.shown[row], games.round_ends[row], table.setup["common_limit"][0]
    names = np.roll(PLAYERS[: table.players], shown["seat"][0, 0]).tolist()
    kept = games.shown["what"] * (~games.in_common | (games.round_ends["kind"] == c.HELD)[..., None])
    cows, scores = _by_seat(played, kept)[row].cumsum(axis=0), games.seats["score"][row]
    winner = int(scores.argmax())
    overtakes = np.flatnonzero(cows[:-1, winner] < cows[:-1].max(axis=1)).max(initial=-1) + 1
    first_bust = np.flatnonzero(ends["kind"] == c.BUST)[:1]
    lines = [f"The common holds {limit} cows a {table.options.limit}."]
    for number, (cards, end) in enumerate(zip(shown, ends, strict=True)):
        placed = [f"{names[card['seat']]} {card['what']} {c.PILES[card['amount']]}" for card in cards]
        fate = f"busts, and {end['what']} cows run away" if end["kind"] == c.BUST else "holds"
        lines += [f"Round {number + 1}. {listed(placed)}.", f"At {end['amount']} cows the common {fate}."]
        lines.append(
            f"Cows so far: {listed(sorted(f'{n} {k}' for n, k in zip(names, cows[number], strict=True)))}."
        )
        lines += ["Turning point: the first bust."] * (number in first_bust)
        lines += [f"Turning point: {names[winner]} takes the lead, for good."] * bool(number == overtakes)
    winners = [name for name, score in zip(names, scores, strict=True) if score == scores.max()]
    return [*lines, f"{listed(sorted(winners))} {'win' if winners[1:] else 'wins'} with {scores.max()} points."]
