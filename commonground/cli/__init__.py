"""The `commonground VERB GAME` command. Each module holds one group of verbs and imports lazily."""

import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules

from commonground.cli.app import app, notice
from commonground.envs.core.errors import InputError

__all__ = ["main"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: notice(f"Warning: {message}")
    try:
        app()
    except InputError as error:
        notice(f"Error: {error}")
        sys.exit(2)
