"""One game at the web table. Until it ends, each person is sent only their own seat's view."""

import hashlib
import json
import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from commonground.agents.bot import Bot
from commonground.agents.guide import guide_of
from commonground.agents.loading import DEFAULT_BOT
from commonground.agents.serving.review import moments, review
from commonground.agents.serving.roster import Roster, plays_types
from commonground.agents.serving.session import Hint, Session, record_path
from commonground.agents.serving.stored import Stored, read_stored, write_stored, written
from commonground.envs.core.aec import replay
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import write_atomically
from commonground.envs.core.game import Table
from commonground.envs.core.replays import read_record
from commonground.envs.registry import first_version

NO_GAME = "This server has no such game. It is over, or the server now keeps its games in another folder."
NO_INVITATION = "That link has been used or replaced, or its game is over. The host can make a new one."


@dataclass(frozen=True)
class House:
    """What a server's games share."""

    roster: Roster
    records: Path | None
    # One at a time, so that reviews never take more than a core from the games in play.
    reviewer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "reviews"))

    def bots(self, table: Table, stored: Stored) -> tuple[Bot, Bot, bool]:
        """A stored game's opponents, its adviser, and whether others stand in for those that it names."""
        game = first_version(table.game.name)
        usual = self.roster.find(game, DEFAULT_BOT)
        needs_types = stored.skill or game.cannot_seat(table.options)
        if needs_types and not plays_types(usual) and (able := self.roster.playing_types(game)):
            usual = self.roster.find(game, able[0])
        try:
            bot, gone = self.roster.find(game, stored.bot), False
        except InputError:
            bot, gone = usual, True
        if stored.skill and not plays_types(bot):
            bot, gone = usual, True
        if stored.skill and plays_types(bot):
            bot = guide_of(table).at_skill(bot, stored.skill)
        return bot, usual, gone


@dataclass
class _Live:
    """What a game holds only while it is in memory."""

    session: Session
    stand_in: str | None  # Who plays, if its own bot is gone from the server.
    moved: set[int]
    reviews: dict[int, Future[dict[str, Any]]] = field(default_factory=dict)


class WebGame:
    """Its methods that read or play the game are run by `submit`, so they take turns, and a slow bot holds up
    only the tables where it sits. With a `file`, it can leave memory and be taken up again.
    """

    def __init__(self, house: House, stored: Stored, file: Path | None) -> None:
        self.house = house
        self.stored = stored
        self.file = file
        self.on_disk = not stored.record
        self._loaded: _Live | None = None
        self._thread: ThreadPoolExecutor | None = None
        self._latest: Future[Any] | None = None

    @property
    def awake(self) -> bool:
        return self._thread is not None

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._thread = self._thread or ThreadPoolExecutor(1, "table")
        self._latest = self._thread.submit(work, *arguments)
        return self._latest

    def rest(self) -> None:
        """Leave memory. It must be on disk, and not busy."""
        self._loaded = self._thread = self._latest = None
        self.stored.record = {}

    @property
    def _live(self) -> _Live:
        self._loaded = self._loaded or self._load()
        return self._loaded

    def _load(self) -> _Live:
        stored = self.stored
        record = read_stored(self.file).record if self.file and not stored.record else stored.record
        env, said = replay(record), read_record(record)
        bot, usual, gone = self.house.bots(env.table, stored)
        people = [*stored.seats.values(), *stored.invitations.values()]
        session = Session(env, stored.host, bot, usual, people, said.discussion, said.talk)
        return _Live(
            session, usual.name if gone else None, {int(each.games.to_act[0]) for each, _, _ in moments(env)}
        )

    def show(self, key: str) -> dict[str, Any]:
        session, stored = self._side(key), self.stored
        waits = session.over or session.waits_for_a_person
        if not waits or session.over != stored.saved or (self.file and not self.on_disk):
            self._play_on()  # The game is new, or saving or a bot failed the last time.
        return self._page(session, key)

    def _page(self, session: Session, key: str) -> dict[str, Any]:
        table, view, guide, stored = session.env.table, session.view(), session.guide, self.stored
        guests = sorted(session.people - {stored.host}) if session.seat == stored.host else []
        links = {seat: token for token, seat in stored.invitations.items()}
        events, floor = session.events(), session.floor
        gone = f"This server no longer has the bots “{stored.bot}”, so its usual ones play in their place."
        return {
            "id": key,
            "bot": self._live.stand_in or stored.bot,
            "skill": stored.skill if session.bot.name == stored.skill else None,
            "people": sorted(session.people),
            "absent": sorted(links),
            "guests": [
                {"seat": seat, "invitation": links.get(seat), "has_moved": seat in self._live.moved}
                for seat in guests
            ],
            "notices": stored.notices + [gone] * bool(self._live.stand_in),
            "seeded": stored.seeded,
            "view": view,
            "board": None if table.game.parts.web_table else table.game.draw_text(view, []),
            "observed": session.observed(),
            "history": [each["text"] for each in events],
            "floor": floor and guide.debate and floor._asdict() | {"before": guide.debate.before},
            "talk": [
                each["text"] for each in events if floor and "turn" in each and each["round"] == view["round"]
            ],
            "outcome": guide.outcome(events, session.seat),
            "progress": guide.progress(table, view),
            "ruleset": table.ruleset.model_dump(),
            "rules": guide.rules(table),
            "card": guide.card(table, view),
            "in_force": guide.in_force(table, view),
            "moves": {move: guide.move(table, view, move)._asdict() for move in view["legal"]},
            "ending": guide.ending(table, view)._asdict() if session.over else None,
            "suspicions": session.suspicions() if session.over else None,
        }

    def move(self, key: str, action: str, seen: int | None) -> dict[str, Any]:
        session = self._side(key, seen)
        session.play(action)
        return self._after_a_turn(session, key)

    def say(self, key: str, words: str, seen: int | None) -> dict[str, Any]:
        session = self._side(key, seen)
        session.say(words)
        return self._after_a_turn(session, key)

    def _after_a_turn(self, session: Session, key: str) -> dict[str, Any]:
        self._live.moved.add(session.seat)
        self._play_on()
        return self._page(session, key)

    def hint(self, key: str, seen: int | None) -> Hint:
        session = self._side(key, seen)
        return self.house.roster.in_turn(session.adviser, session.hint)

    def review(self, key: str) -> Future[dict[str, Any]]:
        """It takes seconds, so it is made once, and off this game's thread."""
        session, reviews = self._finished(key), self._live.reviews
        if session.seat not in reviews or reviews[session.seat].cancelled():
            reviews[session.seat] = self.house.reviewer.submit(
                review, session.env, session.seat, session.adviser
            )
        return reviews[session.seat]

    def record(self, key: str) -> dict[str, Any]:
        return self._finished(key).record()

    def accept(self, invitation: str) -> dict[str, Any]:
        if invitation not in self.stored.invitations:
            raise HTTPException(404, NO_INVITATION)
        self.stored.seats[hashed(key := new_key())] = self.stored.invitations.pop(invitation)
        self._keep()
        return self._page(self._side(key), key)  # No bot is asked: if one failed, the key would be lost.

    def invite_again(self, key: str, seat: int) -> dict[str, Any]:
        """Not once the seat has moved, or the host could read a guest's secrets in the middle of a game."""
        self._check_guest(key, seat)
        if seat in self._live.moved:
            raise HTTPException(409, "That seat has moved, so it cannot go to another person.")
        if seat in self.stored.seats.values():
            self.stored.notices.append(
                f"The host made a new link for player_{seat}. Whoever opened the old one has seen its secrets."
            )
        self._vacate(seat, "The host has made a new link for your seat. Ask them for it.")
        self.stored.invitations[new_key()] = seat
        self._keep()
        return self.show(key)

    def seat_a_bot(self, key: str, seat: int) -> dict[str, Any]:
        """For a guest who never came, or has walked away."""
        self._check_guest(key, seat)
        self._vacate(seat, "The host has given your seat to a bot.")
        self._hand_over(seat, f"The host has given the seat of player_{seat} to a bot.")
        return self.show(key)

    def give_up(self, key: str) -> None:
        """A bot takes the seat. The last person to leave leaves no `seats`, and the game can be deleted."""
        stored = self.stored
        if (seat := stored.seats.get(hashed(key))) is None:
            return
        if len(stored.seats) == 1:
            stored.seats, stored.invitations = {}, {}
        elif not self._live.session.over:
            self._vacate(seat, "You gave up this game.")
            stored.host = min(stored.seats.values()) if seat == stored.host else stored.host
            self._hand_over(seat, f"player_{seat} has given up, and a bot now plays that seat.")

    def _side(self, key: str, seen: int | None = None) -> Session:
        if (seat := self.stored.seats.get(hashed(key))) is None:
            raise HTTPException(410, self.stored.dismissed.get(hashed(key), NO_GAME))
        session = self._live.session.at(seat)
        if seen not in (None, len(session.history())):
            raise HTTPException(409, "The game has moved on since this page was drawn. Here it is now.")
        return session

    def _finished(self, key: str) -> Session:
        if not (session := self._side(key)).over:
            raise HTTPException(409, "That gives away every secret, so it waits for the end of the game.")
        return session

    def _check_guest(self, key: str, seat: int) -> None:
        session = self._side(key)
        if session.seat != self.stored.host:
            raise HTTPException(403, "Only the host can do that.")
        if session.over or seat not in session.people - {session.seat}:
            raise HTTPException(409, f"Seat {seat} is not a guest's in a game in play.")

    def _vacate(self, seat: int, why: str) -> None:
        stored = self.stored
        stored.dismissed |= {key: why for key, held in stored.seats.items() if held == seat}
        stored.seats = {key: held for key, held in stored.seats.items() if held != seat}
        stored.invitations = {token: held for token, held in stored.invitations.items() if held != seat}

    def _hand_over(self, seat: int, notice: str) -> None:
        self._live.session.people.discard(seat)
        self.stored.notices.append(notice)
        self._keep()  # The bot moves when the game is next shown.

    def _play_on(self) -> None:
        session, records = self._live.session, self.house.records
        self._keep()  # A person's move is safe before a slow bot is asked.
        try:
            self.house.roster.in_turn(session.bot, session.let_the_bots_play)
            if session.over and not self.stored.saved:
                record = records and record_path(records, session.env.table)
                text = json.dumps(session.record(), indent=1) + "\n"
                self.stored.saved = record is None or written(lambda: write_atomically(record, text))
        finally:
            self._keep()

    def _keep(self) -> None:
        self.stored.record = self._live.session.record()
        self.on_disk = self.file is not None and write_stored(self.file, self.stored)


def new_key() -> str:
    return secrets.token_urlsafe(16)


def hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
