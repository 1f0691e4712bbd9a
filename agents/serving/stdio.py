"""Answers views line by line."""

import json
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from commonground.agents.bot import Bot
from commonground.agents.serving.answers import MAX_QUESTION_BYTES, Notice, Question, error_document, parse_json
from commonground.agents.serving.players import Players
from commonground.envs.core.errors import InputError, validated


def answer_lines(bot: Bot, source: BinaryIO, sink: TextIO, seed: int | None, temperature: float) -> None:
    """One line out for each line in that is not blank, so that a bad line never puts a client out of step."""
    defaults: dict[str, object] = {"seed": seed, "temperature": temperature}
    validated(Question, defaults | {"view": {}}, "options")
    players = Players()
    for line in _lines(source):
        try:
            reply = _answer_line(bot, players, line, defaults)
        except InputError as error:
            reply = json.dumps(error_document(error))
        print(reply, file=sink, flush=True)


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Only the start of an overlong line is kept."""
    while line := source.readline(MAX_QUESTION_BYTES + 1):
        if line.removeprefix(b"\xef\xbb\xbf").strip():
            yield line
        while line and not line.endswith(b"\n"):
            line = source.readline(MAX_QUESTION_BYTES)


def _answer_line(bot: Bot, players: Players, line: bytes, defaults: dict[str, object]) -> str:
    if len(line) > MAX_QUESTION_BYTES:
        raise InputError(f"The line is longer than the limit of {MAX_QUESTION_BYTES:,} bytes.")
    sent = parse_json(line)
    fields = sent if isinstance(sent, dict) and "view" in sent else {"view": sent}
    if "game" in fields and fields["game"] == bot.game.name:  # So an HTTP body can be sent as it is.
        del fields["game"]
    if "bot" in fields and fields["bot"] == bot.name:
        del fields["bot"]
    if fields.get("type") in ("start", "end"):
        notice = validated(Notice, fields, "request")
        players.hear(bot, bot.game.read_view(notice.view), notice)
        return "{}"
    question = validated(Question, defaults | fields, "request")
    return players.answer(bot, bot.game.read_view(question.view), question).model_dump_json()
