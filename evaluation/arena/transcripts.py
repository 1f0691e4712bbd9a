"""A game as it happened, with what each model thought and said. A file holds one a line."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.agents.discussion import POLLED
from commonground.agents.llm.seat import THOUGHT
from commonground.agents.match import Played
from commonground.agents.memory import Memory, SeenEvent
from commonground.agents.speech import SAID, with_talk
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
    then: list[str] = []
    standing: list[str] = []
    ahead: str = ""  # "plan" or "standing", for a move that the model had given before it was due.
    # Only in a discussion. Turn 0 is the poll before it, and the last turn the poll after.
    turn: int | None = None
    suspect: int | None = None
    suspicions: dict[int, float] | None = None  # By seat, in percent.


class Seat(BaseModel):
    bot: str
    role: str
    won: float


class Transcript(BaseModel):
    format: Literal["commonground-transcript"] = "commonground-transcript"
    version: Literal[1, 2] = 2  # 2 has discussions, and moves given ahead.
    deal: int
    seats: list[Seat]
    lines: list[Line]
    record: dict[str, Any]  # What `commonground replay` reads.


def transcript_of(
    played: Played, row: int, memory: Memory, game: int, names: Sequence[str], discussion: int
) -> Transcript:
    """`game` is the row's place in the memory."""
    games, table, lines = played.games, played.games.table, []
    decided: dict[str, Any] = {}  # A model's thought and words come just before the event of its move.
    for event in memory.events(table, game, None):
        fields = {key: event[key] for key in event.keys() & Line.model_fields}
        if event["kind"] == THOUGHT:
            decided = {key: fields[key] for key in fields.keys() - {"round", "kind", "seat"}}
        elif event["kind"] == SAID and "turn" not in event:
            decided["says"] = event["words"]
        elif event["kind"] == POLLED:
            lines += [Line(**fields, text=_of_a_poll(event))] * bool(event["answers"])
        else:
            spoken = {"says": event["words"], "text": _of_a_remark(event)} if event["kind"] == SAID else {}
            lines.append(Line(**decided | fields | spoken))
            decided = {}
    seats = [
        Seat(bot=names[played.seating[row, seat]], role=table.game.roles[games.roles[row, seat]], won=won)
        for seat, won in enumerate(games.wins[row, : table.players].tolist())
    ]
    moves = played.moves.actions[played.moves.rows == row].tolist()
    record = write_record(table, int(played.seeds[row]), moves, games.result(row))
    record = with_talk(record, memory.added(game), discussion)
    return Transcript(deal=int(played.numbers[row]), seats=seats, lines=lines, record=record)


def _of_a_poll(event: SeenEvent) -> str:
    stated = ", ".join(f"player_{seat} {chance:g}%" for seat, chance in (event["suspicions"] or {}).items())
    when = "After" if event["turn"] else "Before"
    return f"{when} the discussion, player_{event['seat']} privately suspects: {stated or 'no answer'}."


def _of_a_remark(event: SeenEvent) -> str:
    points = "" if event["suspect"] is None else f", and points at player_{event['suspect']}"
    return f"Discussion, round {event['turn']}: player_{event['seat']} has the floor{points}."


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
        ahead = {"plan": " As planned.", "standing": " By a standing answer."}.get(line.ahead, "")
        orders = {"Then": line.then, "From now on": line.standing}
        given = [f"{label}: {', '.join(moves)}." for label, moves in orders.items() if moves]
        note = " ".join(filter(None, [line.note, *given]))
        return [who, line.text + missed + ahead, line.says, line.reasoning, note]

    header = ["seat (true role)", "what happened", "said aloud", "private reasoning", "note to self"]
    blocks: list[Block] = [Grid("The seats", ["seat", "true role", "bot", "won"], list(seats.values()))]
    for number, lines in groupby(transcript.lines, lambda line: line.round):
        blocks.append(Grid(f"Round {number}" if number else "The deal", header, list(map(row, lines))))
    return blocks


def page_of(transcript: Transcript) -> Page:
    told = "Roles, reasoning and notes were hidden from the other seats."
    return Page(title_of(transcript), [told], sections=[Section("The game", blocks_of(transcript))])
