"""A game as it happened, with what each model thought and said. A file holds one a line."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.agents.llm.bot import THOUGHT
from commonground.agents.match import Played
from commonground.agents.memory import SeenEvent
from commonground.agents.speech import SAID
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike
from commonground.envs.core.replays import write_record
from commonground.evaluation.report import Block, Grid, Page, Section

TRANSCRIPTS_FILE = "transcripts.jsonl"


class Line(BaseModel):
    round: int
    kind: str
    seat: int | None
    text: str
    # Only where a model decided.
    answers: list[str] | None = None  # How each of its tries was judged.
    missed: bool = False  # If so, the move was made at random.
    says: str = ""
    reasoning: str = ""
    note: str = ""


class Seat(BaseModel):
    bot: str
    role: str
    won: float


class Transcript(BaseModel):
    format: Literal["commonground-transcript"] = "commonground-transcript"
    version: Literal[1] = 1
    deal: int
    seats: list[Seat]
    lines: list[Line]
    record: dict[str, Any]  # What `commonground replay` reads.


def transcript_of(played: Played, row: int, events: Sequence[SeenEvent], names: Sequence[str]) -> Transcript:
    games, table, lines = played.games, played.games.table, []
    decided: dict[str, Any] = {}  # A model's thought and words come just before the event of its move.
    for event in events:
        if event["kind"] == THOUGHT:
            decided = {key: event[key] for key in ("answers", "reasoning", "note")} | {
                "missed": not event["move"]
            }
        elif event["kind"] == SAID:
            decided["says"] = event["words"]
        else:
            lines.append(Line(**{key: event[key] for key in ("round", "kind", "seat", "text")}, **decided))
            decided = {}
    seats = [
        Seat(bot=names[played.seating[row, seat]], role=table.game.roles[games.roles[row, seat]], won=won)
        for seat, won in enumerate(games.wins[row, : table.players].tolist())
    ]
    moves = played.moves.actions[played.moves.rows == row].tolist()
    record = write_record(table, int(played.seeds[row]), moves, games.result(row))
    return Transcript(deal=int(played.numbers[row]), seats=seats, lines=lines, record=record)


def read_transcript(file: PathLike, number: int) -> Transcript:
    """`number` counts from 1. The file is read a line at a time, so it may be of any size."""
    count = 0
    try:
        with Path(file).open("rb") as lines:
            for count, line in enumerate(filter(bytes.strip, lines), 1):
                if count == number:
                    return validated(Transcript, json.loads(line), f"{file}, game {number}")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}, game {number}, is not JSON: {error}") from None
    raise InputError(f"{file} holds {count} games, so there is no game {number}.")


def title_of(transcript: Transcript) -> str:
    sides = dict.fromkeys(f"{seat.bot} as {seat.role.title()}" for seat in transcript.seats)
    return f"Deal {transcript.deal}: {', '.join(sorted(sides))}"


def blocks_of(transcript: Transcript) -> list[Block]:
    seats = {
        number: [f"player_{number}", seat.role.title(), seat.bot, f"{seat.won:.2g}"]
        for number, seat in enumerate(transcript.seats)
    }

    def row(line: Line) -> list[str]:
        who = "{} ({})".format(*seats[line.seat]) if line.seat in seats else ""
        missed = " It gave no legal answer, so this move was random." * line.missed
        return [who, line.text + missed, line.says, line.reasoning, line.note]

    header = ["seat (true role)", "what happened", "said aloud", "private reasoning", "note to self"]
    blocks: list[Block] = [Grid("The seats", ["seat", "true role", "bot", "won"], list(seats.values()))]
    for number, lines in groupby(transcript.lines, lambda line: line.round):
        blocks.append(Grid(f"Round {number}" if number else "The deal", header, list(map(row, lines))))
    return blocks


def page_of(transcript: Transcript) -> Page:
    told = "Roles, reasoning and notes were hidden from the other seats."
    return Page(title_of(transcript), [told], sections=[Section("The game", blocks_of(transcript))])
