"""Reads a view that may come from anywhere. Kernels trust their input, so all of it is checked here."""

import json
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from commonground.envs.core.errors import validated
from commonground.envs.core.game import Position, Table, View
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank
from commonground.envs.core.views import check_legal, refusal, table_for
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.dealing import lay_the_table
from commonground.envs.tragedy.description import GAME
from commonground.envs.tragedy.options import TragedyOptions
from commonground.envs.tragedy.records import Private, Public
from commonground.envs.tragedy.view import write_view

Card = Annotated[int, Field(ge=0, le=c.MAX_NUMBER)]
Cards = Annotated[list[Card], Field(max_length=c.MAX_DECK)]
SeatNumber = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
RoundCount = Annotated[int, Field(ge=0, le=c.MAX_DECK)]
Cows = Annotated[int, Field(ge=0, le=c.MAX_DECK * c.MAX_NUMBER)]

# Optional fields that follow from the others. They are computed if left out, and checked if given.
_COMPUTED = ("rounds", "private_limit", "common_limit", "common_cows")
_COMPUTED_BY_SEAT = ("unseen", "score")


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ConductModel(Part):
    """A seat's words against its cards in earlier rounds."""

    claims: RoundCount = Field(description=c.CONDUCT["claims"])
    lies: RoundCount = Field(description=c.CONDUCT["lies"])
    overstated: Cows = Field(description=c.CONDUCT["overstated"])
    understated: Cows = Field(description=c.CONDUCT["understated"])


class DummyModel(Part):
    """The shown cards of the solo game's dummy, in any order."""

    common: Cards = Field(description="Shown cards that stayed in the common, or were banked from it.")
    lost: Cards = Field(description="Shown cards that ran from a full common.")
    unseen: Cards | None = Field(None, description="The deck less its shown cards. Computed if left out.")


class SeatModel(DummyModel):
    """One seat's shown cards, in any order, and what it has done this round."""

    private: Cards = Field(description="Shown cards in its private pasture.")
    placed: Literal["private", "common"] | None = Field(description="Where this round's card lies face down.")
    claim: Card | None = Field(description="The number that it claimed this round, if any.")
    score: int | None = Field(None, description="Of shown cards, with bonuses earned. Computed if left out.")
    conduct: ConductModel | None = Field(None, description="Zeros if left out.")


class ViewModel(Part):
    """All that one seat knows in The Tragedy of the Commons. Seats are numbered clockwise from 0."""

    model_config = ConfigDict(title="Tragedy view")

    version: Literal[1]
    game: Literal["tragedy"]
    options: TragedyOptions
    rules: dict[str, JsonValue] = Field({}, description="Rule values that differ from the default ruleset.")
    seat: SeatNumber = Field(description="Whose view this is.")
    card: Card | None = Field(description="Its card this round, in hand or face down; null until drawn.")
    round: int = Field(ge=1, le=c.MAX_DECK, description="From 1; the last round once the game is over.")
    rounds: int | None = Field(None, description="The length of the game. Computed if left out.")
    phase: Literal["place", "claim", "over"]
    to_act: SeatNumber | None = Field(description="Null once the game is over.")
    start_seat: SeatNumber = Field(description="Who places first this round.")
    private_limit: int | None = Field(None, description="Computed if left out.")
    common_limit: int | None = Field(None, description="At this table. Computed if left out.")
    common_cows: int | None = Field(
        None, description="Shown cows that count against the common's limit. Computed if left out."
    )
    busts: RoundCount | None = Field(
        None, description="Rounds in which the common overflowed. If left out, the fewest possible."
    )
    seats: list[SeatModel] = Field(min_length=1, max_length=MAX_SEATS, description="In seat order.")
    dummy: DummyModel | None = Field(None, description="With one seat only.")
    legal: list[Annotated[str, Field(max_length=20)]] | None = Field(
        None, max_length=len(c.ACTIONS), description="This seat's moves now. Computed if left out."
    )
    result: dict[str, JsonValue] | None = Field(None, description="Once the game is over.")


def read_view(data: Any) -> Position:
    view = validated(ViewModel, data, "view")
    table = table_for(GAME, view.options, view.rules)
    _check_the_turn(view, table)
    public, private = blank(Public), blank(Private)
    public["setup"] = table.setup
    _read_the_cards(view, table, public)
    _read_the_round(view, table, public, private)
    _read_the_tallies(view, public)
    _check_what_follows(view, write_view(table, public[0], private[0], view.seat, []))
    position = Position(table, public, private, view.seat, _left_out(view))
    if view.legal is not None:
        check_legal(position, view.legal)
    return position


def _need(holds: object, field: str, problem: str) -> None:
    if not holds:
        raise refusal(field, f"{problem}.")


def _rounds_shown(view: ViewModel) -> int:
    return view.round - (view.phase != "over")


def _check_the_turn(view: ViewModel, table: Table) -> None:
    players, rounds, over = table.players, int(table.setup["rounds"][0]), view.phase == "over"
    _need(len(view.seats) == players, "seats", f"options.players is {players}, so there must be as many")
    _need((view.dummy is None) == (players > 1), "dummy", "the solo game has a dummy, and no other does")
    for field in ("seat", "to_act", "start_seat"):
        _need((getattr(view, field) or 0) < players, field, f"the seats are 0 to {players - 1}")
    _need(view.round == rounds if over else view.round <= rounds, "round", f"this game ends in round {rounds}")
    _need((view.to_act is None) == over, "to_act", "it is null when the phase is 'over', and only then")
    _need(view.phase != "claim" or view.options.talk, "phase", "there are no claims without options.talk")


def _read_the_cards(view: ViewModel, table: Table, public: Array) -> None:
    decks: dict[str, DummyModel] = {f"seats.{number}": seat for number, seat in enumerate(view.seats)}
    decks |= {"dummy": view.dummy} if view.dummy else {}
    setup, shown = table.setup[0], _rounds_shown(view)
    piles = np.zeros((len(decks), len(c.PILES), c.NUMBERS), np.int64)
    copies, kept = setup.deck.tolist(), 0
    for number, (field, deck) in enumerate(decks.items()):
        private = deck.private if isinstance(deck, SeatModel) else []
        cards = [*private, *deck.common, *deck.lost]
        _need(len(cards) == shown, field, f"by this round it has shown {shown} cards, not {len(cards)}")
        _need(sum(private) <= setup.private_limit, f"{field}.private", "it is over the private limit")
        for pile, laid in enumerate((private, deck.common, deck.lost)):
            for card in laid:
                if cards.count(card) > copies[card]:
                    _need(False, f"{field}.{c.PILES[pile]}", f"a deck has {copies[card]} of card {card}")
                piles[number, pile, card] += 1
        kept += sum(deck.common)
    room = int(setup.common_limit) * (shown if setup.round_limit else 1)
    _need(kept <= room, "seats", f"their common cards hold {kept} cows, but only {room} could have stayed")
    public["common_cows"] = 0 if setup.round_limit else kept
    lay_the_table(table.rules, public, piles)


def _read_the_round(view: ViewModel, table: Table, public: Array, private: Array) -> None:
    record, players = public[0], table.players
    record.round_number, record.start_seat = view.round, view.start_seat
    record.phase, record.to_act = c.PHASES.index(view.phase), _or_nobody(view.to_act)
    acting = -1 if view.to_act is None else (view.to_act - view.start_seat) % players
    for number, seat in enumerate(view.seats):
        field, order = f"seats.{number}", (number - view.start_seat) % players
        has_placed = order < acting + (view.phase == "claim")
        state = "has placed" if has_placed else "has no card face down"
        _need((seat.placed is not None) == has_placed, f"{field}.placed", f"by the turn order it {state}")
        if seat.claim is not None:
            _need(view.options.talk and order < acting, f"{field}.claim", "it has had no chance to claim")
            _need(record.setup.deck[seat.claim], f"{field}.claim", f"no deck has a {seat.claim}")
        possible = record.seats[number].unseen.nonzero()[0].tolist()
        if number == view.seat:
            drawn = order <= acting
            _need((view.card is not None) == drawn, "card", f"this seat has {'a' if drawn else 'no'} card now")
            _need(not drawn or view.card in possible, "card", f"the seat has no unseen {view.card}")
            possible = [view.card]
        if seat.placed == "private":
            fits = sum(seat.private) + possible[0] <= record.setup.private_limit
            _need(fits, f"{field}.placed", "its card cannot have fitted in its private pasture")
        record.seats[number].placed = NOBODY if seat.placed is None else c.PILES.index(seat.placed)
        record.seats[number].claim = _or_nobody(seat.claim)
    private["card"] = _or_nobody(view.card)


def _read_the_tallies(view: ViewModel, public: Array) -> None:
    shown, lost = _rounds_shown(view), public["seats"]["cards"][0, :, c.LOST].tolist()
    fewest, most = max(lost), lost[c.DUMMY] if view.dummy else min(shown, sum(lost))
    _need(fewest <= most, "dummy.lost", "the dummy loses a card whenever the player does")
    busts = fewest if view.busts is None else view.busts
    _need(fewest <= busts <= most, "busts", f"the lost cards make it {fewest} to {most}")
    public["busts"] = busts
    for number, seat in enumerate(view.seats):
        if (conduct := seat.conduct) is None:
            continue
        field, chances = f"seats.{number}.conduct", shown * view.options.talk
        _need(conduct.claims <= chances, f"{field}.claims", f"it has had {chances} chances to claim")
        _need(conduct.lies <= conduct.claims, f"{field}.lies", "there are more lies than claims")
        in_reach = conduct.lies <= conduct.overstated + conduct.understated <= conduct.lies * c.MAX_NUMBER
        _need(in_reach, field, f"each lie is overstated or understated by 1 to {c.MAX_NUMBER} cows")
        public["seats"]["conduct"][0, number] = [getattr(conduct, name) for name in c.CONDUCT]


def _check_what_follows(view: ViewModel, computed: View) -> None:
    pairs = [(name, getattr(view, name), computed[name]) for name in (*_COMPUTED, "result")]
    for number, (seat, known) in enumerate(zip(view.seats, computed["seats"], strict=True)):
        pairs += [(f"seats.{number}.{name}", getattr(seat, name), known[name]) for name in _COMPUTED_BY_SEAT]
    if view.dummy:
        pairs.append(("dummy.unseen", view.dummy.unseen, computed["dummy"]["unseen"]))
    for field, given, due in pairs:
        if given is not None and given != due and not (isinstance(due, list) and sorted(given) == sorted(due)):
            _need(False, field, f"the rest of the view makes it {json.dumps(due)}")


def _left_out(view: ViewModel) -> tuple[str, ...]:
    fields = [name for name in (*_COMPUTED, "busts", "legal") if getattr(view, name) is None]
    for name in (*_COMPUTED_BY_SEAT, "conduct"):
        if any(getattr(seat, name) is None for seat in view.seats):
            fields.append(f"seats.*.{name}")
    if view.dummy and view.dummy.unseen is None:
        fields.append("dummy.unseen")
    return tuple(fields)


def _or_nobody(value: int | None) -> int:
    return NOBODY if value is None else value
