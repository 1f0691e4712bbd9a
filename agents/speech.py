"""Free table talk. A seat's words reach the others as one quoted line, never as instructions or markup."""

import json
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from commonground.agents.memory import Memory, SeenEvent
from commonground.envs.core.aec import GameEnv, replay
from commonground.envs.core.errors import InputError
from commonground.envs.core.replays import LONGEST_SPEECH, Remark

SAID = "said"
# Chat templates mark their turns with these.
_BRACKETS = str.maketrans("<>[]\uff1c\uff1e", "\u2039\u203a()\u2039\u203a")


def one_line(text: str, longest: int) -> str:
    """Without line breaks, terminal escapes, or marks that turn the direction of writing."""
    return re.sub(" +", " ", "".join(each if each.isprintable() else " " for each in text)).strip()[:longest]


def defused(words: str) -> str:
    return words.translate(_BRACKETS)


def quoted(words: str) -> str:
    return json.dumps(defused(words), ensure_ascii=False)


def speech(
    seat: int, round_number: int, words: str, turn: int | None = None, suspect: int | None = None
) -> SeenEvent:
    """`turn` is the round of the discussion, if the words are part of one."""
    words = one_line(words, LONGEST_SPEECH)
    points = "" if suspect is None else f" points at player_{suspect}, and"
    return {
        "round": round_number,
        "kind": SAID,
        "seat": seat,
        "what": 0,
        "amount": 0,
        "words": words,
        "text": f"player_{seat}{points} says {quoted(words) if words else 'nothing.'}",
    } | ({} if turn is None else {"turn": turn, "suspect": suspect})


def with_talk(
    record: dict[str, Any], added: Sequence[tuple[int, SeenEvent]], discussion: int
) -> dict[str, Any]:
    """A record with the speech among what was `added` to its game's memory. A silent one stays as it is."""
    said = [(place, event) for place, event in added if event["kind"] == SAID]
    if not (said or discussion):
        return record
    marks = _events_by_move(record) if said else []
    talk = [
        Remark(move=bisect_left(marks, place), **{key: each[key] for key in each.keys() & Remark.model_fields})
        for place, each in said
    ]
    remarks = [each.model_dump(exclude_none=True) for each in talk]
    return record | {"version": 3, "discussion": discussion, "talk": remarks}


def recalled(env: GameEnv, talk: Sequence[Remark]) -> Memory:
    """Its game 0 has the events so far, and each remark that had been made by then in its place."""
    memory, events = Memory(), env.events()
    marks = _events_by_move(env.record()) if talk else []
    for remark in sorted(talk, key=lambda each: each.move):
        if (seat := max(remark.seat, remark.suspect or 0)) >= env.table.players:
            raise InputError(f"The record's talk names seat {seat}, which its table does not have.")
        if remark.move < len(marks):
            memory.note(events[memory.noted(0) : marks[remark.move]], repeat(0))
            memory.add(0, speech(remark.seat, remark.round, remark.words, remark.turn, remark.suspect))
    memory.note(events[memory.noted(0) :], repeat(0))
    return memory


def _events_by_move(record: Mapping[str, Any]) -> list[int]:
    """How many there had been after no move, one move, and so on."""
    env = replay(record, 0)
    marks = [len(env.events())]
    for move in record["moves"]:
        env.step(move)
        marks.append(marks[-1] + len(env.events(marks[-1])))
    return marks
