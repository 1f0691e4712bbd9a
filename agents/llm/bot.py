"""A language model in a seat."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.llm.answers import Answer, answer_schema, read_answer
from commonground.agents.llm.calls import Calls, calls_in_force
from commonground.agents.llm.prompt import may_speak, tokens_in
from commonground.agents.llm.server import Messages
from commonground.agents.memory import SeenEvent
from commonground.agents.scripted import RandomBot
from commonground.agents.speech import speech
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, View
from commonground.envs.core.records import Array

PREFIX = "llm:"
THOUGHT = "thought"  # The kind of the secret event that holds a decision's reasoning.
TRIES = 3
_COMPLAINTS = {
    "illegal": "Your last answer named no legal move.",
    "empty": "Your last answer was empty.",
    "cut_off": "Your last answer was too long, and was cut off. Be brief.",
}


class _Seat:
    """What the model is reminded of, in one seat of one game."""

    def __init__(self) -> None:
        self.seen: list[SeenEvent] = []
        self.notes: list[SeenEvent] = []
        self.asked: tuple[View, Future[list[Answer]]] | None = None

    def on_events(self, events: list[SeenEvent]) -> None:
        self.seen += [event for event in events if event.get("kind") != THOUGHT and "text" in event]
        self.notes += [event for event in events if event.get("kind") == THOUGHT and event.get("note")]


class LanguageBot(Bot):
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
        self.takes_time = not self.calls.dry_run
        self._at_random = RandomBot(game, "random")

    def begin(self, turns: Turns) -> dict[int, Future[Any]]:
        return {row: asked for row, (_, asked) in self._asked(turns).items()}

    def choose(self, turns: Turns) -> Array:
        actions = self._at_random.choose(turns)
        if self.calls.dry_run:
            self._estimate(turns)
            return actions
        for row, (view, asked) in self._asked(turns).items():
            self._seat(turns, row, view).asked = None
            answers = asked.result()
            self._remember(turns, row, view, answers)
            if (move := answers[-1].move) is not None:
                actions[row] = turns.table.action_index[move]
        return actions

    def _asked(self, turns: Turns) -> dict[int, tuple[View, Future[list[Answer]]]]:
        """By row, asking now where it has not yet. A move that is the only legal one needs no call."""
        asked = {}
        for row in _with_a_choice(turns):
            seat = turns.memory.players.get((int(turns.games[row]), int(turns.seats[row])))
            if not isinstance(seat, _Seat) or seat.asked is None:
                view = turns.view(row)
                seat = self._seat(turns, row, view)
                speaks = may_speak(turns.table, view, self.calls.table_talk)
                messages = self._messages(turns, view, seat)
                job = partial(self._decide, messages, view["legal"], speaks, int(turns.seeds[row]))
                seat.asked = view, self.calls.submit(job)
            asked[row] = seat.asked
        return asked

    def _seat(self, turns: Turns, row: int, view: View) -> _Seat:
        seat: _Seat = turns.memory.player(
            turns.table, (int(turns.games[row]), int(turns.seats[row])), view, _Seat
        )
        return seat

    def _messages(self, turns: Turns, view: View, seat: _Seat) -> Messages:
        return self.calls.prompt.messages(turns.table, view, seat.seen, seat.notes, self.calls.table_talk)

    def _decide(self, messages: Messages, legal: list[str], speaks: bool, seed: int) -> list[Answer]:
        schema, asking, answers = answer_schema(legal, speaks), messages, list[Answer]()
        while len(answers) < TRIES and not (answers and answers[-1].move):
            answer = read_answer(self.calls.ask(self.model, asking, schema, (seed, len(answers))), legal)
            answers.append(answer if speaks else answer._replace(say=""))
            if answer.verdict in _COMPLAINTS:
                again = f"{messages[-1]['content']}\n{_COMPLAINTS[answer.verdict]}"
                asking = [*messages[:-1], {"role": "user", "content": again}]
        return answers

    def _remember(self, turns: Turns, row: int, view: View, answers: list[Answer]) -> None:
        game, seat, last = int(turns.games[row]), int(turns.seats[row]), answers[-1]
        verdicts = [answer.verdict for answer in answers]
        self.calls.count(self.model, decisions=1, missed=last.move is None, **Counter[str](verdicts))
        thought = {"round": view["round"], "kind": THOUGHT, "seat": seat, "secret": True, "move": last.move}
        turns.memory.add(game, thought | {"reasoning": last.reasoning, "note": last.note, "answers": verdicts})
        if last.move is None:
            turns.memory.missed.add((game, seat))
        if last.say and last.move is not None:
            turns.memory.add(game, speech(seat, view["round"], last.say))

    def _estimate(self, turns: Turns) -> None:
        rows = _with_a_choice(turns)
        self.calls.count(self.model, decisions=len(rows))
        for row in rows[:1]:  # Building every prompt would take as long as a quick model.
            view = turns.view(row)
            messages = self._messages(turns, view, self._seat(turns, row, view))
            self.calls.count(
                self.model, sized=1, prompt_tokens=sum(tokens_in(each["content"]) for each in messages)
            )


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
        "without_schema": [model for model, calls in found.items() if calls.spent[model]["without_schema"]],
    }


def _with_a_choice(turns: Turns) -> list[int]:
    rows: list[int] = np.flatnonzero(turns.masks.sum(axis=1) > 1).tolist()
    return rows
