"""Statistics, balance, bluffing and reports. Each public module lists its names in its own `__all__`."""

__all__ = ["balance", "beliefs", "bluff", "exploit", "tournament", "what_if"]
