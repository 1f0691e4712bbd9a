"""The games that the web table holds: whose key opens which, and which of them are in memory."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.bot import Bot, with_inner_bots
from commonground.agents.guide import guide_of
from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.neural import NeuralBot
from commonground.agents.serving.roster import Roster, plays_types
from commonground.agents.serving.session import Session
from commonground.agents.serving.stored import Stored, stored_in
from commonground.agents.serving.web_game import NO_GAME, NO_INVITATION, House, WebGame, hashed, new_key
from commonground.envs.core.chance import MAX_SEED
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.game import Game, Table
from commonground.envs.core.replays import LONGEST_DISCUSSION
from commonground.envs.core.ruleset import Ruleset
from commonground.envs.registry import first_version


class NewTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    game: str = Field(max_length=40)
    options: dict[str, Any] = Field({}, max_length=20)
    bot: str = Field(DEFAULT_BOT, max_length=200)
    skill: str | None = Field(None, max_length=40, description="Of every bot. Default: as the group deals.")
    seat: int = 0
    people: int = Field(1, ge=1, description="They sit clockwise from `seat`.")
    role: str | None = None
    discussion: int | None = Field(
        None, ge=0, le=LONGEST_DISCUSSION, description="Rounds. Default: the server's."
    )
    seed: int | None = Field(None, ge=0, le=MAX_SEED)


def _check_types(table: Table, bot: Bot, wanted: NewTable) -> None:
    """A network that is told no type would play as an expert, whatever the lobby promised."""
    skills = guide_of(table).skills
    if wanted.skill not in (None, *skills):
        raise InputError(f"skill: it is {' or '.join(['null', *skills])}, not {wanted.skill!r}.")
    untyped = any(isinstance(each, NeuralBot) and not plays_types(each) for each in with_inner_bots(bot))
    has_group = first_version(table.game).cannot_seat(table.options)
    if (wanted.skill and not plays_types(bot)) or (has_group and untyped):
        raise InputError(
            f"bot: '{wanted.bot}' has one way of playing, so it cannot take on a group or a skill."
        )


class Tables:
    """Each person holds a key that cannot be guessed. With `in_play`, a game is kept until it is over or given
    up, and outlasts the server. Use it from the event loop.
    """

    def __init__(
        self,
        roster: Roster,
        records: Path | None,
        rulesets: Mapping[Game, Ruleset],
        limit: int,
        idle_seconds: float,
        clock: Callable[[], float] = time.time,
        in_play: Path | None = None,
        discussion: int = 0,
    ) -> None:
        self.house = House(roster, records)
        self.rulesets = rulesets
        self.limit = limit
        self.idle_seconds = idle_seconds
        self.clock = clock
        self.in_play = in_play
        self.discussion = discussion
        self._games: list[WebGame] = []
        for file, stored in stored_in(in_play).items() if in_play else ():
            # The time that the server was down is not the players' idleness.
            stored.record, stored.touched = {}, clock()
            self._games.append(WebGame(self.house, stored, file))

    async def open(self, wanted: NewTable) -> Any:
        game = first_version(wanted.game)  # The ruleset picks the version.
        options = validated(game.options, wanted.options, "options")
        table = Table(game, options, game.ruleset.load(self.rulesets.get(game)))
        if wanted.people > table.players:
            raise InputError(
                f"people: the table has {table.players} seats, so {wanted.people} cannot sit at it."
            )
        bot = self.house.roster.find(game, wanted.bot)
        _check_types(table, bot, wanted)
        usual = self.discussion if guide_of(table).debate else 0
        rounds = usual if wanted.discussion is None else wanted.discussion
        session = Session.dealt(table, wanted.seat, bot, None, wanted.seed, wanted.role, rounds)
        self._make_room()
        guests = [(wanted.seat + place) % table.players for place in range(1, wanted.people)]
        stored = Stored(
            record=session.record(),
            bot=wanted.bot,
            skill=wanted.skill,
            host=wanted.seat,
            seats={hashed(key := new_key()): wanted.seat},
            invitations={new_key(): seat for seat in guests},
            seeded=wanted.seed is not None or wanted.role is not None,
            touched=self.clock(),
        )
        file = self.in_play and self.in_play / f"{secrets.token_hex(8)}.json"
        self._games.append(dealt := WebGame(self.house, stored, file))
        try:
            return await self._run(dealt, WebGame.show, key)
        except InputError:  # A bot failed, so nobody gets the key.
            self._delete(dealt)
            raise

    async def ask(self, method: Callable[..., Any], key: str, *arguments: Any) -> Any:
        """Calls a method of the game that the key is for."""
        if (game := self._holding(key)) is None:
            raise HTTPException(404, NO_GAME)
        return await self._run(game, method, key, *arguments)

    async def accept(self, invitation: str) -> Any:
        self._expire()
        for game in self._games:
            if invitation in game.stored.invitations:
                return await self._run(game, WebGame.accept, invitation)
        raise HTTPException(404, NO_INVITATION)

    async def give_up(self, key: str) -> None:
        if (game := self._holding(key)) is not None:
            await self._run(game, WebGame.give_up, key)
            if not game.stored.seats and game in self._games:
                self._delete(game)

    async def _run(self, game: WebGame, method: Callable[..., Any], *arguments: Any) -> Any:
        """A stored game is never refused: if memory is full, the one that was touched longest ago leaves it."""
        if not game.awake and len(awake := self._awake()) >= self.limit:
            for other in [each for each in awake if each.on_disk and not each.busy][:1]:
                other.rest()
        game.stored.touched = self.clock()
        return await asyncio.wrap_future(game.submit(method, game, *arguments))

    def _holding(self, key: str) -> WebGame | None:
        self._expire()
        held = hashed(key)
        return next((g for g in self._games if held in g.stored.seats or held in g.stored.dismissed), None)

    def _awake(self) -> list[WebGame]:
        """The one that was touched longest ago comes first."""
        return sorted((game for game in self._games if game.awake), key=lambda game: game.stored.touched)

    def _expire(self) -> None:
        """A game that could not be written stays in memory, as that is its only copy."""
        long_ago = self.clock() - self.idle_seconds
        for game in [each for each in self._games if each.stored.touched <= long_ago and not each.busy]:
            if game.stored.saved or game.file is None:
                self._delete(game)
            elif game.on_disk:
                game.rest()

    def _make_room(self) -> None:
        """A finished game gives way to a new one; a game in play never does."""
        self._expire()
        if len(awake := self._awake()) >= self.limit:
            if not (finished := [game for game in awake if game.stored.saved and not game.busy]):
                raise HTTPException(429, f"All {self.limit} tables are in use. Try again later.")
            self._delete(finished[0])

    def _delete(self, game: WebGame) -> None:
        self._games.remove(game)
        if game.file is not None:
            game.file.unlink(missing_ok=True)
