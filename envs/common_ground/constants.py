"""Names and numbers that no ruleset can change. Each tuple names the constants unpacked beside it."""

from commonground.envs.core.records import MAX_SEATS

BANK = MAX_SEATS  # Owns the unowned assets, in one more seat record.

ROLES = ("citizen", "baron")
CITIZEN, BARON = range(2)

DISTRICTS = ("delta", "reach", "verge", "rim")
DISTRICT_COUNT = len(DISTRICTS)

DIRTY_KINDS = ("fossil", "logging", "monoculture", "motorway")
KINDS = (*DIRTY_KINDS, "energy", "transport", "farm", "nature", "civic")
FOSSIL, NATURE = KINDS.index("fossil"), KINDS.index("nature")

HEATS = ("dirty", "clean", "neutral")
DIRTY, CLEAN, NEUTRAL = range(3)

# Assets have fixed slots, dirty ones first, so that a bot's actions keep their meaning in any ruleset.
DIRTY_ASSETS = ("fossil_fuel_plant", "oil_refinery", "logging_camp", "monoculture_farm", "motorway")
OTHER_ASSETS = (
    "solar_farm",
    "wind_farm",
    "nuclear_plant",
    "rail_line",
    "regenerative_farm",
    "forest_reserve",
    "nature_park",
    "landmark",
)
DIRTY_SLOTS = 6
ASSET_SLOTS = 16

AGENDAS = ("sanctuary", "heartland", "smokestack", "unbroken", "bulwark", "commons")
SANCTUARY, HEARTLAND, SMOKESTACK, UNBROKEN, BULWARK, COMMONS = range(6)
AGENDA_COUNT = len(AGENDAS)

DECKS = ("weather", "scenarios", "initiatives", "wildcards")
WEATHER, SCENARIO, INITIATIVE, WILDCARD = range(4)

EFFECTS = ("dial", "capital", "votes", "per_asset", "spawn", "close", "privatise", "draw")
DIAL, CAPITAL, VOTES, PER_ASSET, SPAWN, CLOSE, PRIVATISE, DRAW = range(8)

# A seat can be asked something in each of the first eleven.
PHASES = (
    "strike",
    "pledge",
    "vote",
    "action",
    "join",
    "recruit",
    "support",
    "claim",
    "suspect",
    "accuse",
    "confront",
    "world",
    "over",
)
STRIKE, PLEDGE, VOTE, ACTION, JOIN, RECRUIT, SUPPORT, CLAIM, SUSPECT, ACCUSE, CONFRONT, WORLD, OVER = range(13)

OUTCOMES = ("table", "baron", "failed", "collapse")
TABLE_WON, BARON_WON, FAILED, COLLAPSE = range(4)

# Public tallies of each seat's past conduct. They stop at 127.
CONDUCT = {
    "votes_given": "tokens committed to Initiatives",
    "votes_withheld": "tokens that could have been committed to Initiatives and were not",
    "dirty_acquired": "dirty assets built, bought or claimed",
    "clean_acquired": "clean assets built or bought",
    "dirty_retired": "dirty assets retired",
    "proposals": "Collective Actions proposed",
    "joins": "Collective Actions joined",
    "refusals": "Collective Actions declined when asked to join",
    "recruitments": "times it recruited defenders",
    "defences": "times it defended another's asset",
    "actions_passed": "actions left unused by passing",
    "accusations_made": "tokens it put on others at Reckonings",
    "accusations_received": "tokens put on it at Reckonings",
    "payoffs": "times it paid off its accusers",
    "pledges_broken": "votes that differed from its pledge",
    "suspects_switched": "Reckonings in which it accused other than it said",
}
(
    VOTES_GIVEN,
    VOTES_WITHHELD,
    DIRTY_ACQUIRED,
    CLEAN_ACQUIRED,
    DIRTY_RETIRED,
    PROPOSALS,
    JOINS,
    REFUSALS,
    RECRUITMENTS,
    DEFENCES,
    ACTIONS_PASSED,
    ACCUSATIONS_MADE,
    ACCUSATIONS_RECEIVED,
    PAYOFFS,
    PLEDGES_BROKEN,
    SUSPECTS_SWITCHED,
) = range(16)
CONDUCT_COUNT = len(CONDUCT)

# Kinds of event, each with what its seat, what and amount hold.
DEALT = 0  # seat, role, Agenda (secret)
ROUND_BEGAN = 1  # Narrator, -, ppm
WORLD_TURNED = 2  # -, movement, ppm
DIAL_MOVED = 3  # -, movement, ppm
TIPPED = 4  # -, mark
CARD_DRAWN = 5  # -, card
CARD_REPLACED = 6  # -, the Scenario that gives way to a Wildcard
STRUCK = 7  # -, district
ASSET_LOST = 8  # seat, asset, district
INCOME_PAID = 9  # seat, vote tokens, Capital
MOVED = 10  # seat, action, phase (secret when it is a Reckoning commitment)
VOTE_COUNTED = 11  # largest contributor if rewarded, total, needed
DICE_ROLLED = 12  # proposer, roll, needed
ACCUSED = 13  # seat, target, tokens
CONFRONTED = 14  # seat or nobody, 1 if it must reveal, tokens
REVEALED = 15  # seat, role
SPAWNED = 16  # -, asset, district
CLOSED = 17  # -, asset, district
PRIVATISED = 18  # -, asset, district
ENDED = 19  # champion, outcome, ppm
ROLE_SHOWN = 20  # seat, role, Agenda or nobody
# Changes of a seat's totals that no move explains: seat, Legacy, Capital.
STARTED, REPAIRED, CARD_PAID, SEIZURE_SETTLED, PAID_OFF, REVEAL_SETTLED, MATURED, SCORED = range(21, 29)
EVENT_KINDS = (
    *("dealt", "round_began", "world_turned", "dial_moved", "tipped", "card_drawn"),
    *("card_replaced", "struck", "asset_lost", "income_paid", "moved", "vote_counted"),
    *("dice_rolled", "accused", "confronted", "revealed", "spawned", "closed"),
    *("privatised", "ended", "role_shown"),
    *("started", "repaired", "card_paid", "seizure_settled", "paid_off", "reveal_settled", "matured", "scored"),
)

# Separate random streams, so that what players do never changes the deal, the cards or the weather.
DEAL_STREAM, STORY_STREAM, WILDCARD_STREAM, WEATHER_STREAM, SEIZURE_STREAM = range(5)
STREAM_COUNT = 5

MAX_ROUNDS = 12
MAX_CARDS = 96
MAX_EFFECTS = 4
MAX_DIRTY_TILES = 48
MAX_TIPPING_MARKS = 6
MAX_TOKENS = 2
