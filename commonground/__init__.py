"""Hidden roles, bluffing and game balance: two tabletop games as environments, with self-play."""

__version__ = "0.1.0"

__all__ = ["__version__"]
