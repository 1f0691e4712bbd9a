"""Seats a program in any language: it reads a view a line, and writes {"action": name} a line."""

import json
import os
import re
import secrets
import selectors
import shlex
import shutil
import signal
import time
import weakref
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import View

SECONDS_A_MOVE = 5.0
SECONDS_TO_START = 20.0  # Added for a process's first move.
MOST_SECONDS_A_MOVE = 3600
MAX_ANSWER_BYTES = 1_000_000
_SECONDS_TO_EXIT = 1.0
_MOST_BREAKDOWNS_IN_A_ROW = 3
_NAME = re.compile(r"exec(?:\+memory)?(?:@([^:]*))?:(.*)", re.DOTALL)


class ProgramError(InputError):
    """The program gave no usable answer."""


def program_named(name: str, seed: int | None) -> "Program | None":
    """The program of "exec:COMMAND" or "exec@SECONDS:COMMAND", or None for any other name.

    With "exec+memory", it is told which seat of which game each line is for, and what that seat has seen.
    """
    if (match := _NAME.fullmatch(name)) is None:
        return None
    try:
        seconds, command = float(match[1] or SECONDS_A_MOVE), shlex.split(match[2])
    except ValueError as error:
        raise InputError(f"{name!r:.80} should read exec:COMMAND or exec@SECONDS:COMMAND ({error}).") from None
    if not 0 < seconds <= MOST_SECONDS_A_MOVE:
        raise InputError(f"{name!r:.80}: the time a move must be above 0 and at most {MOST_SECONDS_A_MOVE} s.")
    if os.name != "posix":
        raise InputError("Seating a program needs Linux, macOS or WSL.")
    if not command or shutil.which(command[0]) is None:
        raise InputError(f"{name!r:.80} names no program that can be run. Check its path and permissions.")
    return (ProgramWithMemory if name.startswith("exec+") else Program)(command, seconds, seed)


class Program:
    """Started at its first move, and again after it breaks the protocol, until that happens too often."""

    def __init__(self, command: list[str], seconds: float, seed: int | None = None) -> None:
        self.command = command
        self.seconds = seconds
        self.seed = seed
        self._child: _Child | None = None
        self._breakdowns: list[str] = []

    def act(self, view: View) -> str:
        return _action_in(self.send(view))

    def send(self, message: dict[str, Any]) -> dict[str, Any]:
        if len(self._breakdowns) >= _MOST_BREAKDOWNS_IN_A_ROW:
            raise ProgramError(f"it is no longer asked, as it kept failing ({self._breakdowns[-1]})")
        try:
            reply = self._ask(json.dumps(message).encode() + b"\n")
        except ProgramError as error:
            self._breakdowns.append(str(error))
            self.close(patience=0)
            raise
        self._breakdowns.clear()
        return reply

    def close(self, patience: float = _SECONDS_TO_EXIT) -> None:
        """Also happens by itself, once the program is no longer referred to or Python exits."""
        if self._child is not None:
            self._ending.detach()
            self._child.end(patience)
            self._child = None

    def _ask(self, line: bytes) -> dict[str, Any]:
        seconds = self.seconds
        if self._child is None:
            self._child = _Child(self.command, self.seed)
            self._ending = weakref.finalize(self, self._child.end, _SECONDS_TO_EXIT)
            seconds += SECONDS_TO_START
        answer = self._child.exchange(line, seconds)
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(answer), dict):
                return reply
        raise ProgramError(f"it wrote {answer.decode(errors='replace')!r:.80}, which is not one JSON object")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.command, self.seconds, self.seed)


class ProgramWithMemory(Program):
    def for_seat(self) -> "_ProgramSeat":
        return _ProgramSeat(self)


class _ProgramSeat:
    """One process serves every seat. `player` tells them apart, and says nothing of who shares a game."""

    def __init__(self, program: Program) -> None:
        self._program, self._player = program, secrets.token_hex(8)
        self._events: list[dict[str, Any]] = []

    def on_events(self, events: list[dict[str, Any]]) -> None:
        self._events += events

    def on_start(self, view: View) -> None:
        self._send("start", view)

    def act(self, view: View) -> str:
        return _action_in(self._send("act", view))

    def on_end(self, view: View) -> None:
        self._send("end", view)

    def _send(self, kind: str, view: View) -> dict[str, Any]:
        events, self._events = self._events, []
        return self._program.send({"type": kind, "player": self._player, "view": view, "events": events})


def _action_in(reply: dict[str, Any]) -> str:
    if not isinstance(reply.get("action"), str):
        raise ProgramError(f'it answered {json.dumps(reply):.200}, which has no "action" name')
    return str(reply["action"])


class _Child:
    """The program's process, in a group with a keeper that kills the group if we die without doing so."""

    def __init__(self, command: list[str], seed: int | None) -> None:
        self._owner = os.getpid()
        self._keeper = Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=PIPE, stdout=DEVNULL, process_group=0
        )
        variables = os.environ | ({} if seed is None else {"COMMONGROUND_SEED": str(seed)})
        try:
            self._process: Any = Popen(
                command, bufsize=0, stdin=PIPE, stdout=PIPE, env=variables, process_group=self._keeper.pid
            )
        except OSError as error:
            self._keeper.communicate()
            raise ProgramError(f"it could not be started: {error.strerror}") from None

    def exchange(self, line: bytes, seconds: float) -> bytes:
        """Sends a line and returns what comes back, up to the end of a line that is not blank."""
        process, deadline, answer = self._process, time.monotonic() + seconds, b""
        os.set_blocking(process.stdin.fileno(), False)
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdin, selectors.EVENT_WRITE)
            selector.register(process.stdout, selectors.EVENT_READ)
            while line or b"\n" not in answer.lstrip():
                if (left := deadline - time.monotonic()) <= 0:
                    raise ProgramError(f"it gave no answer within {seconds:g} s; does it flush each line?")
                for key, _ in selector.select(left):
                    if key.fileobj is process.stdout:
                        answer += self._read()
                    elif not (line := self._write(line)):
                        selector.unregister(process.stdin)
                if len(answer) > MAX_ANSWER_BYTES:
                    raise ProgramError(f"it wrote more than {MAX_ANSWER_BYTES:,} bytes in one answer")
        return answer.strip()

    def end(self, patience: float) -> None:
        if os.getpid() != self._owner:  # A forked worker inherits this object, but not the program.
            return
        with self._keeper, self._process:
            self._process.stdin.close()
            with suppress(TimeoutExpired):
                self._process.wait(patience)
            self._process.kill()
            os.killpg(self._keeper.pid, signal.SIGKILL)

    def _read(self) -> bytes:
        if chunk := os.read(self._process.stdout.fileno(), 65536):
            return chunk
        raise self._gone()

    def _write(self, line: bytes) -> bytes:
        """Returns what is still to be sent."""
        try:
            return line[self._process.stdin.write(line) or 0 :]
        except BrokenPipeError:
            raise self._gone() from None

    def _gone(self) -> ProgramError:
        with suppress(TimeoutExpired):
            return ProgramError(f"it exited with status {self._process.wait(_SECONDS_TO_EXIT)}")
        return ProgramError("it closed its input or output")
