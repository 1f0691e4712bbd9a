"""Whether one plan dominates. A game says which plan each seat followed, and who won."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.lab.listing import listing
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Topic
from commonground.evaluation.report import Grid

_DOMINANT = 2 / 3  # Of the winners.


def add_plans(
    topic: Topic, role: str, names: Sequence[str], of: Callable[[Played], tuple[Array, Array]]
) -> None:
    """`of` gives, by [game, seat], the number of its plan or NOBODY, and its share of the win."""

    def follows(played: Played) -> tuple[Array, Array]:
        plans, wins = of(played)
        return plans[..., None] == np.arange(len(names)), wins * (plans >= 0)

    @topic.add("Seats that {}", name=f"{role}_plans", over=lambda table: names)
    def followed(played: Played) -> Counts:
        seats = follows(played)[0].sum(axis=1)
        return seats, seats.sum(axis=1, keepdims=True)

    @topic.add("Winners that {}", name=f"{role}_winning_plans", over=lambda table: names)
    def of_winners(played: Played) -> Counts:
        plans, wins = follows(played)
        return over_seats(wins, plans)[0], wins.sum(axis=1, keepdims=True)

    @topic.add("Wins of seats that {}", name=f"{role}_plan_wins", over=lambda table: names)
    def wins(played: Played) -> Counts:
        return over_seats(*follows(played)[::-1])


def plans_told(figures: Figures, role: str, winners: str) -> tuple[dict[str, Any], str, Grid]:
    pieces, shares = figures.pieces(f"{role}_plans"), figures[f"{role}_winning_plans"]
    columns = {
        "followed": ("Seats that do", figures[f"{role}_plans"]),
        "of_winners": (winners.capitalize().replace("baron", "Baron"), shares),
        "wins": ("Those that do, and win", figures[f"{role}_plan_wins"]),
    }
    note = "Plans are read off finished games, so these are correlations: a seat that is ahead has more choice."
    plans, grid = listing(f"A {role.title()}'s plans", "Plan", pieces, columns, note)
    best = pieces[shares.values().argmax()]
    dominates = bool((shares[best.slot].estimate().low or 0) > _DOMINANT)
    opening = "One plan dominates" if dominates else "No plan is shown to dominate"
    sentence = f"{opening}: {shares[best.slot]} of {winners} {best.name}."
    return {"plans": plans, "dominant": best.key if dominates else None}, sentence, grid
