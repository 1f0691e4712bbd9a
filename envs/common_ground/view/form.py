"""A view as kernels read it, and what they need to know of its table beside the packed rules."""

from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Setup
from commonground.envs.common_ground.rules.cards import EffectCard
from commonground.envs.common_ground.view.guesses import guess_drawn
from commonground.envs.common_ground.view.model import ViewModel
from commonground.envs.core.forms import FormLayout
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array, Flag, Int64, Record, Stored, blank
from commonground.envs.core.scanning import packed_names

VIEW_FORM = FormLayout(
    ViewModel,
    opaque=("options", "rules", "type"),
    rows=("seats.*.conduct",),
    undefaulted=("to_act", "seats.*.progress.seizures", "seats.*.progress.first_seizure_round"),
)


class Facts(Record):
    setup: Setup
    steepest_fall: Int64
    cards_award_legacy: Flag
    cards_allow_seizures: Flag
    guessed_cards: Annotated[Array, Stored(np.int16, (c.MAX_ROUNDS,))]  # Drawn in each round, or NOBODY.


class Names(NamedTuple):
    assets: Array
    cards: Array
    agendas: Array
    actions: Array


@lru_cache(maxsize=128)
def facts_of(table: Table) -> tuple[Array, Names]:
    ruleset, cards = table.ruleset, [key for _, key, _ in table.ruleset.cards]
    facts, guessed = blank(Facts), [cards.index(key) for key in guess_drawn(table, c.MAX_ROUNDS)]
    facts["setup"], facts["steepest_fall"] = table.setup, _steepest_fall(table)
    facts["cards_award_legacy"] = ruleset.has_effect("legacy")
    facts["cards_allow_seizures"] = ruleset.has_effect("allow seizures")
    facts["guessed_cards"] = guessed + [NOBODY] * (c.MAX_ROUNDS - len(guessed))
    assets = [key if key in ruleset.assets else None for key in ruleset.asset_keys]
    return facts, Names(*map(packed_names, (assets, cards, ruleset.agenda_keys, table.action_names)))


def _steepest_fall(table: Table) -> int:
    """A generous bound on the ppm that one round can take off the Dial."""
    ruleset, dial = table.ruleset, table.ruleset.dial
    if any(each.operation in ("dial", "drift") and not each.is_plain for each in ruleset.effects):
        return ruleset.setup.ppm - c.LOWEST_PPM
    fixed = table.rules["baselines"].min() + table.setup["difficulty"][0] + dial.ice_loss
    world = int(fixed) + min(0, dial.per_extra_seat) * table.players - dial.asset_cap
    chained = last = 0
    for _, _, card in ruleset.cards:
        if isinstance(card, EffectCard):
            fall = sum(max(0, -(each.amount or 0)) for each in card.parsed_effects if each.operation == "dial")
            last = max(last, fall)
            chained += 2 * fall * card.copies * ("draw" in card.effects)  # Twice, across a reshuffle.
    return int(max(0, -world) + chained + last + max(0, -ruleset.vote.dial))
