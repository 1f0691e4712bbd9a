"""Initiative votes by place in the voting order, and the last voter's power."""

from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.balance.listing import Piece, figure_list, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import mean_counts, shares
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import counts_by, events_of
from commonground.evaluation.games.common_ground.balance.finished import Finished
from commonground.evaluation.report import Block, interval_chart
from commonground.evaluation.report.english import PLACES

_RARELY, _NEARLY_ALWAYS = 0.1, 0.9


def sums(games: Finished, given: Array, in_hand: Array) -> dict[str, Any]:
    """`given` and `in_hand` are tokens, [game, round, place]. A round has one vote at most."""
    counted, rows = events_of(games.played, c.VOTE_COUNTED)
    rounds = counted["round_number"]
    held = counts_by(given.shape[:2], rows, rounds)[..., None] > 0
    needed = games.players + games.table.ruleset.vote.margin
    total = given.sum(axis=2, keepdims=True)
    others = total - given
    decides = held & (others < needed) & (others + in_hand >= needed)

    places = (counted["seat"] - games.first_narrators[rows] - rounds + 1) % games.players
    awarded = counted["seat"] != NOBODY
    awards = counts_by((games.count, games.players), rows[awarded], places[awarded])

    votes, in_last_hands = held.sum(axis=1), decides[..., -1]
    return {
        "vote_tokens": mean_counts(given.sum(axis=1), votes),
        "vote_decides": shares(decides.sum(axis=1), votes),
        "vote_awards": shares(awards, votes),
        "awarded": shares(awards.sum(axis=1), (held & (total >= needed)).sum(axis=(1, 2))),
        "passed_before_last": shares((held & (others >= needed))[..., -1].sum(axis=1), votes[:, 0]),
        "last_voter_decides": shares(in_last_hands.sum(axis=1), votes[:, 0]),
        "lost_before_last": shares((held & (others + in_hand < needed))[..., -1].sum(axis=1), votes[:, 0]),
        "last_voter_sinks": shares(
            (in_last_hands & (total[..., 0] < needed)).sum(axis=1), in_last_hands.sum(axis=1)
        ),
    }


def part(match: MatchResult) -> Part:
    voters = [Piece(place, name, name) for place, name in enumerate(PLACES[: match.table.players])]
    by_place, place_grid = listing(
        "By place in the voting order",
        "Voter",
        voters,
        {
            "tokens": ("Tokens given a vote", match["vote_tokens"]),
            "decides": ("Could have tipped it alone", match["vote_decides"]),
            "award": ("Takes the Legacy award", match["vote_awards"]),
        },
        "A voter could have tipped a vote if, with everyone else's tokens as they fell, their own could make "
        "it pass or fail. Only the last voter knows that when choosing. The order moves round with the "
        "Narrator.",
    )
    figures, grid = figure_list(
        "When the vote reaches the last voter",
        match,
        {
            "passed_before_last": "It has already passed",
            "last_voter_decides": "It is theirs to pass or sink",
            "lost_before_last": "It is already out of their reach",
            "last_voter_sinks": "Of those that are theirs, they sink",
            "initiatives_passed": "All Initiatives that pass",
            "awarded": "Of those, with one largest contributor to reward",
        },
    )
    passed, decides = match["initiatives_passed"], match["last_voter_decides"]
    blocks: list[Block] = [
        "The rulebook says that the last voter has great power. Here the result is theirs to decide in "
        f"{decides} of votes.",
        interval_chart(
            "Who could tip a vote, and who is rewarded",
            [voter.name for voter in voters],
            {
                "Could have tipped it": match["vote_decides"].estimates(),
                "Takes the award": match["vote_awards"].estimates(),
            },
            "% of votes",
        ),
        interval_chart(
            "Who pays for it",
            [voter.name for voter in voters],
            {"": match["vote_tokens"].estimates()},
            "Tokens given a vote",
            scale=1,
        ),
        grid,
        place_grid,
    ]
    checks = [
        Check(
            "initiatives.passed",
            passed,
            f"{passed} of Initiatives pass.",
            below=Flag(_RARELY, "Initiatives hardly ever pass.", "Lower vote.margin, or raise income.votes."),
            above=Flag(
                _NEARLY_ALWAYS,
                "Initiatives nearly always pass, so the vote holds little suspense.",
                "Raise vote.margin, or give more Initiatives a cost that some seats would rather not pay.",
            ),
        ),
        Check(
            "last_voter",
            decides,
            f"The result is still open when it reaches the last voter in {decides} of votes.",
            below=Flag(
                _RARELY,
                "The last voter seldom has the power that the rulebook promises.",
                "Move vote.margin, so that more votes are still close when they come round.",
            ),
            above=Flag(
                _NEARLY_ALWAYS, "The last voter decides nearly every Initiative.", "Try a lower vote.margin."
            ),
        ),
    ]
    if match.table.ruleset.vote.legacy:
        flag = Flag(
            _RARELY,
            "The Legacy for giving most to an Initiative is hardly ever awarded.",
            "Voters tie for most too easily. Lower income.later_votes, so that fewer can give the most.",
        )
        evidence = f"There is one largest contributor to {match['awarded']} of the Initiatives that pass."
        checks.append(Check("initiatives.awarded", match["awarded"], evidence, below=flag))
    return Part("votes", "Initiative votes", figures | {"by_place": by_place}, blocks, checks)
