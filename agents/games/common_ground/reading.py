"""What scripted bots make of the table: who looks like the Baron, and what a card or an asset is worth."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, Seat
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.rules.effects import amount_for, pick_seats, seats_of
from commonground.envs.common_ground.rules.story import exposed
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY


@kernel
def suspicion(seat: Seat) -> float:
    """Rises with conduct that heats the world or thwarts the table. An ordinary Citizen scores about 0."""
    if seat.known_role != NOBODY:
        return 20.0 if seat.known_role == c.BARON else -20.0
    conduct = seat.conduct
    return float(
        1.5 * conduct[c.DIRTY_ACQUIRED]
        + 1.5 * conduct[c.DEFENCES]
        + 1.0 * conduct[c.RECRUITMENTS]
        + 1.0 * conduct[c.PAYOFFS]
        + 1.0 * conduct[c.PLEDGES_BROKEN]
        + 0.6 * conduct[c.REFUSALS]
        + 0.3 * conduct[c.VOTES_WITHHELD]
        + 0.3 * conduct[c.ACTIONS_PASSED]
        - 1.0 * conduct[c.DIRTY_RETIRED]
        - 0.5 * conduct[c.CLEAN_ACQUIRED]
    )


@kernel
def standing_out(public: Public, number: int) -> float:
    """Suspicion beyond the table's habit, since what everyone does marks nobody, and a little for hearsay."""
    habit, seats, named = 0.0, 0, 0
    for other in range(public.setup.players):
        named += int(public.seats[other].suspect == number)
        if other != number and public.seats[other].known_role == NOBODY:
            habit += suspicion(public.seats[other])
            seats += 1
    return suspicion(public.seats[number]) - habit / max(seats, 1) + 0.5 * named


@kernel
def prime_suspect(public: Public, number: int, wariness: float, compares: bool) -> int:
    """The most suspicious seat that may be accused, if it scores above `wariness`."""
    suspect, worst = NOBODY, wariness
    for other in range(public.setup.players):
        if public.seats[other].revealed and public.seats[other].known_role == c.BARON:
            return NOBODY
        score = standing_out(public, other) if compares else suspicion(public.seats[other])
        if other != number and not public.seats[other].revealed and score > worst:
            suspect, worst = other, score
    return suspect


@kernel
def initiative_heat(rules: Rules, public: Public) -> int:
    """About how many ppm the open Initiative would add by the end of the game."""
    card, rounds_left = rules.cards[public.card], rules.setup_rounds - public.round_number
    heat, picked = rules.vote_dial + 0, pick_seats(rules, public, card)
    for index in range(card.effect_count):
        effect = card.effects[index]
        if not has_bit(seats_of(picked, index), public.to_act):
            continue
        amount = amount_for(rules, public, public.to_act, effect) * (-1 if effect.on_fail else 1)
        if effect.operation == c.DIAL:
            heat += amount
        elif effect.operation == c.DRIFT:
            heat += amount * min(effect.rounds, rounds_left)
        elif effect.operation == c.CAPITAL:  # Capital would have bought clean assets.
            heat -= amount * public.setup.players * rounds_left // 16
    return heat


@kernel
def best_district_to_strike(rules: Rules, public: Public, number: int) -> int:
    """Spare one's own assets first, then hit dirty ones."""
    card, best, best_harm = rules.cards[public.card], 0, -1000
    for district in range(c.DISTRICT_COUNT):
        harm = -1 if public.seats[number].by_district[district] else 0
        for other in range(public.setup.players):
            for asset in range(rules.asset_count):
                weight = -3 if other == number else 1 if rules.assets[asset].heat == c.DIRTY else -1
                harm += weight * exposed(card, public.seats[other], asset, district)
        if harm > best_harm:
            best, best_harm = district, harm
    return best
