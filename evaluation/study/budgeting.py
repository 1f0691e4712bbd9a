"""From minutes to amounts of work. They are set before it begins, so no result depends on the clock."""

from math import ceil
from typing import NamedTuple

from commonground.agents.match import MAX_GAMES
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.evaluation.core.compiling import rules_alone
from commonground.evaluation.lab.adapting import ALONE, FEWEST_TO_SETTLE, PLAYING
from commonground.evaluation.lab.running import log
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.study.results import Workload

CORES = 2
MAX_MINUTES = 100_000
PROBES, PROBLEMS = 4, 3  # The most that a study tries, and tells first.
CANDIDATES = 25  # About as many are screened for each problem.
_LEARNING = 17e-6  # Core-seconds a decision of Common Ground, on a machine of speed 1.
_TRAINING, _ATTACKS, _PLAY, _TRIALS, _SCREENING = 0.29, 0.21, 0.13, 0.27, 0.04  # The rest starts and reports.
_JUDGING = 0.25  # Of an exploiter's time or a trial's.
_TRIAL_TRAINING = 1 - 1.5 * _JUDGING
_FEWEST_DECISIONS, _FEWEST_GAMES, _MOST_GAMES = 1000, 16, 25_000
_OVERHEAD = 0.6  # Minutes.
_SAMPLE = 16
_MARGIN = 1.05  # For the rounding of a budget.


class Rates(NamedTuple):
    """Work is counted in decisions of self-play."""

    a_minute: float
    a_game: float

    @classmethod
    def at(cls, table: Table, speed: float) -> "Rates":
        moves = len(rules_alone(table, _SAMPLE).moves.rows)
        return cls(60 * CORES * speed / (_LEARNING * analysis_of(table.game).pace), PLAYING * moves / _SAMPLE)

    def games(self, work: float) -> int:
        return min(max(_rounded(work / self.a_game), _FEWEST_GAMES), _MOST_GAMES)


def decisions_in(work: float) -> int:
    return max(_rounded(work), _FEWEST_DECISIONS)


def workload_for(rates: Rates, minutes: float, seeds: int, attacks: int, tables: int) -> Workload:
    """`attacks` is the number of exploiters for each seed."""
    work = rates.a_minute * minutes / seeds
    attack, trial = work * _ATTACKS / attacks, work * _TRIALS / (PROBES + PROBLEMS)
    return Workload(
        decisions=decisions_in(work * _TRAINING),
        exploiter_decisions=decisions_in(attack * (1 - _JUDGING) / ALONE),
        exploiter_games=rates.games(attack * _JUDGING / 2),
        games=min(rates.games(work * _PLAY / (2 * tables + 1)), MAX_GAMES // seeds),
        trial_decisions=decisions_in(trial * _TRIAL_TRAINING),
        trial_games=rates.games(trial * _JUDGING / 2),
        screening_games=rates.games(work * seeds * _SCREENING / (PROBLEMS * CANDIDATES)),
    )


def with_longer_attacks(each: Workload, trials: int, attacks: int) -> Workload:
    """A box that needs only so many trials leaves the time of the others to the exploiters."""
    spare = (PROBES + PROBLEMS - trials) * each.trial_decisions / _TRIAL_TRAINING / attacks / ALONE
    longer = decisions_in(each.exploiter_decisions + spare) if spare else each.exploiter_decisions
    return each.model_copy(update={"exploiter_decisions": longer})


def say_if_too_short(each: Workload, minutes: float) -> None:
    """At once, so that nobody waits for a report that can confirm nothing."""
    if _FEWEST_DECISIONS < (least := min(each.exploiter_decisions, each.trial_decisions)) < FEWEST_TO_SETTLE:
        needed = ceil(_MARGIN * minutes * FEWEST_TO_SETTLE / least)
        log.info(f"That is too short to test every finding. This machine needs about --minutes {needed}.")


def for_the_work(minutes: float, game: Game) -> float:
    """Less what starting the workers and playing many small batches take, whatever the study's length."""
    return minutes - min(minutes / 5, _OVERHEAD) * analysis_of(game).pace


def checked_minutes(minutes: object) -> float:
    if isinstance(minutes, bool) or not (isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES):
        raise InputError(f"minutes is above 0 and at most {MAX_MINUTES:,}, not {minutes!r:.60}.")
    return minutes


def _rounded(amount: float) -> int:
    return int(float(f"{amount:.2g}"))
