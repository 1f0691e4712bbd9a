"""Card counting: the chance that the common overflows this round."""

import math

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.pastures import common_room, deck_count, private_room, unseen_cards
from commonground.envs.tragedy.records import Public, Seat

BY_RECORD = -1.0  # In place of a trust from 0 to 1: believe each seat as often as it has told the truth.
_COMMON_BY_CHOICE = 0.5  # How often another seat is taken to use the common for a card that fits in private.


@kernel
def bust_chance(public: Public, observer: int, card: int, trust: float) -> float:
    """If the observer puts `card` in the common. The sum of the others' cows is taken as normal."""
    slack, variance = common_room(public) - card + 0.5, 1e-9
    for number in range(deck_count(public)):
        if number != observer and public.seats[number].placed != c.PRIVATE:
            mean, square = cows_from(public, number, trust)
            slack -= mean
            variance += max(square - mean * mean, 0.0)
    return 0.5 * math.erfc(slack / math.sqrt(2 * variance))


@kernel
def cows_from(public: Public, number: int, trust: float) -> tuple[float, float]:
    """The mean and the mean square of the cows that this seat has put, or will put, in the common."""
    seat = public.seats[number]
    room = -1 if number == public.setup.players else private_room(public, seat)  # The dummy has no pasture.
    ways, cows, squares = 0.0, 0.0, 0.0
    for card in range(c.NUMBERS):
        weight = int(seat.unseen[card]) * (1.0 if card > room else _COMMON_BY_CHOICE)
        ways += weight
        cows += weight * card
        squares += weight * card * card
    if seat.placed == NOBODY:
        return cows / unseen_cards(public), squares / unseen_cards(public)
    belief, claim = belief_in(seat, trust), int(seat.claim)
    return belief * claim + (1 - belief) * cows / ways, belief * claim * claim + (1 - belief) * squares / ways


@kernel
def belief_in(seat: Seat, trust: float) -> float:
    """The weight of the seat's claim. Nobody believes in a card that is already face up."""
    if seat.claim == NOBODY or seat.unseen[seat.claim] == 0:
        return 0.0
    if trust != BY_RECORD:
        return trust
    claims, lies = int(seat.conduct[c.CLAIMS]), int(seat.conduct[c.LIES])
    return (claims - lies + 1) / (claims + 2)
