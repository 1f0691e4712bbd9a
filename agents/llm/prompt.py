"""What a model is told: the rules and its goal, then a chat that only grows, so servers can cache it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.meta import find_undeclared_variables
from jinja2.sandbox import SandboxedEnvironment

from commonground.agents.guide import Guide, drawn_tightly, guide_of
from commonground.agents.llm.answers import LONGEST_NOTE, Question
from commonground.agents.llm.server import Messages
from commonground.agents.memory import SeenEvent
from commonground.agents.speech import SAID, quoted
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, read_text
from commonground.envs.core.game import Table, View
from commonground.envs.core.replays import LONGEST_SPEECH

OURS = Path(__file__).with_name("prompt.jinja")
VERSION = "v3"  # Of all our words in a prompt: the template, and the rules, log and table that fill it.
LONG_PROMPT, SHORT_PROMPT = 16_000, 4000  # In tokens. The second is for a server that cannot take the first.
NOTES_KEPT = 3
_FEW_MOVES = 12  # More are listed by the table's own drawing, which groups them.
_SPARE_TOKENS = 150  # For a complaint about an answer, and the estimate's error.
_MARKUP_TOKENS = 5  # Around each message.
# Up to seven letters, a space that joins no word, or any other byte.
_TOKEN = re.compile(rb"[A-Za-z]{1,7}| (?=[\d ])|[^ ]")


@lru_cache(4096)
def tokens_in(text: str) -> int:
    """An estimate, within a few percent of a tokenizer that splits numbers into digits."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def size_of(messages: Messages) -> int:
    return sum(tokens_in(message["content"]) + _MARKUP_TOKENS for message in messages)


@dataclass(frozen=True)
class Chat:
    """One seat's messages so far, and what they have told it."""

    messages: Messages = field(default_factory=list)
    facts: Mapping[str, str] = field(default_factory=dict)
    events: int = 0
    counted: int = 0  # By the server, in tokens, when it last answered.

    def answered(self, asked: Messages, answer: str, counted: int) -> "Chat":
        return replace(self, messages=[*asked, {"role": "assistant", "content": answer}], counted=counted)


@dataclass
class Recollection:
    """All that a seat knows beside its view."""

    seen: list[SeenEvent] = field(default_factory=list)
    notes: list[SeenEvent] = field(default_factory=list)
    standing: dict[str, str] = field(default_factory=dict)  # By routine move: "always" or "never".
    chat: Chat = field(default_factory=Chat)


class Prompt:
    """A Jinja template. A line of `---` parts the system message from the user's.

    What it `uses` says what it can do. Without "opening" it is no chat, and each prompt stands alone.
    """

    def __init__(self, file: PathLike | None = None) -> None:
        self._file, source = file or OURS, read_text(file or OURS).replace("\r\n", "\n")
        digest = hashlib.sha256(source.encode()).hexdigest()[:8]
        self.name = f"own ({digest}), filled as {VERSION}" if file else f"{VERSION} ({digest})"
        try:
            self._parts, self.uses = _compiled(source)
        except TemplateError as error:
            raise InputError(f"{self._file} is no Jinja template: {error}") from None
        self.is_chat = "opening" in self.uses

    def asking(
        self, table: Table, view: View, question: Question, held: Recollection, table_talk: bool, most: int
    ) -> Chat:
        """The seat's chat with one more message. One that would pass `most` tokens starts afresh."""
        guide, chat = guide_of(table), held.chat
        values = self._values(table, view, question, held, table_talk)
        facts = values.get("facts", {})

        def fill(*roles: str, **more: Any) -> Messages:
            return [self._filled(role, values | more) for role in roles]

        if chat.messages:
            news = [event["text"] for event in held.seen[chat.events :] if not guide.is_routine(event)]
            changes = {name: fact for name, fact in facts.items() if chat.facts.get(name) != fact}
            changes |= {name: "none" for name in chat.facts if name not in facts}
            messages = chat.messages + fill("user", opening=False, shortened=False, history=news, facts=changes)
            if size_of(messages) <= most - _SPARE_TOKENS:
                return Chat(messages, facts, len(held.seen), chat.counted)
        # A new chat leaves room to grow, or the next message would start another.
        room = min(most, max(most // 3, SHORT_PROMPT)) if self.is_chat else most
        room -= _SPARE_TOKENS + size_of(fill(*self._parts, opening=True, shortened=True, history=[]))
        told = [event for event in held.seen if not guide.is_routine(event)]
        kept = [event["text"] for event in _fitted(guide, told, room)]
        messages = fill(*self._parts, opening=True, shortened=len(kept) < len(told), history=kept)
        return Chat(messages, facts, len(held.seen))

    def _values(
        self, table: Table, view: View, question: Question, held: Recollection, table_talk: bool
    ) -> dict[str, Any]:
        guide, few = guide_of(table), len(view["legal"]) <= _FEW_MOVES
        values = _of_the_box(table) | {
            "players": table.players,
            "goal": guide.goal(table, view),
            "view": view,
            "notes": [f"Round {each['round']}: {quoted(each['note'])}" for each in held.notes[-NOTES_KEPT:]],
            "table_talk": table_talk,
            "may_speak": question.may_speak,
            "longest_note": LONGEST_NOTE,
            "longest_speech": LONGEST_SPEECH,
            "keys": list(question.schema["properties"]),
            "plan": question.plan,
            "routine": guide.routine,
            "discussion": question.floor,
            "debate": guide.debate and guide.debate.before,
            "suspects": list(question.names),
            "hidden_role": table.game.roles[-1].title(),
        }
        if "table" in self.uses:
            values["table"] = drawn_tightly(table, view | {"legal": []} if few else view)
        if "moves" in self.uses:
            values["moves"] = {move: guide.move(table, view, move).effect for move in view["legal"] if few}
        if self.uses & {"facts", "matter", "choices"}:
            facts, matter, moves = guide.briefing(table, view)
            standing = ", ".join(f"{habit} {move}" for move, habit in held.standing.items())
            facts = {**facts, **({"Your standing answers": standing} if standing else {})}
            values |= {"facts": facts, "matter": matter, "choices": _grouped(moves)}
        return values

    def _filled(self, role: str, values: dict[str, Any]) -> dict[str, str]:
        try:
            return {"role": role, "content": self._parts[role].render(values)}
        except Exception as error:  # A template may fail in any way that Python can.
            raise InputError(f"{self._file} cannot be filled in: {error}") from None


@lru_cache(8)
def _compiled(source: str) -> tuple[dict[str, Template], set[str]]:
    """The messages by role, and the names that they use."""
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    parts = re.split(r"(?m)^--- *\n", source, maxsplit=1)
    templates = dict(zip(("system", "user")[-len(parts) :], map(jinja.from_string, parts), strict=True))
    return templates, {name for part in parts for name in find_undeclared_variables(jinja.parse(part))}


@lru_cache(16)
def _of_the_box(table: Table) -> dict[str, Any]:
    guide = guide_of(table)
    return {"title": table.game.title, "rules": guide.rules(table), "odds": guide.odds(table)}


def _grouped(moves: Mapping[str, str]) -> dict[str, str]:
    """Moves that do the same and differ only in their third word share a line."""
    groups: dict[tuple[str, ...], list[list[str]]] = {}
    for move, effect in moves.items():
        words = move.split()
        groups.setdefault((effect, str(len(words)), *words[:2], *words[3:]), []).append(words)
    return {
        " ".join(first) + f" (or {', '.join(words[2] for words in rest)})" * bool(rest): effect
        for (effect, *_), (first, *rest) in groups.items()
    }


def _fitted(guide: Guide, events: list[SeenEvent], room: int) -> list[SeenEvent]:
    """Old rounds lose their lesser events, whole so that prompts keep their start. Then the oldest go."""
    sizes = {id(event): tokens_in(event["text"]) + 1 for event in events}
    excess, latest = sum(sizes.values()) - room, max((event.get("round", 0) for event in events), default=0)
    for past in range(latest - 1):
        if excess <= 0:
            break
        lesser = {
            id(e)
            for e in events
            if e.get("round") == past and e.get("kind") not in (SAID, *guide.telling_events)
        }
        events = [e for e in events if id(e) not in lesser]
        excess -= sum(sizes[each] for each in lesser)
    first = 0
    while excess > 0 and first < len(events):
        first, excess = first + 1, excess - sizes[id(events[first])]
    return events[first:]
