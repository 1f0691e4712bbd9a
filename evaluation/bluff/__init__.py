"""The bluffing benchmark: how well a bot wins, hides and catches, against frozen opponents."""

from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.running import score_bluffing

__all__ = ["Opponents", "score_bluffing"]
