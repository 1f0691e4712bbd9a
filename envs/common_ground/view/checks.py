"""Whether a well-formed view is a position that the rules allow. The engine's kernels check nothing.

Each check may rely on those before it. `reading.py` fills in the words of a `Fault`.
"""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Card, Rules
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.view.form import Facts
from commonground.envs.core.forms import Filled
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.scanning import UNKNOWN
from commonground.envs.core.seats import places_after
from commonground.envs.core.view_reader import Fault, note, quote

_MISSEATED = "{misseated}"
_NO_ASSET = "there is no asset {text!r}.{near_asset}"
_TOO_MANY = "the table holds more {text} than the {2} in the box."
_ONLY_DIRTY = "only dirty assets can be seized."
_ONLY_OWNED = "only owned tiles are defended, each once."
_NO_AGENDA = "the Agendas are {agendas}, not {text!r}."
_AT_MOST = "it is {1} at most."
_FOR_EACH_SEAT = "it needs one entry for each seat."
_NOT_ITSELF = "a seat cannot accuse itself."


@kernel
def check_view(rules: Rules, facts: Facts, view: Filled, left: Array, notes: Array) -> None:
    """`left` is room for counting the supply."""
    _check_seat_numbers(view, notes)
    _check_modifiers(rules, view, notes)
    _check_time(rules, facts, view)
    _check_dial(rules, facts, view, notes)
    _check_card(rules, view, notes)
    _check_offer(rules, view, notes)
    _check_tiles(rules, facts, view, left, notes)
    _check_roles(facts, view, notes)
    _check_turn(rules, view, notes)
    _check_votes(rules, facts, view, notes)
    _check_reckoning(rules, facts, view, notes)


@kernel
def seat_bits(seats: Filled) -> int:
    bits = 0
    for index in range(seats.length):
        bits |= 1 << int(seats.each[index])
    return bits


@kernel
def offer_bits(card: Card) -> int:
    """A bit for the place of each offer on it."""
    bits = 0
    for place in range(card.effect_count):
        bits |= int(c.OFFER_OPTIONS <= card.effects[place].operation <= c.OFFER_SEATS) << place
    return bits


@inlined
def _is_no_seat(view: Filled, number: int, index: int, notes: Array) -> bool:
    note(notes, index, number, 0)
    return bool(number >= view.seats.length)


@kernel
def _are_no_seats(view: Filled, seats: Filled, index: int, notes: Array) -> bool:
    bits, twice = 0, False
    for place in range(seats.length):
        if _is_no_seat(view, seats.each[place], index, notes):
            return True
        twice |= has_bit(bits, seats.each[place])
        bits |= 1 << int(seats.each[place])
    return twice


@kernel
def _check_seat_numbers(view: Filled, notes: Array) -> None:
    if _is_no_seat(view, view.seat, 0, notes):
        raise Fault("seat", _MISSEATED)
    if _is_no_seat(view, view.to_act, 0, notes):
        raise Fault("to_act", _MISSEATED)
    if _is_no_seat(view, view.narrator, 0, notes):
        raise Fault("narrator", _MISSEATED)
    if _is_no_seat(view, view.turn, 0, notes):
        raise Fault("turn", _MISSEATED)
    if _is_no_seat(view, view.confronted, 0, notes):
        raise Fault("confronted", _MISSEATED)
    for number in range(view.seats.length):
        if _is_no_seat(view, view.seats.each[number].suspect, number, notes):
            raise Fault("seats.{0}.suspect", _MISSEATED)
        if _is_no_seat(view, view.seats.each[number].accusation.target, number, notes):
            raise Fault("seats.{0}.accusation.target", _MISSEATED)
    for index in range(view.community.length):
        if _are_no_seats(view, view.community.each[index].seizers, index, notes):
            raise Fault("community.{0}.seizers", _MISSEATED)
    for index in range(view.modifiers.length):
        if _are_no_seats(view, view.modifiers.each[index].seats, index, notes):
            raise Fault("modifiers.{0}.seats", _MISSEATED)
    if _are_no_seats(view, view.offer.seats, 0, notes):
        raise Fault("offer.seats", _MISSEATED)
    for index in range(view.offer.later.length):
        if _are_no_seats(view, view.offer.later.each[index].seats, index, notes):
            raise Fault("offer.later.{0}.seats", _MISSEATED)
    if _is_no_seat(view, view.sealed.target, 0, notes):
        raise Fault("sealed.target", _MISSEATED)
    if _is_no_seat(view, view.seizure.owner, 0, notes):
        raise Fault("seizure.owner", _MISSEATED)
    if _are_no_seats(view, view.seizure.attackers, 0, notes):
        raise Fault("seizure.attackers", _MISSEATED)
    if _are_no_seats(view, view.seizure.defenders, 0, notes):
        raise Fault("seizure.defenders", _MISSEATED)
    if _is_no_seat(view, view.result.champion, 0, notes):
        raise Fault("result.champion", _MISSEATED)


@kernel
def _check_modifiers(rules: Rules, view: Filled, notes: Array) -> None:
    for index in range(view.modifiers.length):
        modifier = view.modifiers.each[index]
        note(notes, index, modifier.effect, 0)
        quote(notes, modifier.card)
        if modifier.card.index == UNKNOWN or rules.cards[modifier.card.index].deck == c.WEATHER:
            raise Fault("modifiers.{0}.card", "the ruleset has no card {text!r} with effects.")
        effect = rules.cards[modifier.card.index].effects[modifier.effect]
        if effect.rounds == 0:
            raise Fault("modifiers.{0}.effect", "{text} has no lasting effect in that place.")
        if not modifier.round_ <= view.round_ < modifier.round_ + effect.delay + effect.rounds:
            raise Fault("modifiers.{0}.round", "'{effect}' from then is not in force in round {view.round_}.")


@kernel
def _in_force(rules: Rules, view: Filled, operation: int) -> bool:
    for index in range(view.modifiers.length):
        modifier = view.modifiers.each[index]
        if rules.cards[modifier.card.index].effects[modifier.effect].operation == operation:
            return True
    return False


@inlined
def _is_seizing(view: Filled) -> bool:
    return bool(c.JOIN <= view.phase <= c.CLAIM)


@kernel
def _check_time(rules: Rules, facts: Facts, view: Filled) -> None:
    over = view.phase == c.OVER
    if view.round_ > rules.setup_rounds:
        raise Fault("round", "the game has {ruleset.setup.rounds} rounds, not {view.round_}.")
    if over != (view.to_act == NOBODY):
        raise Fault("to_act", "it is null when the phase is over, and only then.")
    if over != view.result.given:
        raise Fault("result", "it is given when the phase is over, and only then.")
    if over and view.round_ < rules.setup_rounds and view.ppm < rules.dial_collapse:
        raise Fault("phase", "only a Collapse ends the game before its last round.")
    if (view.phase == c.PLEDGE or view.phase == c.SUSPECT) and not facts.setup.talk:
        raise Fault("phase", "there is no {phase} phase without options.talk.")
    reckoning = rules.reckoning_after[view.round_] > 0 or _in_force(rules, view, c.RECKONING)
    if c.SUSPECT <= view.phase <= c.CONFRONT and not reckoning:
        raise Fault("phase", "no Reckoning follows round {view.round_}.")
    too_late = view.round_ > rules.collective_last_round and not _in_force(rules, view, c.ALLOW_SEIZURES)
    if _is_seizing(view) and too_late:
        raise Fault("phase", "there is no Collective Action after round {ruleset.collective.last_round}.")
    if over:
        _check_result(view)


@kernel
def _check_result(view: Filled) -> None:
    result, players = view.result, view.seats.length
    if result.scores.length != players:
        raise Fault("result.scores", _FOR_EACH_SEAT)
    if result.roles.length != players:
        raise Fault("result.roles", _FOR_EACH_SEAT)
    if result.agendas.length != players:
        raise Fault("result.agendas", _FOR_EACH_SEAT)
    if result.agendas_completed.length != players:
        raise Fault("result.agendas_completed", _FOR_EACH_SEAT)
    differs = result.ppm != view.ppm or result.round_ != view.round_
    for number in range(players):
        if differs or result.roles.each[number] != view.seats.each[number].role:
            raise Fault("result", "its ppm, round and roles must be those of the table.")


@kernel
def _check_dial(rules: Rules, facts: Facts, view: Filled, notes: Array) -> None:
    if view.ppm >= rules.dial_collapse and view.phase != c.OVER:
        raise Fault("ppm", "the game is over at {ruleset.dial.collapse} or more.")
    if view.ppm < max(c.LOWEST_PPM, rules.setup_ppm - view.round_ * facts.steepest_fall):
        raise Fault("ppm", "the Dial cannot have fallen to {view.ppm} by round {view.round_}.")
    flipped = view.tipped.length
    for mark in range(flipped):
        listed = False
        for place in range(flipped):
            listed |= view.tipped.each[place] == rules.tipping_marks[mark]
        if not listed or mark >= rules.tipping_count:
            raise Fault("tipped", "tokens flip at {ruleset.dial.tipping_marks}, lowest first.")
    if 0 <= flipped < rules.tipping_count and rules.tipping_marks[flipped] <= view.ppm:
        note(notes, rules.tipping_marks[flipped], 0, 0)
        raise Fault("tipped", "at {view.ppm} ppm the token at {0} has flipped.")


@kernel
def _check_card(rules: Rules, view: Filled, notes: Array) -> None:
    if view.card.index == UNKNOWN:
        quote(notes, view.card)
        raise Fault("card", "the ruleset has no card {text!r}.{near_card}")
    deck = NOBODY if view.card.index == NOBODY else rules.cards[view.card.index].deck
    if view.phase == c.STRIKE and deck != c.WEATHER:
        raise Fault("card", "the strike phase needs a card from the ruleset's weather.")
    if (view.phase == c.PLEDGE or view.phase == c.VOTE) and deck != c.INITIATIVE:
        raise Fault("card", "the {phase} phase needs a card from the ruleset's initiatives.")
    if view.struck != NOBODY and (view.phase == c.STRIKE or deck > c.WEATHER):
        raise Fault("struck", "it is null until a Weather card has struck this round.")


@kernel
def _check_offer(rules: Rules, view: Filled, notes: Array) -> None:
    offer = view.offer
    if view.phase != c.CHOOSE:
        if offer.given:
            raise Fault("offer", "it is given in the choose phase, and only then.")
        return
    if view.card.index == NOBODY or offer_bits(rules.cards[view.card.index]) == 0:
        raise Fault("card", "the choose phase needs a card of the ruleset that offers a choice.")
    card, listed = rules.cards[view.card.index], 0
    if not offer.given or not has_bit(offer_bits(card), offer.effect):
        quote(notes, view.card)
        raise Fault("offer.effect", "it is the place of an offer on {text}: {offers}.")
    for index in range(offer.later.length):
        place = offer.later.each[index].effect
        follows = offer.effect < place < card.effect_count and card.effects[place].option == 0
        same_side = card.effects[place].on_fail == card.effects[offer.effect].on_fail
        if not (follows and same_side) or has_bit(listed, place):
            note(notes, index, 0, 0)
            raise Fault("offer.later.{0}.effect", "it is an effect that follows the offer, listed once.")
        listed |= 1 << int(place)


@kernel
def _runs_out(rules: Rules, asset: int, count: int, left: Array, notes: Array) -> bool:
    left[asset] -= count
    notes[2] = rules.assets[asset].supply
    return bool(left[asset] < 0)


@kernel
def _check_tiles(rules: Rules, facts: Facts, view: Filled, left: Array, notes: Array) -> None:
    for asset in range(rules.asset_count):
        left[asset] = rules.assets[asset].supply
    for number in range(view.seats.length):
        for index in range(view.seats.each[number].assets.length):
            stack = view.seats.each[number].assets.each[index]
            note(notes, number, index, 0)
            quote(notes, stack.asset)
            if stack.asset.index == UNKNOWN:
                raise Fault("seats.{0}.assets.{1}.asset", _NO_ASSET)
            if _runs_out(rules, stack.asset.index, stack.count, left, notes):
                raise Fault("seats.{0}.assets.{1}", _TOO_MANY)
            if stack.defended > stack.count:
                raise Fault("seats.{0}.assets.{1}.defended", _ONLY_OWNED)
    for index in range(view.unowned.length):
        stack = view.unowned.each[index]
        note(notes, index, 0, 0)
        quote(notes, stack.asset)
        if stack.asset.index == UNKNOWN:
            raise Fault("unowned.{0}.asset", _NO_ASSET)
        if _runs_out(rules, stack.asset.index, stack.count, left, notes):
            raise Fault("unowned.{0}", _TOO_MANY)
        if stack.defended > 0:
            raise Fault("unowned.{0}.defended", _ONLY_OWNED)
    for index in range(view.community.length):
        held = view.community.each[index]
        note(notes, index, held.round_, 0)
        quote(notes, held.asset)
        if held.asset.index == UNKNOWN:
            raise Fault("community.{0}.asset", _NO_ASSET)
        if _runs_out(rules, held.asset.index, 1, left, notes):
            raise Fault("community.{0}", _TOO_MANY)
        if rules.assets[held.asset.index].heat != c.DIRTY:
            raise Fault("community.{0}.asset", _ONLY_DIRTY)
        too_late = held.round_ > rules.collective_last_round and not facts.cards_allow_seizures
        if too_late or held.round_ > view.round_:
            raise Fault("community.{0}.round", "nothing can have been seized in round {1}.")
    for index in range(view.supply.length):
        stock = view.supply.each[index]
        quote(notes, stock.key)
        if stock.key.index == UNKNOWN:
            raise Fault("supply", _NO_ASSET)
        if stock.value != left[stock.key.index]:
            note(notes, left[stock.key.index], stock.value, 0)
            raise Fault("supply.{text}", "the tiles on the table leave {0}, not {1}.")


@kernel
def _check_roles(facts: Facts, view: Filled, notes: Array) -> None:
    if (view.agenda.index == NOBODY) != (view.role == c.BARON):
        raise Fault("agenda", "every Citizen has an Agenda, and the Baron has none.")
    if view.agenda.index == UNKNOWN:
        quote(notes, view.agenda)
        raise Fault("agenda", _NO_AGENDA)
    for number in range(view.result.agendas.length):
        if view.result.agendas.each[number].index == UNKNOWN:
            quote(notes, view.result.agendas.each[number])
            raise Fault("result.agendas", _NO_AGENDA)
    if view.role == c.BARON and not facts.setup.baron:
        raise Fault("role", "there is no Baron unless options.baron is on.")
    barons, shown = int(view.role == c.BARON), facts.setup.open_roles or view.phase == c.OVER
    for number in range(view.seats.length):
        seat = view.seats.each[number]
        note(notes, number, 0, 0)
        if (seat.role != NOBODY) != (shown or seat.revealed > 0):
            raise Fault(
                "seats.{0}.role",
                "it is given once revealed, with options.open_roles or when over, and only then.",
            )
        if number == view.seat:
            if seat.role != NOBODY and seat.role != view.role:
                raise Fault("seats.{0}.role", "this is the viewer's seat, whose role is {role}.")
        elif seat.role == c.BARON:
            barons += 1
            if barons > int(facts.setup.baron):
                raise Fault("seats.{0}.role", "there is one Baron at most, and only with options.baron.")


@kernel
def _check_turn(rules: Rules, view: Filled, notes: Array) -> None:
    seizing, acting = _is_seizing(view), view.phase == c.ACTION
    most = c.MAX_ACTIONS if _in_force(rules, view, c.ACTIONS) else int(rules.actions_per_turn)
    if (view.turn != NOBODY) != (seizing or acting):
        raise Fault("turn", "it names a seat in the action phase and in a seizure, and only then.")
    if acting and view.turn != view.to_act:
        raise Fault("turn", "in the action phase it is the seat to act.")
    low, high = int(acting), most if acting else most - 1 if seizing else 0
    if not low <= view.actions_left <= high:
        note(notes, low, high, 0)
        raise Fault("actions_left", "in the {phase} phase it is {0} to {1}, not {view.actions_left}.")
    if seizing != view.seizure.given:
        raise Fault("seizure", "it is given in the phases join, recruit, support, claim, and only then.")
    if seizing:
        _check_seizure(rules, view, notes)


@kernel
def _check_seizure(rules: Rules, view: Filled, notes: Array) -> None:
    seizure, held = view.seizure, False
    stacks = view.unowned if seizure.owner == NOBODY else view.seats.each[seizure.owner].assets
    for index in range(stacks.length):
        stack = stacks.each[index]
        held |= (
            stack.count > 0 and stack.asset.index == seizure.asset.index and stack.district == seizure.district
        )
    if not held:
        quote(notes, seizure.asset)
        raise Fault("seizure.asset", "its owner has no {text!r} in the {seizure_district}.")
    if rules.assets[seizure.asset.index].heat != c.DIRTY:
        raise Fault("seizure.asset", _ONLY_DIRTY)
    attackers, defenders = seat_bits(seizure.attackers), seat_bits(seizure.defenders)
    owner = 0 if seizure.owner == NOBODY else 1 << int(seizure.owner)
    if not has_bit(attackers, view.turn) or attackers & owner:
        raise Fault("seizure.attackers", "they include the seat whose turn it is, and never the owner.")
    if not owner and (view.phase == c.RECRUIT or view.phase == c.SUPPORT):
        raise Fault("seizure.owner", "nobody recruits defenders for an unowned asset.")
    if defenders and (not owner or view.phase == c.JOIN or view.phase == c.RECRUIT):
        raise Fault("seizure.defenders", "there are none until an owner has recruited.")
    if defenders & (owner | attackers | int(view.phase == c.SUPPORT) << int(view.to_act)):
        raise Fault("seizure.defenders", "they exclude the owner, the attackers and a seat still deciding.")


@kernel
def _check_votes(rules: Rules, facts: Facts, view: Filled, notes: Array) -> None:
    for number in range(view.seats.length):
        seat = view.seats.each[number]
        note(notes, number, rules.vote_max_tokens, 0)
        if seat.pledge > rules.vote_max_tokens:
            raise Fault("seats.{0}.pledge", _AT_MOST)
        if seat.vote > rules.vote_max_tokens:
            raise Fault("seats.{0}.vote", _AT_MOST)
        if seat.pledge != NOBODY and not (facts.setup.talk and _has_answered(view, number, c.PLEDGE)):
            raise Fault("seats.{0}.pledge", "it is null without options.talk, and until the seat pledges.")
        if seat.vote != NOBODY and (view.phase == c.PLEDGE or not _has_answered(view, number, c.VOTE)):
            raise Fault("seats.{0}.vote", "it is null until the seat has voted on the open Initiative.")


@kernel
def _check_reckoning(rules: Rules, facts: Facts, view: Filled, notes: Array) -> None:
    for number in range(view.seats.length):
        seat = view.seats.each[number]
        note(notes, number, rules.reckoning_max_tokens, 0)
        if seat.suspect == number:
            raise Fault("seats.{0}.suspect", "a seat cannot name itself.")
        if seat.suspect != NOBODY and not (facts.setup.talk and _has_answered(view, number, c.SUSPECT)):
            raise Fault("seats.{0}.suspect", "it is null without options.talk, and until one is named.")
        if seat.accusation.given and (view.phase == c.SUSPECT or view.phase == c.ACCUSE):
            raise Fault("seats.{0}.accusation", "it is null until all commitments are opened.")
        if seat.accusation.target == number:
            raise Fault("seats.{0}.accusation.target", _NOT_ITSELF)
        if seat.accusation.tokens > rules.reckoning_max_tokens:
            raise Fault("seats.{0}.accusation.tokens", _AT_MOST)
    if view.sealed.given:
        _check_sealed(rules, view, notes)
    if view.confronted != (view.to_act if view.phase == c.CONFRONT else NOBODY):
        raise Fault("confronted", "it is the seat to act in the confront phase, and otherwise null.")
    if view.confronted != NOBODY and view.seats.each[view.confronted].revealed:
        raise Fault("confronted", "a revealed seat cannot be confronted.")
    for number in range(view.seats.length if view.confronted != NOBODY else 0):
        if number != view.confronted and _tokens_on(view, number) >= _tokens_on(view, view.confronted):
            raise Fault(
                "confronted", "it must have more tokens on it than any other seat, by their accusations."
            )


@kernel
def _check_sealed(rules: Rules, view: Filled, notes: Array) -> None:
    if view.phase != c.ACCUSE or not _has_answered(view, view.seat, c.ACCUSE):
        raise Fault("sealed", "it is null except in the accuse phase, once this seat has committed.")
    if view.sealed.target == view.seat:
        raise Fault("sealed.target", _NOT_ITSELF)
    note(notes, 0, min(rules.reckoning_max_tokens, view.seats.each[view.seat].votes), 0)
    if view.sealed.tokens > notes[1]:
        raise Fault("sealed.tokens", _AT_MOST)
    target = view.seats.each[view.sealed.target]
    if target.revealed and not (rules.rulings_revealed_baron_pays_again and target.role == c.BARON):
        raise Fault("sealed.target", "a revealed seat cannot be accused.")


@kernel
def _tokens_on(view: Filled, target: int) -> int:
    tokens = 0
    for number in range(view.seats.length):
        accusation = view.seats.each[number].accusation
        tokens += int(accusation.tokens) * int(accusation.target == target)
    return tokens


@kernel
def _has_answered(view: Filled, number: int, phase: int) -> bool:
    """False only while `phase` is going round from the Narrator and has not passed the seat."""
    if view.phase != phase:
        return True
    players = view.seats.length
    return places_after(view.narrator, number, players) < places_after(view.narrator, view.to_act, players)
