"""Who leads after each round, and whether the lead holds. For any game of rounds and running scores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.balance.results import MatchResult
from commonground.evaluation.core.estimates import shares
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.report import Chart, line_chart

_FEWEST_COMEBACKS = 0.1


class Standings:
    """A watcher. `scores[game, r, seat]` are as they stood after round r, at the next decision."""

    def __init__(self, games: int, rounds: int, players: int, score: Callable[[Array, Array], Array]) -> None:
        self.scores = np.zeros((games, rounds, players), np.int16)
        self._score = score  # (the games' seat records, some games) -> [game, seat]
        self._round = np.zeros(games, np.int64)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        public = games.states["public"]
        fresh = turns.games[public["round_number"][turns.games] != self._round[turns.games]]
        if len(fresh):
            self._round[fresh] = public["round_number"][fresh]
            scores = self._score(public["seats"], fresh)
            self.scores[fresh, self._round[fresh] - 1] = scores[:, : self.scores.shape[2]]


def lead_sums(scores: Array, winners: Array) -> dict[str, Any]:
    """By round, over the games that have a winner. Seats that tie for the lead share it."""
    players = scores.shape[2]
    leads = scores == scores.max(axis=2, keepdims=True)
    winners = winners[:, None, :players]
    decided = (winners.sum(axis=2) > 0) & (players > 1)
    return {
        "leader_wins": shares((leads * winners).sum(axis=2) / leads.sum(axis=2), decided),
        "winner_trailed": shares(~(leads & (winners > 0)).any(axis=2), decided),
    }


def lead_figures(match: MatchResult) -> dict[str, Any]:
    """From after round 1 on."""
    return {key: match[key].estimates()[1:] for key in ("leader_wins", "winner_trailed")}


def lead_chart(match: MatchResult, winner: str, score: str) -> Chart:
    figures = lead_figures(match)
    return line_chart(
        f"Does a lead in {score} hold?",
        range(1, len(match["leader_wins"])),
        {
            f"The leader ends as {winner}": figures["leader_wins"],
            f"The {winner} is behind": figures["winner_trailed"],
        },
        "After round",
        "% of games",
        reference=1 / match.table.players,
        note="The dashed line is how often a seat picked by lot would come first.",
    )


def comeback_checks(match: MatchResult, winner: str, remedy: str) -> list[Check]:
    half = len(match["winner_trailed"]) // 2
    trailed = match["winner_trailed"][half]
    flag = Flag(
        _FEWEST_COMEBACKS,
        "Whoever leads at half-time nearly always stays ahead.",
        remedy,
    )
    evidence = f"The {winner} was behind after round {half} in only {trailed} of games."
    return [Check("comebacks", trailed, evidence, below=flag)] if half else []
