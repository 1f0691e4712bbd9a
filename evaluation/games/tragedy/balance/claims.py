"""Table talk: who claims what, and how lying goes with winning."""

from typing import Any

import numpy as np

from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance.listing import Piece, listing, plain
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import means, shares
from commonground.evaluation.games.tragedy.balance.finished import Finished
from commonground.evaluation.report import Block, interval_chart
from commonground.evaluation.report.english import PLACES


def sums(games: Finished) -> dict[str, Any]:
    claims = games.by_turn(c.CLAIMED, games.players)["what"]
    spoke = claims != NOBODY
    excess = np.where(spoke, claims - games.cards, 0)
    liars = games.seats["conduct"][..., c.LIES, None] > 0
    return {
        "claim_made": shares(spoke.sum(axis=1), games.rounds),
        "claim_false": shares((excess != 0).sum(axis=1), spoke.sum(axis=1)),
        "claim_excess": means(excess.sum(axis=1), spoke.sum(axis=1)),
        "liar_wins": games.wins_of(liars, ~liars),
    }


def part(match: MatchResult) -> Part:
    places = [Piece(place, name, name) for place, name in enumerate(PLACES[: match.table.players])]
    figures, grid = listing(
        "By place in the round",
        "Seat",
        places,
        {
            "claims": ("Claims a number", match["claim_made"]),
            "false": ("Claims that are false", match["claim_false"]),
            "excess": ("Cows claimed beyond the card", match["claim_excess"]),
        },
    )
    liars = match["liar_wins"][0]
    blocks: list[Block] = [
        "A false claim is not yet a bluff: a bot that has no use for talk may say anything. `commonground "
        "bluff` measures whether claims move the other seats.",
        interval_chart(
            "Claims, by place in the round",
            [place.name for place in places],
            {
                "Claims a number": match["claim_made"].estimates(),
                "False, of claims": match["claim_false"].estimates(),
            },
            "%",
        ),
        grid,
    ]
    if liars.estimate()["games"]:
        blocks.append(
            f"Seats that ever lie win {liars.first} of games and the others {liars.second}: a correlation."
        )
    return Part(
        "claims",
        "Claims",
        {"by_place": figures, "lies": plain(match["lies"]), "liar_wins": plain(liars)},
        blocks,
    )
