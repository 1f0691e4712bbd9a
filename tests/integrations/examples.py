"""Loads the scripts under examples/ as a user would run them."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, *arguments):
    """The script's globals. One with a `main` only defines it."""
    with mock.patch.object(sys, "argv", [name, *arguments]):
        return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))
