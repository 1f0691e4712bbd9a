"""Who leads after each round, and whether the lead holds. For any game of rounds and running scores."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import noted
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.game_metrics import game_metrics
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Topic
from commonground.evaluation.report import Chart, line_chart

_FEWEST_COMEBACKS = 0.1


def add_leads(topic: Topic, rounds: Callable[[Table], int], score: Callable[[Array, Array], Array]) -> None:
    """`score` takes the games' seat records and some games, and gives [game, seat]."""

    class Standings:
        """`scores[game, r, seat]` are as they stood after round r, at the next decision."""

        def __init__(self, table: Table, games: int) -> None:
            self.scores = np.zeros((games, rounds(table), table.players), np.int16)
            self._round = np.zeros(games, np.int64)

        def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
            public = games.states["public"]
            if len(fresh := turns.games[public["round_number"][turns.games] != self._round[turns.games]]):
                self._round[fresh] = public["round_number"][fresh]
                self.scores[fresh, self._round[fresh] - 1] = score(public["seats"], fresh)[
                    :, : games.table.players
                ]

    def leads(played: Played) -> tuple[Array, Array, Any]:
        """[game, round, seat]: who leads and who wins; and the games with a winner. A tie shares a lead."""
        table, scores = played.games.table, noted(played, Standings, "scores")
        winners = game_metrics(table.game).prize.winners(played)[:, None, : table.players]
        return scores == scores.max(axis=2, keepdims=True), winners, winners.any(axis=2) & (table.players > 1)

    by_round = {"over": lambda table: map(str, range(rounds(table))), "watcher": Standings}

    @topic.add("The leader after round {} comes first", **by_round)
    def leader_wins(played: Played) -> Counts:
        ahead, winners, decided = leads(played)
        return (ahead * winners).sum(axis=2) / ahead.sum(axis=2), decided

    @topic.add("Whoever comes first was behind after round {}", **by_round)
    def winner_trailed(played: Played) -> Counts:
        ahead, winners, decided = leads(played)
        return ~(ahead & (winners > 0)).any(axis=2), decided

    @topic.add("Whoever comes first was behind at half-time", watcher=Standings)
    def comebacks(played: Played) -> Counts:
        ahead, winners, decided = leads(played)
        return ~(ahead & (winners > 0))[:, ahead.shape[1] // 2].any(axis=1), decided[:, 0]


def lead_figures(figures: Figures) -> dict[str, Any]:
    """From after round 1 on."""
    return {key: figures[key].estimates()[1:] for key in ("leader_wins", "winner_trailed")}


def lead_chart(figures: Figures, score: str) -> Chart:
    winner, series = game_metrics(figures.table.game).prize.winner, lead_figures(figures).values()
    return line_chart(
        f"Does a lead in {score} hold?",
        range(1, len(figures["leader_wins"])),
        dict(zip((f"The leader ends as {winner}", f"The {winner} is behind"), series, strict=True)),
        "After round",
        "% of games",
        reference=1 / figures.table.players,
        note="The dashed line is how often a seat picked by lot would come first.",
    )


def comeback_checks(figures: Figures, knobs: Sequence[Knob]) -> list[Check]:
    winner, half = game_metrics(figures.table.game).prize.winner, len(figures["leader_wins"]) // 2
    flag = Flag(_FEWEST_COMEBACKS, "Whoever leads at half-time nearly always stays ahead.", knobs=knobs)
    evidence = f"The {winner} was behind after round {half} in only {figures['comebacks']} of games."
    return [Check(figures, "comebacks", evidence, below=flag)] if half else []
