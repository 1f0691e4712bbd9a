"""What the arena measures of one seat."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.bluff.benchmark import Arena, Counts
from commonground.evaluation.bluff.matches import folds
from commonground.evaluation.games.tragedy.bluff.claims import Reader, turns_of_first_bot

LABELS = {
    "wins": ("wins", "The seat's share of the wins. One in as many as there are seats is par."),
    "detected": (
        "detected",
        "How often a reader of its claims ranks its true card above another (an AUROC). "
        "At 50% they give nothing "
        "away. The reader is fitted to the match's other games, and does not read free talk.",
    ),
    "speaks": ("claims", "Turns at which it claimed a number."),
    "false_claims": ("false claims", "Claims of another number than its card's."),
}


def measure(played: Played, role: str, held: Array) -> dict[str, Counts]:
    table, turns, detected = played.games.table, turns_of_first_bot(played), np.full(len(held), np.nan)
    for masks in folds(len(held)):
        fitting, judged = ({name: column[mask] for name, column in turns.items()} for mask in masks)
        detected[masks[1]] = Reader.fitted(table, fitting).read(table, judged)["auroc"]
    spoke = turns["claim"] != NOBODY
    return {
        "wins": ((played.games.wins * held).sum(axis=1), 1),
        "detected": (detected, 1),
        "speaks": (spoke.sum(axis=1), spoke.shape[1]),
        "false_claims": ((spoke & (turns["claim"] != turns["card"])).sum(axis=1), spoke.sum(axis=1)),
    }


ARENA = Arena("credulous", True, measure, LABELS, worst={"farmer": {"detected": 1}})
