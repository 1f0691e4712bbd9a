"""What a change of rules would do: comparisons, restricted play, sweeps and tuning."""

from commonground.evaluation.what_if.comparison import compare
from commonground.evaluation.what_if.restriction import restrict
from commonground.evaluation.what_if.sweeping import sweep
from commonground.evaluation.what_if.tuning import tune

__all__ = ["compare", "restrict", "sweep", "tune"]
