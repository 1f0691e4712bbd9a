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

# Our assets have fixed slots, dirty ones first, so that a bot's actions keep their meaning in any ruleset.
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
DIRTY_SLOTS, ASSET_SLOTS, V0_DIRTY_TILES = 6, 16, 48  # What common_ground_v0 has room for.
MAX_ASSETS = 24
ALL_ASSETS = (1 << MAX_ASSETS) - 1  # A bit for each.

AGENDAS = ("sanctuary", "heartland", "smokestack", "unbroken", "bulwark", "commons")  # The printed ones.
SANCTUARY, HEARTLAND, SMOKESTACK, UNBROKEN, BULWARK, COMMONS = range(6)
AGENDA_COUNT = len(AGENDAS)

DECKS = ("weather", "scenarios", "initiatives", "wildcards")
WEATHER, SCENARIO, INITIATIVE, WILDCARD = range(4)

EFFECTS = ("dial", "capital", "votes", "per_asset", "spawn", "close", "privatise", "draw")
DIAL, CAPITAL, VOTES, PER_ASSET, SPAWN, CLOSE, PRIVATISE, DRAW = range(8)
V1_EFFECTS = ("legacy", "give", "destroy", "defend")
LEGACY, GIVE, DESTROY, PROTECT = range(8, 12)
# Effects that last.
MODIFIERS = (
    *("cost", "yield", "ban", "drift", "actions", "roll", "reckoning"),
    *("cost defend", "cost retire", "cost seize", "ban seizures", "allow seizures"),
)
COST, YIELD, BAN, DRIFT, ACTIONS, ROLL, RECKONING = range(12, 19)
DEFEND_COST, RETIRE_COST, SEIZE_COST, BAN_SEIZURES, ALLOW_SEIZURES = range(19, 24)
# A card's offer is one of the first two, followed by the effects of its options.
V2_EFFECTS = ("choose", "pick", "sell")
OFFER_OPTIONS, OFFER_SEATS, SELL = range(24, 27)
OPERATIONS = (*EFFECTS, *V1_EFFECTS, *MODIFIERS, *V2_EFFECTS)

# What conditions and Agendas count. "nature" is "assets" of that kind, read from a running total.
MEASURES = (
    *("assets", "nature", "conduct", "capital", "votes", "legacy", "income", "shares", "seizures"),
    *("first_seizure_round", "dirty_income_rounds", "lost_to_weather", "vote", "order"),
    *("dial", "round", "seats"),
)
OF_ASSETS, OF_NATURE, OF_CONDUCT, OF_CAPITAL, OF_VOTES, OF_LEGACY, OF_INCOME, OF_SHARES, OF_SEIZURES = range(9)
OF_FIRST_SEIZURE, OF_DIRTY_ROUNDS, OF_LOSSES, OF_VOTE, OF_ORDER, OF_DIAL, OF_ROUND, OF_SEATS = range(9, 17)
COVERS = ("", "defended", "undefended")
ANY_COVER, DEFENDED, UNDEFENDED = range(3)
ONE_DISTRICT = DISTRICT_COUNT  # In a district's place: whichever one does best.
NEVER = 99  # Later than any round.

# A seat can be asked something in all but "world" and "over".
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
    "choose",
)
STRIKE, PLEDGE, VOTE, ACTION, JOIN, RECRUIT, SUPPORT, CLAIM, SUSPECT, ACCUSE, CONFRONT, WORLD, OVER = range(13)
CHOOSE = 13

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
PRICE_CHANGED = 29  # seat, -, Capital that a modifier saves it on its move
MODIFIED = 30  # -, card * MAX_EFFECTS + effect, a bit for each seat that it binds
DESTROYED = 31  # seat or nobody, tiles
PROTECTED = 32  # seat, tiles
EVENT_KINDS = (
    *("dealt", "round_began", "world_turned", "dial_moved", "tipped", "card_drawn"),
    *("card_replaced", "struck", "asset_lost", "income_paid", "moved", "vote_counted"),
    *("dice_rolled", "accused", "confronted", "revealed", "spawned", "closed"),
    *("privatised", "ended", "role_shown"),
    *("started", "repaired", "card_paid", "seizure_settled", "paid_off", "reveal_settled", "matured", "scored"),
    *("price_changed", "modified", "destroyed", "protected"),
)

# What common_ground_v2 tells of a box. Rule values, each with its unit if that is money:
TERMS = dict.fromkeys(
    (
        *("dial.asset_cap", "dial.per_tipping_token", "dial.collapse", "vote.max_tokens", "vote.margin"),
        *("vote.dial", "vote.legacy", "income.votes", "income.later_votes", "actions.per_turn"),
        *("collective.needed", "collective.full_rounds", "collective.early_legacy", "baron.legacy"),
        *("reckoning.max_tokens", "reckoning.legacy", "rulings.smokestack_counts_community"),
        *("rulings.known_baron_is_shunned", "rulings.revealed_baron_pays_again"),
    ),
    "",
) | dict.fromkeys(
    (
        *(
            "story.repair",
            "income.community",
            "actions.defend_cost",
            "actions.retire_cost",
            "actions.fundraise",
        ),
        *("collective.cost", "baron.collapse_capital", "reckoning.payoff", "reckoning.apology"),
    ),
    "coins",
)
LARGE_TERMS = (
    "dial.asset_cap",
    "dial.collapse",
    "vote.dial",
    "baron.legacy",
    "baron.collapse_capital",
)  # In fours.
# And what a card comes to, roughly. The last two are 4 for a card that does so.
CARD_SUMS = ("ppm", "cooling if passed", "ppm either way", "coins", "Legacy", "vote tokens", "wrecks", "lasts")
CARD_DIAL, CARD_COOLING, CARD_SWING, CARD_CAPITAL, CARD_LEGACY, CARD_VOTES, CARD_WRECKS, CARD_LASTS = range(8)

# Separate random streams, so that what players do never changes the deal, the cards or the weather.
DEAL_STREAM, STORY_STREAM, WILDCARD_STREAM, WEATHER_STREAM, SEIZURE_STREAM = range(5)
STREAM_COUNT = 5

MAX_ROUNDS = 12
MAX_CARDS = 160
MAX_EFFECTS = 8
MAX_OPTIONS = 4
MAX_CONDITIONS = 4  # Of an effect or an Agenda. A target is one or two.
MAX_AGENDAS = 12
MAX_MODIFIERS = 24
MAX_DIRTY_TILES = 96
# Where effects stop, so that no deck can overflow a record.
MAX_CHANGE, MAX_PRICE, MAX_ACTIONS, MAX_AWARDS, LOWEST_PPM = 1000, 120, 8, 10_000, -20_000
MAX_TIPPING_MARKS = 6
MAX_TOKENS = 2
