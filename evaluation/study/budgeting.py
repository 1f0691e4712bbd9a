"""From minutes to amounts of work. The rates are fixed, so a study is the same on any machine."""

from typing import NamedTuple

from commonground.agents.lineup import Lineup
from commonground.agents.match import MAX_GAMES, play_games
from commonground.envs.core.game import Table
from commonground.evaluation.study.results import Workload

CORES = 2
# Core-seconds a decision, measured with Common Ground's networks on an AMD EPYC.
_LEARNING, _ACTING, _ANALYSING = 22e-6, 5e-6, 10e-6
_TRAINING_SHARE, _FROM_SCRATCH_SHARE, _PLAYING_SHARE, _SPARE_SHARE = 0.4, 0.62, 0.08, 0.1
_JUDGING_SHARE = 0.2  # Of an exploiter's time.
_FEWEST_DECISIONS, _FEWEST_GAMES, _MOST_GAMES = 2000, 64, 25_000
_SAMPLE = 16


class Costs(NamedTuple):
    """In core-seconds, by those rates."""

    training: float  # Of one seed.
    attack: float  # Of one exploiter.
    game: float


def workload_for(
    table: Table, minutes: float, seeds: int, attacks: int, from_scratch: bool
) -> tuple[Workload, Costs]:
    """`attacks` is the number of exploiters for each seed."""
    moves = len(play_games(table, Lineup(table.game, "random"), _SAMPLE, 0, events=True).moves.rows) / _SAMPLE
    seconds = 60 * minutes * CORES / seeds
    training = _FROM_SCRATCH_SHARE if from_scratch else _TRAINING_SHARE
    attack = seconds * (1 - training - _PLAYING_SHARE - _SPARE_SHARE) / attacks
    own_decision = _LEARNING + _ACTING * table.players

    def games(time: float, rate: float) -> int:
        return min(max(int(round(time / (moves * rate), -2)), _FEWEST_GAMES), _MOST_GAMES, MAX_GAMES // seeds)

    def decisions(time: float, rate: float) -> int:
        return max(int(float(f"{time / rate:.2g}")), _FEWEST_DECISIONS)

    budget = Workload(
        decisions=decisions(seconds * training, _LEARNING),
        exploiter_decisions=decisions(attack * (1 - _JUDGING_SHARE), own_decision),
        exploiter_games=games(attack * _JUDGING_SHARE, 2 * _ACTING),
        games=games(seconds * _PLAYING_SHARE, _ANALYSING),
    )
    return budget, Costs(seconds * training, attack, moves * _ANALYSING)
