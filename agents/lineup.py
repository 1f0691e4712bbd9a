"""Who sits where."""

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names, load_bot
from commonground.envs.core.chance import scrambled
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game


class Lineup:
    """Bots by role: `Lineup("common-ground", "champion", baron="sleeper")`.

    A list shares out a role's seats in order, from a random one of them, and its last bot takes the
    rest: `citizen=[mine, "champion"]` seats `mine` once among champions.

    Args:
        game: Its name.
        bots: The bot of every role that is not named.
        **by_role: A bot, or a list of them, for a role.
    """

    changes_the_deal = False  # If so, a game's seed does not replay it.

    def __init__(
        self,
        game: str | Game,
        bots: BotSource = DEFAULT_BOT,
        **by_role: BotSource | Sequence[BotSource] | None,
    ) -> None:
        self.game = find_game(game)
        for role, chosen in by_role.items():
            if role not in self.game.roles and chosen is not None:
                raise InputError(f"{self.game.name} has no {role}; its roles are {', '.join(self.game.roles)}.")
        self.sources: list[BotSource] = []
        self._first_of_role = []
        for role in self.game.roles:
            chosen = by_role.get(role) or bots
            self._first_of_role.append(len(self.sources))
            self.sources += list(chosen) if isinstance(chosen, list | tuple) else [chosen]  # type: ignore[list-item]

    def __getstate__(self) -> dict[str, Any]:
        """Bot files travel as weights, since a worker on another machine may not have the path."""
        paths = {source for source in self.sources if isinstance(source, str | os.PathLike)}
        loaded = {path: load_bot(self.game, path, 0) for path in paths if _is_bot_path(self.game, path)}
        sources = [
            loaded.get(each, each) if isinstance(each, str | os.PathLike) else each for each in self.sources
        ]
        return {**self.__dict__, "sources": sources}

    def index(self, role: str, place: int = 0) -> int:
        """What `Played.seating` holds where that bot of the role's list sat.

        Args:
            role: Its name.
            place: In the role's list.
        """
        return self._first_of_role[self.game.roles.index(role)] + place

    def by_role(self, things: Sequence[Any]) -> dict[str, list[Any]]:
        """Split by role.

        Args:
            things: One for each of `sources`, such as what `load` gives.
        """
        ends = pairwise([*self._first_of_role, len(things)])
        return {role: list(things[first:end]) for role, (first, end) in zip(self.game.roles, ends, strict=True)}

    def with_guest(self, role: str, bot: BotSource) -> "Lineup":
        """The same, with another bot in one seat.

        Args:
            role: That seat's.
            bot: The guest.
        """
        own: dict[str, Any] = self.by_role(self.sources)
        return Lineup(self.game, **{**own, role: [bot, *own[role]]})

    def load(self, seed: int | None = None) -> list[Bot]:
        """A bot for each source; a source that is named twice is loaded once.

        Args:
            seed: For the bots' own choices.
        """
        keys = [source if isinstance(source, str) else id(source) for source in self.sources]
        loaded = {
            key: load_bot(self.game, source, seed)
            for key, source in dict(zip(keys, self.sources, strict=True)).items()
        }
        return [loaded[key] for key in keys]

    def deal(self, table: Table, seeds: Array) -> tuple[Games, Array]:
        """New games, and their `seating`.

        Args:
            table: The game with its options and ruleset.
            seeds: One for each game.
        """
        games = Games.dealt(table, seeds)
        return games, self.seating(games.roles, seeds)

    def seating(self, roles: Array, seeds: Array) -> Array:
        """[game, seat]: an index into `sources`, or NOBODY at an empty seat.

        Args:
            roles: [game, seat], as dealt.
            seeds: The games' own.
        """
        seating = np.full(roles.shape, NOBODY)
        ends = [*self._first_of_role[1:], len(self.sources)]
        for role, (first, end) in enumerate(zip(self._first_of_role, ends, strict=True)):
            holds = roles == role
            seating[holds] = np.minimum(first + shuffled_places(holds, seeds), end - 1)[holds]
        return seating


def _is_bot_path(game: Game, source: PathLike) -> bool:
    paths = os.fspath(source), os.fspath(source).rpartition("#")[0]
    return source not in bot_names(game) and any(map(os.path.exists, paths))


def shuffled_places(holds: Array, seeds: Array) -> Array:
    """Numbers each game's marked seats 0, 1, ... clockwise from a random one of them."""
    start = (scrambled(seeds, "seating") >> np.uint64(32)).astype(np.int64)
    places: Array = (holds.cumsum(axis=1) + start[:, None]) % np.maximum(holds.sum(axis=1, keepdims=True), 1)
    return places
