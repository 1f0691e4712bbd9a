"""The web table's page and routes."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from commonground.agents.guide import guide_of
from commonground.agents.loading import bot_names
from commonground.agents.serving.answers import Answer
from commonground.agents.serving.tables import Move, NewTable, Tables
from commonground.envs.core.game import Game
from commonground.envs.registry import find_game

STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}


def _opponents(tables: Tables, game: Game) -> list[dict[str, str]]:
    """A few that differ in ways that a newcomer would notice, and any that the operator has added."""
    loaded = tables.roster.bots[game]
    described = {
        tables.default_bot(game): ("Trained", "They learned by playing each other. The usual choice."),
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
        {"name": name, "label": label, "about": about}
        for name, (label, about) in described.items()
        if name in loaded
    ]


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
                "opponents": _opponents(tables, game),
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

    @router.post("/invitations/{invitation}")
    async def accept(invitation: str) -> dict[str, Any]:
        return await patiently(tables.accept, invitation)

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
    async def hint(key: str, seen: int | None = None) -> Answer:
        return await patiently(tables.hint, key, seen)

    @router.get("/tables/{key}/review")
    async def review(key: str) -> dict[str, Any]:
        return await patiently(tables.review, key)

    @router.get("/tables/{key}/record")
    async def record(key: str) -> JSONResponse:
        return JSONResponse(await patiently(tables.record, key))

    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
