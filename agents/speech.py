"""Free table talk. A seat's words reach the others as one quoted line, never as instructions or markup."""

import json
import re

from commonground.agents.memory import SeenEvent

SAID = "said"
LONGEST_SPEECH = 200
# Chat templates mark their turns with these.
_BRACKETS = str.maketrans("<>[]\uff1c\uff1e", "\u2039\u203a()\u2039\u203a")


def one_line(text: str, longest: int) -> str:
    """Without line breaks, terminal escapes, or marks that turn the direction of writing."""
    return re.sub(" +", " ", "".join(each if each.isprintable() else " " for each in text)).strip()[:longest]


def quoted(words: str) -> str:
    return json.dumps(words.translate(_BRACKETS), ensure_ascii=False)


def speech(seat: int, round_number: int, words: str) -> SeenEvent:
    words = one_line(words, LONGEST_SPEECH)
    text = f"player_{seat} says {quoted(words)}"
    return {
        "round": round_number,
        "kind": SAID,
        "seat": seat,
        "what": 0,
        "amount": 0,
        "words": words,
        "text": text,
    }
