"""How often each kind of move is made, and how it goes with winning."""

from collections.abc import Callable
from functools import partial

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.core.counting import (
    by_game,
    counts_by,
    events_of,
    once,
    over_seats,
    with_and_without,
)
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import Knob, lowered, raised
from commonground.evaluation.core.metrics import Counts, Piece
from commonground.evaluation.core.probes import Pursuit
from commonground.evaluation.games.common_ground.finished import finished, moves_by_seat
from commonground.evaluation.lab.listing import estimates_of, figure_list, listing
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, interval_chart

ACTIONS = Topic("actions", "Actions")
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
# The actions of a turn, and the value that makes each more tempting.
_LEVERS: dict[str, Callable[[Table], list[Knob]]] = {
    "build": lambda table: [],
    "buy": lambda table: [],
    "defend": lambda table: [lowered(table, "actions.defend_cost", 0)],
    "retire": lambda table: [lowered(table, "actions.retire_cost", 0)],
    "fundraise": lambda table: [raised(table, "actions.fundraise")],
    "seize": lambda table: [lowered(table, "collective.cost", 0), lowered(table, "collective.needed", 2)],
}
_ADVICE = {"build": "Make the assets cheaper.", "buy": "Set out more tempting tiles at the start."}
_VERBS = list(_NAMES)
_KIND_OF = np.array([_VERBS.index(action.verb) if action.verb in _NAMES else NOBODY for action in ALL_ACTIONS])
_UNUSED = 0.05


def verbs(table: Table) -> list[Piece]:
    """Those that this table has a use for."""
    absent = [
        *_TALK * (not table.options.talk),
        *(verb for verb in _ANSWERS if not table.ruleset.has_effect(verb)),
    ]
    return [Piece(slot, verb, _NAMES[verb]) for slot, verb in enumerate(_VERBS) if verb not in absent]


_TIMES = {"share": False, "tolerance": 0.25, "least": 0, "over": verbs}


@once
def _made(played: Played) -> Array:
    """[game, seat, verb]. Of the passes, only those that end a turn count."""
    made, (moved, rows) = moves_by_seat(played, _KIND_OF, len(_VERBS)), events_of(played, c.MOVED)
    ends_turn = (moved["amount"] == c.ACTION) & (_KIND_OF[moved["what"]] == _VERBS.index("pass"))
    made[..., _VERBS.index("pass")] = counts_by(made.shape[:2], rows[ends_turn], moved["seat"][ends_turn])
    return made


@ACTIONS.add("{}: games in which it is used", over=verbs, entry="actions.{}.used")
def action_used(played: Played) -> Counts:
    return _made(played).any(axis=1)


@ACTIONS.add("{}: times a game, by a Citizen", entry="actions.{}.by_citizen", **_TIMES)
def action_by_citizen(played: Played) -> Counts:
    return over_seats(_made(played), finished(played).citizens)


@ACTIONS.add("{}: times a game, by a seated Baron", entry="actions.{}.by_baron", **_TIMES)
def action_by_baron(played: Played) -> Counts:
    return over_seats(_made(played), finished(played).barons)


@ACTIONS.add("{}: a Citizen who uses it is champion", over=verbs, entry="actions.{}.champion")
def action_champion(played: Played) -> Counts:
    """Against the average Citizen."""
    games = finished(played)
    crowned, contending = (
        over_seats(_made(played), games.contenders & each) for each in (games.champions, True)
    )
    return crowned[0], contending[0], crowned[1], contending[1]


@ACTIONS.add("{}: a Baron who uses it wins", over=verbs, entry="actions.{}.baron_wins")
def action_baron_wins(played: Played) -> Counts:
    games = finished(played)
    times, seated = over_seats(_made(played), games.barons)
    return with_and_without(games.ending["outcome"][:, None] == c.BARON_WON, times > 0, seated > 0)


@ACTIONS.add("Reckonings that confront someone")
def reckonings_confront(played: Played) -> Counts:
    confronted, rows = events_of(played, c.CONFRONTED)
    return by_game(played, rows, confronted["seat"] != NOBODY), by_game(played, rows)


@ACTIONS.add("Confrontations that pick the Baron, when there is one")
def baron_confronted(played: Played) -> Counts:
    (confronted, rows), barons = events_of(played, c.CONFRONTED), finished(played).barons
    counted = (confronted["seat"] != NOBODY) & barons[rows].any(axis=1)
    return by_game(played, rows, counted & barons[rows, confronted["seat"]]), by_game(played, rows, counted)


@ACTIONS.checks
def checks(survey: Survey) -> list[Check]:
    return [
        Check(
            survey.focus,
            f"actions.{verb}.used",
            f"It is used at all in {survey.focus[f'actions.{verb}.used']} of games.",
            below=Flag(
                _UNUSED,
                f"Hardly anyone takes the {_NAMES[verb]} action.",
                _ADVICE.get(verb, ""),
                knobs=knobs(survey.table),
                probe=Pursuit(f"to take the {_NAMES[verb]} action", partial(_makes, verb), verb=verb),
            ),
        )
        for verb, knobs in _LEVERS.items()
    ]


def _makes(verb: str, played: Played) -> tuple[Array, Array]:
    return _made(played)[..., _VERBS.index(verb)] > 0, finished(played).citizens


@ACTIONS.section
def section(survey: Survey) -> Told:
    figures, pieces = survey.focus, verbs(survey.table)
    by_action, grid = listing(
        "Each action",
        "Action",
        pieces,
        {
            "used": ("Games in which it is used", figures["action_used"]),
            "by_citizen": ("Times a game, by a Citizen", figures["action_by_citizen"]),
            "by_baron": ("By a seated Baron", figures["action_by_baron"]),
            "champion": ("Champion: points more for its users", figures["action_champion"]),
            "baron_wins": ("Baron wins: points more when they use it", figures["action_baron_wins"]),
        },
        "The last two columns are correlations. The first of them counts a Citizen once for each use, "
        "against the average Citizen. A dash means that there were no games to compare.",
    )
    contests, contest_grid = figure_list(
        "Seizures and Reckonings",
        figures,
        ["seizures_won", "reckonings_confront", "baron_confronted", "baron_revealed"],
    )
    names = [piece.name for piece in pieces]
    blocks: list[Block] = [
        interval_chart(
            "What a seat does",
            names,
            {
                "A Citizen": estimates_of(figures["action_by_citizen"], pieces),
                "A seated Baron": estimates_of(figures["action_by_baron"], pieces),
            },
            "Times a game",
            scale=1,
        ),
        interval_chart(
            "Whose users end as champion (correlation)",
            names,
            {"": estimates_of(figures["action_champion"], pieces)},
            "Points more than the average Citizen",
            reference=0,
        ),
        grid,
        contest_grid,
    ]
    return Told({"by_action": by_action} | contests, blocks)
