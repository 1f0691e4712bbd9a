"""Is the game fair, and what should its designer look at first?"""

from commonground.evaluation.balance.planning import measure_balance

__all__ = ["measure_balance"]
