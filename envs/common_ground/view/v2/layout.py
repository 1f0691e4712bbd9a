"""The layout. Money is in coins, of which the box's lasting assets cost 16 on average."""

from typing import Annotated

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.players import GROUPS
from commonground.envs.common_ground.view.observation_v1 import ObservationV1
from commonground.envs.core.layout import Layout, feature
from commonground.envs.core.records import MAX_SEATS, Array

GOALS = (
    "assets",
    "defences",
    "money",
    "votes",
    "legacy",
    "seizures",
    "dirty rounds",
    "losses",
    "conduct",
    "table",
)
# Moves that name no tile. Every pass is the first.
DEEDS = ("pass", "fundraise", "seize", "join", "recruit", "support", "vote 1", "vote 2", "accuse 1", "accuse 2")
OPTION_SUMS = ("coins", "Legacy", "vote tokens", "ppm", "tiles", "lasting favour")
OPTION_ROWS = c.MAX_OPTIONS + 1  # The last repeats the option that sells.
PLACES = c.MAX_ASSETS * c.DISTRICT_COUNT
_ASSETS, _DISTRICTS = c.MAX_ASSETS, c.DISTRICT_COUNT


class ObservationV2(ObservationV1):
    # Who plays
    inexperience: Annotated[int, feature("the observer's steps of skill below an expert", unit=2)]
    group: Annotated[Array, feature("one-hot: " + ", ".join(GROUPS[1:]), len(GROUPS) - 1)]
    table_ambition: Annotated[int, feature("the option, in hundredths, less 50", unit=50)]
    coins: Annotated[Array, feature("each seat's Capital, in coins", MAX_SEATS, unit=12)]
    coins_a_round: Annotated[Array, feature("each seat's income, in coins", MAX_SEATS, unit=10)]
    outlook: Annotated[
        Array, feature("each seat's Legacy with all its money to come spent, less the observer's", MAX_SEATS, 8)
    ]
    outlook_lead: Annotated[int, feature("the observer's outlook, less the best other seat's", unit=5)]

    # The box
    terms: Annotated[Array, feature("less the default box's: " + ", ".join(c.TERMS), len(c.TERMS), unit=2)]
    rounds_played: Annotated[int, feature("before this one", unit=5)]
    steady: Annotated[int, feature("next round's fixed movement, less 12", unit=5)]
    seizing_rounds: Annotated[int, feature("rounds, with this one, in which seizures are allowed", unit=5)]
    next_reckoning: Annotated[int, feature("3 if a Reckoning follows this round, then 2, 1 and 0", unit=2)]
    reckonings: Annotated[int, feature("Reckonings to come", unit=2)]
    next_tipping: Annotated[int, feature("20 less the ppm to the next tipping mark, or 0", unit=12)]
    usual_agenda: Annotated[int, feature("the mean Legacy of the box's Agendas, less 3", unit=3)]

    # The cards to come
    cards: Annotated[Array, feature("of ten Story cards: " + ", ".join(c.CARD_SUMS), len(c.CARD_SUMS), 20)]
    cards_dial: Annotated[int, feature("ppm that Scenarios and Wildcards should yet add", unit=8)]
    cards_cooling: Annotated[int, feature("ppm that Initiatives can be expected to take off", unit=16)]
    expected: Annotated[int, feature("`projected` with both of those, held within 30 of 0", unit=12)]
    heat_to_shed: Annotated[int, feature("that overshoot for each world turn left, in quarters", unit=16)]

    # The market: dirty, clean and neutral assets that the observer may build
    tiles_left: Annotated[Array, feature("by heat: tiles in the supply, up to 24", len(c.HEATS), unit=12)]
    cheapest: Annotated[Array, feature("by heat: the lowest price, in coins", len(c.HEATS), unit=12)]
    mean_price: Annotated[Array, feature("by heat: over those tiles, in coins", len(c.HEATS), unit=12)]
    best_yield: Annotated[Array, feature("by heat: coins a round for 16 spent", len(c.HEATS), unit=16)]
    best_rate: Annotated[Array, feature("by heat: Legacy for 64 coins spent", len(c.HEATS), unit=16)]
    best_legacy: Annotated[Array, feature("by heat: of one asset", len(c.HEATS), unit=4)]
    within_reach: Annotated[Array, feature("by heat: 1 + the best Legacy that it can pay for", len(c.HEATS), 3)]
    dirty_profit: Annotated[int, feature("a dirty asset's best yield less price, in coins", unit=6)]
    dirty_legacy: Annotated[int, feature("the mean Legacy of the dirty tiles left, in quarters", unit=6)]

    # The observer's Agenda. All is 0 if it has none, or one that is worth nothing or can no longer be met.
    agenda_worth: Annotated[int, feature("its Legacy", unit=4)]
    agenda_distance: Annotated[int, feature("steps short of all its goals together, in quarters", unit=12)]
    agenda_done: Annotated[int, feature("its Legacy, if it is met as things stand", unit=4)]
    agenda_goals: Annotated[Array, feature("1 for at least, -1 for at most: " + ", ".join(GOALS), len(GOALS))]
    agenda_short: Annotated[Array, feature("steps short of each of those, in quarters", len(GOALS), unit=10)]
    agenda_contested: Annotated[int, feature("1 if a goal compares it with the other seats")]
    agenda_price: Annotated[int, feature("of the cheapest asset that brings it nearer, in coins", unit=12)]

    # The matter in hand
    initiative_coins: Annotated[int, feature("`initiative_capital`, in coins", unit=4)]
    initiative_card: Annotated[Array, feature("the open Initiative, summed as `cards`", len(c.CARD_SUMS), 4)]
    target: Annotated[Array, feature("under attack: its yield in coins, Legacy, award, and if fossil", 4, 3)]
    choosing: Annotated[Array, feature("one-hot: a card offers options, or seats", 2)]
    offer: Annotated[Array, feature("the mean of `options`", len(OPTION_SUMS), unit=3)]

    # What each move does. These are 0 where no such move can be made.
    kinds: Annotated[Array, feature("1 + each asset's place in: " + ", ".join(c.KINDS), _ASSETS, unit=9)]
    cools: Annotated[Array, feature("1 for a clean asset", _ASSETS)]
    fossil: Annotated[Array, feature("1 for an asset that the Baron may claim", _ASSETS)]
    prices: Annotated[Array, feature("`costs`, in coins", _ASSETS, unit=6)]
    price_shares: Annotated[Array, feature("`costs`, in twelfths of the observer's Capital", _ASSETS, unit=8)]
    dirty_yields: Annotated[Array, feature("a dirty asset's yield, in coins", _ASSETS, unit=3)]
    dirty_legacies: Annotated[Array, feature("a dirty asset's Legacy", _ASSETS, unit=2)]
    paybacks: Annotated[Array, feature("another asset's yield until the end, in coins", _ASSETS, unit=6)]
    lasting_legacies: Annotated[Array, feature("another asset's Legacy", _ASSETS, unit=2)]
    follow_ups: Annotated[Array, feature("the best Legacy that it could still pay for afterwards", _ASSETS, 2)]
    outclassed: Annotated[Array, feature("1 if a cheaper or better twin can be built", _ASSETS, unit=0.5)]
    last_tiles: Annotated[Array, feature("1 if one tile is left", _ASSETS)]
    awards: Annotated[Array, feature("Legacy at the end for seizing it now", _ASSETS, unit=2)]
    storms: Annotated[Array, feature("of 100 Story cards, the Weather that names it", _ASSETS, unit=20)]
    wrecks: Annotated[Array, feature("the same, of severe Weather", _ASSETS, unit=20)]
    card_coins: Annotated[Array, feature("what ten Story cards pay its owner", _ASSETS, unit=4)]
    storm_faces: Annotated[Array, feature("by district: faces of the die, in quarters", _DISTRICTS, unit=4)]
    present: Annotated[Array, feature("by district: 1 if the observer has an asset there", _DISTRICTS)]
    own_hit: Annotated[Array, feature("by district: its tiles that this Weather would hit", _DISTRICTS)]
    heat_hit: Annotated[Array, feature("by district: dirty less clean tiles that it would hit", _DISTRICTS)]
    options: Annotated[
        Array,
        feature("for each option, then a sale: " + ", ".join(OPTION_SUMS), OPTION_ROWS * len(OPTION_SUMS), 3),
    ]
    agenda_by_owning: Annotated[Array, feature("by asset and district: progress, times worth", PLACES, unit=16)]
    agenda_by_defending: Annotated[Array, feature("the same, for defending that tile", PLACES, unit=16)]
    agenda_by_shedding: Annotated[Array, feature("the same, for retiring or selling it", PLACES, unit=16)]
    agenda_by_deed: Annotated[Array, feature("the same, for: " + ", ".join(DEEDS), len(DEEDS), unit=16)]
    agenda_by_option: Annotated[Array, feature("the same, for each option", c.MAX_OPTIONS, unit=16)]


LAYOUT_V2 = Layout(ObservationV2)
