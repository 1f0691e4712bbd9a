"""How a round works. Each phase goes once round the table, asking the seats that have a choice."""

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, State
from commonground.envs.common_ground.rules import collective, initiative, offers, reckoning
from commonground.envs.common_ground.rules.accounts import close_accounts, open_accounts
from commonground.envs.common_ground.rules.board import recount_community, tally
from commonground.envs.common_ground.rules.choices import first_to_ask, has_choice
from commonground.envs.common_ground.rules.dial import turn_the_world
from commonground.envs.common_ground.rules.effects import apply_effects
from commonground.envs.common_ground.rules.income import collect_income
from commonground.envs.common_ground.rules.modifiers import drop_modifiers, reckoning_follows, saving_on
from commonground.envs.common_ground.rules.scoring import end_the_game
from commonground.envs.common_ground.rules.story import tell_the_story, weather_strikes
from commonground.envs.common_ground.rules.turns import begin_turn, take_action
from commonground.envs.core.events import announce, confide
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import NOBODY
from commonground.envs.core.seats import clockwise, places_after


@kernel
def play(rules: Rules, state: State, action: int) -> None:
    """Play a legal action of the seat to act, and go on to the next decision or to the end."""
    public = state.public
    phase, number = public.phase, public.to_act
    if phase == c.ACCUSE:
        confide(state.log, c.MOVED, number, action, phase)
    else:
        announce(state.log, c.MOVED, number, action, phase)
    saved = saving_on(rules, public, number, action) if public.modifier_count else 0
    if saved:
        announce(state.log, c.PRICE_CHANGED, number, 0, saved)
    answer(rules, state, number, action)
    goes_on_round = public.phase == phase and phase != c.ACTION
    asked = places_after(first_to_ask(public), number, public.setup.players) + 1 if goes_on_round else 0
    advance(rules, state, asked)


@kernel
def answer(rules: Rules, state: State, number: int, action: int) -> None:
    public = state.public
    phase, seat = public.phase, public.seats[number]
    if phase == c.ACTION:
        take_action(rules, public, action)
    elif phase == c.PLEDGE:
        seat.pledge = a.TOKENS[action]
    elif phase == c.VOTE:
        initiative.commit_votes(rules, seat, a.TOKENS[action])
    elif action == a.PASS:
        if phase == c.JOIN:
            tally(seat, c.REFUSALS, 1)
    elif phase == c.JOIN:
        collective.attack(rules, public, number)
    elif phase == c.RECRUIT:
        public.seizure.recruiting = True
        tally(seat, c.RECRUITMENTS, 1)
    elif phase == c.SUPPORT:
        collective.support_the_owner(rules, public, number)
    elif phase == c.CLAIM:
        collective.claim(rules, state, number)
    elif phase == c.STRIKE:
        public.struck = a.SITES[action]
    elif phase == c.SUSPECT:
        seat.suspect = clockwise(number, a.TARGETS[action], public.setup.players)
    elif phase == c.ACCUSE:
        state.private[number].sealed_target = clockwise(number, a.TARGETS[action], public.setup.players)
        state.private[number].sealed_tokens = a.TOKENS[action]
    elif phase == c.CHOOSE:
        offers.take_option(rules, state, number, action)
    elif action == a.PAY:
        reckoning.pay_off_accusers(rules, state)


@kernel
def advance(rules: Rules, state: State, asked: int) -> None:
    """Find the next seat with a choice. `asked` seats have had their say in this phase."""
    public = state.public
    while public.phase != c.OVER:
        public.to_act = next_to_ask(rules, public, asked)
        if public.to_act != NOBODY:
            return
        close_phase(rules, state)
        asked = 0
    end_the_game(rules, state)


@kernel
def next_to_ask(rules: Rules, public: Public, asked: int) -> int:
    first = first_to_ask(public)
    for places in range(asked, public.setup.players):
        number = clockwise(first, places, public.setup.players)
        if has_choice(rules, public, number):
            return number
    return NOBODY


@kernel
def close_phase(rules: Rules, state: State) -> None:
    """Everyone has answered: resolve the phase and open the next."""
    public = state.public
    phase = public.phase
    if phase == c.ACTION:
        end_turn(rules, state)
    elif phase == c.JOIN and public.seizure.owner != c.BANK:
        public.phase = c.RECRUIT
    elif phase == c.RECRUIT and public.seizure.recruiting:
        public.phase = c.SUPPORT
    elif phase == c.JOIN or phase == c.RECRUIT or phase == c.SUPPORT:
        collective.resolve_collective_action(rules, state)
    elif phase == c.CLAIM:
        collective.close_collective_action(public)
    elif phase == c.WORLD:
        begin_round(rules, state)
    elif phase == c.STRIKE:
        settle_weather_and_income(rules, state)
    elif phase == c.PLEDGE:
        public.phase = c.VOTE
    elif phase == c.VOTE:
        initiative.resolve_vote(rules, state)
        if public.phase == c.VOTE:
            begin_turn(rules, public, public.narrator)
    elif phase == c.CHOOSE:
        finish_the_card(rules, state)
    elif phase == c.SUSPECT:
        public.phase = c.ACCUSE
    elif phase == c.ACCUSE:
        reckoning.open_the_commitments(state)
        reckoning.confront(rules, state)
    else:
        if public.confronted != NOBODY:
            reckoning.settle_unanswered(rules, state)
        end_round(rules, state)


@kernel
def begin_round(rules: Rules, state: State) -> None:
    public = state.public
    public.round_number += 1
    state.log.round_number = public.round_number
    public.card = public.struck = NOBODY
    drop_modifiers(public, public.round_number)
    public.phase = c.STRIKE
    announce(state.log, c.ROUND_BEGAN, public.narrator, 0, public.ppm)
    turn_the_world(rules, state)
    if public.phase != c.OVER:
        tell_the_story(rules, state)


@kernel
def finish_the_card(rules: Rules, state: State) -> None:
    """Go on from an offer that has been answered, as from any other effect."""
    public, offer = state.public, state.public.offer
    picked, failed, following = offer.picked, offer.failed, offer.effect + 1
    offer.picked, offer.effect, offer.failed = 0, 0, False
    public.phase = c.VOTE if rules.cards[public.card].deck == c.INITIATIVE else c.STRIKE
    if apply_effects(rules, state, picked, failed, following):
        tell_the_story(rules, state)
    elif public.phase == c.VOTE:
        begin_turn(rules, public, public.narrator)


@kernel
def settle_weather_and_income(rules: Rules, state: State) -> None:
    public = state.public
    deck = rules.cards[public.card].deck
    if deck == c.WEATHER:
        weather_strikes(rules, state)
    collect_income(rules, state)
    if deck == c.INITIATIVE:
        initiative.open_initiative(public)
    else:
        begin_turn(rules, public, public.narrator)


@kernel
def end_turn(rules: Rules, state: State) -> None:
    public = state.public
    following = clockwise(public.turn, 1, public.setup.players)
    if following != public.narrator:
        begin_turn(rules, public, following)
        return
    public.turn = NOBODY
    public.actions_left = 0
    if reckoning_follows(rules, public):
        reckoning.open_reckoning(public)
    else:
        end_round(rules, state)


@kernel
def end_round(rules: Rules, state: State) -> None:
    public = state.public
    public.rounds_done = public.round_number
    open_accounts(state)
    recount_community(rules, public)
    close_accounts(state, c.MATURED)
    if public.round_number == rules.setup_rounds:
        public.phase = c.OVER
    else:
        public.narrator = clockwise(public.narrator, 1, public.setup.players)
        public.phase = c.WORLD
