"""Seats any object that has `act(view)` or `act_batch`, and keeps its mistakes from ending a match."""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.memory import HOOKS, Player
from commonground.agents.patience import RunStopped
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.records import NOBODY, Array


class Actor(Protocol):
    def act(self, view: View) -> str: ...


class BatchActor(Protocol):
    def act_batch(self, observations: Array, masks: Array) -> Any: ...


def seated(game: Game, name: str, actor: Any, make: Callable[[int], Any] | None = None) -> Bot | None:
    """None if it is no bot. `make` builds another like it from a seed."""
    if callable(getattr(actor, "act_batch", None)):
        return BatchBot(game, name, actor)
    return OutsiderBot(game, name, actor, make) if callable(getattr(actor, "act", None)) else None


class OutsiderBot(Bot):
    """One actor answers for many seats and games in turn, unless it has one of the hooks, or `for_seat`.

    Then each seat of each game gets its own: from `for_seat()`, or else made anew, or else a deep copy.
    """

    def __init__(self, game: Game, name: str, actor: Actor, make: Callable[[int], Any] | None = None) -> None:
        super().__init__(game, name)
        self.actor = actor
        self.make = make
        self.reads_events = any(callable(getattr(actor, hook, None)) for hook in (*HOOKS, "for_seat"))

    def act(self, view: View) -> str:
        return super().act(view) if self.reads_events else self.actor.act(view)

    def _new_player(self, seed: int) -> Player:
        if hasattr(self.actor, "for_seat"):
            return self.actor.for_seat()
        return self.make(derived_seed(seed, "player")) if self.make else deepcopy(self.actor)

    def _ask(self, turns: Turns, row: int) -> Any:
        view, place = turns.view(row), (int(turns.games[row]), int(turns.seats[row]))
        if not self.reads_events:
            return self.actor.act(view)
        return turns.memory.player(
            turns.table, place, view, lambda: self._new_player(int(turns.seeds[row]))
        ).act(view)

    def choose(self, turns: Turns) -> Array:
        actions = np.full(len(turns), NOBODY, np.int64)
        for row in range(len(turns)):
            try:
                answer = self._ask(turns, row)
            except RunStopped:
                raise
            except Exception as error:
                turns.failures[row] = f"raised {type(error).__name__}: {error}"
                continue
            action = turns.table.action_index.get(answer) if isinstance(answer, str) else None
            if action is None or not turns.masks[row, action]:
                turns.failures[row] = f"answered {answer!r:.80}, which is not a legal move"
            else:
                actions[row] = action
        return actions


class BatchBot(OutsiderBot):
    """Asks once for all the decisions that wait."""

    actor: Any

    def __init__(self, game: Game, name: str, actor: BatchActor) -> None:
        Bot.__init__(self, game, name)
        self.actor = actor

    def act(self, view: View) -> str:
        return Bot.act(self, view)

    def choose(self, turns: Turns) -> Array:
        try:  # It gets copies, since a watcher may read these after it.
            answer = np.asarray(self.actor.act_batch(turns.observations.copy(), turns.masks.copy()))
            if answer.shape == (len(turns),) and answer.dtype.kind in "iu":
                return answer.astype(np.int64)
            problem = f"answered {answer.dtype} of shape {answer.shape}, not {len(turns)} action numbers"
        except RunStopped:
            raise
        except Exception as error:
            problem = f"raised {type(error).__name__}: {error}"
        turns.failures.update(dict.fromkeys(range(len(turns)), problem))
        return np.full(len(turns), NOBODY, np.int64)


def imported(name: str) -> Any:
    """A "module:name". A module in the current folder is found."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(name)
    except Exception as error:
        raise InputError(f"Cannot load {name}: {type(error).__name__}: {error}") from error


def made_by(game: Game, name: str, factory: Any, seed: int | None) -> Bot:
    """The bot of a class or a function, which is called with `seed=` if it takes one."""

    def make(seed: int | None) -> Any:
        return factory(seed=seed) if "seed" in inspect.signature(factory).parameters else factory()

    try:
        actor = make(seed)
    except Exception as error:
        raise InputError(f"Cannot load the bot {name}: {type(error).__name__}: {error}") from error
    if isinstance(actor, Bot) and actor.game.name == game.name:
        return actor
    if (bot := seated(game, name, actor, make)) is None:
        raise InputError(f"{name} is not a bot: it has no act(view) or act_batch(observations, masks) method.")
    return bot
