"""What lies on the table: the decks, the pastures and the room left in them."""

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.records import Public, Seat


@kernel
def deck_count(public: Public) -> int:
    """One for each seat, and the dummy's."""
    return max(int(public.setup.players), c.DUMMY + 1)


@kernel
def unseen_cards(public: Public) -> int:
    """How many cards of each deck are not yet shown, during a round."""
    return int(public.setup.deck_size - public.round_number + 1)


@kernel
def private_room(public: Public, seat: Seat) -> int:
    return int(public.setup.private_limit - seat.cows[c.PRIVATE])


@kernel
def common_room(public: Public) -> int:
    return int(public.setup.common_limit - public.common_cows)


@kernel
def unseen_above(seat: Seat, room: int) -> int:
    """How many of the seat's unseen cards would not fit in `room`."""
    count = 0
    for card in range(max(room + 1, 0), c.NUMBERS):
        count += int(seat.unseen[card])
    return count


@kernel
def clear_the_table(public: Public) -> None:
    """Make a record that holds only its setup a table with full decks and empty pastures."""
    for number in range(deck_count(public)):
        seat = public.seats[number]
        seat.placed = seat.claim = NOBODY
        for card in range(c.NUMBERS):
            seat.unseen[card] = public.setup.deck[card]
            seat.unseen_cows += card * int(public.setup.deck[card])


@kernel
def lay_face_up(seat: Seat, pile: int, card: int) -> None:
    seat.unseen[card] -= 1
    seat.unseen_cows -= card
    seat.piles[pile, card] += 1
    seat.cards[pile] += 1
    seat.cows[pile] += card
