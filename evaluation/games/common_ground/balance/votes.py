"""Initiative votes by place in the voting order, and the last voter's power."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import by_game, counts_by, events_of, noted, once
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import lowered, raised
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.games.common_ground.metrics import initiatives_passed
from commonground.evaluation.lab.listing import figure_list, listing, places
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, interval_chart

VOTES = Topic("votes", "Initiative votes")
_RARELY, _NEARLY_ALWAYS = 0.1, 0.9


class _Tokens:
    """[game, round, place in the voting order]. A round has one vote at most."""

    def __init__(self, table: Table, games: int) -> None:
        self.given, self.in_hand = np.zeros((2, games, table.ruleset.setup.rounds + 1, table.players), np.int8)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        public, table = games.states["public"], games.table
        voting = public["phase"][turns.games] == c.VOTE
        rows, voters = turns.games[voting], turns.seats[voting]
        where = rows, public["round_number"][rows], (voters - public["narrator"][rows]) % table.players
        self.given[where] = a.TOKENS[actions[voting]]
        self.in_hand[where] = np.minimum(public["seats"]["votes"][rows, voters], table.ruleset.vote.max_tokens)


class _Votes(NamedTuple):
    """By [game, round, place]: how the vote stood with everyone else's tokens as they fell."""

    given: Array
    won_anyway: Array
    decides: Array
    lost_anyway: Array
    passed: Array  # [game, round]
    held: Array  # [game, 1]: the number of votes.


@once
def _votes(played: Played) -> _Votes:
    given, in_hand = (noted(played, _Tokens, name) for name in ("given", "in_hand"))
    table, (counted, rows) = played.games.table, events_of(played, c.VOTE_COUNTED)
    held = counts_by(given.shape[:2], rows, counted["round_number"])[..., None] > 0
    needed, total = table.players + table.ruleset.vote.margin, given.sum(axis=2, keepdims=True)
    won, lost = held & (total - given >= needed), held & (total - given + in_hand < needed)
    return _Votes(given, won, held & ~won & ~lost, lost, total[..., 0] >= needed, held.sum(axis=1))


def _of_votes(played: Played, last_voters: Array) -> Counts:
    return last_voters[..., -1].sum(axis=1), _votes(played).held[:, 0]


@VOTES.add(
    "Tokens that the {} voter gives a vote", share=False, tolerance=0.1, least=0, over=places, watcher=_Tokens
)
def vote_tokens(played: Played) -> Counts:
    return _votes(played).given.sum(axis=1), _votes(played).held


@VOTES.add("Votes that the {} voter could have tipped alone", over=places, watcher=_Tokens)
def vote_decides(played: Played) -> Counts:
    return _votes(played).decides.sum(axis=1), _votes(played).held


@VOTES.add("Votes whose Legacy award the {} voter takes", over=places)
def vote_awards(played: Played) -> Counts:
    (counted, rows), players = events_of(played, c.VOTE_COUNTED), played.games.table.players
    place = (counted["seat"] - finished(played).first_narrators[rows] - counted["round_number"] + 1) % players
    awarded = counted["seat"] != NOBODY
    return counts_by((len(played.games), players), rows[awarded], place[awarded]), by_game(played, rows)[
        :, None
    ]


@VOTES.add("Votes that have passed before the last voter", watcher=_Tokens)
def passed_before_last(played: Played) -> Counts:
    return _of_votes(played, _votes(played).won_anyway)


@VOTES.add("Votes that are the last voter's to pass or sink", watcher=_Tokens)
def last_voter(played: Played) -> Counts:
    return _of_votes(played, _votes(played).decides)


@VOTES.add("Votes that are out of the last voter's reach", watcher=_Tokens)
def lost_before_last(played: Played) -> Counts:
    return _of_votes(played, _votes(played).lost_anyway)


@VOTES.add("Votes that the last voter sinks, of those that are theirs", watcher=_Tokens)
def last_voter_sinks(played: Played) -> Counts:
    theirs = _votes(played).decides[..., -1]
    return (theirs & ~_votes(played).passed).sum(axis=1), theirs.sum(axis=1)


VOTES.add("Initiatives that pass", name="initiatives.passed")(initiatives_passed)


@VOTES.add("Passed Initiatives with one largest contributor to reward", name="initiatives.awarded")
def awarded(played: Played) -> Counts:
    counted, rows = events_of(played, c.VOTE_COUNTED)
    return by_game(played, rows, counted["seat"] != NOBODY), by_game(
        played, rows, counted["what"] >= counted["amount"]
    )


@VOTES.checks
def checks(survey: Survey) -> Iterator[Check]:
    figures, table = survey.focus, survey.table
    easier, harder = [lowered(table, "vote.margin", -1)], [raised(table, "vote.margin", table.players)]
    yield Check(
        figures,
        "initiatives.passed",
        f"{figures['initiatives.passed']} of Initiatives pass.",
        below=Flag(_RARELY, "Initiatives hardly ever pass.", knobs=easier),
        above=Flag(
            _NEARLY_ALWAYS,
            "Initiatives nearly always pass, so the vote holds little suspense.",
            knobs=harder,
        ),
    )
    yield Check(
        figures,
        "last_voter",
        f"The result is still open when it reaches the last voter in {figures['last_voter']} of votes.",
        below=Flag(
            _RARELY,
            "The last voter seldom has the power that the rulebook promises.",
            knobs=harder,
            weight=0.5,
        ),
        above=Flag(_NEARLY_ALWAYS, "The last voter decides nearly every Initiative.", knobs=easier, weight=0.5),
    )
    if survey.table.ruleset.vote.legacy:
        yield Check(
            figures,
            "initiatives.awarded",
            f"There is one largest contributor to {figures['initiatives.awarded']} "
            "of the Initiatives that pass.",
            below=Flag(
                _RARELY,
                "The Legacy for giving most to an Initiative is hardly ever awarded.",
                "Voters tie for most too easily.",
                knobs=[lowered(table, "income.later_votes"), *easier],
                weight=0.4,
            ),
        )


@VOTES.section
def section(survey: Survey) -> Told:
    figures, voters = survey.focus, places(survey.table)
    by_place, place_grid = listing(
        "By place in the voting order",
        "Voter",
        voters,
        {
            "tokens": ("Tokens given a vote", figures["vote_tokens"]),
            "decides": ("Could have tipped it alone", figures["vote_decides"]),
            "award": ("Takes the Legacy award", figures["vote_awards"]),
        },
        "A voter could have tipped a vote if, with everyone else's tokens as they fell, their own could make "
        "it pass or fail. Only the last voter knows that when choosing. The order moves round with the "
        "Narrator.",
    )
    last = ["passed_before_last", "last_voter", "lost_before_last", "last_voter_sinks"]
    overall, grid = figure_list("How votes end", figures, [*last, "initiatives_passed", "initiatives.awarded"])
    overall |= {"last_voter_decides": overall.pop("last_voter"), "awarded": overall.pop("initiatives.awarded")}
    names = [voter.name for voter in voters]
    blocks: list[Block] = [
        "The rulebook says that the last voter has great power. Here the result is theirs to decide in "
        f"{figures['last_voter']} of votes.",
        interval_chart(
            "Who could tip a vote, and who is rewarded",
            names,
            {
                "Could have tipped it": figures["vote_decides"].estimates(),
                "Takes the award": figures["vote_awards"].estimates(),
            },
            "% of votes",
        ),
        interval_chart(
            "Who pays for it", names, {"": figures["vote_tokens"].estimates()}, "Tokens given a vote", scale=1
        ),
        grid,
        place_grid,
    ]
    return Told(overall | {"by_place": by_place}, blocks)
