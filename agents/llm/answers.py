"""What a model must answer, and what it did."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from commonground.agents.discussion import Floor
from commonground.agents.guide import Plan
from commonground.agents.llm.server import Reply
from commonground.agents.speech import defused, one_line
from commonground.agents.text_bot import move_named, with_plain_thoughts
from commonground.envs.core.replays import LONGEST_SPEECH

Verdict = Literal["legal", "illegal", "empty", "cut_off"]

LONGEST_NOTE = 160
ALWAYS, NEVER, ASK = HABITS = "always", "never", "ask"
_LONGEST_REASONING = 600  # Where a server enforces it, a small model cannot run on until it is cut off.
_LONGEST_READ = 20_000
_CLOSING_MARKUP = re.compile(r"(?:```|</answer>|<\|\w+\|>)$")


class Answer(NamedTuple):
    verdict: Verdict
    move: str | None = None
    reasoning: str = ""
    note: str = ""
    say: str = ""
    then: Sequence[str] = ()
    standing: Sequence[str] = ()
    suspect: int | None = None
    suspicions: Mapping[int, float] | None = None  # By seat, in percent.


@dataclass(frozen=True)
class Question:
    """It asks for a move, or with a `floor` for a remark or the seat's suspicions."""

    legal: Sequence[str] = ()
    may_speak: bool = False
    plan: Plan | None = None
    routine: Sequence[str] = ()
    floor: Floor | None = None
    suspects: Sequence[int] = ()

    @property
    def is_poll(self) -> bool:
        return self.floor is not None and self.floor.is_poll

    @property
    def names(self) -> dict[str, int]:
        return {f"player_{seat}": seat for seat in self.suspects}

    @property
    def habits(self) -> list[str]:
        return [f"{habit} {move}" for move in self.routine for habit in HABITS]

    @property
    def schema(self) -> dict[str, Any]:
        fields = {"reasoning": _text(_LONGEST_REASONING)}
        if self.is_poll:
            chance = {"type": "integer", "minimum": 0, "maximum": 100}
            return _object(fields | {"suspicions": _object(dict.fromkeys(self.names, chance))})
        fields |= {"note": _text(LONGEST_NOTE)} | ({"say": _text(LONGEST_SPEECH)} if self.may_speak else {})
        if self.floor:
            return _object(fields | {"suspect": _one_of([*self.names, "nobody"])})
        fields["move"] = _one_of(self.legal)
        if self.plan:
            fields["then"] = {"type": "array", "items": _one_of(self.plan.moves), "maxItems": self.plan.most}
        if self.routine:
            fields["standing"] = {"type": "array", "items": _one_of(self.habits), "maxItems": len(self.routine)}
        return _object(fields)

    def read(self, reply: Reply) -> Answer:
        """A JSON object that ends the answer. For a move, a last line that plainly states one will do."""
        thoughts, _, text = with_plain_thoughts(reply.text).rpartition("</think>")
        text = _CLOSING_MARKUP.sub("", text.strip()[-_LONGEST_READ:]).rstrip()
        before, found = closing_object(text)
        if "<think>" in text or (reply.cut_off and (found is None or before)):
            return Answer("cut_off", reasoning=_joined(reply.reasoning, reply.text))
        if not text:
            return Answer("empty", reasoning=_joined(reply.reasoning, thoughts))
        fields = {"reasoning": text} if found is None else found
        words = {key: value for key, value in fields.items() if isinstance(value, str)}
        answer = Answer(
            "illegal",
            reasoning=_joined(reply.reasoning, thoughts, before, words.get("reasoning", "")),
            note=one_line(words.get("note", ""), LONGEST_NOTE),
            say=one_line(words.get("say", ""), LONGEST_SPEECH * self.may_speak),
        )
        if self.is_poll:
            stated = _chances(fields.get("suspicions"), self.names)
            return answer._replace(verdict="legal", suspicions=stated) if stated else answer
        if self.floor:
            suspect = move_named(words.get("suspect", "")[:200], list(self.names))
            said = answer._replace(verdict="legal", suspect=self.names.get(suspect or ""))
            return said if "say" in words else answer
        named = next((words[key] for key in ("move", "action", "answer") if key in words), "")
        moves = [move_named(text[-2000:], list(self.legal))] if found is None else _among([named], self.legal)
        if not moves or moves[0] is None:
            return answer
        then = _among(fields.get("then"), self.plan.moves)[: self.plan.most] if self.plan else []
        standing = _among(fields.get("standing"), self.habits, skipping=True)
        return answer._replace(verdict="legal", move=moves[0], then=then, standing=standing)

    def as_told(self, answer: Answer) -> str:
        """An answer as its chat keeps it: of a known size, and with nothing that a chat template could read."""
        texts = {"reasoning": answer.reasoning[-_LONGEST_REASONING:], "note": answer.note, "say": answer.say}
        suspect = "nobody" if answer.suspect is None else f"player_{answer.suspect}"
        fields = answer._asdict() | {key: defused(text) for key, text in texts.items()} | {"suspect": suspect}
        return json.dumps({key: fields[key] for key in self.schema["properties"]}, ensure_ascii=False)


def closing_object(text: str) -> tuple[str, dict[str, Any] | None]:
    """The text before it, and its fields."""
    for opening in re.finditer(r'\{\s*"', text):
        try:
            fields = json.loads(text[opening.start() :], strict=False)
        except (ValueError, RecursionError):
            continue
        before = re.sub(r"```\w*\s*$", "", text[: opening.start()]).strip()
        return before, {key.lower(): value for key, value in fields.items()}
    return "", None


def _among(given: Any, allowed: Sequence[str], skipping: bool = False) -> list[str]:
    """Up to the first that is not allowed, since later moves may count on it."""
    found = []
    for each in (given if isinstance(given, list) else [given])[:20]:
        is_plain = isinstance(each, str) and "\n" not in each.strip()
        if named := is_plain and move_named(each[:200], list(allowed)):
            found.append(named)
        elif not skipping:
            break
    return found


def _chances(given: Any, names: Mapping[str, int]) -> dict[int, float] | None:
    stated = given if isinstance(given, dict) else {}
    chances = {seat: stated.get(name, -1) for name, seat in names.items()}
    is_sound = all(type(each) in (int, float) and 0 <= each <= 100 for each in chances.values())
    return chances if is_sound else None


def _text(longest: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": longest}


def _one_of(choices: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _joined(*parts: str) -> str:
    return one_line(" ".join(parts).replace("<think>", ""), _LONGEST_READ)
