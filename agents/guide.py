"""A game explained to someone who has not read its rulebook. All of it is made from the ruleset in play."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from commonground.agents.bot import Bot
from commonground.agents.memory import SeenEvent
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import Array

Suspicions = Mapping[str, Any]  # A bot's beliefs, from the same view: "seats" and "nobody".


class MoveNote(NamedTuple):
    label: str
    effect: str  # What it costs and does.
    warning: str = ""  # Of a loss that is certain.


class Ending(NamedTuple):
    headline: str  # Whether the seat won.
    reasons: Sequence[str]


class Briefing(NamedTuple):
    """The table for a language model."""

    facts: Mapping[str, str]  # By name. A model is told one again only when it has changed.
    matter: Sequence[str]  # What is being decided.
    moves: Mapping[str, str]  # What each legal one does.


class Plan(NamedTuple):
    """Moves that a seat may give ahead, with the one that it is asked for. They hold within the round."""

    phase: str
    moves: Sequence[str]
    most: int
    about: str


class Debate(NamedTuple):
    """Where a game has room for a discussion of who holds the hidden role, once in a round."""

    before: str  # What it leads up to.
    is_due: Callable[[Array], Array]  # Public records -> [game].
    opener: Callable[[Any], int]  # A public record -> the seat that speaks first.
    suspects: Callable[[View], list[int]]  # The other seats whose roles are not public.
    is_in_doubt: Callable[[View], bool]  # Not if the seat knows who holds it.


def plain_briefing(table: Table, view: View) -> Briefing:
    moves = {move: guide_of(table).move(table, view, move) for move in view["legal"]}
    effects = {move: f"{note.effect} {note.warning}".strip() for move, note in moves.items()}
    return Briefing({}, [drawn_tightly(table, view | {"legal": []})], effects)


def drawn_tightly(table: Table, view: View) -> str:
    """Padding costs tokens."""
    return re.sub(r"(?<=\S)  +", " | ", table.game.draw_text(view, []))


@dataclass(frozen=True)
class Guide:
    """Each function is given only one seat's view, so it can tell nothing secret. Seats are "player_N"."""

    rules: Callable[[Table], Mapping[str, Sequence[str]]] = lambda table: {}  # Sentences by heading.
    move: Callable[[Table, View, str], MoveNote] = lambda table, view, move: MoveNote(move, "")
    ending: Callable[[Table, View], Ending] = lambda table, view: Ending("The game is over.", [])
    card: Callable[[Table, View], Sequence[str]] = lambda table, view: []  # What the card in play does.
    bots: Mapping[str, str] = field(default_factory=dict)  # The scripted ones worth a newcomer's time.
    # For language models.
    goal: Callable[[Table, View], str] = lambda table, view: f"You are player_{view['seat']}. Win."
    speaking_phases: Sequence[str] = ()  # Where free table talk goes with the move.
    is_routine: Callable[[SeenEvent], bool] = lambda event: False  # Left out of a prompt's history.
    telling_events: Sequence[str] = ()  # The kinds that a history keeps longest.
    in_force: Callable[[Table, View], Sequence[str]] = lambda table, view: []  # Earlier cards that still hold.
    odds: Callable[[Table], Sequence[str]] = lambda table: []  # What trained bots read of the box.
    briefing: Callable[[Table, View], Briefing] = plain_briefing
    plan: Callable[[Table, View], Plan | None] = lambda table, view: None
    routine: Sequence[str] = ()  # Phases that ask only whether to make the move of that name, or "pass".
    debate: Debate | None = None
    # For the web table, hints and the review.
    losing: Callable[[Table, View], Collection[str]] = lambda table, view: ()  # Where another move need not.
    progress: Callable[[Table, View], Sequence[str]] = lambda table, view: []  # Toward the seat's own goal.
    outcome: Callable[[Sequence[SeenEvent], int], Sequence[str]] = lambda events, seat: []  # Of its last move.
    setting: Callable[[Table, View], str] = lambda table, view: ""  # Of a past decision.
    worth: Callable[[Table, float], str] = lambda table, reward: share_of_a_win(reward)  # Of a scaled reward.
    reasons: Callable[[Table, View, str, Suspicions | None], Sequence[str]] = (
        lambda table, view, move, beliefs: []
    )
    suspicion: Callable[[Table, View, Suspicions | None], str] = lambda table, view, beliefs: ""
    # For the lobby, where bots can play types: a line on each value of the option `group`, and on each skill.
    groups: Mapping[str, str] = field(default_factory=dict)
    skills: Mapping[str, str] = field(default_factory=dict)  # The best is last.
    at_skill: Callable[[Bot, str], Bot] = lambda bot, skill: bot

    def at_its_best(self, bot: Bot) -> Bot:
        """An adviser must not take on the skill that a group has dealt to a person's seat."""
        return self.at_skill(bot, [*self.skills][-1]) if self.skills else bot


def guide_of(table: Table) -> Guide:
    return table.game.part("guide") or Guide()


def share_of_a_win(reward: float) -> str:
    return f"{reward:.0%} of a win"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def percent(chance: float) -> str:
    """Never rounded to a certainty."""
    return "under 1%" if 0 < chance < 0.01 else "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"
