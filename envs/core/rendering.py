"""The render modes that every environment offers."""

from collections.abc import Sequence

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.records import Array

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"render_mode is one of {', '.join(RENDER_MODES)}, not {mode!r}.")
    return mode


def rendered(game: Game, mode: str, view: View, secrets: Sequence[View] = ()) -> str | Array | None:
    """A picture or text. "human" prints what "ansi" returns."""
    if mode == "rgb_array":
        if game.draw_picture is None:
            raise InputError(f"{game.name} draws no pictures. Use the render mode ansi.")
        return np.array(game.draw_picture(view, secrets).convert("RGB"))
    text = game.draw_text(view, secrets)
    if mode == "ansi":
        return text
    print(text)
    return None
