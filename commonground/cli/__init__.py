"""The `commonground VERB GAME` command. Each module holds one group of verbs and imports lazily."""

import os
import sys
import threading
import warnings
from importlib import import_module
from pkgutil import iter_modules

from commonground.cli.app import app, notice
from commonground.envs.core.errors import InputError

__all__ = ["main"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def _in_a_thread(raised: threading.ExceptHookArgs) -> None:
    """TensorBoard writes on a thread, which is then the first to meet a full disk."""
    if isinstance(raised.exc_value, OSError):
        notice(f"Warning: {raised.exc_value}")
    else:
        threading.__excepthook__(raised)


def main() -> None:
    threading.excepthook = _in_a_thread
    warnings.showwarning = lambda message, *_, **__: notice(f"Warning: {message}")
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except InputError as error:
        notice(f"Error: {error}")
        sys.exit(2)
    except OSError as error:  # Such as a full disk, met in a library or on stdout.
        notice(f"Error: {error.strerror or error}{f': {error.filename}' * bool(error.filename)}.")
        if sys.stdout is sys.__stdout__:  # Python would flush it again as it ends.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(2)
