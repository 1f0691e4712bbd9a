"""How much work each kind of what-if does unless told otherwise."""

from typing import NamedTuple


class Budget(NamedTuple):
    games: int  # Behind each figure, shared out among the repeats.
    decisions: int  # Of each fine-tune.
    repeats: int  # Fine-tunes behind each figure.
    most: int = 0  # The decisions to which a fine-tune may be doubled, while its figures are still moving.


COMPARE = Budget(12_000, 2_000_000, 4, 8_000_000)
RESTRICT = Budget(12_000, 300_000, 4)  # Only one seat's decisions count, so each takes longer.
SWEEP = Budget(6_000, 1_000_000, 4)
TUNE = Budget(12_000, 1_000_000, 4)  # The confirmation. A trial of the search is one of its repeats.
TUNE_TRIALS, MAX_REPEATS = 12, 100
BALANCE_DECISIONS = 1_000_000
STUDY_MINUTES, STUDY_SEEDS = 10, 4
FIX_MINUTES, FIX_EDITS = 20, 4
