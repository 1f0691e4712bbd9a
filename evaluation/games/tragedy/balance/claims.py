"""Table talk: who claims what, and how lying goes with winning."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.counting import events_of, once
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.games.tragedy.finished import finished, wins_of
from commonground.evaluation.lab.listing import listing, places, plain
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, interval_chart

CLAIMS = Topic("claims", "Claims", where=lambda table: table.options.talk)


@once
def _claims(played: Played) -> tuple[Array, Array]:
    """[game, round, place]: whether it claimed a number, and the cows that it claimed beyond its card."""
    cards = finished(played).shown["what"]
    claims = events_of(played, c.CLAIMED)[0].reshape(cards.shape)["what"]
    return claims != NOBODY, np.where(claims != NOBODY, claims - cards, 0)


@CLAIMS.add("Rounds in which the {} seat claims a number", over=places)
def claim_made(played: Played) -> Counts:
    return _claims(played)[0].sum(axis=1), finished(played).rounds


@CLAIMS.add("The {} seat's claims that are false", over=places)
def claim_false(played: Played) -> Counts:
    spoke, excess = _claims(played)
    return (excess != 0).sum(axis=1), spoke.sum(axis=1)


@CLAIMS.add("Cows that the {} seat claims beyond its card", share=False, tolerance=0.25, over=places)
def claim_excess(played: Played) -> Counts:
    spoke, excess = _claims(played)
    return excess.sum(axis=1), spoke.sum(axis=1)


@CLAIMS.add("Wins of a seat that ever lies")
def liar_wins(played: Played) -> Counts:
    liars = finished(played).seats["conduct"][..., c.LIES] > 0
    return wins_of(played, liars, ~liars)


@CLAIMS.section
def section(survey: Survey) -> Told:
    figures, liars = survey.focus, survey.focus["liar_wins"]
    by_place, grid = listing(
        "By place in the round",
        "Seat",
        places(survey.table),
        {
            "claims": ("Claims a number", figures["claim_made"]),
            "false": ("Claims that are false", figures["claim_false"]),
            "excess": ("Cows claimed beyond the card", figures["claim_excess"]),
        },
    )
    blocks: list[Block] = [
        "A false claim is not yet a bluff: a bot that has no use for talk may say anything. `commonground "
        "bluff` measures whether claims move the other seats.",
        interval_chart(
            "Claims, by place in the round",
            list(by_place),
            {
                "Claims a number": figures["claim_made"].estimates(),
                "False, of claims": figures["claim_false"].estimates(),
            },
            "%",
        ),
        grid,
    ]
    if liars.estimate().games:
        blocks.append(
            f"Seats that ever lie win {liars.first} of games and the others {liars.second}: a correlation."
        )
    return Told({"by_place": by_place, "lies": plain(figures["lies"]), "liar_wins": plain(liars)}, blocks)
