"""What a move would change, worked out without playing it. A seizure is taken to succeed."""

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Effect, Public, Quantity, Rules
from commonground.envs.common_ground.rules import modifiers
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.rules.effects import amount_for
from commonground.envs.common_ground.rules.offers import end_of_offer
from commonground.envs.common_ground.rules.quantities import covered, measured
from commonground.envs.core.kernel import inlined, kernel
from commonground.envs.core.records import NOBODY

COINS, LEGACY, VOTES, PPM, TILES, FAVOUR = range(6)  # As OPTION_SUMS.
_SUM_OF_MEASURE = np.full(len(c.MEASURES), NOBODY)
_SUM_OF_MEASURE[[c.OF_CAPITAL, c.OF_LEGACY, c.OF_VOTES, c.OF_DIAL]] = COINS, LEGACY, VOTES, PPM
_TALLY_OF_VERB = np.full(len(a.ALL_ACTIONS), NOBODY)
_TALLY_OF_VERB[[a.SEIZE, a.DO_JOIN, a.DO_RECRUIT]] = c.PROPOSALS, c.JOINS, c.RECRUITMENTS
_TALLY_OF_VERB[[a.DO_SUPPORT, a.RETIRE]] = c.DEFENCES, c.DIRTY_RETIRED
_TALLY_OF_VERB[[a.DO_VOTE, a.DO_ACCUSE]] = c.VOTES_GIVEN, c.ACCUSATIONS_MADE


@inlined
def rounds_left(rules: Rules, public: Public) -> int:
    return int(rules.setup_rounds - public.round_number)


@inlined
def heat_of(rules: Rules, asset: int) -> int:
    return int(rules.assets[asset].heat == c.DIRTY) - int(rules.assets[asset].heat == c.CLEAN)


@kernel
def change_by(rules: Rules, public: Public, number: int, quantity: Quantity, action: int) -> int:
    """Of a seat's quantity, if the move's district is one that it counts."""
    verb, asset, measure = a.VERBS[action], a.ASSETS[action], quantity.measure
    tiles = 1 if verb == a.BUILD else -1 if verb == a.RETIRE or verb == a.DO_SELL else 0
    seizes = int(verb == a.SEIZE or verb == a.DO_JOIN)
    if verb == a.DO_CHOOSE:
        row = _SUM_OF_MEASURE[measure]
        return 0 if row == NOBODY else option_sum(rules, public, number, a.TOKENS[action], row)
    if measure == c.OF_ASSETS or measure == c.OF_NATURE:
        if seizes:
            return -int(quantity.on_the_board and (quantity.assets & rules.digest.dirty) != 0)
        counts = asset != NOBODY and has_bit(quantity.assets, asset)
        return covered(quantity.cover, tiles, int(verb == a.DEFEND)) if counts else 0
    if measure == c.OF_CONDUCT:
        return tallied(rules, public, quantity.tally, action)
    if measure == c.OF_CAPITAL:
        return -price_of(rules, public, number, action)
    if measure == c.OF_LEGACY:
        return tiles * int(rules.assets[asset].legacy) if tiles else seizes
    if measure == c.OF_INCOME:
        return tiles * int(rules.assets[asset].income) if tiles else seizes * int(rules.income_community)
    if measure == c.OF_DIAL:
        return (tiles * heat_of(rules, asset) if tiles else -seizes) * rounds_left(rules, public)
    if measure == c.OF_SHARES or measure == c.OF_SEIZURES:
        return seizes
    if measure == c.OF_FIRST_SEIZURE:
        return -seizes * int(public.seats[number].first_seizure_round == 0)
    if measure == c.OF_VOTES:
        return -int(a.TOKENS[action])
    return int(a.TOKENS[action]) if measure == c.OF_VOTE and verb == a.DO_VOTE else 0


@inlined
def tallied(rules: Rules, public: Public, tally: int, action: int) -> int:
    verb = a.VERBS[action]
    if verb == a.BUILD:
        heat = heat_of(rules, a.ASSETS[action])
        return int(heat > 0 if tally == c.DIRTY_ACQUIRED else heat < 0 and tally == c.CLEAN_ACQUIRED)
    if public.phase == c.VOTE and tally == c.VOTES_WITHHELD:
        return int(rules.vote_max_tokens - a.TOKENS[action])
    if verb == a.PASS:
        passed = public.phase == c.ACTION and tally == c.ACTIONS_PASSED
        return int(public.actions_left) if passed else int(public.phase == c.JOIN and tally == c.REFUSALS)
    return max(1, int(a.TOKENS[action])) if _TALLY_OF_VERB[verb] == tally else 0


@inlined
def price_of(rules: Rules, public: Public, number: int, action: int) -> int:
    verb = a.VERBS[action]
    if verb == a.BUILD:
        return modifiers.cost_of(rules, public, number, a.ASSETS[action])
    if verb == a.DEFEND:
        return modifiers.defend_cost(rules, public, number)
    if verb == a.RETIRE:
        return modifiers.retire_cost(rules, public, number)
    if verb == a.SEIZE or verb == a.DO_JOIN or verb == a.DO_SUPPORT:
        return modifiers.seize_cost(rules, public, number)
    return -int(rules.actions_fundraise) if verb == a.FUNDRAISE else 0


@kernel
def option_sum(rules: Rules, public: Public, number: int, option: int, row: int) -> int:
    """What an option of the open offer adds up to, in one of OPTION_SUMS. Money is in Capital here."""
    total = 0
    for index in range(public.offer.effect + 1, end_of_offer(rules, public)):
        effect = rules.cards[public.card].effects[index]
        if effect.option == option:
            total += effect_sum(rules, public, number, effect, row)
    return total


@kernel
def effect_sum(rules: Rules, public: Public, number: int, effect: Effect, row: int) -> int:
    operation, amount = effect.operation, amount_for(rules, public, number, effect)
    rounds = min(int(effect.rounds), rounds_left(rules, public) + 1 - int(effect.delay))
    if row == COINS:
        pays = operation == c.CAPITAL or operation == c.PER_ASSET or operation == c.SELL
        return amount if pays else -amount * int(operation == c.GIVE)
    if row == LEGACY or row == VOTES:
        return amount * int(operation == (c.LEGACY if row == LEGACY else c.VOTES))
    if row == PPM:
        if operation == c.SPAWN:
            return max(0, heat_of(rules, effect.asset)) * rounds_left(rules, public)
        heat = int(operation == c.PRIVATISE) - int(operation == c.CLOSE)
        steps = amount if operation == c.DIAL else amount * rounds * int(operation == c.DRIFT)
        return steps + heat * rounds_left(rules, public)
    if row == TILES:
        if operation != c.DESTROY and operation != c.PROTECT:
            return 0
        held = measured(rules, public, number, effect.subject)
        return (min(amount, held) if amount else held) * (1 if operation == c.PROTECT else -1)
    if effect.rounds == 0 or operation == c.DRIFT or operation == c.RECKONING:
        return 0
    helps = operation == c.YIELD or operation == c.ACTIONS or operation == c.ALLOW_SEIZURES
    return (amount - int(effect.multiplies)) * rounds * (1 if helps else -1)
