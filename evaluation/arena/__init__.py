"""Language models, or any bots, side by side on the same deals."""

from commonground.evaluation.arena.running import arena

__all__ = ["arena"]
