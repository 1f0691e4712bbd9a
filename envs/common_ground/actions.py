"""The fixed list of actions. Other seats are named by how far clockwise they sit: "seat+2"."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from commonground.envs.common_ground.constants import (
    ASSET_SLOTS,
    DIRTY_SLOTS,
    DISTRICT_COUNT,
    DISTRICTS,
    MAX_ASSETS,
    MAX_OPTIONS,
    MAX_TOKENS,
)
from commonground.envs.core.records import MAX_SEATS, NOBODY


class Action(NamedTuple):
    verb: str
    asset: int = NOBODY
    district: int = NOBODY
    target: int = NOBODY  # Places clockwise; 0 is the bank for "seize", and the seat itself for "pick".
    tokens: int = 0  # For "choose", the option's number.

    def name(self, assets: Sequence[str]) -> str:
        words = [self.verb]
        if self.asset != NOBODY:
            words.append(assets[self.asset])
        if self.district != NOBODY:
            words.append(DISTRICTS[self.district])
        if self.target != NOBODY:
            words.append(f"seat+{self.target}" if self.target else "bank" if self.verb == "seize" else "self")
        if self.tokens:
            words.append(str(self.tokens))
        return " ".join(words)

    def parts(self) -> tuple[str, ...]:
        """Building and buying share their rows, as do naming a suspect and accusing one."""
        family = {"build": "own", "buy": "own", "suspect": "accuse"}.get(self.verb, self.verb)
        parts = [f"{self.verb} {self.tokens}"]
        if self.asset != NOBODY and self.verb != "defend":
            parts.append(f"{family} asset {self.asset}")
        if self.district != NOBODY and self.verb != "retire":
            parts.append(f"{family} district {self.district}")
        if self.target != NOBODY:
            parts.append(f"{family} seat {self.target}")
        return tuple(parts)


_DISTRICTS, _OTHERS, _TOKENS = range(DISTRICT_COUNT), range(1, MAX_SEATS), range(1, MAX_TOKENS + 1)


def _about_assets(slots: range, dirty_slots: range) -> list[Action]:
    places, dirty_places = list(product(slots, _DISTRICTS)), list(product(dirty_slots, _DISTRICTS))
    return [
        *(Action(verb, *place) for verb in ("build", "buy", "defend") for place in places),
        *(Action("retire", *place) for place in dirty_places),
        *(Action("seize", *place, owner) for owner in range(MAX_SEATS) for place in dirty_places),
    ]


ACTIONS = (
    Action("pass"),
    Action("fundraise"),
    *_about_assets(range(ASSET_SLOTS), range(DIRTY_SLOTS)),
    *(Action(verb) for verb in ("join", "recruit", "support", "claim", "reveal", "pay")),
    *(Action("strike", district=district) for district in _DISTRICTS),
    *(Action(verb, tokens=tokens) for verb in ("pledge", "vote") for tokens in _TOKENS),
    *(Action("suspect", target=target) for target in _OTHERS),
    *(Action("accuse", target=target, tokens=tokens) for target in _OTHERS for tokens in _TOKENS),
)
# common_ground_v1's, where any slot may hold a dirty asset. v0's come first, so a number has one meaning.
V1_ACTIONS = (*ACTIONS, *_about_assets(range(ASSET_SLOTS, MAX_ASSETS), range(DIRTY_SLOTS, MAX_ASSETS)))
# common_ground_v2's, with the answers to a card's offer.
ALL_ACTIONS = (
    *V1_ACTIONS,
    *(Action("choose", tokens=option) for option in range(1, MAX_OPTIONS + 1)),
    *(Action("pick", target=target) for target in range(MAX_SEATS)),
    *(Action("sell", *place) for place in product(range(MAX_ASSETS), _DISTRICTS)),
)

# The first action of each verb. Within a verb the order is target, asset, district, tokens.
_first = [action.verb for action in ALL_ACTIONS].index
PASS, FUNDRAISE, BUILD, BUY, DEFEND = map(_first, ("pass", "fundraise", "build", "buy", "defend"))
RETIRE, SEIZE, DO_JOIN, DO_RECRUIT, DO_SUPPORT = map(_first, ("retire", "seize", "join", "recruit", "support"))
DO_CLAIM, REVEAL, PAY, DO_STRIKE = map(_first, ("claim", "reveal", "pay", "strike"))
DO_PLEDGE, DO_VOTE, DO_SUSPECT, DO_ACCUSE = map(_first, ("pledge", "vote", "suspect", "accuse"))
DO_CHOOSE, DO_PICK, DO_SELL = map(_first, ("choose", "pick", "sell"))
DIRTY_PLACE_COUNT = DIRTY_SLOTS * DISTRICT_COUNT

# For kernels, by action: its verb (as that verb's first action), asset, district, target and tokens.
VERBS = np.array([_first(action.verb) for action in ALL_ACTIONS])
ASSETS, SITES, TARGETS, TOKENS = np.array([action[1:] for action in ALL_ACTIONS]).T.copy()
# The same for v0's actions alone, to set beside its masks.
VERB_OF, ASSET_OF, DISTRICT_OF, TARGET_OF, TOKENS_OF = (
    each[: len(ACTIONS)] for each in (VERBS, ASSETS, SITES, TARGETS, TOKENS)
)

# By asset, the action in the first district, which those in the others follow. SEIZING is by owner first.
_numbers = {action: number for number, action in enumerate(ALL_ACTIONS)}
BUILDING, BUYING, DEFENDING, RETIRING, SELLING = (
    np.array([_numbers[Action(verb, asset, 0)] for asset in range(MAX_ASSETS)])
    for verb in ("build", "buy", "defend", "retire", "sell")
)
SEIZING = np.array(
    [[_numbers[Action("seize", asset, 0, owner)] for asset in range(MAX_ASSETS)] for owner in range(MAX_SEATS)]
)
