"""What a seat observes. Seats are listed clockwise from the observer, who comes first."""

from typing import Annotated

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Private, Public, Rules, Seat
from commonground.envs.common_ground.rules.agendas import agenda_gap
from commonground.envs.common_ground.rules.board import has_bit, legacy_so_far
from commonground.envs.common_ground.rules.collective import roll_needed
from commonground.envs.common_ground.rules.dial import baseline, drift, projected_ppm
from commonground.envs.common_ground.rules.effects import amount_for, pick_seats, seats_of
from commonground.envs.common_ground.rules.initiative import votes_committed, votes_needed
from commonground.envs.common_ground.rules.modifiers import fair_weather_income
from commonground.envs.common_ground.rules.players import ambition_of
from commonground.envs.common_ground.rules.story import exposed
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.layout import Layout, clipped, feature
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, Record, Stored
from commonground.envs.core.seats import clockwise, places_after


class SeatObservation(Record):
    seated: Annotated[int, feature("1 if the seat is in the game")]
    capital: Annotated[int, feature("Capital", unit=12)]
    votes: Annotated[int, feature("vote tokens", unit=6)]
    legacy: Annotated[int, feature("Legacy so far, less the observer's (the observer's own as it is)", unit=10)]
    income: Annotated[int, feature("Capital a round, without Weather", unit=10)]
    dirty: Annotated[int, feature("dirty assets owned", unit=2)]
    clean: Annotated[int, feature("clean assets owned", unit=4)]
    nature: Annotated[int, feature("nature assets owned", unit=3)]
    shares: Annotated[int, feature("Community assets that pay it", unit=8)]
    by_district: Annotated[Array, feature("assets owned in each district", c.DISTRICT_COUNT, unit=3)]
    known_citizen: Annotated[int, feature("1 if publicly a Citizen")]
    known_baron: Annotated[int, feature("1 if publicly the Baron")]
    revealed: Annotated[int, feature("1 if it has revealed its role")]
    order: Annotated[int, feature("places after the Narrator", unit=4)]
    on_turn: Annotated[int, feature("1 if it is taking its actions, and so proposes any seizure")]
    targeted: Annotated[int, feature("1 if it owns the asset under attack")]
    side: Annotated[int, feature("1 if attacking that asset, -1 if recruited to defend it")]
    pledge: Annotated[int, feature("1 + its pledge at the latest Initiative; 0 for none", unit=2)]
    vote: Annotated[int, feature("1 + its vote at the latest Initiative; 0 before it votes", unit=2)]
    named: Annotated[int, feature("seats that named it as their suspect at the latest Reckoning", unit=2)]
    against_me: Annotated[int, feature("1 if it then named the observer, plus its tokens on the observer")]
    confronted: Annotated[int, feature("1 if it must now reveal or pay")]
    conduct: Annotated[Array, feature("tallies: " + ", ".join(c.CONDUCT), c.CONDUCT_COUNT, unit=5)]


class Observation(Record):
    phase: Annotated[Array, feature("one-hot: " + ", ".join(c.PHASES[: c.WORLD]), c.WORLD)]
    rounds_left: Annotated[Array, feature("one-hot: rounds after this one, 0 to 9 or more", 10)]
    players: Annotated[Array, feature("one-hot: 2 to 6 seats", MAX_SEATS - 1)]
    baron_option: Annotated[int, feature("1 if the Baron card was shuffled in")]
    talk: Annotated[int, feature("the option")]
    open_roles: Annotated[int, feature("the option")]
    unmasking: Annotated[int, feature("the option")]
    ambition: Annotated[int, feature("the observer's, in hundredths, rounded half up", unit=50)]
    difficulty: Annotated[int, feature("ppm a round that the difficulty adds", unit=3)]
    spare: Annotated[Array, feature("0; kept for later options", 4)]
    ppm: Annotated[int, feature("the Dial, less the table's limit of 550", unit=50)]
    baseline: Annotated[int, feature("this round's fixed movement: era, seats, difficulty, Ice Loss", unit=16)]
    tipped: Annotated[int, feature("tipping tokens flipped besides Ice Loss", unit=2)]
    net_heat: Annotated[int, feature("dirty less clean assets, before the cap", unit=8)]
    drift: Annotated[int, feature("the next world turn as things stand", unit=12)]
    projected: Annotated[int, feature("the final Dial with today's assets, less 550", unit=40)]
    projected_near: Annotated[int, feature("the same, held within 20 of 0", unit=12)]
    deck: Annotated[Array, feature("undrawn Weather, Scenario and Initiative cards", 3, unit=12)]
    is_baron: Annotated[int, feature("1 if the observer is the Baron")]
    agenda: Annotated[Array, feature("one-hot: " + ", ".join(c.AGENDAS), c.AGENDA_COUNT)]
    agenda_gap: Annotated[int, feature("steps short of the Agenda", unit=3)]
    agenda_met: Annotated[int, feature("1 if the Agenda is met as things stand")]
    legacy_lead: Annotated[int, feature("the observer's Legacy so far, less the best other seat's", unit=6)]
    sealed: Annotated[Array, feature("the observer's sealed tokens on each other seat", MAX_SEATS - 1)]
    actions_left: Annotated[int, feature("in the turn under way")]
    votes_short: Annotated[int, feature("tokens that the open Initiative still needs", unit=3)]
    initiative_dial: Annotated[int, feature("ppm that it moves if it passes, the printed -9 included", unit=6)]
    initiative_capital: Annotated[int, feature("Capital that it gives the observer", unit=3)]
    initiative_votes: Annotated[int, feature("vote tokens that it gives each seat", unit=2)]
    initiative_heat: Annotated[int, feature("its spawn and privatise effects, less its close effects")]
    severe: Annotated[int, feature("1 if the Weather that awaits a district is severe")]
    exposure: Annotated[Array, feature("tiles that it would hit: others' less the observer's", 4, unit=2)]
    target_asset: Annotated[Array, feature("one-hot: the asset under attack", c.DIRTY_SLOTS)]
    roll_needed: Annotated[int, feature("the roll that would seize it now", unit=4)]
    owned: Annotated[Array, feature("the observer's tiles of each asset", c.ASSET_SLOTS, unit=2)]
    defended: Annotated[Array, feature("the observer's defended tiles in each district", c.DISTRICT_COUNT)]
    unowned_dirty: Annotated[int, feature("unowned dirty assets", unit=3)]
    supply: Annotated[Array, feature("tiles left of each asset", c.ASSET_SLOTS, unit=6)]
    seats: Annotated[list[SeatObservation], Stored(shape=(MAX_SEATS,))]


LAYOUT = Layout(Observation)


@kernel
def observe(rules: Rules, public: Public, private: Private, number: int, obs: Observation) -> None:
    see_the_options(rules, public, obs)
    see_the_dial(rules, public, obs)
    see_own_hand(rules, public, private, number, obs)
    see_the_seats(rules, public, number, obs)
    if public.phase == c.PLEDGE or public.phase == c.VOTE:
        see_the_initiative(rules, public, number, obs)
    elif public.phase == c.STRIKE:
        see_the_weather(rules, public, number, obs)
    elif public.seizure.asset != NOBODY:
        obs.target_asset[public.seizure.asset] = 1
        obs.roll_needed = roll_needed(rules, public)


@kernel
def see_the_options(rules: Rules, public: Public, obs: Observation) -> None:
    setup = public.setup
    if public.phase < c.WORLD:
        obs.phase[public.phase] = 1
    obs.rounds_left[min(9, rules.setup_rounds - public.round_number)] = 1
    obs.players[setup.players - 2] = 1
    obs.baron_option = setup.baron
    obs.talk = setup.talk
    obs.open_roles = setup.open_roles
    obs.unmasking = setup.unmasking
    obs.difficulty = setup.difficulty
    obs.actions_left = public.actions_left


@kernel
def see_the_dial(rules: Rules, public: Public, obs: Observation) -> None:
    projected = projected_ppm(rules, public) - rules.dial_danger
    obs.ppm = clipped(public.ppm - rules.dial_danger)
    obs.baseline = clipped(baseline(rules, public, public.round_number))
    obs.tipped = public.tipped
    obs.net_heat = clipped(public.net_heat)
    obs.drift = clipped(drift(rules, public))
    obs.projected = clipped(projected)
    obs.projected_near = max(-20, min(20, projected))
    obs.unowned_dirty = public.seats[c.BANK].dirty
    for deck in range(c.WILDCARD):
        obs.deck[deck] = clipped(public.deck_left[deck])
    for asset in range(len(obs.supply)):
        obs.supply[asset] = public.supply[asset]


@kernel
def see_own_hand(rules: Rules, public: Public, private: Private, number: int, obs: Observation) -> None:
    seat = public.seats[number]
    obs.is_baron = private.role == c.BARON
    obs.ambition = int(100 * ambition_of(public, private) + 0.5)
    if private.agenda != NOBODY:
        obs.agenda[private.agenda] = 1
        obs.agenda_gap = clipped(agenda_gap(rules, public, number, private.agenda))
        obs.agenda_met = obs.agenda_gap == 0
    if private.sealed_target != NOBODY:
        obs.sealed[places_after(number, private.sealed_target, public.setup.players) - 1] = (
            private.sealed_tokens
        )
    for asset in range(len(obs.owned)):
        obs.owned[asset] = seat.by_asset[asset]
    for district in range(c.DISTRICT_COUNT):
        obs.defended[district] = seat.defended_by_district[district]


@kernel
def see_the_seats(rules: Rules, public: Public, observer: int, obs: Observation) -> None:
    players, own_legacy = public.setup.players, legacy_so_far(public.seats[observer])
    lead = 1000
    for places in range(players):
        number = clockwise(observer, places, players)
        seat, seen = public.seats[number], obs.seats[places]
        see_holdings(seat, seen)
        seen.income = clipped(fair_weather_income(rules, public, number))
        seen.legacy = clipped(legacy_so_far(seat) - own_legacy if places else own_legacy)
        if places:
            lead = min(lead, own_legacy - legacy_so_far(seat))
        seen.order = places_after(public.narrator, number, players)
        seen.on_turn = number == public.turn
        seen.targeted = public.seizure.asset != NOBODY and number == public.seizure.owner
        seen.confronted = number == public.confronted
        seen.against_me = (seat.suspect == observer) + (
            seat.accusation_tokens if seat.accused == observer else 0
        )
        if seat.suspect != NOBODY:
            obs.seats[places_after(observer, seat.suspect, players)].named += 1
    obs.legacy_lead = clipped(lead)


@inlined
def see_holdings(seat: Seat, seen: SeatObservation) -> None:
    seen.seated = 1
    seen.capital = clipped(seat.capital)
    seen.votes = clipped(seat.votes)
    seen.dirty = seat.dirty
    seen.clean = seat.clean
    seen.nature = seat.nature
    seen.shares = seat.shares
    seen.known_citizen = seat.known_role == c.CITIZEN
    seen.known_baron = seat.known_role == c.BARON
    seen.revealed = seat.revealed
    seen.side = int(seat.attacking) - int(seat.defending)
    seen.pledge = seat.pledge + 1
    seen.vote = seat.vote + 1
    for district in range(c.DISTRICT_COUNT):
        seen.by_district[district] = seat.by_district[district]
    for index in range(c.CONDUCT_COUNT):
        seen.conduct[index] = seat.conduct[index]


@kernel
def see_the_initiative(rules: Rules, public: Public, number: int, obs: Observation) -> None:
    card = rules.cards[public.card]
    picked, dial, capital, votes = pick_seats(rules, public, card), rules.vote_dial + 0, 0, 0
    for index in range(card.effect_count):
        effect = card.effects[index]
        if not has_bit(seats_of(picked, index), number):
            continue
        sign = -1 if effect.on_fail else 1  # What passing spares counts as what it gives.
        amount = sign * amount_for(rules, public, number, effect)
        if effect.operation == c.DIAL:
            dial += amount
        elif effect.operation == c.DRIFT:
            dial += amount * min(effect.rounds, rules.setup_rounds - public.round_number)
        elif effect.operation == c.CAPITAL or effect.operation == c.PER_ASSET:
            capital += amount
        elif effect.operation == c.VOTES:
            votes += amount
        elif effect.operation == c.CLOSE:
            obs.initiative_heat -= sign
        elif effect.operation == c.SPAWN or effect.operation == c.PRIVATISE:
            obs.initiative_heat += sign
    obs.initiative_dial = clipped(dial)
    obs.initiative_capital = clipped(capital)
    obs.initiative_votes = clipped(votes)
    obs.votes_short = votes_needed(rules, public) - votes_committed(public)


@kernel
def see_the_weather(rules: Rules, public: Public, observer: int, obs: Observation) -> None:
    card = rules.cards[public.card]
    obs.severe = card.severe
    for district in range(c.DISTRICT_COUNT):
        balance = 0
        for number in range(public.setup.players):
            for asset in range(rules.asset_count):
                hit = exposed(card, public.seats[number], asset, district)
                balance += -hit if number == observer else hit
        obs.exposure[district] = clipped(balance)
