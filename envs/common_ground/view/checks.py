"""Whether a well-formed view is a position that the rules allow. Kernels check nothing themselves."""

from collections.abc import Sequence
from functools import lru_cache

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import delay_of, places_after_offer
from commonground.envs.common_ground.rules.cards import EffectCard
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.common_ground.view.model import Accusation, SeatView, Seizure, ViewModel
from commonground.envs.core.errors import suggestion
from commonground.envs.core.game import Table
from commonground.envs.core.views import refusal

SEIZURE_PHASES = ("join", "recruit", "support", "claim")
_RECKONING_PHASES = ("suspect", "accuse", "confront")
_DECK_NEEDED = {"strike": "weather", "pledge": "initiatives", "vote": "initiatives"}


def check_view(view: ViewModel, table: Table) -> None:
    _check_seat_numbers(view)
    _check_modifiers(view, table.ruleset)
    _check_time(view, table)
    _check_dial(view, table)
    _check_card(view, table.ruleset)
    _check_offer(view, table.ruleset)
    _check_tiles(view, table.ruleset)
    _check_roles(view, table)
    _check_turn(view, table.ruleset)
    _check_votes(view, table)
    _check_reckoning(view, table)


def _check_seat_numbers(view: ViewModel) -> None:
    players = len(view.seats)

    def seated(field: str, *numbers: int | None) -> None:
        for number in numbers:
            if number is not None and number >= players:
                raise refusal(field, f"the seats are 0 to {players - 1}, so there is no seat {number}.")
        if len(numbers) > 1 and len(set(numbers)) < len(numbers):
            raise refusal(field, "a seat is listed twice.")

    for field in ("seat", "to_act", "narrator", "turn", "confronted"):
        seated(field, getattr(view, field))
    for number, seat in enumerate(view.seats):
        if seat.suspect is not None:
            seated(f"seats.{number}.suspect", seat.suspect)
        if seat.accusation:
            seated(f"seats.{number}.accusation.target", seat.accusation.target)
    for index, held in enumerate(view.community):
        seated(f"community.{index}.seizers", *held.seizers)
    for index, modifier in enumerate(view.modifiers):
        seated(f"modifiers.{index}.seats", *modifier.seats)
    if view.offer:
        seated("offer.seats", *view.offer.seats or ())
        for index, later in enumerate(view.offer.later or ()):
            seated(f"offer.later.{index}.seats", *later.seats)
    if view.sealed:
        seated("sealed.target", view.sealed.target)
    if view.seizure:
        seated("seizure.owner", view.seizure.owner)
        seated("seizure.attackers", *view.seizure.attackers)
        seated("seizure.defenders", *view.seizure.defenders)
    if view.result:
        seated("result.champion", view.result.champion)


def _check_modifiers(view: ViewModel, ruleset: CommonGroundRuleset) -> None:
    for index, modifier in enumerate(view.modifiers):
        deck = next((deck for deck in c.DECKS[c.SCENARIO :] if modifier.card in getattr(ruleset, deck)), None)
        if deck is None:
            raise refusal(f"modifiers.{index}.card", f"the ruleset has no card {modifier.card!r} with effects.")
        effects = getattr(ruleset, deck)[modifier.card].parsed_effects
        if modifier.effect >= len(effects) or not (effect := effects[modifier.effect]).rounds:
            raise refusal(f"modifiers.{index}.effect", f"{modifier.card} has no lasting effect in that place.")
        if not modifier.round <= view.round < modifier.round + delay_of(effect, deck) + effect.rounds:
            raise refusal(
                f"modifiers.{index}.round", f"'{effect}' from then is not in force in round {view.round}."
            )


def _in_force(view: ViewModel, ruleset: CommonGroundRuleset, operation: str) -> bool:
    cards = {**ruleset.scenarios, **ruleset.initiatives, **ruleset.wildcards} if view.modifiers else {}
    return any(cards[each.card].parsed_effects[each.effect].operation == operation for each in view.modifiers)


def _check_time(view: ViewModel, table: Table) -> None:
    ruleset, over = table.ruleset, view.phase == "over"
    if view.round > ruleset.setup.rounds:
        raise refusal("round", f"the game has {ruleset.setup.rounds} rounds, not {view.round}.")
    if over != (view.to_act is None):
        raise refusal("to_act", "it is null when the phase is over, and only then.")
    if over != (view.result is not None):
        raise refusal("result", "it is given when the phase is over, and only then.")
    if over and view.round < ruleset.setup.rounds and view.ppm < ruleset.dial.collapse:
        raise refusal("phase", "only a Collapse ends the game before its last round.")
    if view.phase in ("pledge", "suspect") and not table.options.talk:
        raise refusal("phase", f"there is no {view.phase} phase without options.talk.")
    reckoning = view.round in ruleset.reckoning.after_rounds or _in_force(view, ruleset, "reckoning")
    if view.phase in _RECKONING_PHASES and not reckoning:
        raise refusal("phase", f"no Reckoning follows round {view.round}.")
    too_late = view.round > ruleset.collective.last_round and not _in_force(view, ruleset, "allow seizures")
    if view.phase in SEIZURE_PHASES and too_late:
        raise refusal("phase", f"there is no Collective Action after round {ruleset.collective.last_round}.")
    if result := view.result:
        for field in ("scores", "roles", "agendas", "agendas_completed"):
            if len(getattr(result, field)) != len(view.seats):
                raise refusal(f"result.{field}", "it needs one entry for each seat.")
        if (result.ppm, result.round, result.roles) != (view.ppm, view.round, [s.role for s in view.seats]):
            raise refusal("result", "its ppm, round and roles must be those of the table.")


def _check_dial(view: ViewModel, table: Table) -> None:
    ruleset = table.ruleset
    if view.ppm >= ruleset.dial.collapse and view.phase != "over":
        raise refusal("ppm", f"the game is over at {ruleset.dial.collapse} or more.")
    if view.ppm < max(c.LOWEST_PPM, ruleset.setup.ppm - view.round * _steepest_fall(table)):
        raise refusal("ppm", f"the Dial cannot have fallen to {view.ppm} by round {view.round}.")
    marks, tipped = ruleset.dial.tipping_marks, view.tipped
    if tipped is not None:
        if sorted(tipped) != marks[: len(tipped)]:
            raise refusal("tipped", f"tokens flip at {marks}, lowest first.")
        if len(tipped) < len(marks) and marks[len(tipped)] <= view.ppm:
            raise refusal("tipped", f"at {view.ppm} ppm the token at {marks[len(tipped)]} has flipped.")


@lru_cache(maxsize=128)
def _steepest_fall(table: Table) -> int:
    """A generous bound on the ppm that one round can take off the Dial."""
    ruleset, dial = table.ruleset, table.ruleset.dial
    if any(each.operation in ("dial", "drift") and not each.is_plain for each in ruleset.effects):
        return ruleset.setup.ppm - c.LOWEST_PPM
    fixed = table.rules["baselines"].min() + table.setup["difficulty"][0] + dial.ice_loss
    world = int(fixed) + min(0, dial.per_extra_seat) * table.players - dial.asset_cap
    chained = last = 0
    for _, _, card in ruleset.cards:
        if isinstance(card, EffectCard):
            fall = sum(max(0, -(each.amount or 0)) for each in card.parsed_effects if each.operation == "dial")
            last = max(last, fall)
            chained += 2 * fall * card.copies * ("draw" in card.effects)  # Twice, across a reshuffle.
    return int(max(0, -world) + chained + last + max(0, -ruleset.vote.dial))


def _check_card(view: ViewModel, ruleset: CommonGroundRuleset) -> None:
    deck = next((deck for deck in c.DECKS if view.card in getattr(ruleset, deck)), None)
    if view.card is not None and deck is None:
        known = [key for _, key, _ in ruleset.cards]
        raise refusal("card", f"the ruleset has no card {view.card!r}.{suggestion(view.card, known)}")
    needed = _DECK_NEEDED.get(view.phase)
    if needed and deck != needed:
        raise refusal("card", f"the {view.phase} phase needs a card from the ruleset's {needed}.")
    if view.struck and (view.phase == "strike" or deck not in (None, "weather")):
        raise refusal("struck", "it is null until a Weather card has struck this round.")


def offers_on(view: ViewModel, ruleset: CommonGroundRuleset) -> list[int]:
    """Their places on the card in play."""
    return [place for place, effect in enumerate(ruleset.effects_of(view.card)) if effect.options]


def _check_offer(view: ViewModel, ruleset: CommonGroundRuleset) -> None:
    offer = view.offer
    if view.phase != "choose":
        if offer:
            raise refusal("offer", "it is given in the choose phase, and only then.")
        return
    if not (places := offers_on(view, ruleset)):
        raise refusal("card", "the choose phase needs a card of the ruleset that offers a choice.")
    if offer is None or offer.effect not in places:
        listed = " or ".join(map(str, places))
        raise refusal("offer.effect", f"it is the place of an offer on {view.card}: {listed}.")
    effects = ruleset.effects_of(view.card)
    waiting = places_after_offer(effects, offer.effect)
    for index, later in enumerate(offer.later or ()):
        if later.effect not in waiting:
            raise refusal(f"offer.later.{index}.effect", "it is an effect that follows the offer, listed once.")
        waiting.remove(later.effect)


def _check_tiles(view: ViewModel, ruleset: CommonGroundRuleset) -> None:
    left = {key: asset.supply for key, asset in ruleset.assets.items()}

    def take(field: str, index: int, asset: str, count: int) -> None:
        if asset not in left:
            raise refusal(f"{field}.{index}.asset", f"there is no asset {asset!r}.{suggestion(asset, left)}")
        left[asset] -= count
        if left[asset] < 0:
            supply = ruleset.assets[asset].supply
            raise refusal(f"{field}.{index}", f"the table holds more {asset} than the {supply} in the box.")

    holdings = {f"seats.{number}.assets": seat.assets for number, seat in enumerate(view.seats)}
    for field, stacks in {**holdings, "unowned": view.unowned}.items():
        for index, stack in enumerate(stacks):
            take(field, index, stack.asset, stack.count)
            if stack.defended > (0 if field == "unowned" else stack.count):
                raise refusal(f"{field}.{index}.defended", "only owned tiles are defended, each once.")
    for index, held in enumerate(view.community):
        take("community", index, held.asset, 1)
        if ruleset.assets[held.asset].heat != "dirty":
            raise refusal(f"community.{index}.asset", "only dirty assets can be seized.")
        last_round = view.round if ruleset.has_effect("allow seizures") else ruleset.collective.last_round
        if held.round > min(view.round, last_round):
            raise refusal(f"community.{index}.round", f"nothing can have been seized in round {held.round}.")
    for asset, count in (view.supply or {}).items():
        if asset not in left:
            raise refusal("supply", f"there is no asset {asset!r}.{suggestion(asset, left)}")
        if count != left[asset]:
            raise refusal(f"supply.{asset}", f"the tiles on the table leave {left[asset]}, not {count}.")


def _check_roles(view: ViewModel, table: Table) -> None:
    if (view.agenda is None) != (view.role == "baron"):
        raise refusal("agenda", "every Citizen has an Agenda, and the Baron has none.")
    named = {"agenda": [view.agenda], "result.agendas": view.result.agendas if view.result else []}
    for field, agendas in named.items():
        for agenda in agendas:
            if agenda not in (None, *(keys := table.ruleset.agenda_keys)):
                raise refusal(field, f"the Agendas are {', '.join(keys)}, not {agenda!r}.")
    if view.role == "baron" and not table.options.baron:
        raise refusal("role", "there is no Baron unless options.baron is on.")
    barons, shown = int(view.role == "baron"), table.options.open_roles or view.phase == "over"
    for number, seat in enumerate(view.seats):
        if (seat.role is not None) != bool(shown or seat.revealed):
            reason = "it is given once revealed, with options.open_roles or when over, and only then."
            raise refusal(f"seats.{number}.role", reason)
        if number == view.seat:
            if seat.role not in (None, view.role):
                raise refusal(f"seats.{number}.role", f"this is the viewer's seat, whose role is {view.role}.")
        elif seat.role == "baron":
            barons += 1
            if barons > table.options.baron:
                raise refusal(
                    f"seats.{number}.role", "there is one Baron at most, and only with options.baron."
                )


def _check_turn(view: ViewModel, ruleset: CommonGroundRuleset) -> None:
    seizing, acting, most = view.phase in SEIZURE_PHASES, view.phase == "action", ruleset.actions.per_turn
    most = c.MAX_ACTIONS if _in_force(view, ruleset, "actions") else most
    if (view.turn is not None) != (seizing or acting):
        raise refusal("turn", "it names a seat in the action phase and in a seizure, and only then.")
    if acting and view.turn != view.to_act:
        raise refusal("turn", "in the action phase it is the seat to act.")
    low, high = (1, most) if acting else (0, most - 1) if seizing else (0, 0)
    if not low <= view.actions_left <= high:
        raise refusal(
            "actions_left", f"in the {view.phase} phase it is {low} to {high}, not {view.actions_left}."
        )
    if seizing != (view.seizure is not None):
        raise refusal("seizure", f"it is given in the phases {', '.join(SEIZURE_PHASES)}, and only then.")
    if view.seizure:
        _check_seizure(view, view.seizure, ruleset)


def _check_seizure(view: ViewModel, seizure: Seizure, ruleset: CommonGroundRuleset) -> None:
    stacks = view.unowned if seizure.owner is None else view.seats[seizure.owner].assets
    if not any(s.count and (s.asset, s.district) == (seizure.asset, seizure.district) for s in stacks):
        raise refusal("seizure.asset", f"its owner has no {seizure.asset!r} in the {seizure.district}.")
    if ruleset.assets[seizure.asset].heat != "dirty":
        raise refusal("seizure.asset", "only dirty assets can be seized.")
    if view.turn not in seizure.attackers or seizure.owner in seizure.attackers:
        raise refusal("seizure.attackers", "they include the seat whose turn it is, and never the owner.")
    if seizure.owner is None and view.phase in ("recruit", "support"):
        raise refusal("seizure.owner", "nobody recruits defenders for an unowned asset.")
    if seizure.defenders and (seizure.owner is None or view.phase in ("join", "recruit")):
        raise refusal("seizure.defenders", "there are none until an owner has recruited.")
    barred = {seizure.owner, *seizure.attackers, view.to_act if view.phase == "support" else None}
    if barred.intersection(seizure.defenders):
        raise refusal("seizure.defenders", "they exclude the owner, the attackers and a seat still deciding.")


def _check_votes(view: ViewModel, table: Table) -> None:
    most = table.ruleset.vote.max_tokens
    for number, seat in enumerate(view.seats):
        for field, tokens in (("pledge", seat.pledge), ("vote", seat.vote)):
            if tokens is not None and tokens > most:
                raise refusal(f"seats.{number}.{field}", f"it is {most} at most.")
        if seat.pledge is not None and not (table.options.talk and _has_answered(view, number, "pledge")):
            raise refusal(
                f"seats.{number}.pledge", "it is null without options.talk, and until the seat pledges."
            )
        if seat.vote is not None and (view.phase == "pledge" or not _has_answered(view, number, "vote")):
            raise refusal(f"seats.{number}.vote", "it is null until the seat has voted on the open Initiative.")


def _check_reckoning(view: ViewModel, table: Table) -> None:
    most = table.ruleset.reckoning.max_tokens
    for number, seat in enumerate(view.seats):
        if seat.suspect == number:
            raise refusal(f"seats.{number}.suspect", "a seat cannot name itself.")
        if seat.suspect is not None and not (table.options.talk and _has_answered(view, number, "suspect")):
            raise refusal(f"seats.{number}.suspect", "it is null without options.talk, and until one is named.")
        if seat.accusation:
            if view.phase in ("suspect", "accuse"):
                raise refusal(f"seats.{number}.accusation", "it is null until all commitments are opened.")
            _check_accusation(f"seats.{number}.accusation", seat.accusation, number, most)
    if view.sealed:
        if view.phase != "accuse" or not _has_answered(view, view.seat, "accuse"):
            raise refusal("sealed", "it is null except in the accuse phase, once this seat has committed.")
        _check_accusation("sealed", view.sealed, view.seat, min(most, view.seats[view.seat].votes))
        target = view.seats[view.sealed.target]
        if target.revealed and not (table.ruleset.rulings.revealed_baron_pays_again and target.role == "baron"):
            raise refusal("sealed.target", "a revealed seat cannot be accused.")
    if view.confronted != (view.to_act if view.phase == "confront" else None):
        raise refusal("confronted", "it is the seat to act in the confront phase, and otherwise null.")
    if view.confronted is not None and view.seats[view.confronted].revealed:
        raise refusal("confronted", "a revealed seat cannot be confronted.")
    if view.confronted not in (None, _most_accused(view.seats)):
        raise refusal("confronted", "it must have more tokens on it than any other seat, by their accusations.")


def _check_accusation(field: str, accusation: Accusation, accuser: int, most: int) -> None:
    if accusation.target == accuser:
        raise refusal(f"{field}.target", "a seat cannot accuse itself.")
    if accusation.tokens > most:
        raise refusal(f"{field}.tokens", f"it is {most} at most.")


def _most_accused(seats: Sequence[SeatView]) -> int | None:
    totals = [0] * len(seats)
    for seat in seats:
        if seat.accusation:
            totals[seat.accusation.target] += seat.accusation.tokens
    return totals.index(max(totals)) if totals.count(max(totals)) == 1 else None


def _has_answered(view: ViewModel, number: int, phase: str) -> bool:
    """False only while `phase` is going round from the Narrator and has not passed the seat."""
    if view.phase != phase or view.to_act is None:
        return True
    return (number - view.narrator) % len(view.seats) < (view.to_act - view.narrator) % len(view.seats)
