"""Restricted play: a bot that may not take some actions."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array


def forbidden_actions(table: Table, patterns: Sequence[str]) -> Array:
    """Marks the actions that match. A pattern is an action's first words, with * for any: "b* solar_farm"."""
    forbidden = np.zeros(len(table.action_names), np.bool_)
    for pattern in patterns:
        words = " ".join(pattern.lower().split())
        matches = [fnmatchcase(f"{name} ", f"{words} *") for name in table.action_names]
        if not any(matches):
            raise InputError(f"No action matches {pattern!r:.60}.{suggestion(words, table.action_names)}")
        forbidden |= matches
    return forbidden


def without(masks: Array, forbidden: Array) -> Array:
    """The masks less the forbidden actions, except in rows where nothing else is legal."""
    allowed = masks & ~forbidden
    return np.where(allowed.any(axis=1, keepdims=True), allowed, masks)


class RestrictedBot(Bot):
    """`bot` must pick from the mask that it is given, as trained and random bots do."""

    def __init__(self, bot: Bot, forbidden: Array, seed: int | None = None) -> None:
        super().__init__(bot.game, f"{bot.name} (restricted)", seed)
        self.bot = bot
        self.forbidden = forbidden

    def choose(self, turns: Turns) -> Array:
        return self.bot.choose(replace(turns, masks=without(turns.masks, self.forbidden)))
