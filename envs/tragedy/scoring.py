"""Bonuses, scores and rewards."""

from commonground.envs.core.events import announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.records import Public, Rules, Seat, State


@kernel
def bonus_offered(rules: Rules, public: Public, pasture: int) -> int:
    offered = public.setup.private_bonus if pasture == c.PRIVATE else public.setup.common_bonus
    return int(rules.bonus_points[pasture]) if offered else 0


@kernel
def cards_placed(seat: Seat, pasture: int) -> int:
    """Cards lost from the common were still placed there."""
    return int(seat.cards[c.PRIVATE] if pasture == c.PRIVATE else seat.cards[c.COMMON] + seat.cards[c.LOST])


@kernel
def bonus_earned(rules: Rules, public: Public, seat: Seat, pasture: int) -> int:
    enough = cards_placed(seat, pasture) >= rules.bonus_cards[pasture]
    return bonus_offered(rules, public, pasture) if enough else 0


@kernel
def update_scores(rules: Rules, public: Public) -> None:
    for number in range(public.setup.players):
        seat = public.seats[number]
        bonuses = bonus_earned(rules, public, seat, c.PRIVATE) + bonus_earned(rules, public, seat, c.COMMON)
        seat.score = seat.cows[c.PRIVATE] + seat.cows[c.COMMON] + bonuses


@kernel
def end_the_game(rules: Rules, state: State) -> None:
    """The highest score wins, and ties share the win."""
    public = state.public
    public.phase = c.OVER
    public.to_act = NOBODY
    best, winners = 0, 0
    for number in range(public.setup.players):
        best = max(best, int(public.seats[number].score))
    for number in range(public.setup.players):
        winners += 1 if public.seats[number].score == best else 0
    for number in range(public.setup.players):
        seat = public.seats[number]
        won = 1 if seat.score == best else 0
        state.rewards[number] = float(seat.score) if public.setup.score_reward else won / winners
        for pasture in range(c.LOST):
            points = bonus_earned(rules, public, seat, pasture)
            if points > 0:
                announce(state.log, c.BONUS, number, pasture, points)
        announce(state.log, c.SCORED, number, seat.score, won)
