"""Seats any object that has `act(view)`, and keeps its mistakes from ending a match."""

import inspect
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.records import Array


class Actor(Protocol):
    def act(self, view: View) -> str: ...


class OutsiderBot(Bot):
    """One actor answers for many seats and games in turn, so it should decide from the view alone."""

    def __init__(self, game: Game, name: str, actor: Actor) -> None:
        super().__init__(game, name)
        self.actor = actor

    def act(self, view: View) -> str:
        return self.actor.act(view)

    def choose(self, turns: Turns) -> Array:
        actions = np.zeros(len(turns), np.int64)
        for row in range(len(turns)):
            try:
                answer = self.actor.act(turns.view(row))
            except Exception as error:
                turns.failures[row] = f"raised {type(error).__name__}: {error}"
                continue
            action = turns.table.action_index.get(answer) if isinstance(answer, str) else None
            if action is None or not turns.masks[row, action]:
                turns.failures[row] = f"answered {answer!r:.80}, which is not a legal move"
            else:
                actions[row] = action
        return actions


def import_actor(name: str, seed: int | None) -> Actor:
    """Make a "module:Class", with `seed=` if it takes one. A module in the current folder is found."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        factory: Any = resolve_name(name)
        actor: Actor = factory(seed=seed) if "seed" in inspect.signature(factory).parameters else factory()
    except Exception as error:
        raise InputError(f"Cannot load the bot {name}: {type(error).__name__}: {error}") from error
    if not callable(getattr(actor, "act", None)):
        raise InputError(f"{name} is not a bot: it has no act(view) method.")
    return actor
