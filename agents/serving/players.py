"""The memories of the seats that clients have named. HTTP and stdio keep them alike."""

from itertools import repeat
from threading import Lock

from commonground.agents.bot import Bot, with_inner_bots
from commonground.agents.memory import Memory
from commonground.agents.serving.answers import Answer, BotFailure, Notice, Question, answer
from commonground.envs.core.game import Position

MAX_PLAYERS = 10_000


class Players:
    """Past the limit, the one that has been quiet for longest is forgotten."""

    def __init__(self) -> None:
        self._memories: dict[tuple[Bot, str], Memory] = {}
        self._lock = Lock()  # Each bot calls from a thread of its own.

    def answer(self, bot: Bot, position: Position, asked: Question) -> Answer:
        memory = None if asked.player is None else self._memory(bot, asked)
        return answer(bot, position, asked.seed, asked.temperature, memory)

    def hear(self, bot: Bot, position: Position, notice: Notice) -> None:
        """A player is made at its first move, so a start only drops what that name held before."""
        if notice.type == "start":
            self._forget(bot, notice.player)
        memory = self._memory(bot, notice)
        if notice.type == "end":
            self._forget(bot, notice.player)
            try:
                memory.end(position.table, (0, position.seat), notice.view)
            except Exception as error:
                raise BotFailure(f"The bot raised {type(error).__name__}: {error}.") from None

    def _forget(self, bot: Bot, player: str) -> None:
        with self._lock:
            self._memories.pop((bot, player), None)

    def _memory(self, bot: Bot, message: Question | Notice) -> Memory:
        key = bot, str(message.player)
        with self._lock:
            memory = self._memories[key] = self._memories.pop(key, Memory())
            if len(self._memories) > MAX_PLAYERS:
                del self._memories[next(iter(self._memories))]
        if any(each.reads_events for each in with_inner_bots(bot)):
            memory.note(message.events, repeat(0))
        return memory
