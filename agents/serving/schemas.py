"""JSON Schemas, generated from the models that do the checking."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from commonground.envs.core.game import Game


def view_model(game: Game) -> type[BaseModel]:
    model: type[BaseModel] = game.require("view_model")
    return model


def view_schema(game: Game) -> dict[str, Any]:
    schema = view_model(game).model_json_schema()
    version = schema["properties"]["version"]["const"]
    name = f"urn:commonground:{game.name}:view:{version}"
    return {"$schema": GenerateJsonSchema.schema_dialect, "$id": name, **schema}
