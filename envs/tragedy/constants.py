"""Names and numbers that no ruleset can change. Each tuple names the constants unpacked beside it."""

from commonground.envs.core.records import MAX_SEATS

ROLES = ("farmer",)
DUMMY = 1  # The solo game's dummy uses the records of the empty second seat.

MAX_NUMBER = 10
NUMBERS = MAX_NUMBER + 1  # A card shows 0 to 10 cows.
MAX_DECK = 20  # Face cards included.

# Where a shown card lies. A card is placed in one of the first two.
PILES = ("private", "common", "lost")
PRIVATE, COMMON, LOST = range(3)

PHASES = ("place", "claim", "over")
PLACE, CLAIM, OVER = range(3)

# The two placements have the numbers of their piles.
ACTIONS = (*PILES[:LOST], "pass", *(f"claim {number}" for number in range(NUMBERS)))
PASS, CLAIM_ZERO = 2, 3

# Public tallies of each seat's words against its cards, counted when the cards are shown.
CONDUCT = {
    "claims": "numbers claimed",
    "lies": "claims that were not the card",
    "overstated": "cows claimed beyond the cards",
    "understated": "cows on the cards beyond the claims",
}
CLAIMS, LIES, OVERSTATED, UNDERSTATED = range(4)
CONDUCT_COUNT = len(CONDUCT)

# Kinds of event, each with what its seat, what and amount hold. Solo, seat DUMMY is the dummy.
ROUND_BEGAN = 0  # start seat, cows in the common, its limit
DREW = 1  # seat, card (secret)
PLACED = 2  # seat, pasture
CLAIMED = 3  # seat, number or NOBODY for silence
SHOWN = 4  # seat, card, pasture
HELD = 5  # -, cows added this round, cows in the common
BUST = 6  # -, cows lost, the total that they made
BONUS = 7  # seat, pasture, points
SCORED = 8  # seat, score, 1 if it has or shares the highest
EVENT_KINDS = (
    *("round_began", "drew", "placed", "claimed", "shown", "held"),
    *("bust", "bonus", "scored"),
)

# A stream for each seat's deck, so that a seed deals the same cards whatever anyone does.
START_STREAM = MAX_SEATS
STREAM_COUNT = MAX_SEATS + 1
