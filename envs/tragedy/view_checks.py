"""Checks a view's form, and lays out the records from it. The engine's kernels check nothing.

Each check may rely on those before it. `view_reading.py` fills in the words of a `Fault`. {deck} is the seat
or the dummy that was noted first, and {due} is what the rest of the view makes of the field.
"""

from commonground.envs.core.forms import Filled
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY, Array
from commonground.envs.core.scanning import LEFT_OUT
from commonground.envs.core.seats import places_after
from commonground.envs.core.view_reader import Fault, lists_these_moves, note
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.pastures import clear_the_table, lay_face_up
from commonground.envs.tragedy.records import Private, Public, Rules, Seat
from commonground.envs.tragedy.rounds import legal
from commonground.envs.tragedy.scoring import update_scores

_NO_SEAT = "the seats are 0 to {0}."
_FOLLOWS = "the rest of the view makes it {due}."
_TOO_MANY = "a deck has {1} of card {2}."


@kernel
def lay_out(
    text: Array,
    views: Array,
    rules: Array,
    setups: Array,
    actions: Array,
    publics: Array,
    privates: Array,
    mask: Array,
    notes: Array,
) -> bool:
    """Given blank records and a blank mask. False if `legal` is given and is not ours."""
    view, public, private = views[0], publics[0], privates[0]
    public.setup = setups[0]
    _check_the_turn(view, public, notes)
    _read_the_cards(view, public, notes)
    _read_the_round(view, public, private, notes)
    _read_the_tallies(view, public, notes)
    _check_what_follows(rules[0], view, public, notes)
    if view.legal.length == NOBODY:
        return True
    if view.to_act == view.seat:
        legal(rules[0], public, private, view.seat, mask)
    return lists_these_moves(text, view.legal, mask, actions)


@inlined
def _rounds_shown(view: Filled) -> int:
    return int(view.round_) - int(view.phase != c.OVER)


@kernel
def _check_the_turn(view: Filled, public: Public, notes: Array) -> None:
    players, rounds, over = public.setup.players, public.setup.rounds, view.phase == c.OVER
    note(notes, players - 1, players, rounds)
    if view.seats.length != players:
        raise Fault("seats", "options.players is {1}, so there must be as many.")
    if view.dummy.given != (players == 1):
        raise Fault("dummy", "the solo game has a dummy, and no other does.")
    if view.seat >= players:
        raise Fault("seat", _NO_SEAT)
    if view.to_act >= players:
        raise Fault("to_act", _NO_SEAT)
    if view.start_seat >= players:
        raise Fault("start_seat", _NO_SEAT)
    if view.round_ > rounds or (over and view.round_ < rounds):
        raise Fault("round", "this game ends in round {2}.")
    if (view.to_act == NOBODY) != over:
        raise Fault("to_act", "it is null when the phase is 'over', and only then.")
    if view.phase == c.CLAIM and not public.setup.talk:
        raise Fault("phase", "there are no claims without options.talk.")


@kernel
def _read_the_cards(view: Filled, public: Public, notes: Array) -> None:
    setup, shown, kept = public.setup, _rounds_shown(view), 0
    clear_the_table(public)
    for number in range(view.seats.length + view.dummy.given):
        seat, given = public.seats[number], view.seats.each[min(number, view.seats.length - 1)]
        is_dummy = number == view.seats.length
        common, lost = (view.dummy.common, view.dummy.lost) if is_dummy else (given.common, given.lost)
        cards, private_cows = common.length + lost.length, 0
        for index in range(0 if is_dummy else given.private.length):
            cards, private_cows = cards + 1, private_cows + given.private.each[index]
        note(notes, number, shown, cards)
        if cards != shown:
            raise Fault("{deck}", "by this round it has shown {1} cards, not {2}.")
        if private_cows > setup.private_limit:
            raise Fault("{deck}.private", "it is over the private limit.")
        for pile in range(int(is_dummy), len(c.PILES)):
            laid = given.private if pile == c.PRIVATE else common if pile == c.COMMON else lost
            for index in range(laid.length):
                lay_face_up(seat, pile, laid.each[index])
        for pile in range(int(is_dummy), len(c.PILES)):
            laid = given.private if pile == c.PRIVATE else common if pile == c.COMMON else lost
            for index in range(laid.length):
                if seat.unseen[laid.each[index]] < 0:
                    note(notes, number, setup.deck[laid.each[index]], laid.each[index])
                    notes[3] = pile
                    raise Fault("{deck}.{pile}", _TOO_MANY)
        kept += int(seat.cows[c.COMMON])
    room = int(setup.common_limit) * (shown if setup.round_limit else 1)
    if kept > room:
        note(notes, kept, room, 0)
        raise Fault("seats", "their common cards hold {0} cows, but only {1} could have stayed.")
    public.common_cows = 0 if setup.round_limit else kept


@kernel
def _read_the_round(view: Filled, public: Public, private: Private, notes: Array) -> None:
    setup, players = public.setup, public.setup.players
    public.round_number, public.start_seat = view.round_, view.start_seat
    public.phase, public.to_act = view.phase, view.to_act
    acting = -1 if view.to_act == NOBODY else places_after(view.start_seat, view.to_act, players)
    for number in range(players):
        given, seat = view.seats.each[number], public.seats[number]
        order = places_after(view.start_seat, number, players)
        note(notes, number, given.claim, view.card)
        has_placed = order < acting + int(view.phase == c.CLAIM)
        if has_placed and given.placed == NOBODY:
            raise Fault("{deck}.placed", "by the turn order it has placed.")
        if not has_placed and given.placed != NOBODY:
            raise Fault("{deck}.placed", "by the turn order it has no card face down.")
        if given.claim != NOBODY and not (setup.talk and order < acting):
            raise Fault("{deck}.claim", "it has had no chance to claim.")
        if given.claim != NOBODY and setup.deck[given.claim] == 0:
            raise Fault("{deck}.claim", "no deck has a {1}.")
        least = 0
        while least < c.MAX_NUMBER and seat.unseen[least] == 0:
            least += 1
        if number == view.seat:
            if order <= acting and view.card == NOBODY:
                raise Fault("card", "this seat has a card now.")
            if order > acting and view.card != NOBODY:
                raise Fault("card", "this seat has no card now.")
            if view.card != NOBODY and seat.unseen[view.card] == 0:
                raise Fault("card", "the seat has no unseen {2}.")
            least = view.card
        if given.placed == c.PRIVATE and seat.cows[c.PRIVATE] + least > setup.private_limit:
            raise Fault("{deck}.placed", "its card cannot have fitted in its private pasture.")
        seat.placed, seat.claim = given.placed, given.claim
    private.card = view.card


@kernel
def _read_the_tallies(view: Filled, public: Public, notes: Array) -> None:
    shown, fewest, most = _rounds_shown(view), 0, 0
    for number in range(len(public.seats)):
        lost = int(public.seats[number].cards[c.LOST])
        fewest, most = max(fewest, lost), min(shown, most + lost)
    if view.dummy.given:
        most = public.seats[c.DUMMY].cards[c.LOST]
    if fewest > most:
        raise Fault("dummy.lost", "the dummy loses a card whenever the player does.")
    public.busts = fewest if view.busts == NOBODY else view.busts
    if not fewest <= public.busts <= most:
        note(notes, fewest, most, 0)
        raise Fault("busts", "the lost cards make it {0} to {1}.")
    for number in range(view.seats.length):
        if not view.seats.each[number].conduct.given:
            continue
        conduct, chances = view.seats.each[number].conduct.each, shown * int(public.setup.talk)
        note(notes, number, chances, c.MAX_NUMBER)
        if conduct[c.CLAIMS] > chances:
            raise Fault("{deck}.conduct.claims", "it has had {1} chances to claim.")
        if conduct[c.LIES] > conduct[c.CLAIMS]:
            raise Fault("{deck}.conduct.lies", "there are more lies than claims.")
        if (
            not conduct[c.LIES]
            <= conduct[c.OVERSTATED] + conduct[c.UNDERSTATED]
            <= conduct[c.LIES] * c.MAX_NUMBER
        ):
            raise Fault("{deck}.conduct", "each lie is overstated or understated by 1 to {2} cows.")
        for tally in range(c.CONDUCT_COUNT):
            public.seats[number].conduct[tally] = conduct[tally]


@inlined
def _differs(given: int, due: int) -> bool:
    return given != LEFT_OUT and given != due


@kernel
def _are_other_cards(given: Filled, seat: Seat) -> bool:
    for card in range(0 if given.length == NOBODY else c.NUMBERS):
        listed = 0
        for index in range(given.length):
            listed += int(given.each[index] == card)
        if listed != seat.unseen[card]:
            return True
    return False


@kernel
def _check_what_follows(rules: Rules, view: Filled, public: Public, notes: Array) -> None:
    update_scores(rules, public)
    if _differs(view.rounds, public.setup.rounds):
        raise Fault("rounds", _FOLLOWS)
    if _differs(view.private_limit, public.setup.private_limit):
        raise Fault("private_limit", _FOLLOWS)
    if _differs(view.common_limit, public.setup.common_limit):
        raise Fault("common_limit", _FOLLOWS)
    if _differs(view.common_cows, public.common_cows):
        raise Fault("common_cows", _FOLLOWS)
    for number in range(view.seats.length):
        note(notes, number, 0, 0)
        if _are_other_cards(view.seats.each[number].unseen, public.seats[number]):
            raise Fault("seats.{0}.unseen", _FOLLOWS)
        if _differs(view.seats.each[number].score, public.seats[number].score):
            raise Fault("seats.{0}.score", _FOLLOWS)
    if _are_other_cards(view.dummy.unseen, public.seats[c.DUMMY]):
        raise Fault("dummy.unseen", _FOLLOWS)
