"""A game between people and bots, whether at a terminal or in a browser."""

import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import repeat
from pathlib import Path
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.discussion import Floor, Speaker, check_room_to_discuss, next_floor, speaks
from commonground.agents.guide import guide_of
from commonground.agents.llm import RunStopped
from commonground.agents.memory import SeenEvent
from commonground.agents.serving.answers import Answer, BotFailure, answer
from commonground.agents.serving.review import position_of, suspicions
from commonground.agents.speech import recalled, speech, with_talk
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import NOBODY
from commonground.envs.core.replays import LONGEST_SPEECH, Remark

_MOST_DEALS = 500


class Hint(Answer):
    reasons: list[str]  # For the likeliest move.
    suspicion: str


class Session:
    """One person's side of it. `bot` holds every seat but theirs and the `others`' of other people.

    Bots and hints are handed one seat's knowledge only. `discussion` is the rounds of each, and `talk` what
    had been said before the game was resumed.
    """

    def __init__(
        self,
        env: GameEnv,
        seat: int,
        bot: Bot,
        adviser: Bot | None = None,
        others: Collection[int] = (),
        discussion: int = 0,
        talk: Sequence[Remark] = (),
    ) -> None:
        if discussion:
            check_room_to_discuss(env.table)
        self.discussion = discussion
        self.env = env
        self.agent = env.possible_agents[checked_seat(env.table, seat)]
        self.seat = seat
        self.people = {seat, *others}
        self.bot = bot
        self.guide = guide_of(env.table)
        self.adviser = adviser or bot
        self._bots_seed = derived_seed(env.record()["seed"], "sitting")
        self._memory = recalled(env, talk)

    @classmethod
    def dealt(
        cls,
        table: Table,
        seat: int,
        bot: Bot,
        adviser: Bot | None,
        seed: int | None,
        role: str | None = None,
        discussion: int = 0,
    ) -> "Session":
        """With `role`, deals again until the seat has it."""
        if role is not None and role not in table.game.roles:
            raise InputError(f"role is one of {', '.join(table.game.roles)}, not {role!r:.40}.")
        checked_seat(table, seat)
        env = GameEnv(table)
        env.reset(seed=secrets.randbits(52) if seed is None else seed)  # Too many to guess from the cards.
        for _ in range(_MOST_DEALS):
            if role in (None, table.game.roles[env.games.roles[0, seat]]):
                return cls(env, seat, bot, adviser, discussion=discussion)
            env.reset()
        raise InputError(f"With these options nobody is dealt the role {role}.")

    def at(self, seat: int) -> "Session":
        """Another person's side of the same game."""
        side = copy(self)
        side.seat, side.agent = seat, self.env.possible_agents[seat]
        return side

    @property
    def over(self) -> bool:
        return bool(self.env.games.to_act[0] == NOBODY)

    @property
    def floor(self) -> Floor | None:
        """Whose turn it is to speak, in a discussion. Nobody moves until that is over."""
        speakers = range(self.env.table.players) if speaks(self.bot) else self.people
        return next_floor(self.env.games, 0, self._memory, speakers, self.discussion)

    @property
    def waits_for_a_person(self) -> bool:
        return (floor.seat if (floor := self.floor) else int(self.env.games.to_act[0])) in self.people

    def record(self) -> dict[str, Any]:
        return with_talk(self.env.record(), self._memory.added(0), self.discussion)

    def view(self) -> View:
        return self.env.view(self.agent)

    def observed(self) -> dict[str, int]:
        """The single numbers of the seat's observation. They follow from its view, and save a page the sums."""
        observation, slices = self.env.observe(self.agent)["observation"], self.env.table.game.layout.slices
        return {
            name: int(observation[at.start]) for name, at in slices.items() if at.size == 1 and "." not in name
        }

    def history(self) -> list[str]:
        """With what has been said in free table talk."""
        return [each["text"] for each in self.events()]

    def events(self) -> list[SeenEvent]:
        self._note_events()
        return self._memory.events(self.env.table, 0, self.seat)

    def play(self, move: str) -> None:
        """The person's move."""
        if self.over or self.env.agent_selection != self.agent:
            raise InputError("The game is over." if self.over else "It is not your move.")
        if self.floor:
            raise InputError("Nobody moves until the discussion is over.")
        self.env.step(move)

    def say(self, words: str) -> None:
        """The person's turn in a discussion. With no words they pass."""
        if (floor := self.floor) is None or floor.seat != self.seat:
            raise InputError("It is not your turn to speak.")
        if len(words) > LONGEST_SPEECH:
            raise InputError(f"That is {len(words)} characters. Say it in {LONGEST_SPEECH} at most.")
        self._note_events()
        self._memory.add(0, speech(self.seat, self.view()["round"], words, floor.turn))

    def let_the_bots_play(self) -> None:
        while not self.over and not self.waits_for_a_person:
            self._note_events()
            if floor := self.floor:
                self._hear(floor)
                continue
            seed = derived_seed(self._bots_seed, seat := int(self.env.games.to_act[0]))
            self.env.step(answer(self.bot, position_of(self.env, seat), seed, memory=self._memory).action)
        if self.over:
            self._note_events()
            for place in list(self._memory.players):
                with suppress(Exception):  # The person's game is over, whatever a bot makes of that.
                    self._memory.end(self.env.table, place, self.env.view(self.env.possible_agents[place[1]]))

    def _hear(self, floor: Floor) -> None:
        speaker = self.bot.delegate(position_of(self.env, floor.seat))[0]
        assert isinstance(speaker, Speaker)
        view: View = self.env.view(self.env.possible_agents[floor.seat]) | {"legal": []}
        seed = derived_seed(self._bots_seed, floor.seat)
        try:
            events = speaker.speak(self.env.table, self._memory, (0, floor.seat), view, floor, seed).result()
        except RunStopped as stop:
            raise BotFailure(str(stop)) from None
        for event in events:
            self._memory.add(0, event)

    def _note_events(self) -> None:
        self._memory.note(self.env.events(self._memory.noted(0)), repeat(0))

    def hint(self) -> Hint:
        """The adviser's odds, from the person's own view, among the moves that are not certain to lose."""
        view, adviser = self.view(), self.guide.at_its_best(self.adviser)
        told = answer(adviser, position_of(self.env, self.seat), seed=0)
        if losing := self.guide.losing(self.env.table, view):
            sound = [move for move in told.probabilities or view["legal"] if move not in losing]
            told.action = sound[0] if told.action in losing else told.action
            odds = {move: (told.probabilities or {}).get(move, 0.0) for move in sound}
            total = sum(odds.values())
            told.probabilities = {move: chance / total for move, chance in odds.items()} if total else None
        best = next(iter(told.probabilities or [told.action]))
        beliefs = told.beliefs.model_dump() if told.beliefs else None
        return Hint(
            **dict(told),
            reasons=list(self.guide.reasons(self.env.table, view, best, beliefs)),
            suspicion=self.guide.suspicion(self.env.table, view, beliefs),
        )

    def suspicions(self) -> list[dict[str, Any]]:
        """Each bot's beliefs at the last decision of each round; none if the bots hold no beliefs."""
        if not self.over:
            raise InputError("The bots keep their suspicions to themselves until the game is over.")
        return suspicions(self.env, self.bot, self.people)


def checked_seat(table: Table, seat: int) -> int:
    if not 0 <= seat < table.players:
        raise InputError(f"seat: the seats are 0 to {table.players - 1}, so there is no seat {seat}.")
    return seat


def record_path(folder: Path, table: Table) -> Path:
    return folder / f"{table.game.name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}.json"


def likeliest(beliefs: Mapping[str, Any]) -> tuple[int | None, float]:
    """The most suspected seat, or None for nobody, and its chance."""
    return max([(None, beliefs["nobody"]), *enumerate(beliefs["seats"])], key=lambda pair: pair[1])
