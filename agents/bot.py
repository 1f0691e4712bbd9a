"""What a bot is: `act` answers one view, and `choose` answers many decisions at once."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from commonground.agents.memory import Memory
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Position, Table, View
from commonground.envs.core.records import Array


@dataclass
class Turns:
    """Decisions that wait for one bot, a row each. A row holds only what its seat may know."""

    table: Table
    games: Array  # Which game of the batch each row is in.
    seats: Array
    observations: Array
    masks: Array
    seeds: Array  # A uint64 seed for each decision, so that no game depends on which others share its batch.
    fetch_known: Callable[[], tuple[Array, Array]]
    failures: dict[int, str] = field(default_factory=dict)  # A bot notes here the rows it could not answer.
    memory: Memory = field(default_factory=Memory)  # Of the games that these rows are in.

    @classmethod
    def at(cls, position: Position, seeds: Array, memory: Memory | None = None) -> "Turns":
        seats = np.array([position.seat])
        observations, masks = position.table.look(position.public, position.private, seats)
        known = position.public, position.private
        return cls(
            position.table,
            np.zeros(1, np.int64),
            seats,
            observations,
            masks,
            seeds,
            lambda: known,
            {},
            memory or Memory(),
        )

    def __len__(self) -> int:
        return len(self.seats)

    @cached_property
    def known(self) -> tuple[Array, Array]:
        """Each row's public record and its seat's private one."""
        return self.fetch_known()

    def only(self, rows: Array) -> "Turns":
        """Some of the rows, to hand on to another bot."""
        columns = (self.games, self.seats, self.observations, self.masks, self.seeds)
        games, seats, observations, masks, seeds = (column[rows] for column in columns)
        return Turns(
            self.table,
            games,
            seats,
            observations,
            masks,
            seeds,
            lambda: (self.known[0][rows], self.known[1][rows]),
            memory=self.memory,
        )

    def at_table(self, table: Table) -> "Turns":
        """The same decisions as another version of the game shows them. Failures are shared."""
        if table.game is self.table.game:
            return self
        observations, masks = table.look(*self.known, self.seats)
        shared = min(masks.shape[1], self.masks.shape[1])
        masks[:, :shared] = self.masks[:, :shared]  # Which a caller may have narrowed.
        return replace(
            self, table=table, observations=observations, masks=masks, fetch_known=lambda: self.known
        )

    def view(self, row: int) -> View:
        (public, private), table = self.known, self.table
        legal = table.names_of(self.masks[row])
        return table.game.write_view(table, public[row], private[row], int(self.seats[row]), legal)


class Bot:
    """Base of the built-in bots. Your own bot needs no base class, only `act(view)`.

    Args:
        game: The game that it plays.
        name: For reports.
        seed: Makes `act` repeatable.
    """

    reads_events = False  # Keeping them costs time, so matches do it only for a bot that says so.
    takes_time = False  # If so, a match calls `begin`, and plays on in other games while it waits.

    def __init__(self, game: Game, name: str, seed: int | None = None) -> None:
        self.game = game
        self.name = name
        self._random = np.random.default_rng(checked_seed(seed))
        self._memory = Memory()

    def choose(self, turns: Turns) -> Array:
        """An int64 action for each row.

        Args:
            turns: Decisions that wait for it, with `observations` and `masks`.
        """
        raise NotImplementedError

    def sees(self, table: Table) -> Table:
        """The table in the version of the game in which it would have its decisions shown.

        Args:
            table: Where it plays.
        """
        return table

    def delegate(self, position: Position) -> tuple["Bot", Position]:
        """The bot that really decides there, and the position as it is handed to that bot.

        Args:
            position: What `game.read_view` gives.
        """
        return self, position

    def begin(self, turns: Turns) -> dict[int, Future[Any]]:
        """By row, what `choose` would have to wait for. It is asked again about rows that are not yet played.

        Args:
            turns: Decisions that wait for it.
        """
        return {}

    def act(self, view: View) -> str:
        """The name of a legal move for the seat whose view this is.

        Args:
            view: What `env.view(agent)` gives.
        """
        turns = self.turns_at(self.game.read_view(view))
        action = self.choose(turns)[0]
        if turns.failures:
            raise InputError(f"The bot '{self.name}' {turns.failures[0]}.")
        return turns.table.action_names[action]

    def forget(self) -> None:
        """Between games that are played through `act`, for a bot with memory."""
        for bot in with_inner_bots(self):
            bot._memory = Memory()

    def beliefs(self, view: View) -> dict[str, object]:
        """The chance that each seat holds the hidden role, for a trained bot.

        Args:
            view: What `env.view(agent)` gives.
        """
        raise InputError(f"The bot '{self.name}' holds no beliefs about roles; trained bots do.")

    def turns_at(self, position: Position) -> Turns:
        """One decision, as `choose` takes it.

        Args:
            position: What `game.read_view` gives.
        """
        check_skill(self, position.skill)
        turns = Turns.at(position, self._random.integers(2**64, size=1, dtype=np.uint64), self._memory)
        if not turns.masks.any():
            raise InputError(f"to_act: seat {position.seat} is not to act in this view, so it has no move.")
        return turns

    def __repr__(self) -> str:
        return f"<{self.game.name} bot {self.name}>"


def with_inner_bots(bot: Bot) -> list[Bot]:
    """The bot, and all that it hands decisions on to."""
    held = [each for value in vars(bot).values() for each in (value if isinstance(value, list) else [value])]
    return [bot, *(inner for each in held if isinstance(each, Bot) for inner in with_inner_bots(each))]


def check_skill(bot: Bot, skill: str) -> None:
    """A network that is never told its skill would play as an expert, whichever was asked for."""
    for each in with_inner_bots(bot) if skill else ():
        if hasattr(each, "network") and each.game.hints.player_types is None:
            raise InputError(
                f"The bot '{each.name}' was trained in {each.game.env_name} and has one level of skill, so it "
                f"cannot play as '{skill}'. That takes a bot trained in {each.game.versions[-1].env_name}."
            )


class ByRole(Bot):
    """Plays each role with its own bot."""

    def __init__(self, game: Game, name: str, bots: list[Bot], seed: int | None = None) -> None:
        super().__init__(game, name, seed)
        self.bots = bots

    def choose(self, turns: Turns) -> Array:
        actions = np.zeros(len(turns), np.int64)
        for role, bot in enumerate(self.bots):
            rows = np.flatnonzero(turns.known[1]["role"] == role)
            if len(rows):
                share = turns.only(rows)
                actions[rows] = bot.choose(share)
                turns.failures |= {int(rows[row]): reason for row, reason in share.failures.items()}
        return actions

    def delegate(self, position: Position) -> tuple[Bot, Position]:
        return self.bots[position.private["role"][0]].delegate(position)

    def act(self, view: View) -> str:
        return self.bot_for(view).act(view)

    def beliefs(self, view: View) -> dict[str, object]:
        return self.bot_for(view).beliefs(view)

    def bot_for(self, view: View) -> Bot:
        return self.bots[self.game.read_view(view).private["role"][0]]
