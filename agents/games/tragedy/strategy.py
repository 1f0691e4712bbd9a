"""How the scripted Tragedy bots place their cards, and what they say about them."""

from commonground.agents.games.tragedy.counting import bust_chance
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array, Flag, Float64, Int8, Record
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.pastures import private_room, unseen_cards
from commonground.envs.tragedy.records import Private, Public, Rules, Seat
from commonground.envs.tragedy.scoring import bonus_offered, cards_placed

SILENT, HONEST, BLUFFING = range(3)

# The share of later cows that a counter expects to lose if they must go to the common.
_LATER_LOSS_GAME_LIMIT, _LATER_LOSS_ROUND_LIMIT = 0.6, 0.3


class Style(Record):
    counts: Flag  # Otherwise it goes private whenever it may.
    speech: Int8
    trust: Float64  # In others' claims: 0 to 1, or BY_RECORD.


@kernel
def decide(
    rules: Rules, public: Public, private: Private, number: int, mask: Array, streams: Array, style: Style
) -> int:
    seat, card = public.seats[number], int(private.card)
    if public.phase == c.CLAIM:
        if style.speech == SILENT:
            return c.PASS
        return c.CLAIM_ZERO + (card if style.speech == HONEST else bluff(seat))
    if not mask[c.PRIVATE]:
        return c.COMMON
    if not style.counts:
        return c.PRIVATE
    in_common = bonus_pull(rules, public, seat, c.COMMON) - card * bust_chance(
        public, number, card, style.trust
    )
    in_private = -cost_of_room(public, seat, card)
    # A card above its share of the room left would put the private bonus out of reach.
    if card * (rules.bonus_cards[c.PRIVATE] - cards_placed(seat, c.PRIVATE)) <= private_room(public, seat):
        in_private += bonus_pull(rules, public, seat, c.PRIVATE)
    return c.COMMON if in_common > in_private else c.PRIVATE


@kernel
def cost_of_room(public: Public, seat: Seat, card: int) -> float:
    """The cows that it expects to lose later, because this card took their room in the private pasture."""
    rounds_left = int(public.setup.rounds - public.round_number)
    to_come = rounds_left * (int(seat.unseen_cows) - card) / max(unseen_cards(public) - 1, 1)
    crowded_out = min(float(card), max(0.0, to_come - (private_room(public, seat) - card)))
    return crowded_out * (_LATER_LOSS_ROUND_LIMIT if public.setup.round_limit else _LATER_LOSS_GAME_LIMIT)


@kernel
def bonus_pull(rules: Rules, public: Public, seat: Seat, pasture: int) -> float:
    """This card's share of a bonus that is still within reach."""
    needed = int(rules.bonus_cards[pasture]) - cards_placed(seat, pasture)
    if 0 < needed <= public.setup.rounds - public.round_number + 1:
        return bonus_offered(rules, public, pasture) / needed
    return 0.0


@kernel
def bluff(seat: Seat) -> int:
    """The highest card that it might hold, to scare others off the common; the lowest, to hide a lead."""
    claim = c.MAX_NUMBER if seat.placed == c.COMMON else 0
    while seat.unseen[claim] == 0:
        claim += -1 if seat.placed == c.COMMON else 1
    return claim
