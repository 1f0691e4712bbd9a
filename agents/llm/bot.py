"""A language model in a seat."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.discussion import POLLED, Floor, Speaker
from commonground.agents.guide import guide_of
from commonground.agents.llm.answers import Answer, Question
from commonground.agents.llm.calls import Calls, calls_in_force
from commonground.agents.llm.seat import THOUGHT, Decision, Seat
from commonground.agents.memory import Memory, Place, SeenEvent
from commonground.agents.scripted import RandomBot
from commonground.agents.speech import speech
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table, View
from commonground.envs.core.records import Array

PREFIX = "llm:"
_THOUGHTS = ("reasoning", "note", "then", "standing")
_GAMES_SIZED = 4  # Of a dry run's match. Building every prompt would take as long as a quick model.


class LanguageBot(Speaker):
    """After three tries with no legal answer, a random move is played and counted as missed.

    So its game goes on, though wherever the model is scored that game is lost.
    """

    reads_events = True

    def __init__(self, game: Game, name: str, seed: int | None = None, calls: Calls | None = None) -> None:
        super().__init__(game, name, seed)
        self.model, self.calls = name[len(PREFIX) :].strip(), calls or calls_in_force()
        if not self.model:
            raise InputError("llm: needs a model's name, as in llm:smollm2.")
        self.calls.check(self.model)
        self.takes_time, self.discussion = not self.calls.dry_run, self.calls.discussion
        self.can_speak = "discussion" in self.calls.prompt.uses
        self._at_random = RandomBot(game, "random")

    def begin(self, turns: Turns) -> dict[int, Future[Any]]:
        return {row: asked for row, (_, asked) in self._asked(turns).items()}

    def choose(self, turns: Turns) -> Array:
        actions = self._at_random.choose(turns)
        if self.calls.dry_run:
            self._estimate(turns)
            return actions
        for row, (view, asked) in self._asked(turns).items():
            self._seat(turns.table, turns.memory, _place(turns, row), view).asked = None
            decision = asked.result()
            self._remember(turns.memory, _place(turns, row), view, decision)
            if decision.move is not None:
                actions[row] = turns.table.action_index[decision.move]
        return actions

    def speak(
        self, table: Table, memory: Memory, place: Place, view: View, floor: Floor, seed: int
    ) -> Future[list[SeenEvent]]:
        debate, seat = guide_of(table).debate, self._seat(table, memory, place, view)
        suspects = debate.suspects(view) if debate else []
        question = Question(may_speak=not floor.is_poll, floor=floor, suspects=suspects)
        is_asked = not floor.is_poll or bool(suspects and debate and debate.is_in_doubt(view))
        self.calls.count(self.model, remarks=is_asked)
        if is_asked and self.calls.dry_run and place[0] < _GAMES_SIZED:
            seat.rehearse(table, view, question)

        def say() -> list[SeenEvent]:
            answers = seat.ask(table, view, question, seed) if is_asked and not self.calls.dry_run else []
            last = answers[-1] if answers and answers[-1].verdict == "legal" else Answer("empty")
            thought = self._thought(view, answers)
            if floor.is_poll:
                return [thought | {"kind": POLLED, "turn": floor.turn, "suspicions": last.suspicions}]
            return [thought, speech(floor.seat, view["round"], last.say, floor.turn, last.suspect)]

        return self.calls.submit(say, place[0])

    def _asked(self, turns: Turns) -> dict[int, tuple[View, Future[Decision]]]:
        """By row, asking now where it has not yet. A move that is the only legal one needs no call."""
        asked = {}
        for row in _with_a_choice(turns):
            seat = turns.memory.players.get(_place(turns, row))
            if not isinstance(seat, Seat) or seat.asked is None:
                view = turns.view(row)
                seat = self._seat(turns.table, turns.memory, _place(turns, row), view)
                if (given := seat.given_ahead(turns.table, view)) is None:
                    job = partial(seat.decide, turns.table, view, int(turns.seeds[row]))
                    seat.asked = view, self.calls.submit(job, int(turns.games[row]))
                else:  # It must not queue behind other games' calls.
                    seat.asked = view, Future()
                    seat.asked[1].set_result(given)
            asked[row] = seat.asked
        return asked

    def _seat(self, table: Table, memory: Memory, place: Place, view: View) -> Seat:
        seat: Seat = memory.player(table, place, view, partial(Seat, self.calls, self.model))
        return seat

    def _thought(self, view: View, answers: list[Answer]) -> SeenEvent:
        verdicts, last = [answer.verdict for answer in answers], answers[-1] if answers else Answer("empty")
        self.calls.count(self.model, **Counter[str](verdicts))
        thought = {"round": view["round"], "kind": THOUGHT, "seat": view["seat"], "secret": True}
        return thought | {"answers": verdicts, **{key: getattr(last, key) for key in _THOUGHTS}}

    def _remember(self, memory: Memory, place: Place, view: View, decision: Decision) -> None:
        move, answers, ahead = decision
        self.calls.count(self.model, decisions=1, missed=move is None, ahead=bool(ahead))
        memory.add(place[0], self._thought(view, answers) | {"missed": move is None, "ahead": ahead})
        if move is None:
            memory.missed.add(place)
        elif answers and answers[-1].say:
            memory.add(place[0], speech(place[1], view["round"], answers[-1].say))

    def _estimate(self, turns: Turns) -> None:
        rows = _with_a_choice(turns)
        self.calls.count(self.model, decisions=len(rows))
        for row in (row for row in rows if turns.games[row] < _GAMES_SIZED):
            view = turns.view(row)
            self._seat(turns.table, turns.memory, _place(turns, row), view).rehearse(turns.table, view)


def is_model(source: object) -> bool:
    return isinstance(source, LanguageBot) or (isinstance(source, str) and source.lower().startswith(PREFIX))


def conditions_of(sources: Iterable[object]) -> dict[str, Any]:
    """What a result must say of the language models among these bots. It is empty without any."""
    found: dict[str, Calls] = {}
    for each in filter(is_model, sources):
        name, calls = (
            (each.name, each.calls) if isinstance(each, LanguageBot) else (str(each), calls_in_force())
        )
        found[name[len(PREFIX) :].strip()] = calls
    if not found:
        return {}
    return next(iter(found.values())).conditions() | {
        "servers": {model: calls.address(model) for model, calls in found.items()},
        **{
            fault: [model for model, calls in found.items() if calls.spent[model][fault]]
            for fault in ("without_schema", "shortened")
        },
    }


def _place(turns: Turns, row: int) -> Place:
    return int(turns.games[row]), int(turns.seats[row])


def _with_a_choice(turns: Turns) -> list[int]:
    rows: list[int] = np.flatnonzero(turns.masks.sum(axis=1) > 1).tolist()
    return rows
