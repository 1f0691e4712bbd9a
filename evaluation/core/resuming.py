"""The state file by which long work goes on after a kill."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from commonground.envs.core.errors import InputError, validated

STATE_FILE = "state.json"

State = TypeVar("State", bound=BaseModel)


def read_state(kind: type[State], folder: Path | None) -> State | None:
    if folder is None or not (path := folder / STATE_FILE).is_file():
        return None
    try:
        return validated(kind, json.loads(path.read_bytes()), str(path))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot resume from {path}; --overwrite starts again. {error}") from None


def check_same(stored: Mapping[str, Any], settings: Mapping[str, Any], folder: Path | None) -> None:
    for key, value in settings.items():
        if stored.get(key) != value:
            raise InputError(
                f"{folder} holds a study with other settings: {key} was {stored.get(key)!r:.200}, and "
                f"is now {value!r:.200}. Give the same settings, another folder, or --overwrite."
            )
