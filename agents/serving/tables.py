"""The games that the web table holds. Until one ends, each person is sent only their own seat's view."""

import hashlib
import logging
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.serving.answers import Answer
from commonground.agents.serving.review import costly_moves, views_by_round
from commonground.agents.serving.roster import Roster
from commonground.agents.serving.session import Session, record_path
from commonground.envs.core.aec import replay
from commonground.envs.core.chance import MAX_SEED
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import read_json, write_atomically
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import Ruleset
from commonground.envs.registry import first_version

_log = logging.getLogger(__name__)


class NewTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    game: str = Field(max_length=40)
    options: dict[str, Any] = Field({}, max_length=20)
    bot: str = Field(DEFAULT_BOT, max_length=200)
    seat: int = 0
    people: int = Field(1, ge=1, description="They sit clockwise from `seat`.")
    role: str | None = None
    seed: int | None = Field(None, ge=0, le=MAX_SEED)


class Move(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    action: str = Field(max_length=200)
    seen: int | None = Field(None, description="The length of the history that the move answers.")


class Stored(BaseModel):
    """A game in play, on disk. Its record gives away every secret."""

    format: Literal["commonground-table"] = "commonground-table"
    version: Literal[1] = 1
    record: dict[str, Any]
    bot: str
    host: int
    seats: dict[str, int]  # By the hash of a person's key.
    invitations: dict[str, int]  # Each is exchanged once for a key, so the host never holds a guest's.
    seeded: bool
    touched: float
    saved: bool = False


@dataclass(eq=False)
class _Held:
    name: str
    session: Session
    stored: Stored


class Tables:
    """Each person holds a key that cannot be guessed. With `in_play`, games outlast the server.

    Use it from one thread.
    """

    def __init__(
        self,
        roster: Roster,
        records: Path | None,
        rulesets: Mapping[Game, Ruleset],
        limit: int,
        idle_seconds: float,
        clock: Callable[[], float] = time.time,
        in_play: Path | None = None,
    ) -> None:
        self.roster = roster
        self.records = records
        self.rulesets = rulesets
        self.limit = limit
        self.idle_seconds = idle_seconds
        self.clock = clock
        self.in_play = in_play
        self._held: list[_Held] = []
        for file in sorted(in_play.glob("*.json")) if in_play else ():
            try:
                self._restore(file)
            except InputError as error:  # The file stays, for a server that has its bot.
                _log.warning("%s", error)

    def default_bot(self, game: Game) -> str:
        """A box with a panel of its own is played by that."""
        members = panel_names(game, self.rulesets.get(game))
        return DEFAULT_BOT if members == panel_names(game) else members[0]

    def open(self, wanted: NewTable) -> dict[str, Any]:
        game = first_version(wanted.game)  # The ruleset picks the version.
        options = validated(game.options, wanted.options, "options")
        table = Table(game, options, game.ruleset.load(self.rulesets.get(game)))
        if wanted.people > table.players:
            raise InputError(
                f"people: the table has {table.players} seats, so {wanted.people} cannot sit at it."
            )
        bot, adviser = self.roster.find(game, wanted.bot), self.roster.bots[game].get(self.default_bot(game))
        session = Session.dealt(table, wanted.seat, bot, adviser, wanted.seed, wanted.role)
        self._make_room()
        guests = [(wanted.seat + place) % table.players for place in range(1, wanted.people)]
        session.people.update(guests)
        stored = Stored(
            record={},
            bot=wanted.bot,
            host=wanted.seat,
            seats={_hashed(key := secrets.token_urlsafe(16)): wanted.seat},
            invitations={secrets.token_urlsafe(16): seat for seat in guests},
            seeded=wanted.seed is not None or wanted.role is not None,
            touched=self.clock(),
        )
        self._held.append(held := _Held(secrets.token_hex(8), session, stored))
        self._play_on(held)
        return self.show(key)

    def accept(self, invitation: str) -> dict[str, Any]:
        self._expire()
        for held in self._held:
            if (seat := held.stored.invitations.pop(invitation, None)) is not None:
                held.stored.seats[_hashed(key := secrets.token_urlsafe(16))] = seat
                self._keep(held)
                return self.show(key)
        raise HTTPException(404, "That invitation has been used already, or its game has expired.")

    def show(self, key: str) -> dict[str, Any]:
        held, session = self._find(key)
        if session.over != held.stored.saved or not (
            session.over or session.env.games.to_act[0] in session.people
        ):
            self._play_on(held)  # Saving, or a bot, failed the last time.
        table, view = session.env.table, session.view()
        guide, invitations = session.guide, held.stored.invitations
        return {
            "id": key,
            "bot": held.stored.bot,
            "people": sorted(session.people),
            "absent": sorted(invitations.values()),
            "invitations": {
                seat: each for each, seat in invitations.items() if session.seat == held.stored.host
            },
            "seeded": held.stored.seeded,
            "view": view,
            "board": None if table.game.parts.web_table else table.game.draw_text(view, []),
            "observed": session.observed(),
            "history": session.history(),
            "ruleset": table.ruleset.model_dump(),
            "rules": guide.rules(table),
            "card": guide.card(table, view),
            "in_force": guide.in_force(table, view),
            "moves": {move: guide.move(table, view, move)._asdict() for move in view["legal"]},
            "ending": guide.ending(table, view)._asdict() if session.over else None,
            "suspicions": session.suspicions() if session.over else None,
        }

    def move(self, key: str, move: Move) -> dict[str, Any]:
        held, session = self._find(key, move.seen)
        session.play(move.action)
        self._play_on(held)
        return self.show(key)

    def hint(self, key: str, seen: int | None = None) -> Answer:
        return self._find(key, seen)[1].hint()

    def review(self, key: str) -> dict[str, Any]:
        session = self._finished(key)
        return {
            "rounds": views_by_round(session.env, session.seat),
            "costly_moves": costly_moves(session.env, session.seat, session.adviser),
        }

    def record(self, key: str) -> dict[str, Any]:
        return self._finished(key).env.record()

    def close(self, key: str) -> None:
        """Only a game of one's own can be given up."""
        for held in [each for each in self._held if _hashed(key) in each.stored.seats]:
            if len(held.session.people) == 1:
                self._drop(held)

    def _finished(self, key: str) -> Session:
        if not (session := self._find(key)[1]).over:
            raise HTTPException(409, "That gives away every secret, so it waits for the end of the game.")
        return session

    def _find(self, key: str, seen: int | None = None) -> tuple[_Held, Session]:
        self._expire()
        for held in self._held:
            if (seat := held.stored.seats.get(_hashed(key))) is not None:
                held.stored.touched, session = self.clock(), held.session.at(seat)
                if seen not in (None, len(session.history())):
                    raise HTTPException(409, "The game has moved on since this page was drawn. Here it is now.")
                return held, session
        raise HTTPException(404, "There is no such game. It may have expired.")

    def _play_on(self, held: _Held) -> None:
        try:
            held.session.let_the_bots_play()
            if held.session.over and not held.stored.saved:
                record = self.records and record_path(self.records, held.session.env.table)
                held.stored.saved = record is None or _written(lambda: held.session.env.save(record))
        finally:
            self._keep(held)

    def _keep(self, held: _Held) -> None:
        if (folder := self.in_play) is not None:
            held.stored.record = held.session.env.record()
            _written(lambda: write_atomically(folder / f"{held.name}.json", held.stored.model_dump_json()))

    def _restore(self, file: Path) -> None:
        stored = validated(Stored, read_json(file), str(file))
        env, people = replay(stored.record), [*stored.seats.values(), *stored.invitations.values()]
        game = env.table.game
        bot, adviser = self.roster.find(game, stored.bot), self.roster.bots[game].get(self.default_bot(game))
        stored.touched = self.clock()  # The time that the server was down is not the players' idleness.
        self._held.append(_Held(file.stem, Session(env, stored.host, bot, adviser, people), stored))

    def _drop(self, held: _Held) -> None:
        self._held.remove(held)
        if self.in_play is not None:
            (self.in_play / f"{held.name}.json").unlink(missing_ok=True)

    def _expire(self) -> None:
        for held in [each for each in self._held if each.stored.touched <= self.clock() - self.idle_seconds]:
            self._drop(held)

    def _make_room(self) -> None:
        """A finished game gives way to a new one; a game in play never does."""
        self._expire()
        if len(self._held) >= self.limit:
            if not (finished := [held for held in self._held if held.session.over]):
                raise HTTPException(429, f"All {self.limit} tables are in use. Try again later.")
            self._drop(min(finished, key=lambda held: held.stored.touched))


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _written(write: Callable[[], None]) -> bool:
    """A full disk must not stop the game, and the players can still download its record."""
    try:
        write()
    except InputError as error:
        _log.warning("%s", error)
        return False
    return True
