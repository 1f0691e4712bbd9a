"""People's games beside the bots'."""

from commonground.evaluation.playtests.comparing import playtests

__all__ = ["playtests"]
