"""Every call as a line of JSON, so that no answer is paid for twice."""

import json
import threading
import warnings
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from commonground.agents.llm.server import Messages, Reply
from commonground.agents.patience import RunStopped
from commonground.envs.core.errors import InputError, validated

JOURNAL_FILE = "calls.jsonl"
_PRIVATE = 0o600


class _Entry(BaseModel):
    format: Literal["commonground-call"]
    version: Literal[1, 2, 3]  # Of a chat, 3 has only the messages that are new.
    key: str
    model: str
    server: str | None = None  # Version 1 has none.
    reply: Reply

    @property
    def is_answer(self) -> bool:
        """Version 1 kept a broken-off reply as an empty answer, and a list of parts as Python prints one."""
        spoilt = not (self.reply.text or self.reply.cut_off) or self.reply.text.startswith("[{'")
        return not self.reply.error and not (self.version == 1 and spoilt)


class Journal:
    """Errors are written down too, but only answers are used again, and only for the server that gave them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.answers: dict[tuple[str | None, str], Reply] = {}  # By server and key.
        self.servers: dict[str, list[str]] = {}  # By model. Its answers of version 1 count as the first's.
        self._lock, self._ends_torn = threading.RLock(), False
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
                self._keep(validated(_Entry, fields, f"{self.path}, line {number}"))

    def _keep(self, entry: _Entry) -> None:
        if entry.is_answer:
            self.answers.setdefault((entry.server, entry.key), entry.reply)
            if entry.server is not None and entry.server not in self.servers.get(entry.model, ()):
                self.servers.setdefault(entry.model, []).append(entry.server)

    def find(self, key: str, model: str, server: str, messages: Messages) -> Reply | None:
        with self._lock:
            if (server, key) in self.answers or self.servers.get(model, [server])[0] != server:
                return self.answers.get((server, key))
            if (reply := self.answers.get((None, key))) is not None and model not in self.servers:
                warnings.warn(
                    f"{self.path} names no server for {model}, so its answers now count as those of {server}.",
                    stacklevel=2,
                )
                self.add(key, model, server, messages, reply)
            return reply

    def add(self, key: str, model: str, server: str, messages: Messages, reply: Reply) -> None:
        entry = _Entry(format="commonground-call", version=3, key=key, model=model, server=server, reply=reply)
        earlier = len(messages) - 2 if len(messages) > 2 else 0  # Whole chats would grow as a game's square.
        line = json.dumps(
            dict(entry) | {"reply": asdict(reply), "earlier": earlier, "messages": messages[earlier:]}
        )
        with self._lock:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(_PRIVATE)
                with suppress(PermissionError):  # Some file systems have no modes.
                    self.path.chmod(_PRIVATE)
                with self.path.open("a", encoding="utf-8") as file:
                    file.write("\n" * self._ends_torn + line + "\n")
            except OSError as error:
                raise RunStopped(f"Cannot write {self.path}: {error.strerror}.") from None
            self._ends_torn = False
            self._keep(entry)
