"""What a model must answer, and what it did."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from commonground.agents.llm.prompt import LONGEST_NOTE
from commonground.agents.llm.server import Reply
from commonground.agents.speech import LONGEST_SPEECH, one_line
from commonground.agents.text_bot import move_named, with_plain_thoughts

Verdict = Literal["legal", "illegal", "empty", "cut_off"]

_LONGEST_REASONING = 600  # Where a server enforces it, a small model cannot run on until it is cut off.
_LONGEST_READ = 20_000
_CLOSING_MARKUP = re.compile(r"(?:```|</answer>|<\|\w+\|>)$")


class Answer(NamedTuple):
    verdict: Verdict
    move: str | None = None
    reasoning: str = ""
    note: str = ""
    say: str = ""


def answer_schema(legal: Sequence[str], may_speak: bool) -> dict[str, Any]:
    lengths = {"reasoning": _LONGEST_REASONING, "note": LONGEST_NOTE} | (
        {"say": LONGEST_SPEECH} if may_speak else {}
    )
    fields: dict[str, Any] = {name: {"type": "string", "maxLength": most} for name, most in lengths.items()}
    fields["move"] = {"type": "string", "enum": list(legal)}
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def read_answer(reply: Reply, legal: list[str]) -> Answer:
    """A JSON object that ends the answer, or else a last line that plainly states a move."""
    thoughts, _, text = with_plain_thoughts(reply.text).rpartition("</think>")
    text = _CLOSING_MARKUP.sub("", text.strip()[-_LONGEST_READ:]).rstrip()
    before, fields = _closing_object(text)
    if "<think>" in text or (reply.cut_off and (fields is None or before)):
        return Answer("cut_off", reasoning=_joined(reply.reasoning, reply.text))
    if not text:
        return Answer("empty", reasoning=_joined(reply.reasoning, thoughts))
    if fields is None:
        move, fields = move_named(text[-2000:], legal), {"reasoning": text}
    else:
        named = next((fields[key] for key in ("move", "action", "answer") if key in fields), "")
        move = None if "\n" in named.strip() else move_named(named[:200], legal)
    return Answer(
        "illegal" if move is None else "legal",
        move,
        _joined(reply.reasoning, thoughts, before, fields.get("reasoning", "")),
        one_line(fields.get("note", ""), LONGEST_NOTE),
        one_line(fields.get("say", ""), LONGEST_SPEECH),
    )


def _closing_object(text: str) -> tuple[str, dict[str, str] | None]:
    """The text before it, and its string fields."""
    for opening in re.finditer(r'\{\s*"', text):
        try:
            fields = json.loads(text[opening.start() :], strict=False)
        except (ValueError, RecursionError):
            continue
        strings = {key.lower(): value for key, value in fields.items() if isinstance(value, str)}
        return re.sub(r"```\w*\s*$", "", text[: opening.start()]).strip(), strings
    return "", None


def _joined(*parts: str) -> str:
    return one_line(" ".join(parts).replace("<think>", ""), _LONGEST_READ)
