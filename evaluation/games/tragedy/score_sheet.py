"""Of a game of Tragedy on cardboard, people note the scores."""

from collections.abc import Sequence

import numpy as np

from commonground.envs.core.game import Table
from commonground.evaluation.playtests.reading import ScoreSheet, score_measures


def _check_scores(scores: Sequence[int], table: Table) -> None:
    setup, options, bonus = table.options.pack(table.ruleset)[0], table.options, table.ruleset.bonus
    rounds, private = int(setup["rounds"]), int(setup["private_limit"])
    cards = int(np.repeat(np.arange(len(setup["deck"])), setup["deck"])[-rounds:].sum())
    common = int(setup["common_limit"]) * (rounds if options.limit == "round" else 1)
    bonuses = bonus.private_points * options.private_bonus + bonus.common_points * options.common_bonus
    hint = "If the game had bonuses or other options, give them."
    most = min(cards, private + common) + bonuses
    for score in scores:
        if not 0 <= score <= most:
            raise ValueError(f"no seat can score {score}, only from 0 to {most}. {hint}")
    if sum(scores) > (room := len(scores) * (private + bonuses) + common):
        raise ValueError(f"the scores total {sum(scores)}, yet the pastures allow {room}. {hint}")


SCORE_SHEET = ScoreSheet(score_measures("score", 2), {}, lambda row, table: {}, _check_scores)
