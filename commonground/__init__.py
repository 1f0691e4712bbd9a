"""Hidden roles, bluffing and game balance: two tabletop games as environments, with self-play."""

import sys

from commonground._moved import Finder

__version__ = "0.1.0"

__all__ = ["__version__"]

sys.meta_path.insert(0, Finder)
