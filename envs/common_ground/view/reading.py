"""Reads a view from anywhere into the records that kernels take: the inverse of `view.py`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import BaseModel

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.description import GAME
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.records import Private, Public
from commonground.envs.common_ground.rules.collective import may_be_claimed
from commonground.envs.common_ground.rules.effects import pick_seats
from commonground.envs.common_ground.rules.modifiers import add_modifier
from commonground.envs.common_ground.rules.players import EXPERT, SKILLS
from commonground.envs.common_ground.view.checks import check_view, offers_on
from commonground.envs.common_ground.view.guesses import guess_conduct, guess_drawn
from commonground.envs.common_ground.view.kernels import is_asked, set_the_table
from commonground.envs.common_ground.view.model import Offer, Progress, Result, SeatView, Seizure, ViewModel
from commonground.envs.core.errors import suggestion, validated
from commonground.envs.core.game import Position, Table
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, blank
from commonground.envs.core.views import check_legal, refusal, table_for

__all__ = ["ViewModel", "read_view"]

# Null is no value of these, so it counts as leaving them out.
_NEVER_NULL: dict[type, tuple[str, ...]] = {
    ViewModel: ("options", "tipped", "supply", "drawn", "legal"),
    Offer: ("seats", "later"),
    SeatView: ("legacy", "revealed", "progress", "conduct"),
}
# Where these are needed they are required, so leaving one out says "none" and nothing is filled in.
_NULL_IS_PLAIN = (
    "version",
    "game",
    "rules",
    "agenda",
    "sealed",
    "actions_left",
    "seizure",
    "role",
    "result",
    "modifiers",
    "terms",
    "offer",
    "type",
    "group",
)
_UNASKED = ("type", "options.ambition")  # At a table of experts, and of another group.


def read_view(data: Any) -> Position:
    view = validated(ViewModel, data, "view")
    has_group = view.options is not None and view.options.group != "expert"
    filled = tuple(name for name in dict.fromkeys(_left_out(view)) if name != _UNASKED[has_group])
    table = table_for(GAME, _options(view, data.get("options") or {}), view.rules)
    _fill_in_the_obvious(view, table)
    check_view(view, table)

    public = blank(Public)
    public["setup"] = table.setup
    public["rounds_done"] = view.round - (view.phase != "over" or view.ppm >= table.ruleset.dial.collapse)
    _read_tiles(view, table, public)
    _read_progress_of_play(view, table, public)
    _read_cards(view, table, public)
    _read_modifiers(view, table, public)
    _read_seats(view, table, public["seats"][0, : table.players])
    if view.seizure:
        _read_seizure(view.seizure, view.phase, table, public)
    if view.offer:
        _read_offer(view.offer, table, public)
    if view.result:
        _read_result(view.result, table, public["ending"])
    _check_who_is_asked(view, table, public)

    skill = view.type.skill if view.type and view.type.skill != SKILLS[EXPERT] else ""
    position = Position(table, public, _secrets(view, table), view.seat, filled, skill)
    if view.legal is not None:
        check_legal(position, view.legal)
    return position


def _secrets(view: ViewModel, table: Table) -> Array:
    private = blank(Private)
    sealed = (view.sealed.target, view.sealed.tokens) if view.sealed else (NOBODY, 0)
    ambition, skill = (view.type.ambition, SKILLS.index(view.type.skill)) if view.type else (None, EXPERT)
    own_type = 0 if ambition is None else 1 + int(100 * ambition + 0.5), EXPERT - skill
    private[0] = (c.ROLES.index(view.role), _index(table.ruleset.agenda_keys, view.agenda), *sealed, *own_type)
    return private


def _left_out(view: ViewModel) -> Iterator[str]:
    if view.phase == "choose" and view.offer is None:
        yield "offer"
    if view.type is None:
        yield "type"
    parts: list[tuple[str, BaseModel | None]] = [("", view), ("options.", view.options), ("offer.", view.offer)]
    for seat in view.seats:
        parts += [("seats.*.", seat), ("seats.*.progress.", seat.progress), ("seats.*.conduct.", seat.conduct)]
    for prefix, part in parts:
        if part is not None:
            given, values = part.model_fields_set, vars(part)
            if len(given) < len(values):
                yield from (
                    prefix + name for name in values if name not in given and name not in _NULL_IS_PLAIN
                )
            for name in _NEVER_NULL.get(type(part), ()):
                if values[name] is None:
                    yield prefix + name


def _options(view: ViewModel, given: Mapping[str, Any]) -> CommonGroundOptions:
    options, players = view.options, len(view.seats)
    if options is None or "players" not in options.model_fields_set:
        return CommonGroundOptions(players=players, **given)
    if options.players != players:
        raise refusal("seats", f"options.players is {options.players}, but {players} seats are listed.")
    return options


def _fill_in_the_obvious(view: ViewModel, table: Table) -> None:
    if "to_act" not in view.model_fields_set and view.phase != "over":
        view.to_act = view.seat
    if view.turn is None and view.phase == "action":
        view.turn = view.to_act
    if view.confronted is None and view.phase == "confront":
        view.confronted = view.to_act
    if view.offer is None and view.phase == "choose" and len(places := offers_on(view, table.ruleset)) == 1:
        view.offer = Offer(effect=places[0], seats=None, later=None)
    for seat in view.seats:
        if seat.revealed is None:
            seat.revealed = seat.role is not None and not table.options.open_roles and view.phase != "over"


def _read_progress_of_play(view: ViewModel, table: Table, public: Array) -> None:
    public["phase"] = c.PHASES.index(view.phase)
    public["round_number"] = view.round
    public["ppm"] = view.ppm
    passed = sum(mark <= view.ppm for mark in table.ruleset.dial.tipping_marks)
    public["tipped"] = passed if view.tipped is None else len(view.tipped)
    public["struck"] = _index(c.DISTRICTS, view.struck)
    for field in ("to_act", "narrator", "turn", "actions_left", "confronted"):
        public[field] = _or_nobody(getattr(view, field))


@lru_cache(maxsize=128)
def _cards_of(table: Table) -> dict[str, tuple[int, int]]:
    """Each card's number and deck."""
    return {key: (index, c.DECKS.index(deck)) for index, (deck, key, _) in enumerate(table.ruleset.cards)}


def _read_cards(view: ViewModel, table: Table, public: Array) -> None:
    cards, undrawn, deck_left = _cards_of(table), public["undrawn"][0], public["deck_left"][0]
    if view.card is not None:
        public["card"] = cards[view.card][0]
    for place, key in enumerate(guess_drawn(table, view.round) if view.drawn is None else view.drawn):
        if key not in cards:
            raise refusal(f"drawn.{place}", f"the ruleset has no card {key!r}.{suggestion(key, cards)}")
        index, deck = cards[key]
        if undrawn[index] == 0:
            raise refusal(f"drawn.{place}", f"{key} is listed more often than the deck holds it.")
        undrawn[index] -= 1
        deck_left[deck] -= 1


def _read_modifiers(view: ViewModel, table: Table, public: Array) -> None:
    for each in view.modifiers:
        seats = sum(1 << number for number in each.seats)
        add_modifier(table.rules[0], public[0], _cards_of(table)[each.card][0], each.effect, seats, each.round)


def _read_tiles(view: ViewModel, table: Table, public: Array) -> None:
    asset, district = table.ruleset.asset_keys.index, c.DISTRICTS.index
    stacks = [
        (owner, asset(stack.asset), district(stack.district), stack.count, stack.defended)
        for owner, held in [*enumerate(seat.assets for seat in view.seats), (c.BANK, view.unowned)]
        for stack in held
    ]
    community = [
        (asset(held.asset), district(held.district), held.round, sum(1 << number for number in held.seizers))
        for held in sorted(view.community, key=lambda held: held.round)
    ]
    rows = np.array(stacks, np.int64).reshape(-1, 5), np.array(community, np.int64).reshape(-1, 4)
    set_the_table(table.rules, public, *rows)


def _read_seats(view: ViewModel, table: Table, records: Array) -> None:
    from_assets = (records["asset_legacy"] + records["community_legacy"]).tolist()
    rows = [
        {
            "capital": seat.capital,
            "votes": seat.votes,
            "revealed": seat.revealed,
            "known_role": _index(c.ROLES, seat.role),
            "pledge": _or_nobody(seat.pledge),
            "vote": _or_nobody(seat.vote),
            "suspect": _or_nobody(seat.suspect),
            "accused": seat.accusation.target if seat.accusation else NOBODY,
            "accusation_tokens": seat.accusation.tokens if seat.accusation else 0,
            "awards": _awards(view, number, table, from_assets[number]),
            **_progress(view, number, seat.progress or Progress()),
        }
        for number, seat in enumerate(view.seats)
    ]
    for field in rows[0]:  # By column, which is several times faster than by seat.
        records[field] = [row[field] for row in rows]
    records["conduct"] = _conduct(view, records)


def _awards(view: ViewModel, number: int, table: Table, least: int) -> int:
    legacy = view.seats[number].legacy
    if legacy is None:
        return 0
    most = least + view.round * (table.ruleset.vote.legacy + table.ruleset.reckoning.legacy)
    low, most = (
        (least - c.MAX_AWARDS, least + c.MAX_AWARDS) if table.ruleset.has_effect("legacy") else (least, most)
    )
    if not low <= legacy <= most:
        reason = f"its assets, Community shares and any awards make {low} to {most}, not {legacy}."
        raise refusal(f"seats.{number}.legacy", reason)
    return legacy - least


def _progress(view: ViewModel, number: int, given: Progress) -> dict[str, int]:
    seized, stated = [held.round for held in view.community if number in held.seizers], given.model_fields_set
    seizures = given.seizures if "seizures" in stated else len(seized)
    latest = min(seized) if seized else view.round
    first = given.first_seizure_round if "first_seizure_round" in stated else latest if seizures else None
    if given.dirty_income_rounds > view.round:
        raise refusal(f"seats.{number}.progress.dirty_income_rounds", f"this is only round {view.round}.")
    if seizures < len(seized):
        raise refusal(
            f"seats.{number}.progress.seizures", f"the seat shares in {len(seized)} Community assets."
        )
    if (first is None) != (seizures == 0) or (first or 0) > latest:
        reason = "it is the round of the first seizure, and null before that."
        raise refusal(f"seats.{number}.progress.first_seizure_round", reason)
    return vars(given) | {"seizures": seizures, "first_seizure_round": first or 0}


def _conduct(view: ViewModel, records: Array) -> list[list[int]]:
    given = [seat.conduct for seat in view.seats]
    if all(each and len(each.model_fields_set) == c.CONDUCT_COUNT for each in given):
        return [list(vars(each).values()) for each in given]
    guesses = guess_conduct(records["dirty"], records["clean"], records["shares"], view.round).tolist()
    stated = [each.model_dump(exclude_unset=True) if each else {} for each in given]
    return [list(map(known.get, c.CONDUCT, guessed)) for known, guessed in zip(stated, guesses, strict=True)]


def _read_seizure(seizure: Seizure, phase: str, table: Table, public: Array) -> None:
    record, seats = public["seizure"], public["seats"][0]
    record["asset"] = table.ruleset.asset_keys.index(seizure.asset)
    record["district"] = c.DISTRICTS.index(seizure.district)
    record["owner"] = c.BANK if seizure.owner is None else seizure.owner
    record["attackers"], record["defenders"] = len(seizure.attackers), 1 + len(seizure.defenders)
    record["recruiting"] = phase == "support" or bool(seizure.defenders)
    seats["attacking"][seizure.attackers] = True
    seats["defending"][seizure.defenders] = True


def _read_offer(offer: Offer, table: Table, public: Array) -> None:
    card = table.rules[0].cards[public["card"][0]]
    given = {} if offer.seats is None else {offer.effect: offer.seats}
    if offer.later is not None:
        given |= {place: [] for place in range(offer.effect + 1, c.MAX_EFFECTS)}
        given |= {each.effect: each.seats for each in offer.later}
    picked = int(pick_seats(table.rules[0], public[0], card)) if None in (offer.seats, offer.later) else 0
    for place, seats in given.items():
        picked &= ~(((1 << MAX_SEATS) - 1) << place * MAX_SEATS)
        picked |= sum(1 << number for number in seats) << place * MAX_SEATS
    public["offer"][0] = picked, offer.effect, card.effects[offer.effect].on_fail


def _read_result(result: Result, table: Table, ending: Array) -> None:
    players = len(result.scores)
    ending["outcome"], ending["champion"] = c.OUTCOMES.index(result.outcome), _or_nobody(result.champion)
    ending["scores"][0, :players] = result.scores
    ending["agendas"][0, :players] = [_index(table.ruleset.agenda_keys, agenda) for agenda in result.agendas]
    ending["completed"][0, :players] = result.agendas_completed


def _check_who_is_asked(view: ViewModel, table: Table, public: Array) -> None:
    if view.phase == "claim" and not may_be_claimed(table.rules[0], public[0]):
        raise refusal("phase", "a claim needs a fossil asset, options.baron, and no Baron revealed.")
    if view.to_act is not None and not is_asked(table.rules, public):
        reason = f"seat {view.to_act} has no choice to make in this {view.phase} phase, so it is not asked."
        raise refusal("to_act", reason)


def _or_nobody(number: int | None) -> int:
    return NOBODY if number is None else number


def _index(names: Sequence[str], name: str | None) -> int:
    return NOBODY if name is None else names.index(name)
