"""The bodies of HTTP requests. A view is most of one, so it is cut out and handed to its game as text."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.serving.answers import MAX_QUESTION_BYTES, Notice, Question, parse_json
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.game import Game, Position
from commonground.envs.core.scanning import DECLINED, find_views, letters_of
from commonground.envs.registry import all_games, first_version

MAX_BATCH = 256
MAX_BATCH_BYTES = 4_000_000
_GAMES = {game.name: game for game in all_games()}
GAME_NAMES: dict[str, Any] = {"enum": list(_GAMES)}
Body = TypeVar("Body", bound=BaseModel)


class _Addressed(BaseModel):
    game: str = Field(max_length=40, json_schema_extra=GAME_NAMES)
    bot: str = Field(DEFAULT_BOT, max_length=200, description="One of those that /v1/bots lists.")


class ActRequest(_Addressed, Question):
    pass


class NoticeRequest(_Addressed, Notice):
    pass


class BatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    requests: list[ActRequest] = Field(max_length=MAX_BATCH)


class Asked(NamedTuple):
    """Without a `position`, the view is still in the request, and has yet to be read."""

    request: ActRequest
    position: Position | None


def game_named(name: str) -> Game:
    try:
        return _GAMES.get(name) or first_version(name)  # A view picks its own version.
    except InputError as error:
        raise InputError(f"game: {error}") from None


def read_request(content: bytes) -> Asked:
    return _read(content, ActRequest, 1, lambda body: [body])[0]


def read_batch(content: bytes) -> list[Asked]:
    return _read(content, BatchRequest, 3, lambda body: body.requests)


def _read(
    content: bytes, model: type[Body], depth: int, requests_in: Callable[[Body], Sequence[ActRequest]]
) -> list[Asked]:
    """`depth` counts the brackets around a key "view". A body with any fault is parsed whole, to name it."""
    try:
        rest, views = _cut(content, depth)
        requests = requests_in(model.model_validate_json(rest))
        # Each request has a view, so if the counts agree it has its own.
        return [_with_view(*each) for each in zip(requests, views, strict=True)]
    except ValueError:
        return [Asked(each, None) for each in requests_in(validated(model, parse_json(content), "request"))]


def _cut(content: bytes, depth: int) -> tuple[bytes, list[bytes]]:
    """The body with each view left empty, and the views."""
    spans = np.empty((MAX_BATCH, 2), np.int64)
    if (count := find_views(letters_of(content), depth, spans)) == DECLINED:
        raise ValueError
    cuts = [0, *spans[:count].ravel().tolist(), len(content)]
    pieces = [content[start:end] for start, end in pairwise(cuts)]
    rest = b"{}".join(pieces[::2])
    if b"NaN" in rest or b"Infinity" in rest:  # Which pydantic would take.
        raise ValueError
    return rest, pieces[1::2]


def _with_view(request: ActRequest, view: bytes) -> Asked:
    position = game_named(request.game).read_json(view) if len(view) <= MAX_QUESTION_BYTES else None
    if position is None:
        request.view = parse_json(view)
    return Asked(request, position)
