"""Statistics, balance, bluffing and reports."""

__all__: list[str] = []
