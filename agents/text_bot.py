"""Seats any text-in, text-out function, such as a language model."""

import re
from collections.abc import Callable
from urllib.error import URLError

from commonground.agents.patience import RunStopped, attempts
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
_NEGATION = re.compile(r"(?:\b(?:not|never|avoid|but|than|instead of)|n't)(?: \w+)?[^\w,.:;]*$")
_THOUGHTS = re.compile(r"<(/?)(?:thinking|thought)>|\[(/?)THINK\]")
_LATEX_TEXT = re.compile(r"\\(?:text|math|operatorname)[a-z]*\s*\{([^{}]*)\}")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{([^{}]*)\}")
_SPACERS = re.compile(r"\\[,;: ]|<\|\w+\|>")  # LaTeX's, and a chat template's tokens.
_SIGN_OFF = re.compile(r"(?:</\w+>|i hope it is correct\.?)\s*$")
_ASIDE = re.compile(r" \([^()]*\)\W*$")


def view_as_text(view: View) -> str:
    """The table as this seat sees it, with its legal moves."""
    return find_game(view["game"]).draw_text(view, [])


class TextBot:
    """Shows each view to a function as text, and plays the move that it names.

    A move that is the only legal one is played without asking. If the function fails to reach a server,
    or gets an HTTP error, it is called again for a minute, and then the run stops.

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
            answer = self._answer(prompt + complaint)
            if (move := move_named(answer, view["legal"])) is not None:
                return move
            complaint = (
                f"\n\nYour answer ended {answer[-200:]!r}, which is not exactly one legal move. Try again."
            )
        raise IllegalMoveError(f"{self.tries} answers named no legal move; the last ended {answer[-80:]!r}")

    def _answer(self, prompt: str) -> str:
        for _ in attempts():
            try:
                return str(self.reply(prompt))
            except Exception as error:
                if not _is_a_servers_fault(error):
                    raise
                last = error
        # Its message is left out, since it may hold a key.
        raise RunStopped(f"The TextBot's server keeps failing, with {type(last).__name__}.") from last


def _is_a_servers_fault(error: Exception) -> bool:
    """The errors of httpx, requests and the model makers' clients carry their request or their status."""
    marks = {"request", "status_code"} & set(dir(error))
    return bool(marks) or isinstance(error, ConnectionError | TimeoutError | URLError)


def with_plain_thoughts(answer: str) -> str:
    """Models mark their thinking in several ways, which all become <think> and </think>."""
    return _THOUGHTS.sub(r"<\1\2think>", answer)


def move_named(answer: str, legal: list[str]) -> str | None:
    """The legal move that the answer's last line plainly states, or None. Case and markup do not matter.

    That line is the move alone, or ends with it after a label such as "Move:" or "I will", or in a box.
    Earlier lines are reasoning, and may well mention moves that were turned down.
    """
    answer = re.sub(r"(?s)^.*</think>", "", with_plain_thoughts(answer))
    if "<think>" in answer:  # It was cut off while thinking.
        return None
    answer = _LATEX_TEXT.sub(r"\1", _LATEX_TEXT.sub(r"\1", answer))
    answer = _SIGN_OFF.sub("", _SPACERS.sub(" ", answer).lower())
    lines = [line for line in answer.splitlines() if _WORD.search(line)]
    if not lines or "?" in lines[-1] or lines[-1].rstrip().endswith(("...", "\u2026", ",", ":")):
        return None
    line = _LIST_MARK.sub("", lines[-1]).replace("\u2212", "-").replace("\u2019", "'")
    moves = {_words(move): move for move in legal}
    if (box := _BOX.search(line)) is not None:
        lead, rest = line[: box.start()].rpartition(". ")[2], line[box.end() :]
        if _words(rest) or _DOUBT.search(lead) or _NEGATION.search(lead):
            return None
        line = box[1]
    if (labelled := _LABEL.fullmatch(line)) is not None and not _DOUBT.search(labelled[1] or ""):
        line = _ASIDE.sub("", labelled[2])
    return moves.get(_words(line))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))
