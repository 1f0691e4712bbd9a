"""What a model is told: the rules and its goal, which never change within a game, and then what it has seen."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from commonground.agents.guide import Guide, guide_of
from commonground.agents.llm.server import Messages
from commonground.agents.memory import SeenEvent
from commonground.agents.speech import LONGEST_SPEECH, SAID, quoted
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, read_text
from commonground.envs.core.game import Table, View

OURS = Path(__file__).with_name("prompt_v1.jinja")
VERSION = "v2"  # Of all our words in a prompt: the template, and the rules, log and table that fill it.
MOST_TOKENS = 4000
LONGEST_NOTE, NOTES_KEPT = 160, 3
_FEW_MOVES = 12  # More are listed by the table's own drawing, which groups them.
_SPARE_TOKENS = 150  # For the chat's own markup, and a complaint about an answer.
# Up to seven letters, a space that joins no word, or any other byte.
_TOKEN = re.compile(rb"[A-Za-z]{1,7}| (?=[\d ])|[^ ]")


def tokens_in(text: str) -> int:
    """An estimate, within a few percent of a tokenizer that splits numbers into digits."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def may_speak(table: Table, view: View, table_talk: bool) -> bool:
    return table_talk and view["phase"] in guide_of(table).speaking_phases


class Prompt:
    """A Jinja template. A line of `---` parts the system message from the user's."""

    def __init__(self, file: PathLike | None = None) -> None:
        self._file, source = file or OURS, read_text(file or OURS).replace("\r\n", "\n")
        digest = hashlib.sha256(source.encode()).hexdigest()[:8]
        self.name = f"own ({digest}), filled as {VERSION}" if file else f"{VERSION} ({digest})"
        jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        parts = re.split(r"(?m)^--- *\n", source, maxsplit=1)
        try:
            self._parts = dict(
                zip(("system", "user")[-len(parts) :], map(jinja.from_string, parts), strict=True)
            )
        except TemplateError as error:
            raise InputError(f"{self._file} is no Jinja template: {error}") from None

    def messages(
        self, table: Table, view: View, seen: Sequence[SeenEvent], notes: Sequence[SeenEvent], table_talk: bool
    ) -> Messages:
        guide, few = guide_of(table), len(view["legal"]) <= _FEW_MOVES
        facts = {
            "title": table.game.title,
            "players": table.players,
            "rules": guide.rules(table),
            "goal": guide.goal(table, view),
            "view": view,
            "table": re.sub(
                r"(?<=\S)  +", " | ", table.game.draw_text(view | {"legal": []} if few else view, [])
            ),
            "moves": {move: guide.move(table, view, move).effect for move in view["legal"] if few},
            "notes": [f"Round {each['round']}: {quoted(each['note'])}" for each in notes[-NOTES_KEPT:]],
            "table_talk": table_talk,
            "may_speak": may_speak(table, view, table_talk),
            "longest_note": LONGEST_NOTE,
            "longest_speech": LONGEST_SPEECH,
        }
        bare = self._filled(facts, history=[], shortened=True)
        room = MOST_TOKENS - _SPARE_TOKENS - sum(tokens_in(message["content"]) for message in bare)
        told = [event for event in seen if not guide.is_routine(event)]
        kept = _fitted(guide, told, room)
        return self._filled(facts, history=[event["text"] for event in kept], shortened=len(kept) < len(told))

    def _filled(self, facts: dict[str, Any], **history: Any) -> Messages:
        try:
            return [
                {"role": role, "content": part.render(facts, **history)} for role, part in self._parts.items()
            ]
        except Exception as error:  # A template may fail in any way that Python can.
            raise InputError(f"{self._file} cannot be filled in: {error}") from None


def _fitted(guide: Guide, events: list[SeenEvent], room: int) -> list[SeenEvent]:
    """Old rounds lose their lesser events, whole so that prompts keep their start. Then the oldest go."""
    sizes = {id(event): _size(event["text"]) for event in events}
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


@lru_cache(4096)
def _size(line: str) -> int:
    return tokens_in(line) + 1
