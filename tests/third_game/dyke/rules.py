"""Villagers raise a dyke, and would each rather rest. One seat is a mole, whose work adds nothing."""

from typing import Annotated

import numpy as np

from commonground.envs.core.chance import below, seed_streams
from commonground.envs.core.events import Log, announce
from commonground.envs.core.kernel import kernel
from commonground.envs.core.layout import Layout, feature
from commonground.envs.core.records import MAX_SEATS, NOBODY, Array, Int8, Record, Stored

ROLES = ("villager", "mole")
VILLAGER, MOLE = range(2)
ACTIONS = ("rest", "work")


class Rules(Record):
    rounds: Int8
    height: Int8
    effort: Int8


class Setup(Record):
    players: Int8


class Public(Record):
    setup: Setup
    to_act: Int8
    turns: Int8
    worked: Annotated[Array, Stored(np.int8, (MAX_SEATS,))]
    height: Int8  # Shown at the end.


class Private(Record):
    role: Int8


class Hidden(Record):
    streams: Annotated[Array, Stored(np.uint64, (1,))]


class State(Record):
    public: Public
    private: Annotated[list[Private], Stored(shape=(MAX_SEATS,))]
    hidden: Hidden
    rewards: Annotated[Array, Stored(np.float32, (MAX_SEATS,))]
    log: Log


class Observation(Record):
    is_mole: Annotated[int, feature("1 for the mole")]
    turns_left: Annotated[int, feature("of all seats", unit=8)]
    needed: Annotated[int, feature("the height that holds", unit=5)]
    worked: Annotated[Array, feature("days, clockwise from the observer", MAX_SEATS, unit=2)]


LAYOUT = Layout(Observation)


@kernel
def deal(rules, state, seed):
    seed_streams(state.hidden.streams, seed)
    state.private[below(state.hidden.streams, 0, state.public.setup.players)].role = MOLE


@kernel
def imagine(rules, state, seat, mole, seed):
    seed_streams(state.hidden.streams, seed)
    if mole != NOBODY:
        state.private[mole].role = MOLE


@kernel
def legal(rules, public, private, seat, mask):
    mask[0] = mask[1] = 1


@kernel
def play(rules, state, action):
    public, players = state.public, state.public.setup.players
    announce(state.log, 0, public.to_act, action, 0)
    public.worked[public.to_act] += action
    public.turns += 1
    public.to_act = public.turns % players
    if public.turns == rules.rounds * players:
        public.to_act = NOBODY
        for seat in range(players):
            public.height += public.worked[seat] * (state.private[seat].role == VILLAGER)
        holds = 1.0 if public.height >= rules.height else 0.0
        for seat in range(players):
            tired = rules.effort * public.worked[seat] / 100
            state.rewards[seat] = 1 - holds if state.private[seat].role == MOLE else holds - tired


@kernel
def observe(rules, public, private, seat, obs):
    players = public.setup.players
    obs.is_mole, obs.needed = private.role, rules.height
    obs.turns_left = rules.rounds * players - public.turns
    for places in range(players):
        obs.worked[places] = public.worked[(seat + places) % players]
