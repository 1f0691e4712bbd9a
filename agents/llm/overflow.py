"""Whether a prompt overflowed the context. Some servers cut it short without a word, which only counts show."""

from typing import Any

from commonground.agents.llm.prompt import SHORT_PROMPT, size_of
from commonground.agents.llm.server import Messages, Reply

# Shares of our estimate. The second is low since a new message may be mostly speech, in any script.
_LEAST_COUNTED, _LEAST_GROWTH = 0.7, 0.3
_ROUND_NUMBER = 1024


def overflow_in(reply: Reply, messages: Messages, counted: int, longest_answer: Any) -> str:
    """How it shows, or "". `counted` is the server's count of this chat before its last two messages."""
    if reply.too_long or reply.error:
        return reply.too_long
    size, read = size_of(messages), reply.prompt_tokens
    # Such a server drops the oldest messages. One that leaves what it has cached out of its count has fewer.
    kept = _LEAST_COUNTED * size_of(messages[:1] + messages[1:][-1:])
    has_stalled = kept <= read < counted + _LEAST_GROWTH * size_of(messages[-1:])
    # With none to drop, it reads just as much as its context holds, which is a round number.
    is_clipped = len(messages) <= 2 and 0 < read < kept and read % _ROUND_NUMBER == 0
    if (counted and has_stalled) or is_clipped:
        return f"The server read only {read:,} of about {size:,} tokens."
    has_room = isinstance(longest_answer, int) and 0 < reply.answer_tokens < 0.9 * longest_answer
    if reply.cut_off and has_room and size > SHORT_PROMPT:
        return f"After about {size:,} tokens it left only {reply.answer_tokens:,} for the answer."
    return ""
