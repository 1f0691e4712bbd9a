"""A game record: ruleset, options, seed and moves, from which a game replays exactly."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from commonground.envs.core.chance import MAX_SEED
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import MAX_STORED_BYTES, PathLike, read_text
from commonground.envs.core.game import Table

LONGEST_SPEECH, LONGEST_DISCUSSION = 200, 5


class Sitting(BaseModel):
    """Who plays a game at the terminal."""

    seat: int
    bots: dict[str, str]  # By role.


class Remark(BaseModel):
    """Free words, of which the rules know nothing."""

    model_config = ConfigDict(extra="forbid")

    move: int = Field(ge=0)  # How many had been made.
    round: int = Field(ge=0)
    seat: int = Field(ge=0)
    words: str = Field(max_length=LONGEST_SPEECH)
    turn: int | None = Field(None, ge=1)  # Which round of a discussion it is in. Others go with a move.
    suspect: int | None = Field(None, ge=0)


class GameRecord(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["commonground-record"]
    version: Literal[1, 2, 3]  # 2 has the sitting, and 3 what was said.
    game: str
    options: dict[str, Any]
    ruleset: dict[str, Any]  # Whole, so that a later default ruleset cannot change the game.
    seed: int = Field(ge=0, le=MAX_SEED)
    moves: list[str]
    result: dict[str, Any] | None = None
    sitting: Sitting | None = None
    discussion: int = Field(0, ge=0, le=LONGEST_DISCUSSION)  # The rounds of each.
    talk: list[Remark] = []

    def table(self) -> Table:
        from commonground.envs.registry import find_game

        game = find_game(self.game)
        ruleset = validated(game.ruleset, self.ruleset, "The record's ruleset")
        return Table(game, validated(game.options, self.options, "The record's options"), ruleset)


def write_record(
    table: Table, seed: int, moves: Sequence[int], result: dict[str, Any] | None
) -> dict[str, Any]:
    return GameRecord(
        format="commonground-record",
        version=1,
        game=table.game.name,
        options=table.options.model_dump(),
        ruleset=table.ruleset.unsized.model_dump(),
        seed=seed,
        moves=[table.action_names[move] for move in moves],
        result=result,
    ).model_dump(exclude={"sitting", "discussion", "talk"})


def read_record(source: PathLike | Mapping[str, Any]) -> GameRecord:
    if isinstance(source, Mapping):
        return validated(GameRecord, source, "The record")
    text = read_text(source, MAX_STORED_BYTES)
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not a game record: {error}.") from None
    return validated(GameRecord, stored, str(source))
