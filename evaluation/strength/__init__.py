"""How strong bots are: against each other, against a best response, and in what they believe."""

from commonground.evaluation.strength.beliefs import belief_calibration
from commonground.evaluation.strength.best_response import exploit
from commonground.evaluation.strength.cross_play import tournament
from commonground.evaluation.strength.held_out import yardstick
from commonground.evaluation.strength.seeds import train_seeds

__all__ = ["belief_calibration", "exploit", "tournament", "train_seeds", "yardstick"]
