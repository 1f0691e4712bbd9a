"""The leak test. Twin games differ only in what seat 0 may not know, so they must look the same to it."""

import zlib
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pytest

from commonground.envs.common_ground import constants as c
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from tests.envs.common_ground.scene import CHOICES, look_afresh
from tests.envs.tables import is_over, random_actions, seen_by, table_of, usual_tables

COMMON_GROUND, TRAGEDY = find_game("common-ground"), find_game("tragedy")
ME = "player_0"
# All that common_ground_v2 adds: offers, types, and what it tells of Agendas and of the cards to come.
V2_BOX = CHOICES.with_values({"setup.ppm": 380, "scenarios.clean_up_bill.copies": 12})
V2_TABLE = COMMON_GROUND.table(V2_BOX, players=4, group="hobby")


def state_of(env):
    return env.games.states[0]


def dealt(table, seed, make_env):
    env = make_env(table)
    env.reset(seed=seed)
    return env


class Twins:
    """Two games from the deal on. Each subclass varies one secret and says when the rules disclose it."""

    def __init__(self, table, seed, make_env=GameEnv):
        self.table, self.random = table, np.random.default_rng(seed)
        self.envs = [dealt(table, each, make_env) for each in self.seeds(seed)]
        self.prepare(seed)

    def seeds(self, seed):
        return seed, seed

    def prepare(self, seed):
        pass

    def disclosed(self):
        raise NotImplementedError

    def moves(self, masks):
        return [int(random_actions(self.table, masks[0] & masks[1], self.random))] * 2

    def step(self):
        masks = [env.games.look(*env.games.waiting())[1][0] for env in self.envs]
        for env, move in zip(self.envs, self.moves(masks), strict=True):
            env.step(move)

    def play_on(self, moves):
        for _ in range(moves):
            self.step()

    def reshuffle(self, streams):
        """Give the second game other random streams, which is another order of those decks."""
        state_of(self.envs[1]).hidden.streams[streams] ^= np.uint64(0x5DEECE66D)
        look_afresh(self.envs[1])


@cache
def lookalike_deals(table, known, secret):
    """Pairs of seeds whose deals agree in what seat 0 is told and differ in `secret`."""
    first, pairs = {}, []
    states = Games.dealt(table, np.arange(1500, dtype=np.uint64)).states
    for seed, (told, hidden) in enumerate(zip(known(table, states), secret(states), strict=True)):
        earlier, its_hidden = first.setdefault(told.tobytes(), (seed, hidden))
        if (hidden != its_hidden).any():
            pairs.append((earlier, seed))
    return pairs


class OtherRoles(Twins):
    """Two real deals in which the other seats hold other roles, Agendas or types."""

    @staticmethod
    def known(table, states):
        public, private = states["public"], states["private"]
        roles = private["role"] if table.options.open_roles else private["role"][:, 0]
        told = public["narrator"], public["undrawn"], public["card"], public["struck"], private["agenda"][:, 0]
        return np.column_stack([*told, roles, private["own_ambition"][:, 0], private["inexperience"][:, 0]])

    @staticmethod
    def secret(states):
        return np.column_stack([states["private"]["role"], states["private"]["agenda"]])

    def seeds(self, seed):
        return lookalike_deals(self.table, self.known, self.secret)[seed]

    def prepare(self, seed):
        state_of(self.envs[1]).hidden.streams[:] = state_of(self.envs[0]).hidden.streams

    def disclosed(self):
        roles = [state_of(env).private["role"] for env in self.envs]
        revealed = [state_of(env).public.seats["revealed"][: c.BANK] for env in self.envs]
        return ((roles[0] != roles[1]) & (revealed[0] | revealed[1])).any()


class OtherTypes(Twins):
    """One deal, in which the other seats have other ambitions or, for odd seeds, other skills."""

    def prepare(self, seed):
        private = state_of(self.envs[1]).private[1 : self.table.players]
        if seed % 2:
            private["inexperience"] = (private["inexperience"] + 1) % 5
        else:
            private["own_ambition"] += 7
        look_afresh(self.envs[1])

    def disclosed(self):
        return False


class OtherCommitments(Twins):
    """At the first Reckoning, or for odd seeds the second, the other seats commit differently."""

    def prepare(self, seed):
        self.round_number, self.differed = (3, 7)[seed % 2], False

    def moves(self, masks):
        public = state_of(self.envs[0]).public
        if (public.phase, public.round_number) != (c.ACCUSE, self.round_number) or public.to_act == 0:
            return super().moves(masks)
        self.differed = True
        return self.random.choice(np.flatnonzero(masks[0]), 2, replace=False)

    def disclosed(self):
        return self.differed and any(state_of(env).public.phase != c.ACCUSE for env in self.envs)


class OtherDecks(Twins):
    """From some move on, every card and die still to come is another."""

    def prepare(self, seed):
        self.play_on(3 * seed)
        self.reshuffle(slice(None))
        self.streams = state_of(self.envs[0]).hidden.streams.copy()

    def disclosed(self):
        return (state_of(self.envs[0]).hidden.streams != self.streams).any()


class OtherCards(Twins):
    """Tragedy: the other seats, and the dummy, draw other cards in round 1 or, for odd seeds, a later one."""

    @staticmethod
    def known(table, states):
        return np.column_stack([states["public"]["start_seat"], states["private"]["card"][:, 0]])

    @staticmethod
    def secret(states):
        return states["private"]["card"]

    def seeds(self, seed):
        return (seed, seed) if seed % 2 else lookalike_deals(self.table, self.known, self.secret)[seed]

    def prepare(self, seed):
        first, second = map(state_of, self.envs)
        second.hidden.streams[0] = first.hidden.streams[0]
        if seed % 2:
            while first.public.round_number < 2 + seed % 6:
                self.step()
            self.reshuffle(slice(1, None))
        self.round_number = int(first.public.round_number)

    def disclosed(self):
        return state_of(self.envs[0]).public.round_number != self.round_number


@dataclass
class Comparison:
    leaks: set = field(default_factory=set)  # Which of the things that seat 0 is told differed.
    moments: set = field(default_factory=set)  # The rounds and phases compared while the true states differed.


def compare(kind, table, seeds, make_env=GameEnv):
    found = Comparison()
    for seed in seeds:
        twins, steps = kind(table, seed, make_env), 0
        while not (twins.disclosed() or any(map(is_over, twins.envs))):
            first, second = (seen_by(env, ME, history=False) for env in twins.envs)
            found.leaks |= {name for name in first if first[name] != second[name]}
            if twins.envs[0].games.states.tobytes() != twins.envs[1].games.states.tobytes():
                found.moments |= {first["view"]["phase"], first["view"]["round"]}
            twins.step()
            steps += 1
        # A history only grows, so it is compared once, just before the disclosure.
        twins = kind(table, seed, make_env)
        twins.play_on(steps - 1)
        if twins.envs[0].history(ME) != twins.envs[1].history(ME):
            found.leaks.add("history")
    return found


@pytest.mark.parametrize(
    "options",
    [{"talk": True}, {"players": 2, "baron": True}, {"players": 6, "unmasking": True}, {"open_roles": True}],
    ids=str,
)
def test_other_seats_roles_and_agendas_do_not_leak(options):
    found = compare(OtherRoles, table_of(COMMON_GROUND, **options), range(4))
    assert found.leaks == set()
    assert found.moments >= {1, 10, "vote", "action", "join", "recruit", "claim", "accuse"}


@pytest.mark.parametrize("options", [{}, {"players": 3, "talk": True}], ids=str)
def test_sealed_commitments_do_not_leak(options):
    found = compare(OtherCommitments, table_of(COMMON_GROUND, **options), range(4))
    assert (found.leaks, found.moments) == (set(), {"accuse", 3, 7})


@usual_tables
def test_the_order_of_the_decks_does_not_leak(table):
    found = compare(OtherDecks, table, range(9))
    assert found.leaks == set()
    assert found.moments >= {1, 2}


V2_SECRETS = [OtherRoles, OtherTypes, OtherCommitments, OtherDecks]


@pytest.mark.parametrize("kind", V2_SECRETS, ids=lambda kind: kind.__name__)
def test_no_secret_leaks_in_common_ground_v2(kind):
    found = compare(kind, V2_TABLE, range(12 if kind is OtherDecks else 4))
    assert found.leaks == set()
    moments = {OtherCommitments: {"accuse"}, OtherDecks: {"action", "choose"}}
    assert found.moments >= moments.get(kind, {1, 10, "vote", "action", "choose", "join", "accuse"})


@pytest.mark.parametrize("players", [1, 2, 4, 6])
@pytest.mark.parametrize("talk", [False, True])
def test_other_seats_cards_do_not_leak(players, talk):
    found = compare(OtherCards, table_of(TRAGEDY, players=players, talk=talk), range(12))
    assert found.leaks == set()
    assert found.moments >= {1, 3, 7, "place"}


class Leaky(GameEnv):
    """Lets a digest of the secrets out through one channel."""

    def __init__(self, table, channel):
        super().__init__(table)
        self.channel = channel

    def digest(self, channel):
        state = state_of(self)
        secrets = state.private[1:].tobytes() + state.hidden.tobytes()
        return zlib.crc32(secrets) % 101 if channel == self.channel else 0

    def observe(self, agent):
        observed = super().observe(agent)
        observed["observation"][-1] = self.digest("observation")
        observed["action_mask"][-1] = self.digest("mask")
        return observed

    def view(self, agent):
        return super().view(agent) | {"hint": self.digest("view")}

    def history(self, agent):
        return [*super().history(agent), f"A whisper: {self.digest('history')}."]

    def step(self, action):
        super().step(action)
        self.infos[ME] = {"hint": self.digest("info")}
        if self.channel == "turn":
            self.agent_selection = self.possible_agents[self.digest("turn") % self.table.players]


SECRETS = [(OtherRoles, COMMON_GROUND), (OtherCommitments, COMMON_GROUND), (OtherDecks, COMMON_GROUND)]
SECRETS += [(OtherCards, TRAGEDY)]


@pytest.mark.parametrize(("kind", "game"), SECRETS, ids=[kind.__name__ for kind, _ in SECRETS])
@pytest.mark.parametrize("channel", ["observation", "mask", "view", "history", "info", "turn"])
def test_a_leak_planted_in_any_channel_is_caught(kind, game, channel):
    assert compare(kind, table_of(game), [0], partial(Leaky, channel=channel)).leaks == {channel}


@pytest.mark.parametrize("kind", V2_SECRETS, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("channel", ["observation", "view"])
def test_a_leak_planted_in_common_ground_v2_is_caught(kind, channel):
    assert compare(kind, V2_TABLE, [0], partial(Leaky, channel=channel)).leaks == {channel}


class Blabbing(GameEnv):
    """As if the engine announced the events that it should confide."""

    def history(self, agent):
        self._history["secret"] = False
        return super().history(agent)


@pytest.mark.parametrize(("kind", "game"), [SECRETS[0], SECRETS[1], SECRETS[3]])
def test_a_secret_event_told_to_everyone_is_caught(kind, game):
    assert compare(kind, table_of(game), [0], Blabbing).leaks == {"history"}


class Telltale(GameEnv):
    """As if the engine put a secret of each seat into one of its public tallies."""

    def __init__(self, table, secret):
        super().__init__(table)
        self.secret = secret

    def reset(self, seed=None, options=None):
        super().reset(seed)
        state = state_of(self)
        state.public.seats["conduct"][: c.BANK, c.PAYOFFS] = state.private[self.secret] + 1


@pytest.mark.parametrize("secret", ["agenda", "own_ambition", "inexperience"])
def test_a_secret_written_into_the_public_record_is_caught(secret):
    table = table_of(COMMON_GROUND) if secret == "agenda" else V2_TABLE
    assert compare(OtherRoles, table, [0], partial(Telltale, secret=secret)).leaks == {"observation", "view"}
