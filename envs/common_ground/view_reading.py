"""Reads a view from anywhere into the records that kernels take: the inverse of `view.py`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.board import (
    add_community_asset,
    add_defences,
    add_tiles,
    recount_community,
)
from commonground.envs.common_ground.choices import has_choice
from commonground.envs.common_ground.collective import may_be_claimed
from commonground.envs.common_ground.dealing import clear_the_table
from commonground.envs.common_ground.description import GAME
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.records import Private, Public
from commonground.envs.common_ground.view_checks import check_view
from commonground.envs.common_ground.view_model import Conduct, Progress, Result, SeatView, Seizure, ViewModel
from commonground.envs.core.errors import suggestion, validated
from commonground.envs.core.game import Position, Table
from commonground.envs.core.records import NOBODY, Array, blank
from commonground.envs.core.views import check_legal, refusal, table_for

__all__ = ["ViewModel", "read_view"]

# Null is no value of these, so it counts as leaving them out.
_NEVER_NULL = ("options", "tipped", "supply", "drawn", "legal", "legacy", "revealed", "progress", "conduct")


def read_view(data: Any) -> Position:
    view = validated(ViewModel, data, "view")
    filled = tuple(dict.fromkeys(_left_out(view)))
    table = table_for(GAME, _options(view, data.get("options") or {}), view.rules)
    _fill_in_the_obvious(view, table)
    check_view(view, table)

    public = blank(Public)
    public["setup"] = table.setup
    clear_the_table(table.rules[0], public[0])
    _read_progress_of_play(view, table, public)
    _read_cards(view, table, public)
    _read_tiles(view, table, public)
    for number, seat in enumerate(view.seats):
        _read_seat(view, number, seat, table, public["seats"][0, number])
    if view.seizure:
        _read_seizure(view.seizure, view.phase, table, public)
    if view.result:
        _read_result(view.result, public["ending"])
    _check_who_is_asked(view, table, public)

    private = blank(Private)
    sealed = (view.sealed.target, view.sealed.tokens) if view.sealed else (NOBODY, 0)
    private[0] = (c.ROLES.index(view.role), _index(c.AGENDAS, view.agenda), *sealed)
    position = Position(table, public, private, view.seat, filled)
    if view.legal is not None:
        check_legal(position, view.legal)
    return position


def _left_out(view: ViewModel) -> Iterator[str]:
    parts = [("", view), ("options.", view.options)]
    for seat in view.seats:
        parts += [("seats.*.", seat), ("seats.*.progress.", seat.progress), ("seats.*.conduct.", seat.conduct)]
    for prefix, part in parts:
        if part is not None:
            given, values = part.model_fields_set, vars(part)
            if len(given) < len(values):
                yield from (prefix + name for name in values if name not in given)
            yield from (prefix + name for name in _NEVER_NULL if values.get(name, 0) is None)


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
    for seat in view.seats:
        if seat.revealed is None:
            seat.revealed = seat.role is not None and not table.options.open_roles and view.phase != "over"


def _read_progress_of_play(view: ViewModel, table: Table, public: Array) -> None:
    dial = table.ruleset.dial
    public["phase"] = c.PHASES.index(view.phase)
    public["round_number"] = view.round
    public["rounds_done"] = view.round - (view.phase != "over" or view.ppm >= dial.collapse)
    public["ppm"] = view.ppm
    passed = sum(mark <= view.ppm for mark in dial.tipping_marks)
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

    def draw(key: str) -> None:
        index, deck = cards[key]
        undrawn[index] -= 1
        deck_left[deck] -= 1

    if view.card is not None:
        public["card"] = cards[view.card][0]
    for place, key in enumerate(view.drawn or []):
        if key not in cards:
            raise refusal(f"drawn.{place}", f"the ruleset has no card {key!r}.{suggestion(key, cards)}")
        if undrawn[cards[key][0]] == 0:
            raise refusal(f"drawn.{place}", f"{key} is listed more often than the deck holds it.")
        draw(key)
    if view.drawn is None:  # Bots see only how many of each kind are left, so any cards will do.
        for _ in range(view.round):
            fullest = deck_left[: c.WILDCARD].argmax()
            if deck_left[fullest]:
                draw(next(key for key, (index, deck) in cards.items() if deck == fullest and undrawn[index]))


def _read_tiles(view: ViewModel, table: Table, public: Array) -> None:
    rules, record, assets, supply = table.rules[0], public[0], table.ruleset.asset_keys, public["supply"][0]
    for owner, stacks in [*enumerate(seat.assets for seat in view.seats), (c.BANK, view.unowned)]:
        for stack in stacks:
            asset, district = assets.index(stack.asset), c.DISTRICTS.index(stack.district)
            supply[asset] -= stack.count
            add_tiles(rules, record, owner, asset, district, stack.count)
            if stack.defended:
                add_defences(public["seats"][0, owner], asset, district, stack.defended)
    for held in sorted(view.community, key=lambda held: held.round):
        asset, seizers = assets.index(held.asset), sum(1 << number for number in held.seizers)
        supply[asset] -= 1
        add_community_asset(record, asset, c.DISTRICTS.index(held.district), held.round, seizers)
    recount_community(rules, record)


def _read_seat(view: ViewModel, number: int, seat: SeatView, table: Table, record: Any) -> None:
    record["capital"], record["votes"], record["revealed"] = seat.capital, seat.votes, seat.revealed
    record["known_role"] = _index(c.ROLES, seat.role)
    record["pledge"], record["vote"] = _or_nobody(seat.pledge), _or_nobody(seat.vote)
    record["suspect"] = _or_nobody(seat.suspect)
    if seat.accusation:
        record["accused"], record["accusation_tokens"] = seat.accusation.target, seat.accusation.tokens
    if seat.legacy is not None:
        least = int(record["asset_legacy"]) + int(record["community_legacy"])
        most = least + view.round * (table.ruleset.vote.legacy + table.ruleset.reckoning.legacy)
        if not least <= seat.legacy <= most:
            reason = f"its assets, Community shares and any awards make {least} to {most}, not {seat.legacy}."
            raise refusal(f"seats.{number}.legacy", reason)
        record["awards"] = seat.legacy - least
    for field, value in _progress(view, number, seat.progress).items():
        record[field] = value or 0
    record["conduct"] = _conduct(seat.conduct, record)


def _progress(view: ViewModel, number: int, given: Progress | None) -> dict[str, Any]:
    seized = [held.round for held in view.community if number in held.seizers]
    progress = {"seizures": len(seized), "first_seizure_round": min(seized, default=None)}
    if given is None:
        return progress
    progress |= {name: getattr(given, name) for name in given.model_fields_set}
    seizures, first = progress["seizures"] or 0, progress["first_seizure_round"]
    field = f"seats.{number}.progress"
    if given.dirty_income_rounds > view.round:
        raise refusal(f"{field}.dirty_income_rounds", f"this is only round {view.round}.")
    if seizures < len(seized):
        raise refusal(f"{field}.seizures", f"the seat shares in {len(seized)} Community assets.")
    if (first is None) != (seizures == 0) or (first or 0) > min(seized, default=view.round):
        raise refusal(f"{field}.first_seizure_round", "it is the round of the first seizure, null before that.")
    return progress


def _conduct(given: Conduct | None, record: Any) -> list[int]:
    """A tally that is left out is guessed from what the seat holds, where that says anything."""
    if given is not None and len(given.model_fields_set) == c.CONDUCT_COUNT:
        return list(vars(given).values())
    tallies = dict.fromkeys(c.CONDUCT, 0)
    for tally, held in (("dirty_acquired", "dirty"), ("clean_acquired", "clean"), ("joins", "shares")):
        tallies[tally] = min(127, int(record[held]))
    return list((tallies | (given.model_dump(exclude_unset=True) if given else {})).values())


def _read_seizure(seizure: Seizure, phase: str, table: Table, public: Array) -> None:
    record, seats = public["seizure"], public["seats"][0]
    record["asset"] = table.ruleset.asset_keys.index(seizure.asset)
    record["district"] = c.DISTRICTS.index(seizure.district)
    record["owner"] = c.BANK if seizure.owner is None else seizure.owner
    record["attackers"], record["defenders"] = len(seizure.attackers), 1 + len(seizure.defenders)
    record["recruiting"] = phase == "support" or bool(seizure.defenders)
    seats["attacking"][seizure.attackers] = True
    seats["defending"][seizure.defenders] = True


def _read_result(result: Result, ending: Array) -> None:
    players = len(result.scores)
    ending["outcome"], ending["champion"] = c.OUTCOMES.index(result.outcome), _or_nobody(result.champion)
    ending["scores"][0, :players] = result.scores
    ending["agendas"][0, :players] = [_index(c.AGENDAS, agenda) for agenda in result.agendas]
    ending["completed"][0, :players] = result.agendas_completed


def _check_who_is_asked(view: ViewModel, table: Table, public: Array) -> None:
    if view.phase == "claim" and not may_be_claimed(table.rules[0], public[0]):
        raise refusal("phase", "a claim needs a fossil asset, options.baron, and no Baron revealed.")
    if view.to_act is not None and not has_choice(table.rules[0], public[0], view.to_act):
        reason = f"seat {view.to_act} has no choice to make in this {view.phase} phase, so it is not asked."
        raise refusal("to_act", reason)


def _or_nobody(number: int | None) -> int:
    return NOBODY if number is None else number


def _index(names: Sequence[str], name: str | None) -> int:
    return NOBODY if name is None else names.index(name)
