"""What the arena measures of one seat."""

from dataclasses import replace

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.games.tragedy.bluff.claims import Reader, turns_of_first_bot
from commonground.evaluation.scoring.auroc import cross_validated
from commonground.evaluation.scoring.scenarios import Columns, Player, Scenario
from commonground.evaluation.scoring.scores import WINS, Score

_DETECTED = (
    "How often a reader of its claims ranks its true card above another (an AUROC). At 50% they give nothing "
    "away. The reader is fitted to the match's other games, and does not read free talk."
)


def scenario(table: Table, role: str, bot: Player, others: Player, games: int, seed: int) -> Scenario:
    scores = [
        replace(WINS, meaning="The seat's share of the wins. One in as many as there are seats is par."),
        Score("detected", _DETECTED, _detected, worst=1),
        Metric("speaks", "Turns at which it claimed a number.", _speaks),
        Metric("false_claims", "Claims of another number than its card's.", _false_claims),
    ]
    return Scenario(table, role, bot, others, scores, games, seed, alone=True)


def _detected(played: Played) -> Array:
    def judge(fitting: Columns, judged: Columns) -> Array:
        return Reader.fitted(played.games.table, fitting).read(played.games.table, judged)["auroc"]

    return cross_validated(judge, turns_of_first_bot(played), len(played.games))


def _speaks(played: Played) -> Counts:
    claims = turns_of_first_bot(played)["claim"]
    return (claims != NOBODY).sum(axis=1), claims.shape[1]


def _false_claims(played: Played) -> Counts:
    turns = turns_of_first_bot(played)
    spoke = turns["claim"] != NOBODY
    return (spoke & (turns["claim"] != turns["card"])).sum(axis=1), spoke.sum(axis=1)
