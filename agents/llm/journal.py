"""Every call as a line of JSON, so that no answer is paid for twice."""

import json
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from commonground.agents.llm.server import Messages, Reply, RunStopped
from commonground.envs.core.errors import InputError, validated

JOURNAL_FILE = "calls.jsonl"


class _Entry(BaseModel):
    format: Literal["commonground-call"]
    version: Literal[1]
    key: str
    reply: Reply


class Journal:
    """Errors are written down too, but only answers are used again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.answers: dict[str, Reply] = {}
        self._lock, self._ends_torn = threading.Lock(), False
        try:
            if path.exists():
                self._read()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def _read(self) -> None:
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                self._ends_torn = not line.endswith(b"\n")
                try:
                    fields = json.loads(line)
                except ValueError:  # A kill cut it short.
                    continue
                entry = validated(_Entry, fields, f"{self.path}, line {number}")
                if not entry.reply.error:
                    self.answers.setdefault(entry.key, entry.reply)

    def add(self, key: str, model: str, messages: Messages, reply: Reply) -> None:
        entry = {"format": "commonground-call", "version": 1, "key": key, "model": model}
        line = json.dumps(entry | {"reply": asdict(reply), "messages": messages})
        with self._lock:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("a", encoding="utf-8") as file:
                    file.write("\n" * self._ends_torn + line + "\n")
            except OSError as error:
                raise RunStopped(f"Cannot write {self.path}: {error.strerror}.") from None
            self._ends_torn = False
            if not reply.error:
                self.answers[key] = reply
