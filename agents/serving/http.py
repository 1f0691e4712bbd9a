"""The HTTP API. It keeps no state, except for the players that requests name."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema
from pydantic_core import to_json
from starlette.exceptions import HTTPException as StarletteException
from starlette.routing import request_response

from commonground import __version__
from commonground.agents.bot import Bot
from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.serving.answers import (
    MAX_QUESTION_BYTES,
    Answer,
    BotFailure,
    check_can_answer,
    error_document,
    parse_json,
)
from commonground.agents.serving.bodies import (
    GAME_NAMES,
    MAX_BATCH_BYTES,
    ActRequest,
    Asked,
    BatchRequest,
    NoticeRequest,
    game_named,
    read_batch,
    read_request,
)
from commonground.agents.serving.players import Players
from commonground.agents.serving.roster import Reply, Roster, opening_view
from commonground.agents.serving.schemas import view_model, view_schema
from commonground.agents.serving.workers import Forward
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.game import Position
from commonground.envs.registry import all_games, find_game

_SCHEMAS = "#/components/schemas/"


class BatchAnswer(BaseModel):
    answers: list[Answer] = Field(description="In the order of the requests.")


class BotList(BaseModel):
    bots: dict[str, list[str]] = Field(description="By game.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Refusal(BaseModel):
    error: str = Field(description="What is wrong, starting with the field where there is one.")


_BAD: dict[int | str, dict[str, Any]] = {422: {"model": Refusal, "description": "The request cannot be used."}}
_ACTING: dict[int | str, dict[str, Any]] = _BAD | {
    413: {"description": "The body is over the limit.", "content": {"text/plain": {}, "application/json": {}}},
    502: {"model": Refusal, "description": "A bot that the operator supplied failed."},
}


class _BareRoute(APIRoute):
    """For an endpoint that takes the request and returns a response: no arguments need solving."""

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


def create_app(roster: Roster, origins: Sequence[str] = (), forward: Forward | None = None) -> FastAPI:
    """`origins` are the other sites whose pages may call it. `forward` takes all that needs state."""
    app = FastAPIOffline(
        title="commonground",
        version=__version__,
        summary="Send one seat's view, and get a bot's move.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # Or the page would send our address to swagger.io.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_QUESTION_BYTES,
    )

    players = Players()

    def reply(bot: Bot, position: Position, asked: ActRequest) -> asyncio.Future[Reply]:
        if asked.player is None:
            return roster.answer(bot, position, asked.seed, asked.temperature)
        return roster.patiently(bot, players.answer, bot, position, asked)

    def read(asked: Asked) -> tuple[Bot, Position, ActRequest]:
        game = game_named(asked.request.game)
        bot, position = (
            roster.find(game, asked.request.bot),
            asked.position or game.read_view(asked.request.view),
        )
        check_can_answer(bot, position)
        return bot, position, asked.request

    def needs_state(bot: Bot, position: Position, asked: ActRequest) -> bool:
        return asked.player is not None or not roster.can_be_copied(bot)

    # These two read their own bodies, so that they refuse in stdio's words, whatever the Content-Type.
    async def act(request: Request) -> Response:
        """A bot's move for the seat whose view this is."""
        question = read(read_request(await request.body()))
        if forward and needs_state(*question):
            return await forward(request)
        return _json(await reply(*question))

    app.router.add_api_route(
        "/v1/act",
        act,
        methods=["POST"],
        response_model=Answer,
        responses=_ACTING,
        route_class_override=_BareRoute,
    )

    @app.post("/v1/act/batch", response_model=BatchAnswer, responses=_ACTING, max_body_size=MAX_BATCH_BYTES)
    async def act_in_batch(request: Request) -> Response:
        """Answers to many requests. One that cannot be used is named, and refuses them all."""
        questions = []
        for index, asked in enumerate(read_batch(await request.body())):
            try:
                questions.append(read(asked))
            except InputError as error:
                raise InputError(f"requests.{index}: {error}") from None
            if asked.position is None:
                await asyncio.sleep(0)  # That was slow, and lone requests need not wait for the whole batch.
        if forward and any(needs_state(*each) for each in questions):
            return await forward(request)
        replies = [reply(*each) for each in questions]
        try:
            return _json({"answers": [await each for each in replies]})
        finally:
            for each in replies:
                each.cancel()

    @app.post("/v1/notify", response_model=dict[str, Any], responses=_ACTING)
    async def notify(request: Request) -> Response:
        """Tell a bot with memory that a player's game starts or ends."""
        if forward:
            return await forward(request)
        notice = validated(NoticeRequest, parse_json(await request.body()), "request")
        game = game_named(notice.game)
        bot = roster.find(game, notice.bot)
        await roster.patiently(bot, players.hear, bot, game.read_view(notice.view), notice)
        return JSONResponse({})

    @app.get("/v1/bots")
    async def bots() -> BotList:
        """The bots that requests may name."""
        return BotList(bots={game.name: list(loaded) for game, loaded in roster.bots.items()})

    @app.get("/v1/schemas/{game}", responses=_BAD | {404: {"model": Refusal}})
    async def schema(
        game: Annotated[str, Path(json_schema_extra=GAME_NAMES, examples=GAME_NAMES["enum"])],
    ) -> dict[str, Any]:
        """The JSON Schema of a game's view."""
        try:
            return view_schema(find_game(game))
        except InputError as error:
            raise HTTPException(404, str(error)) from None

    @app.get("/health", include_in_schema=False)
    @app.get("/v1/health")
    async def health() -> Health:
        """Answers once every bot is loaded."""
        return Health(status="ok", version=__version__)

    if forward:
        app.mount("/", request_response(forward))
    for kind in (InputError, RequestValidationError, StarletteException):
        app.add_exception_handler(kind, _refuse)
    if origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    generated = app.openapi
    app.openapi = cache(lambda: _with_bodies(generated()))  # type: ignore[method-assign]
    return app


def _json(document: object) -> Response:
    return Response(to_json(document), media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, StarletteException):
        return JSONResponse(error_document(error.detail), error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return JSONResponse(error_document(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."), 422)
    return JSONResponse(error_document(error), 502 if isinstance(error, BotFailure) else 422)


def _with_bodies(document: dict[str, Any]) -> dict[str, Any]:
    """Describes the bodies that the routes read for themselves, with examples that can be sent as they are."""
    views = [view_model(game) for game in all_games() if game.parts.view_model]
    models: list[type[BaseModel]] = [ActRequest, BatchRequest, NoticeRequest, *views]
    references, definitions = models_json_schema(
        [(model, "validation") for model in models],
        ref_template=_SCHEMAS + "{model}",
    )
    schemas = document["components"]["schemas"]
    schemas |= definitions["$defs"]
    schemas["ActRequest"]["properties"]["view"]["anyOf"] = [references[view, "validation"] for view in views]
    asks = {
        game.name: {"game": game.name, "bot": DEFAULT_BOT, "view": opening_view(game)} for game in all_games()
    }
    bodies: dict[str, tuple[str, dict[str, Any]]] = {
        "/v1/act": ("ActRequest", asks),
        "/v1/act/batch": ("BatchRequest", {"both games": {"requests": list(asks.values())}}),
        "/v1/notify": (
            "NoticeRequest",
            {name: {**ask, "type": "start", "player": "a"} for name, ask in asks.items()},
        ),
    }
    for path, (model, examples) in bodies.items():
        content = {
            "schema": {"$ref": _SCHEMAS + model},
            "examples": {name: {"value": example} for name, example in examples.items()},
        }
        document["paths"][path]["post"]["requestBody"] = {
            "required": True,
            "content": {"application/json": content},
        }
    return document
