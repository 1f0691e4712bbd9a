"""From a broken box to the smallest patch that mends it."""

from commonground.evaluation.fix.running import fix

__all__ = ["fix"]
