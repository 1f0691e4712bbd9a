"""The records that kernels read: the packed ruleset, and a game's public, private and hidden state."""

from typing import Annotated

import numpy as np

from commonground.envs.common_ground.constants import (
    CARD_SUMS,
    CONDUCT_COUNT,
    DISTRICT_COUNT,
    MAX_AGENDAS,
    MAX_ASSETS,
    MAX_CARDS,
    MAX_CONDITIONS,
    MAX_DIRTY_TILES,
    MAX_EFFECTS,
    MAX_MODIFIERS,
    MAX_ROUNDS,
    MAX_TIPPING_MARKS,
    STREAM_COUNT,
    TERMS,
)
from commonground.envs.core.events import Log
from commonground.envs.core.records import (
    MAX_SEATS,
    Array,
    Flag,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Record,
    Stored,
)

Tiles = Annotated[Array, Stored(np.int8, (MAX_ASSETS, DISTRICT_COUNT), seldom_read=True)]
ByAsset = Annotated[Array, Stored(np.int8, (MAX_ASSETS,))]
ByDistrict = Annotated[Array, Stored(np.int16, (DISTRICT_COUNT,))]


class Asset(Record):
    kind: Int16
    heat: Int16
    cost: Int16
    income: Int16
    legacy: Int16
    supply: Int16


class Quantity(Record):
    measure: Int8
    tally: Int8  # Which one of a seat's conduct.
    cover: Int8
    district: Int8  # NOBODY for all of them.
    on_the_board: Flag  # Of every seat and the bank together.
    assets: Int32  # A bit for each asset that counts.


class Condition(Record):
    quantity: Quantity
    direction: Int8  # 1 for at least, -1 for at most, 0 for exactly.
    against_others: Flag  # Then `number` is added to each other seat's quantity.
    number: Int16


class Conditions(Record):
    count: Int16
    each: Annotated[list[Condition], Stored(shape=(MAX_CONDITIONS,))]


class Agenda(Record):
    legacy: Int16
    goals: Conditions


class Effect(Record):
    operation: Int16
    amount: Int16
    on_fail: Flag
    otherwise: Flag  # For the seats that the last effect without this flag left out.
    multiplies: Flag
    option: Int8  # Of the offer before it, from 1; 0 outside an offer.
    may_decline: Flag  # Of an offer, whose amount is the number of its options,
    not_self: Flag  # and of an offer of seats.
    rounds: Int16  # That it lasts,
    delay: Int16  # from this many rounds on.
    step: Int16  # The amount is for each `step` of `subject`; 0 if it is plain.
    limit: Int16
    asset: Int16
    subject: Quantity  # What it counts, or the assets and the district that it is about.
    conditions: Conditions  # That a seat must meet.
    taker: Conditions


class Card(Record):
    deck: Int16
    copies: Int16
    assets: Int32  # A bit for each asset of a Weather card's named kinds.
    severe: Flag
    effect_count: Int16
    effects: Annotated[list[Effect], Stored(shape=(MAX_EFFECTS,))]


class Digest(Record):
    """The box summed up, for observations alone. `view/v2/layout.py` gives the units."""

    coins: Float64  # In one Capital.
    terms: Annotated[Array, Stored(np.int8, (len(TERMS),))]
    agenda_legacy: Int8
    storm_faces: ByDistrict
    storms: ByAsset
    wrecks: ByAsset
    card_capital: ByAsset
    dirty: Int32  # A bit for each dirty asset,
    twins: Annotated[Array, Stored(np.int32, (MAX_ASSETS,))]  # and for each other of an asset's kind and heat.
    by_heat: ByAsset  # The assets that have a supply, heat by heat,
    heat_starts: Annotated[Array, Stored(np.int8, (4,))]  # and where each heat starts and the last ends.
    deck_starts: Annotated[Array, Stored(np.int16, (4,))]
    cards: Annotated[Array, Stored(np.int8, (MAX_CARDS, len(CARD_SUMS)))]
    leads: Annotated[list[Conditions], Stored(shape=(MAX_AGENDAS,))]  # What leads to each Agenda's goals.


class Rules(Record):
    """Scalars are named `<section>_<key>` after the ruleset file, which explains them."""

    setup_rounds: Int16
    setup_ppm: Int16
    setup_votes: Int16
    dial_ice_loss: Int16
    dial_per_tipping_token: Int16
    dial_free_seats: Int16
    dial_per_extra_seat: Int16
    dial_asset_cap: Int16
    dial_danger: Int16
    dial_collapse: Int16
    story_repair: Int16
    story_wildcard_round: Int16
    vote_max_tokens: Int16
    vote_margin: Int16
    vote_dial: Int16
    vote_legacy: Int16
    income_community: Int16
    income_votes: Int16
    income_later_votes: Int16
    income_later_round: Int16
    actions_per_turn: Int16
    actions_defend_cost: Int16
    actions_retire_cost: Int16
    actions_fundraise: Int16
    collective_cost: Int16
    collective_last_round: Int16
    collective_needed: Int16
    collective_easiest: Int16
    collective_hardest: Int16
    collective_full_rounds: Int16
    collective_early_legacy: Int16
    baron_collapse_capital: Int16
    baron_legacy: Int16
    reckoning_max_tokens: Int16
    reckoning_payoff: Int16
    reckoning_legacy: Int16
    reckoning_apology: Int16
    agendas_legacy: Int16
    rulings_smokestack_counts_community: Flag
    rulings_known_baron_is_shunned: Flag
    rulings_revealed_baron_pays_again: Flag
    capital_by_place: Annotated[Array, Stored(np.int16, (MAX_SEATS,))]  # From the first Narrator.
    baselines: Annotated[Array, Stored(np.int16, (3, MAX_ROUNDS + 1))]  # [off, on, unmasking][round]
    tipping_count: Int16
    tipping_marks: Annotated[Array, Stored(np.int16, (MAX_TIPPING_MARKS,))]
    reckoning_after: Annotated[Array, Stored(np.int8, (MAX_ROUNDS + 1,))]
    weather_die: Annotated[Array, Stored(np.int16, (6,))]  # A district, or NOBODY: the Narrator picks.
    unowned: Tiles
    asset_count: Int16  # Slots, some of which may be empty.
    dirty_count: Int16  # No later slot holds a dirty one.
    assets: Annotated[list[Asset], Stored(shape=(MAX_ASSETS,))]
    agenda_count: Int16
    agendas: Annotated[list[Agenda], Stored(shape=(MAX_AGENDAS,))]
    digest: Digest
    card_count: Int16
    cards: Annotated[list[Card], Stored(shape=(MAX_CARDS,))]


class Setup(Record):
    players: Int8
    group: Int8
    baron: Flag
    talk: Flag
    open_roles: Flag
    unmasking: Flag
    difficulty: Int16  # ppm a round.
    ambition: Float64


class Seat(Record):
    capital: Int32
    votes: Int32
    awards: Int16  # Legacy from Initiatives, Reckonings and cards.
    known_role: Int8  # NOBODY while it is secret.
    revealed: Flag
    dirty_income_rounds: Int16
    lost_to_weather: Flag
    seizures: Int16
    first_seizure_round: Int16  # 0 before the first.
    # Words and deeds at the latest Initiative and Reckoning; NOBODY where there were none.
    pledge: Int8
    vote: Int8
    suspect: Int8
    accused: Int8
    accusation_tokens: Int8
    attacking: Flag
    defending: Flag
    conduct: Annotated[Array, Stored(np.int8, (CONDUCT_COUNT,))]
    # Running totals of the tiles below and of the Community assets, kept by the board's kernels.
    asset_income: Int16
    asset_legacy: Int16
    shares: Int16
    community_legacy: Int16
    dirty: Int16
    clean: Int16
    nature: Int16
    by_district: ByDistrict
    defended_by_district: ByDistrict
    by_asset: ByAsset
    tiles: Tiles
    defended: Tiles  # How many of those tiles are defended.


class CommunityAsset(Record):
    asset: Int8
    district: Int8
    seized_in: Int8
    seizers: Int8  # A bit for each seat.


class Seizure(Record):
    """The Collective Action under way. Its proposer is the seat whose turn it is."""

    asset: Int8  # NOBODY when there is none.
    district: Int8
    owner: Int8
    attackers: Int8
    defenders: Int8
    recruiting: Flag


class Offer(Record):
    """Where the card in play has stopped for the seats to choose. It is blank outside that phase."""

    picked: Int64  # For each of the card's effects, a bit for each seat that it befalls.
    effect: Int8
    failed: Flag  # Of an Initiative.


class Modifier(Record):
    """A lasting effect in force."""

    card: Annotated[int, Stored(np.uint8)]
    effect: Int8
    seats: Int8  # A bit for each seat that it binds.
    first_round: Int8
    last_round: Int8


class Ending(Record):
    outcome: Int16
    champion: Int16
    scores: Annotated[Array, Stored(np.int16, (MAX_SEATS,))]
    agendas: Annotated[Array, Stored(np.int8, (MAX_SEATS,))]
    completed: Annotated[Array, Stored(np.int8, (MAX_SEATS,))]


class Public(Record):
    setup: Setup
    to_act: Int16
    phase: Int16
    round_number: Int16
    rounds_done: Int16
    narrator: Int16
    ppm: Int16
    tipped: Int16  # Marks flipped, which are always the lowest ones. Ice Loss is not counted.
    net_heat: Int16  # Dirty less clean, before the cap.
    card: Int16  # The last one resolved this round.
    struck: Int16  # The district that this round's Weather hit, or NOBODY.
    turn: Int16  # Whose turn of actions it is, or NOBODY outside the actions step.
    actions_left: Int16
    confronted: Int16
    seizure: Seizure
    community_count: Int16
    modifier_count: Int16
    deck_left: Annotated[Array, Stored(np.int16, (4,))]
    supply: ByAsset
    seats: Annotated[list[Seat], Stored(shape=(MAX_SEATS + 1,))]
    # These two are oldest first.
    community: Annotated[list[CommunityAsset], Stored(shape=(MAX_DIRTY_TILES,), seldom_read=True)]
    modifiers: Annotated[list[Modifier], Stored(shape=(MAX_MODIFIERS,), seldom_read=True)]
    undrawn: Annotated[
        Array, Stored(np.int8, (MAX_CARDS,), seldom_read=True)
    ]  # Copies unseen since the shuffle.
    offer: Annotated[Offer, Stored(seldom_read=True)]
    ending: Annotated[Ending, Stored(seldom_read=True)]


class Private(Record):
    role: Int8
    agenda: Int8  # NOBODY for the Baron.
    sealed_target: Int8  # NOBODY without a commitment.
    sealed_tokens: Int8
    # Its type. Both are 0 for an expert with the table's ambition.
    own_ambition: Int8  # 1 + its ambition in hundredths.
    inexperience: Int8  # Steps of skill below an expert.


class Hidden(Record):
    """The decks' order is their streams: each draw picks uniformly among the undrawn cards."""

    streams: Annotated[Array, Stored(np.uint64, (STREAM_COUNT,))]


class Accounts(Record):
    """Each seat's totals before the step of the rules that is under way, to log what that changes."""

    capital: Annotated[Array, Stored(np.int32, (MAX_SEATS,))]
    legacy: Annotated[Array, Stored(np.int32, (MAX_SEATS,))]
    due: Annotated[Array, Stored(np.int16, (MAX_SEATS,))]  # From the effect that is being applied.


class State(Record):
    public: Public
    private: Annotated[list[Private], Stored(shape=(MAX_SEATS,))]
    hidden: Hidden
    rewards: Annotated[Array, Stored(np.float64, (MAX_SEATS,))]
    accounts: Accounts
    log: Log
