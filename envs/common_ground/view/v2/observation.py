"""Fills in the layout: v1's part first, which is left as it is."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Private, Public, Rules
from commonground.envs.common_ground.rules.board import has_bit, legacy_so_far
from commonground.envs.common_ground.rules.dial import baseline
from commonground.envs.common_ground.rules.modifiers import fair_weather_income
from commonground.envs.common_ground.rules.offers import open_options, sale_in, the_offer
from commonground.envs.common_ground.rules.story import cards_left, exposed
from commonground.envs.common_ground.view.observation_v1 import observe_v1
from commonground.envs.common_ground.view.v2.agenda import see_the_agenda
from commonground.envs.common_ground.view.v2.changes import COINS, heat_of, option_sum, rounds_left
from commonground.envs.common_ground.view.v2.layout import OPTION_SUMS, ObservationV2
from commonground.envs.common_ground.view.v2.market import award_for, in_coins, see_each_asset, see_the_market
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.layout import clipped, rounded
from commonground.envs.core.records import NOBODY
from commonground.envs.core.seats import clockwise

_SUMS = len(OPTION_SUMS)


@kernel
def observe_v2(rules: Rules, public: Public, private: Private, number: int, obs: ObservationV2) -> None:
    observe_v1(rules, public, private, number, obs)
    obs.inexperience = private.inexperience
    obs.table_ambition = int(100 * public.setup.ambition + 0.5) - 50
    if public.setup.group:
        obs.group[public.setup.group - 1] = 1
    see_the_box(rules, public, obs)
    see_the_cards_to_come(rules, public, obs)
    see_the_outlook(rules, public, number, see_the_market(rules, public, number, obs), obs)
    for district in range(c.DISTRICT_COUNT):
        obs.present[district] = public.seats[number].by_district[district] > 0
    if public.phase == c.ACTION or public.phase == c.CHOOSE:
        see_each_asset(rules, public, number, obs)
    if public.phase == c.PLEDGE or public.phase == c.VOTE:
        obs.initiative_coins = in_coins(rules, obs.initiative_capital)
        for column in range(len(obs.initiative_card)):
            obs.initiative_card[column] = rules.digest.cards[public.card, column]
    elif public.phase == c.STRIKE:
        see_what_is_hit(rules, public, number, obs)
    elif public.phase == c.CHOOSE:
        see_the_offer(rules, public, number, obs)
    elif public.seizure.asset != NOBODY:
        asset = public.seizure.asset
        obs.target[0], obs.target[1] = in_coins(rules, obs.yields[asset]), obs.legacies[asset]
        obs.target[2] = award_for(rules, public, asset)
        obs.target[3] = 3 * (rules.assets[asset].kind == c.FOSSIL)
    if private.agenda != NOBODY:
        see_the_agenda(rules, public, number, private.agenda, obs)


@inlined
def see_the_box(rules: Rules, public: Public, obs: ObservationV2) -> None:
    now = public.round_number
    for index in range(len(obs.terms)):
        obs.terms[index] = rules.digest.terms[index]
    obs.rounds_played = now - 1
    obs.usual_agenda = rules.digest.agenda_legacy - 3
    obs.seizing_rounds = max(0, min(rules.collective_last_round, rules.setup_rounds) - now + 1)
    if now < rules.setup_rounds:
        obs.steady = clipped(baseline(rules, public, now + 1) - 12)
    for later in range(now, rules.setup_rounds + 1):
        if rules.reckoning_after[later]:
            obs.reckonings += 1
            obs.next_reckoning = max(obs.next_reckoning, 3 - (later - now))
    if public.tipped < rules.tipping_count:
        obs.next_tipping = clipped(max(0, 20 - (rules.tipping_marks[public.tipped] - public.ppm)))


@inlined
def summed(rules: Rules, public: Public, column: int, first: int, last: int) -> int:
    total = 0
    for card in range(first, last):
        total += int(public.undrawn[card]) * int(rules.digest.cards[card, column])
    return total


@kernel
def see_the_cards_to_come(rules: Rules, public: Public, obs: ObservationV2) -> None:
    """From which cards are still undrawn, which all can count, and never from their order."""
    starts, left = rules.digest.deck_starts, rounds_left(rules, public)
    story, dial, cooling = max(1, cards_left(public, False)), 0, 0
    for column in range(len(obs.cards)):
        total = summed(rules, public, column, 0, starts[c.WILDCARD])
        obs.cards[column] = rounded(10 * total / story)
        dial, cooling = dial + total * (column == c.CARD_DIAL), cooling + total * (column == c.CARD_COOLING)
    wildcard = summed(rules, public, c.CARD_DIAL, starts[c.WILDCARD], rules.card_count)
    replacing = public.deck_left[c.SCENARIO] * wildcard / max(1, cards_left(public, True))
    replacing -= summed(rules, public, c.CARD_DIAL, starts[c.SCENARIO], starts[c.INITIATIVE])
    late_rounds = max(0, min(left, rules.setup_rounds + 1 - rules.story_wildcard_round))
    obs.cards_dial = rounded((left * dial + late_rounds * replacing) / story)
    obs.cards_cooling = rounded(left * cooling / story)
    expected = int(obs.projected) + int(obs.cards_dial) + int(obs.cards_cooling)
    obs.expected = max(-30, min(30, expected))
    obs.heat_to_shed = rounded(max(-64.0, min(64.0, 4 * expected / max(1, left))))


@kernel
def see_the_outlook(rules: Rules, public: Public, observer: int, rate: float, obs: ObservationV2) -> None:
    """`rate` is the Legacy that one Capital buys."""
    own, lead = 0.0, 1000.0
    for places in range(public.setup.players):
        number = clockwise(observer, places, public.setup.players)
        seat, income = public.seats[number], fair_weather_income(rules, public, number)
        obs.coins[places], obs.coins_a_round[places] = (
            in_coins(rules, seat.capital),
            in_coins(rules, income),
        )
        outlook = legacy_so_far(seat) + rate * (seat.capital + income * min(3, rounds_left(rules, public)))
        own = outlook if places == 0 else own
        if places:
            obs.outlook[places], lead = rounded(outlook - own), min(lead, own - outlook)
    obs.outlook_lead = rounded(max(-20.0, min(20.0, lead)))


@kernel
def see_what_is_hit(rules: Rules, public: Public, observer: int, obs: ObservationV2) -> None:
    for district in range(c.DISTRICT_COUNT):
        own, heat = 0, 0
        for number in range(public.setup.players):
            for asset in range(rules.asset_count):
                hit = exposed(rules.cards[public.card], public.seats[number], asset, district)
                own, heat = own + hit * (number == observer), heat + hit * heat_of(rules, asset)
        obs.own_hit[district], obs.heat_hit[district] = clipped(own), clipped(heat)


@kernel
def see_the_offer(rules: Rules, public: Public, number: int, obs: ObservationV2) -> None:
    of_seats = the_offer(rules, public).operation == c.OFFER_SEATS
    obs.choosing[int(of_seats)] = 1
    options = 1 << 1 if of_seats else open_options(rules, public, number)
    for row in range(_SUMS):
        total, count = 0, 0
        for option in range(1, c.MAX_OPTIONS + 1):
            if has_bit(options, option):
                amount = option_sum(rules, public, number, option, row)
                amount = in_coins(rules, amount) if row == COINS else clipped(amount)
                obs.options[(option - 1) * _SUMS + row] = amount
                if sale_in(rules, public, option) != NOBODY:
                    obs.options[c.MAX_OPTIONS * _SUMS + row] = amount
                total, count = total + amount, count + 1
        obs.offer[row] = rounded(total / max(1, count))
