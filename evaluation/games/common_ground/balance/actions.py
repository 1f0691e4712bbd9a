"""How often each kind of move is made, and how it goes with winning."""

from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY
from commonground.evaluation.balance.listing import Piece, estimates_of, figure_list, listing
from commonground.evaluation.balance.results import MatchResult, Part
from commonground.evaluation.core.estimates import contrast, mean_counts, shares, with_and_without
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.metrics import by_game, counts_by, events_of
from commonground.evaluation.games.common_ground.balance.finished import Finished, over_seats
from commonground.evaluation.report import Block, interval_chart

_NAMES = {
    "build": "Build",
    "buy": "Buy",
    "defend": "Defend",
    "retire": "Retire",
    "fundraise": "Fundraise",
    "seize": "Collective Action",
    "pass": "End a turn early",
    "join": "Join an attack",
    "recruit": "Recruit defenders",
    "support": "Defend another's asset",
    "claim": "The Baron's claim",
    "vote": "Vote tokens",
    "accuse": "Accuse",
    "reveal": "Choose to reveal",
    "pay": "Pay off accusers",
    "pledge": "Pledge tokens",
    "suspect": "Name a suspect",
    "choose": "Take a card's option",
    "sell": "Sell an asset to a card",
    "pick": "Pick a seat for a card",
}
_TALK, _ANSWERS = ("pledge", "suspect"), ("choose", "sell", "pick")
# The actions of a turn, and what a designer would change to make each more tempting.
_LEVERS = {
    "build": "Lower the assets' costs, or raise setup.capital",
    "buy": "Put more tempting tiles in setup.unowned",
    "defend": "Lower actions.defend_cost, or make the Weather harsher",
    "retire": "Lower actions.retire_cost",
    "fundraise": "Raise actions.fundraise",
    "seize": "Lower collective.cost or collective.needed",
}
_VERBS = list(_NAMES)
_KIND_OF = np.array([_VERBS.index(action.verb) if action.verb in _NAMES else NOBODY for action in ALL_ACTIONS])
_UNUSED = 0.05


def _absent(table: Table) -> set[str]:
    """The verbs that this table has no use for."""
    talk = set() if table.options.talk else set(_TALK)
    return talk | {verb for verb in _ANSWERS if not table.ruleset.has_effect(verb)}


def sums(games: Finished) -> dict[str, Any]:
    # A study that was begun before there were offers adds to sums that have no columns for them.
    made = games.moves_by_seat(_KIND_OF, len(_VERBS) - len(_ANSWERS) * (not games.table.ruleset.beyond_v1))
    moved, rows = events_of(games.played, c.MOVED)
    ends_turn = (moved["amount"] == c.ACTION) & (_KIND_OF[moved["what"]] == _VERBS.index("pass"))
    made[..., _VERBS.index("pass")] = counts_by(made.shape[:2], rows[ends_turn], moved["seat"][ends_turn])

    seated, crowned = games.barons.any(axis=1, keepdims=True), games.contenders & games.champions
    by_baron = over_seats(made, games.barons)
    baron_won = games.ending["outcome"][:, None] == c.BARON_WON
    confronted, rows = events_of(games.played, c.CONFRONTED)
    someone = confronted["seat"] != NOBODY
    confrontations = by_game(games.played, rows, someone)
    hits = by_game(games.played, rows, someone & games.barons[rows, confronted["seat"]])
    return {
        "action_used": shares(made.sum(axis=1) > 0),
        "action_by_citizen": mean_counts(
            over_seats(made, games.citizens), games.citizens.sum(axis=1, keepdims=True)
        ),
        "action_by_baron": mean_counts(by_baron, seated),
        "action_champion": contrast(
            over_seats(made, crowned),
            over_seats(made, games.contenders),
            crowned.sum(axis=1, keepdims=True),
            games.contenders.sum(axis=1, keepdims=True),
        ),
        "action_baron_wins": with_and_without(baron_won, by_baron > 0, seated),
        "reckonings_confront": shares(confrontations, by_game(games.played, rows)),
        "baron_confronted": shares(hits, confrontations * seated[:, 0]),
    }


def part(match: MatchResult) -> Part:
    absent = _absent(match.table)
    pieces = [Piece(slot, verb, _NAMES[verb]) for slot, verb in enumerate(_VERBS) if verb not in absent]
    figures, grid = listing(
        "Each action",
        "Action",
        pieces,
        {
            "used": ("Games in which it is used", match["action_used"]),
            "by_citizen": ("Times a game, by a Citizen", match["action_by_citizen"]),
            "by_baron": ("By a seated Baron", match["action_by_baron"]),
            "champion": ("Champion: points more for its users", match["action_champion"]),
            "baron_wins": ("Baron wins: points more when they use it", match["action_baron_wins"]),
        },
        "The last two columns are correlations. The first of them counts a Citizen once for each use, "
        "against the average Citizen. A dash means that there were no games to compare.",
    )
    contests, contest_grid = figure_list(
        "Seizures and Reckonings",
        match,
        {
            "seizures_won": "Collective Actions that succeed",
            "reckonings_confront": "Reckonings that confront someone",
            "baron_confronted": "Confrontations that pick the Baron, when there is one",
            "baron_revealed": "Games in which a seated Baron is revealed",
        },
    )
    names = [piece.name for piece in pieces]
    blocks: list[Block] = [
        interval_chart(
            "What a seat does",
            names,
            {
                "A Citizen": estimates_of(match["action_by_citizen"], pieces),
                "A seated Baron": estimates_of(match["action_by_baron"], pieces),
            },
            "Times a game",
            scale=1,
        ),
        interval_chart(
            "Whose users end as champion (correlation)",
            names,
            {"": estimates_of(match["action_champion"], pieces)},
            "Points more than the average Citizen",
            reference=0,
        ),
        grid,
        contest_grid,
    ]
    checks = [
        Check(
            f"actions.{verb}.used",
            match["action_used"][slot],
            f"It is used at all in {match['action_used'][slot]} of games.",
            below=Flag(
                _UNUSED, f"Hardly anyone takes the {name} action.", f"{_LEVERS[verb]}, or cut the rule."
            ),
        )
        for slot, verb, name in pieces
        if verb in _LEVERS
    ]
    return Part("actions", "Actions", {"by_action": figures} | contests, blocks, checks)
