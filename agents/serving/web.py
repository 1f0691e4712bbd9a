"""The web table's page and routes."""

import asyncio
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.guide import guide_of
from commonground.agents.loading import DEFAULT_BOT, bot_names
from commonground.agents.serving.tables import NewTable, Tables
from commonground.agents.serving.web_game import WebGame
from commonground.envs.core.game import Game
from commonground.envs.core.replays import LONGEST_DISCUSSION
from commonground.envs.registry import find_game

STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


class Move(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    action: str = Field(max_length=200)
    seen: int | None = Field(None, description="The length of the history that the move answers.")


class Words(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    words: str
    seen: int | None = None


def _opponents(tables: Tables, game: Game) -> list[dict[str, Any]]:
    """A few that differ in ways that a newcomer would notice, and any that the operator has added."""
    loaded, typed = tables.house.roster.bots[game], tables.house.roster.playing_types(game)
    described = {
        DEFAULT_BOT: ("Trained", "They learned by playing each other. The usual choice."),
        "search": ("Trained, thinking ahead", "The strongest, and the slowest."),
        **{
            name: (name.replace("_", " ").capitalize(), about)
            for name, about in guide_of(game.table()).bots.items()
        },
        "random": ("Random", "They make any legal move."),
        **{
            name: (name, "Added by whoever runs this server.") for name in loaded if name not in bot_names(game)
        },
    }
    return [
        {"name": name, "label": label, "about": about, "types": name in typed}
        for name, (label, about) in described.items()
        if name in loaded
    ]


def add_web_table(app: FastAPI, tables: Tables) -> None:
    """These routes serve our own page, and are no part of the versioned API."""
    router = APIRouter(include_in_schema=False)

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
                "opponents": _opponents(tables, game),
                "groups": guide_of(game.table()).groups,
                "skills": guide_of(game.table()).skills,
                "discussion": guide_of(game.table()).debate
                and {"usual": tables.discussion, "most": LONGEST_DISCUSSION},
                "options": game.options.model_json_schema()["properties"],
            }
            for game, bots in tables.house.roster.bots.items()
        ]

    @router.get("/static/table-of-{game}.js")
    async def drawing(game: str) -> FileResponse:
        return FileResponse(find_game(game).part("web_table") or STATIC / "plain.js")

    @router.post("/tables", status_code=201)
    async def open_table(wanted: NewTable) -> Any:
        return await tables.open(wanted)

    @router.post("/invitations/{invitation}")
    async def accept(invitation: str) -> Any:
        return await tables.accept(invitation)

    @router.get("/tables/{key}")
    async def show(key: str) -> Any:
        return await tables.ask(WebGame.show, key)

    @router.delete("/tables/{key}", status_code=204)
    async def give_up(key: str) -> None:
        await tables.give_up(key)

    @router.post("/tables/{key}/moves")
    async def move(key: str, move: Move) -> Any:
        return await tables.ask(WebGame.move, key, move.action, move.seen)

    @router.post("/tables/{key}/words")
    async def say(key: str, said: Words) -> Any:
        return await tables.ask(WebGame.say, key, said.words, said.seen)

    @router.post("/tables/{key}/guests/{seat}/link")
    async def invite_again(key: str, seat: int) -> Any:
        return await tables.ask(WebGame.invite_again, key, seat)

    @router.post("/tables/{key}/guests/{seat}/bot")
    async def seat_a_bot(key: str, seat: int) -> Any:
        return await tables.ask(WebGame.seat_a_bot, key, seat)

    @router.get("/tables/{key}/hint")
    async def hint(key: str, seen: int | None = None) -> Any:
        return await tables.ask(WebGame.hint, key, seen)

    @router.get("/tables/{key}/review")
    async def review(key: str) -> Any:
        return await asyncio.wrap_future(await tables.ask(WebGame.review, key))

    @router.get("/tables/{key}/record")
    async def record(key: str) -> JSONResponse:
        return JSONResponse(await tables.ask(WebGame.record, key))

    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
