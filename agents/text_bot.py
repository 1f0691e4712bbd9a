"""Seats any text-in, text-out function, such as a language model."""

import re
from collections.abc import Callable

from commonground.envs.core.errors import IllegalMoveError, InputError
from commonground.envs.core.game import View
from commonground.envs.registry import find_game

REQUEST = "End your answer with one legal move on a line of its own, spelled exactly as listed."
_WORD = re.compile(r"(?:-(?=\d))?(?:\d+\.\d+|[a-z0-9+]+)")  # A sign or a fraction makes another number.
_LIST_MARK = re.compile(r"^\s*(?:[-*>]|\d+[.)])\s+")
_LABEL = re.compile(
    r"(.*[.!;] )?\W*(?:(?:so|therefore|thus),? )?"
    r"(?:(?:(?:my|the) )?(?:(?:final|best|chosen|legal) )?"
    r"(?:move|action|answer|choice|decision)\W*?(?::|=|>| is\b)"
    r"|i(?: will|'ll)? (?:choose|pick|play|go with)(?: to\b)?|i(?: will|'ll))"
    r"(.*?)(?:</\w+>)?"
)
_DOUBT = re.compile(r"\b(?:if|unless|suppose|maybe|perhaps)\b")
_ASIDE = re.compile(r" \([^()]*\)\W*$")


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
    """The legal move that the answer's last line plainly states, or None. Case and markup do not matter.

    That line is the move alone, or ends with it after a label such as "Move:" or "I will". Earlier lines are
    reasoning, and may well mention moves that were turned down.
    """
    answer = re.sub(r"(?s)^.*</think>", "", answer)
    if "<think>" in answer:  # It was cut off while thinking.
        return None
    lines = [line for line in answer.splitlines() if _WORD.search(line.lower())]
    if not lines or "?" in lines[-1] or lines[-1].rstrip().endswith(("...", "\u2026", ",", ":")):
        return None
    line = _LIST_MARK.sub("", lines[-1]).lower().replace("\u2212", "-").replace("\u2019", "'")
    moves = {_words(move): move for move in legal}
    if (labelled := _LABEL.fullmatch(line)) is not None and not _DOUBT.search(labelled[1] or ""):
        line = _ASIDE.sub("", labelled[2])
    return moves.get(_words(line))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))
