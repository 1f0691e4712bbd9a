"""The bluffing benchmark: how well a bot wins, hides and catches, against frozen opponents."""

from commonground.evaluation.bluff.running import score_bluffing
from commonground.evaluation.scoring.opponents import Opponents

__all__ = ["Opponents", "score_bluffing"]
