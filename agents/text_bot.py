"""Seats any text-in, text-out function, such as a language model."""

import re
from collections.abc import Callable

from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import View
from commonground.envs.registry import find_game

REQUEST = "End your answer with one legal move on a line of its own, spelled exactly as listed."
_WORD = re.compile(r"[a-z0-9+]+")


def view_as_text(view: View) -> str:
    """The table as this seat sees it, with its legal moves."""
    return find_game(view["game"]).draw_text(view, [])


class TextBot:
    """Shows each view to a function as text, and plays the move that it names.

    A move that is the only legal one is played without asking.

    Args:
        reply: From a prompt to an answer.
        instructions: What each prompt starts with.
        tries: Answers to ask for before the bot fails, and is reported like any other.
    """

    def __init__(self, reply: Callable[[str], str], instructions: str = "", tries: int = 3) -> None:
        if not callable(reply) or tries < 1:
            raise InputError("A TextBot needs a function from text to text, and at least one try.")
        self.reply = reply
        self.instructions = instructions
        self.tries = tries

    def act(self, view: View) -> str:
        """The name of a legal move.

        Args:
            view: What `env.view(agent)` gives.
        """
        if len(view["legal"]) == 1:
            return str(view["legal"][0])
        prompt = "\n\n".join(filter(None, [self.instructions, view_as_text(view), REQUEST]))
        complaint = ""
        for _ in range(self.tries):
            answer = str(self.reply(prompt + complaint))
            if (move := move_named(answer, view["legal"])) is not None:
                return move
            complaint = (
                f"\n\nYour answer ended {answer[-200:]!r}, which is not exactly one legal move. Try again."
            )
        raise IllegalMoveError(f"{self.tries} answers named no legal move; the last ended {answer[-80:]!r}")


def move_named(answer: str, legal: list[str]) -> str | None:
    """The one legal move in the answer's last line with words in it. Case and punctuation do not matter.

    Earlier lines are reasoning, and may well mention moves that were turned down.
    """
    lines = [line for line in map(_spaced, answer.splitlines()) if line.strip()]
    named = [move for move in legal if lines and _spaced(move) in lines[-1]]
    return named[0] if len(named) == 1 else None


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "
