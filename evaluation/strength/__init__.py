"""How strong bots are: against each other, against a best response, and in what they believe."""

from commonground.evaluation.strength.beliefs import belief_calibration
from commonground.evaluation.strength.cross_play import tournament
from commonground.evaluation.strength.exploiters import exploit

__all__ = ["belief_calibration", "exploit", "tournament"]
