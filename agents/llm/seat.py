"""A model's side of one game: its chat, and the moves that it has given ahead."""

from concurrent.futures import Future
from typing import NamedTuple

from commonground.agents.guide import guide_of
from commonground.agents.llm.answers import ALWAYS, ASK, Answer, Question
from commonground.agents.llm.calls import Calls
from commonground.agents.llm.prompt import SHORT_PROMPT, Chat, Recollection, size_of
from commonground.agents.memory import SeenEvent
from commonground.agents.speech import SAID
from commonground.envs.core.game import Table, View

THOUGHT = "thought"  # The kind of the secret event that holds a decision's reasoning.
TRIES = 3
_COMPLAINTS = {
    "illegal": "Your last answer named no legal move.",
    "empty": "Your last answer was empty.",
    "cut_off": "Your last answer was too long, and was cut off. Be brief.",
}
_OUT_OF_FORM = "Your last answer was not the JSON object that was asked for."


class Decision(NamedTuple):
    move: str | None
    answers: list[Answer]
    ahead: str = ""  # "plan" or "standing", if the model was not asked.


class Seat:
    """Only one question about it is under way at a time, so a call's thread may change it."""

    def __init__(self, calls: Calls, model: str) -> None:
        self.asked: tuple[View, Future[Decision]] | None = None
        self._calls, self._model, self._most = calls, model, calls.max_prompt_tokens
        self._held = Recollection()
        self._planned: list[tuple[int, str, str]] = []  # Round, phase and move.
        # A bot that is shown views alone cannot tell one game from the next, so it must keep nothing.
        self._follows_the_game = False

    def on_events(self, events: list[SeenEvent]) -> None:
        told = [
            event for event in events if event.get("kind") != THOUGHT and isinstance(event.get("text"), str)
        ]
        self._held.seen += told
        thoughts = [event for event in events if event.get("kind") == THOUGHT and "round" in event]
        self._held.notes += [each for each in thoughts if isinstance(each.get("note"), str) and each["note"]]
        self._follows_the_game |= any(event.get("kind") != SAID for event in told)

    def given_ahead(self, table: Table, view: View) -> Decision | None:
        """The model is asked after all about a move that is no longer legal, or is now certain to lose."""
        phase = view["phase"]
        if phase in self._held.standing:
            given = Decision(phase if self._held.standing[phase] == ALWAYS else "pass", [], "standing")
        elif self._planned and self._planned[0][:2] == (view["round"], phase):
            given = Decision(self._planned.pop(0)[2], [], "plan")
        else:
            return None
        return (
            given
            if given.move in view["legal"] and given.move not in guide_of(table).losing(table, view)
            else None
        )

    def decide(self, table: Table, view: View, seed: int) -> Decision:
        question = self._about_a_move(table, view)
        answers = self.ask(table, view, question, seed)
        if view["phase"] not in guide_of(table).routine:  # These only interrupt a turn.
            plan = question.plan
            self._planned = [(view["round"], plan.phase, move) for move in answers[-1].then] if plan else []
        for habit, move in map(str.split, answers[-1].standing):
            self._held.standing[move] = habit
            if habit == ASK:
                del self._held.standing[move]
        return Decision(answers[-1].move, answers)

    def ask(self, table: Table, view: View, question: Question, seed: int) -> list[Answer]:
        """Every try. Only the last can be legal."""
        answers, chat, complaint = list[Answer](), self._asking(table, view, question), ""
        while len(answers) < TRIES and not (answers and answers[-1].verdict == "legal"):
            *earlier, last = chat.messages
            messages = [*earlier, last | {"content": last["content"] + complaint}]
            may_overflow = self._calls.may_shorten and min(self._most, size_of(messages)) > SHORT_PROMPT
            occasion = seed, len(answers)
            reply = self._calls.ask(
                self._model, messages, question.schema, occasion, chat.counted, may_overflow
            )
            if reply.too_long:  # The size that last fitted is tried once.
                fitted = size_of(earlier[:-1]) if self._most == self._calls.max_prompt_tokens else 0
                self._most, self._held.chat = max(SHORT_PROMPT, min(fitted, self._most - 1)), Chat()
                chat = self._asking(table, view, question)
                continue
            answers.append(question.read(reply))
            fault = answers[-1].verdict
            complaint = "\n" + (
                _OUT_OF_FORM if question.floor and fault == "illegal" else _COMPLAINTS.get(fault, "")
            )
        if answers[-1].verdict == "legal":
            self._keep(question, chat.answered(messages, question.as_told(answers[-1]), reply.prompt_tokens))
        return answers

    def rehearse(self, table: Table, view: View, question: Question | None = None) -> None:
        """Counts what a call would cost, and whether a model could have spared it."""
        question, before = question or self._about_a_move(table, view), self._held.chat.messages
        due = view["round"], view["phase"], ""
        is_ahead = not question.floor and (view["phase"] in question.routine or due in self._planned)
        if due in self._planned:
            self._planned.remove(due)
        elif question.plan:
            self._planned = [(view["round"], question.plan.phase, "")] * question.plan.most
        messages = (chat := self._asking(table, view, question)).messages
        cached = size_of(before[:-1] if messages[: len(before)] == before and before else messages[:-1])
        sizes = {"prompt_tokens": size_of(messages), "cached_tokens": cached}
        self._calls.count(self._model, sized=1, ahead=is_ahead, **sizes)
        answer = Answer("legal", next(iter(question.legal), None), "A few words of reasoning. " * 10)
        self._keep(question, chat.answered(messages, question.as_told(answer), 0))

    def _asking(self, table: Table, view: View, question: Question) -> Chat:
        return self._calls.prompt.asking(table, view, question, self._held, self._calls.table_talk, self._most)

    def _keep(self, question: Question, chat: Chat) -> None:
        """A poll leaves no trace, so that the second does not copy the first, and neither changes the game."""
        if self._follows_the_game and self._calls.prompt.is_chat and not question.is_poll:
            self._held.chat = chat

    def _about_a_move(self, table: Table, view: View) -> Question:
        guide, uses = guide_of(table), self._calls.prompt.uses if self._follows_the_game else ()
        speaking = guide.speaking_phases if self._calls.table_talk else ()
        plan = guide.plan(table, view) if "plan" in uses else None
        return Question(
            view["legal"],
            view["phase"] in speaking,
            None if plan is None or plan.phase in speaking else plan,  # Its words would be lost.
            guide.routine if "routine" in uses else (),
        )
