"""How to win: what champions and winning Barons do round by round, and whether one plan dominates."""

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.plans import add_plans, plans_told
from commonground.evaluation.core.counting import counts_by, events_of, noted, once, over_seats
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.games.common_ground.metrics import acquired
from commonground.evaluation.lab.listing import figure_list
from commonground.evaluation.lab.topics import Survey, Told, Topic
from commonground.evaluation.report import Block, line_chart

PLANS, IDLE_TURNS = Topic("how_to_win", "How to win"), Topic("dead_turns", "Dead turns")
_DEEDS = ("dirty assets", "clean assets", "neutral assets", "seizures", "fundraising")  # The heats first.
_SOURCES = ("clean assets", "neutral assets", "seizures", "votes, accusations and cards")
_WHO = {"champion": "A Citizen who ends as champion", "baron": "A Baron who wins"}
_EARLY = 3  # Rounds.
_FEW_MOVES = 0.25  # A round in which it does nothing else so often counts as one of fundraising.


@once
def _deeds(played: Played) -> Array:
    """[game, seat, deed, round]"""
    (moved, rows), table = events_of(played, c.MOVED), played.games.table
    verbs, heats = a.VERBS[moved["what"]], table.rules["assets"]["heat"][0, a.ASSETS[moved["what"]]]
    cases = [np.isin(verbs, (a.BUILD, a.BUY)), np.isin(verbs, (a.SEIZE, a.DO_JOIN)), verbs == a.FUNDRAISE]
    deeds = np.select(cases, [heats, 3, 4], NOBODY)
    shape, counted = (len(played.games), table.players, len(_DEEDS), table.ruleset.setup.rounds), deeds >= 0
    return counts_by(
        shape, *(each[counted] for each in (rows, moved["seat"], deeds, moved["round_number"] - 1))
    )


def _winners(played: Played, who: str) -> Array:
    games = finished(played)
    baron_won = games.ending["outcome"][:, None] == c.BARON_WON
    seats: Array = games.barons & baron_won if who == "baron" else games.champions & games.citizens & ~baron_won
    return seats


def _add_rounds(who: str, deed: int) -> None:
    @PLANS.add(
        f"{_WHO[who]}: moves for {_DEEDS[deed]} in round {{}}",
        name=f"{who}_deed_{deed}",
        share=False,
        least=0,
        over=lambda table: map(str, range(1, table.ruleset.setup.rounds + 1)),
    )
    def by_round(played: Played) -> Counts:
        return over_seats(_deeds(played)[:, :, deed], _winners(played, who))


for _who in _WHO:
    for _deed in range(len(_DEEDS)):
        _add_rounds(_who, _deed)


def _citizens_plans(played: Played) -> tuple[Array, Array]:
    """By where most of its Legacy came from."""
    games, assets = finished(played), played.games.table.rules["assets"][0]
    seats = games.public["seats"][:, : played.games.table.players]
    built = [acquired(played) @ (assets["legacy"] * (assets["heat"] == heat)) for heat in (c.CLEAN, c.NEUTRAL)]
    plans = np.stack([*built, seats["community_legacy"], seats["awards"]]).argmax(axis=0)
    return np.where(games.contenders, plans, NOBODY), games.champions


def _barons_plans(played: Played) -> tuple[Array, Array]:
    dirty = _deeds(played)[:, :, c.DIRTY]
    is_early = dirty[..., :_EARLY].sum(axis=2) >= _EARLY
    return np.where(finished(played).barons, ~is_early, NOBODY), _winners(played, "baron")


add_plans(PLANS, "citizen", [f"score most from {each}" for each in _SOURCES], _citizens_plans)
add_plans(PLANS, "baron", ["pollute from the start", f"hold back for {_EARLY} rounds"], _barons_plans)


@PLANS.section
def section(survey: Survey) -> Told:
    figures, rounds = survey.focus, range(1, survey.table.ruleset.setup.rounds + 1)
    told, words, charts, grids = {}, [], [], []
    for (who, name), role, winners in zip(_WHO.items(), c.ROLES, ("champions", "winning Barons"), strict=True):
        series = {deed: figures[f"{who}_deed_{slot}"].estimates() for slot, deed in enumerate(_DEEDS)}
        if not series[_DEEDS[0]][0].games:
            continue
        plans, sentence, grid = plans_told(figures, role, winners)
        told[role] = {"by_round": series, **plans}
        words.append(f"{name} {_course(series)}. {sentence}")
        charts.append(line_chart(name, rounds, series, "Round", "Moves", scale=1))
        grids.append(grid)
    blocks: list[Block] = [*words, *charts, *grids]
    return Told(told, blocks)


def _course(series: dict[str, list[Estimate]]) -> str:
    """'turns most to seizures in rounds 1 to 4, then to ...'."""
    moves = np.array([[each.value or 0 for each in line] for line in series.values()])
    moves[-1] = _FEW_MOVES
    chief = moves.argmax(axis=0)
    starts = np.flatnonzero(np.diff(chief, prepend=NOBODY)).tolist()
    spans = [
        f"{_DEEDS[chief[first]]} in " + (f"round {end}" if end == first + 1 else f"rounds {first + 1} to {end}")
        for first, end in zip(starts, [*starts[1:], len(chief)], strict=True)
    ]
    return "turns most to " + ", then to ".join(spans)


class _Turns:
    """By game: its actions, and those in which a seat could only fundraise or pass."""

    def __init__(self, table: Table, games: int) -> None:
        self.every, self.idle = np.zeros((2, games), np.int64)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        acting = games.states["public"]["phase"][turns.games] == c.ACTION
        self.every[turns.games] += acting
        self.idle[turns.games] += acting & ~turns.masks[:, a.BUILD :].any(axis=1)


@IDLE_TURNS.add("Actions in which a seat can only fundraise or pass", watcher=_Turns)
def idle_actions(played: Played) -> Counts:
    return noted(played, _Turns, "idle"), noted(played, _Turns, "every")


@IDLE_TURNS.add("Actions that are spent on fundraising or given up", watcher=_Turns)
def spare_actions(played: Played) -> Counts:
    moved, rows = events_of(played, c.MOVED)
    spare = (moved["amount"] == c.ACTION) & (moved["what"] <= a.FUNDRAISE)
    return counts_by((len(played.games),), rows[spare]), noted(played, _Turns, "every")


@IDLE_TURNS.section
def idle_section(survey: Survey) -> Told:
    told, grid = figure_list("Actions with little in them", survey.focus, ["idle_actions", "spare_actions"])
    return Told(told, [grid])
