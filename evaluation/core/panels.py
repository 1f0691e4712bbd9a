"""A panel: bots from independent training runs, over which a figure's interval is taken."""

import hashlib
import os
from collections.abc import Sequence

import numpy as np

from commonground.agents.bot import Bot, ByRole
from commonground.agents.loading import DEFAULT_BOT, BotSource, panel_names
from commonground.agents.neural import NeuralBot
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.agents.search import SearchBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.states import Games

PANEL = "panel"  # The game's own.
MAX_MEMBERS = 64

Bots = BotSource | Sequence[BotSource]


def split_names(text: str) -> list[str]:
    """At its commas, unless it is a program's command line or a path, which may hold commas of their own."""
    whole = text.startswith("exec") or os.path.exists(text)  # noqa: PTH110 (Path raises for an overlong name)
    return [text] if whole else [name.strip() for name in text.split(",") if name.strip()] or [text]


def members_of(game: Game, bots: Bots) -> list[BotSource]:
    """From "panel", one bot, a list of bots or their names with commas between."""
    given = split_names(bots) if isinstance(bots, str) else list(bots) if isinstance(bots, Sequence) else [bots]
    members: list[BotSource] = []
    for bot in given:
        members += (panel_names(game) or [DEFAULT_BOT]) if plain_name(bot) == PANEL else [bot]
    if not 1 <= len(members) <= MAX_MEMBERS:
        raise InputError(f"A panel has 1 to {MAX_MEMBERS} bots, not {len(members)}.")
    if twice := [bot for bot in members if members.count(bot) > 1]:
        raise InputError(f"A panel names each bot once, and {twice[0]!r:.60} is there twice.")
    return members


def label_of(table: Table, names: Sequence[str]) -> str:
    return PANEL if list(names) == panel_names(table.game) else ", ".join(names)


def dealt_roles(table: Table, wanted: Sequence[str] | None = None) -> list[str]:
    indices = np.unique(Games.dealt(table, np.arange(256, dtype=np.uint64)).roles)
    dealt = [role for index, role in enumerate(table.game.roles) if index in indices]
    for role in wanted or ():
        if plain_name(role) not in dealt:
            raise InputError(
                f"With these options the roles are {', '.join(dealt)}, so there is no {role!r:.40}."
            )
    return [role for role in dealt if not wanted or role in map(plain_name, wanted)]


def shared_out(games: int, parts: int) -> list[int]:
    return [len(range(part, games, parts)) for part in range(parts)]


def policy_of(bot: Bot, role: str) -> NeuralBot | None:
    """The trained policy with which a bot plays a role, if it has one."""
    bot = bot.bots[bot.game.roles.index(role)] if isinstance(bot, ByRole) else bot
    bot = bot.policy if isinstance(bot, SearchBot) else bot
    return bot if isinstance(bot, NeuralBot) else None


def policies_in(bot: BotSource) -> list[NeuralBot]:
    if isinstance(bot, ByRole):
        return [policy for each in bot.bots for policy in policies_in(each)]
    return [bot.policy] if isinstance(bot, SearchBot) else [bot] if isinstance(bot, NeuralBot) else []


def weights_hash(bots: Sequence[BotSource], digits: int = 12) -> str | None:
    """Of the trained bots among these; None if there is none."""
    networks = [policy.network.weights for bot in bots for policy in policies_in(bot)]
    weights = b"".join(network[name].tobytes() for network in networks for name in sorted(network))
    return hashlib.sha256(weights).hexdigest()[:digits] if weights else None


def is_repeatable(bot: Bot) -> bool:
    """Its name and weights say how it plays, so the cache may keep its games. A user's code might be edited."""
    if isinstance(bot, ByRole):
        return all(map(is_repeatable, bot.bots))
    return isinstance(bot, RandomBot | ScriptedBot) or (isinstance(bot, NeuralBot) and bot.info is not None)
