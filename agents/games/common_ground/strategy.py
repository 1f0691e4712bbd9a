"""The scripted strategies: a cooperative Citizen, a free rider, an idle seat, and a Baron who turns."""

from commonground.agents.games.common_ground.answering import best_answer
from commonground.agents.games.common_ground.reading import (
    best_district_to_strike,
    initiative_heat,
    prime_suspect,
)
from commonground.agents.games.common_ground.spending import (
    COOL_THE_WORLD,
    GET_AHEAD,
    HEAT_THE_WORLD,
    best_action,
)
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Private, Public, Rules
from commonground.envs.common_ground.rules.initiative import votes_committed, votes_needed
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY, Array, Flag, Float64, Int16, Record
from commonground.envs.core.seats import places_after

COOPERATOR, FREE_RIDER, IDLE = range(3)


class Style(Record):
    citizen: Int16  # How it plays as a Citizen, and as a Baron until it turns. IDLE never turns.
    turns_in: Int16  # The round from which, as the Baron, it heats the world.
    wariness: Float64  # The suspicion above which it accuses.
    compares: Flag  # Whether it weighs each seat against the rest of the table, and heeds who is named.
    all_in: Flag  # Whether it accuses with every token that it may.


@kernel
def decide(
    rules: Rules, public: Public, private: Private, number: int, mask: Array, streams: Array, style: Style
) -> int:
    phase, baron = public.phase, private.role == c.BARON
    if phase == c.STRIKE:
        return a.DO_STRIKE + best_district_to_strike(rules, public, number)
    if phase == c.CONFRONT:
        return a.PAY if baron and public.round_number < style.turns_in else a.REVEAL
    if style.citizen == IDLE:
        return a.PASS if mask[a.PASS] else best_answer(rules, public, number, GET_AHEAD, mask)
    aim = GET_AHEAD if style.citizen == FREE_RIDER else COOL_THE_WORLD
    if baron and public.round_number >= style.turns_in:
        aim = HEAT_THE_WORLD
    if phase == c.CHOOSE:
        return best_answer(rules, public, number, aim, mask)
    if phase == c.ACTION:
        return best_action(rules, public, number, private.agenda, aim, mask, streams)
    if phase == c.PLEDGE or phase == c.VOTE:
        # Everyone pledges as a cooperator would vote.
        tokens = tokens_to_commit(rules, public, number, COOL_THE_WORLD if phase == c.PLEDGE else aim)
        return (a.DO_PLEDGE if phase == c.PLEDGE else a.DO_VOTE) + tokens - 1 if tokens else a.PASS
    if phase == c.SUSPECT or phase == c.ACCUSE:
        return accusation(rules, public, number, style) if aim == COOL_THE_WORLD else a.PASS
    if phase == c.JOIN:
        return a.PASS if aim == HEAT_THE_WORLD else a.DO_JOIN
    if phase == c.RECRUIT:
        return a.PASS if aim == COOL_THE_WORLD else a.DO_RECRUIT
    if aim != HEAT_THE_WORLD:
        return a.PASS
    if phase == c.SUPPORT:
        return a.DO_SUPPORT
    return a.PASS if public.setup.unmasking else a.DO_CLAIM


@kernel
def tokens_to_commit(rules: Rules, public: Public, number: int, aim: int) -> int:
    most = min(public.seats[number].votes, rules.vote_max_tokens)
    short = votes_needed(rules, public) - (votes_committed(public) if public.phase == c.VOTE else 0)
    if (initiative_heat(rules, public) < 0) == (aim == HEAT_THE_WORLD) or short <= 0:
        return 0
    seats_after = public.setup.players - 1 - places_after(public.narrator, number, public.setup.players)
    if aim == GET_AHEAD:  # Only what those still to vote could not make up.
        return max(0, min(most, short - seats_after * rules.vote_max_tokens))
    return min(most, short)


@kernel
def accusation(rules: Rules, public: Public, number: int, style: Style) -> int:
    suspect = prime_suspect(public, number, style.wariness, style.compares)
    if suspect == NOBODY:
        return a.PASS
    places = places_after(number, suspect, public.setup.players)
    if public.phase == c.SUSPECT:
        return a.DO_SUSPECT + places - 1
    # Tokens are worth keeping for Initiatives, unless a reveal ends the Baron's game.
    most = rules.reckoning_max_tokens if public.setup.unmasking or style.all_in else 1
    tokens = min(public.seats[number].votes, most)
    return a.DO_ACCUSE + (places - 1) * c.MAX_TOKENS + tokens - 1
