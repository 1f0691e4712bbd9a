"""The web table: its page, and the games that it holds. Until a game ends, only its own seat's view leaves."""

import logging
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.serving.answers import Answer
from commonground.agents.serving.roster import Roster
from commonground.agents.serving.session import Session, record_path
from commonground.envs.core.chance import MAX_SEED
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import Ruleset
from commonground.envs.registry import find_game

STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


class NewTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    game: str = Field(max_length=40)
    options: dict[str, Any] = Field({}, max_length=20)
    bot: str = Field(DEFAULT_BOT, max_length=200)
    seat: int = 0
    role: str | None = None
    seed: int | None = Field(None, ge=0, le=MAX_SEED)


class Move(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    action: str = Field(max_length=200)
    seen: int | None = Field(None, description="The length of the history that the move answers.")


@dataclass
class _Held:
    session: Session
    bot: str
    touched: float
    saved: bool = False


class Tables:
    """Games in play, each known only by a key that cannot be guessed. Use it from one thread."""

    def __init__(
        self,
        roster: Roster,
        records: Path | None,
        rulesets: Mapping[Game, Ruleset],
        limit: int,
        idle_seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.roster = roster
        self.records = records
        self.rulesets = rulesets
        self.limit = limit
        self.idle_seconds = idle_seconds
        self.clock = clock
        self._held: dict[str, _Held] = {}

    def open(self, wanted: NewTable) -> dict[str, Any]:
        game = find_game(wanted.game)
        options = validated(game.options, wanted.options, "options")
        table = Table(game, options, game.ruleset.load(self.rulesets.get(game)))
        bot = self.roster.find(game, wanted.bot)
        adviser = self.roster.bots[game].get(DEFAULT_BOT)
        self._make_room()
        session = Session.dealt(table, wanted.seat, bot, adviser, wanted.seed, wanted.role)
        session.let_the_bots_play()
        key = secrets.token_urlsafe(16)
        self._held[key] = _Held(session, wanted.bot, self.clock())
        return self.show(key)

    def show(self, key: str) -> dict[str, Any]:
        held = self._find(key)
        session, game = held.session, held.session.env.table.game
        session.let_the_bots_play()
        if session.over and not held.saved:
            held.saved = self._save(session)
        return {
            "id": key,
            "bot": held.bot,
            "view": session.view(),
            "board": None if game.parts.web_table else game.draw_text(session.view(), []),
            "observed": session.observed(),
            "history": session.history(),
            "ruleset": session.env.table.ruleset.model_dump(),
            "suspicions": session.suspicions() if session.over else None,
        }

    def move(self, key: str, move: Move) -> dict[str, Any]:
        session = self._find(key).session
        if move.seen not in (None, len(session.history())):
            raise HTTPException(409, "The game has moved on since that move was chosen.")
        session.play(move.action)
        return self.show(key)

    def hint(self, key: str) -> Answer:
        return self._find(key).session.hint()

    def record(self, key: str) -> dict[str, Any]:
        session = self._find(key).session
        if not session.over:
            raise HTTPException(409, "A record gives away every secret, so it waits for the end of the game.")
        return session.env.record()

    def close(self, key: str) -> None:
        self._held.pop(key, None)

    def _find(self, key: str) -> _Held:
        self._expire()
        if key not in self._held:
            raise HTTPException(404, "There is no such game. It may have expired.")
        self._held[key].touched = self.clock()
        return self._held[key]

    def _expire(self) -> None:
        oldest = self.clock() - self.idle_seconds
        self._held = {key: held for key, held in self._held.items() if held.touched > oldest}

    def _make_room(self) -> None:
        """A finished game gives way to a new one; a game in play never does."""
        self._expire()
        if len(self._held) >= self.limit:
            finished = [key for key, held in self._held.items() if held.session.over]
            if not finished:
                raise HTTPException(429, f"All {self.limit} tables are in use. Try again later.")
            self.close(min(finished, key=lambda key: self._held[key].touched))

    def _save(self, session: Session) -> bool:
        try:
            if self.records is not None:
                session.env.save(record_path(self.records, session.env.table))
        except InputError as error:  # The player still gets their ending, and can download the record.
            logging.getLogger(__name__).warning("%s", error)
            return False
        return True


def add_web_table(app: FastAPI, tables: Tables) -> None:
    """These routes serve our own page, and are no part of the versioned API."""
    router, patiently = APIRouter(include_in_schema=False), tables.roster.patiently

    @router.get("/")
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html", headers=_PAGE_HEADERS)

    @router.get("/lobby")
    async def lobby() -> list[dict[str, Any]]:
        return [
            {
                "game": game.name,
                "title": game.title,
                "roles": game.roles,
                "bots": list(bots),
                "options": game.options.model_json_schema()["properties"],
            }
            for game, bots in tables.roster.bots.items()
        ]

    @router.get("/static/table-of-{game}.js")
    async def drawing(game: str) -> FileResponse:
        return FileResponse(find_game(game).part("web_table") or STATIC / "plain.js")

    @router.post("/tables", status_code=201)
    async def open_table(wanted: NewTable) -> dict[str, Any]:
        return await patiently(tables.open, wanted)

    @router.get("/tables/{key}")
    async def show(key: str) -> dict[str, Any]:
        return await patiently(tables.show, key)

    @router.delete("/tables/{key}", status_code=204)
    async def close(key: str) -> None:
        await patiently(tables.close, key)

    @router.post("/tables/{key}/moves")
    async def move(key: str, move: Move) -> dict[str, Any]:
        return await patiently(tables.move, key, move)

    @router.get("/tables/{key}/hint")
    async def hint(key: str) -> Answer:
        return await patiently(tables.hint, key)

    @router.get("/tables/{key}/record")
    async def record(key: str) -> JSONResponse:
        return JSONResponse(await patiently(tables.record, key))

    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
