"""Arranges a Common Ground table for a rule test, which then plays it through the environment."""

from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules import board
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.chance import below
from commonground.envs.core.records import NOBODY
from commonground.envs.registry import find_game

PINNED = CommonGroundRuleset.load(Path(__file__).parents[2] / "samples" / "common_ground_ruleset_v1.toml")
BOX_FOLDER = Path(__file__).parents[3] / "examples" / "box"
BOX = CommonGroundRuleset.load(BOX_FOLDER)
CHOICES_FILE = BOX_FOLDER.with_name("choices.toml")
CHOICES = CommonGroundRuleset.load(CHOICES_FILE)
# The board starts empty, and the only cards in the decks do nothing.
QUIET = PINNED.with_values(
    {
        **{f"{deck}.{key}.copies": 0 for deck, key, _ in PINNED.cards},
        "scenarios.quiet_day": {"title": "Quiet Day", "effects": []},
        "wildcards.quiet_year": {"title": "Quiet Year", "effects": []},
        "setup.unowned": [],
    }
)
# Besides, only assets and tipping tokens move the needle when the world turns.
STILL = QUIET.with_values(
    {
        **{f"baselines.{row}": [0, 0, 0] for row in ("baron_off", "baron_on", "unmasking")},
        "dial.ice_loss": 0,
        "dial.per_extra_seat": 0,
    }
)
UNOWNED = c.BANK
PLANT = "fossil_fuel_plant"
_TABLES = {}  # Packing a ruleset costs more than most tests do.


class Scene:
    """Round 1, with seat 0 narrating and about to act. Each seat has 8 Capital and 2 vote tokens.

    Every Citizen holds Smokestack, which scores nothing unless a test works for it.
    """

    def __init__(self, players=3, baron_seat=None, ruleset=STILL, rules=None, **options):
        options.setdefault("baron", baron_seat is not None)
        ruleset = ruleset.with_values(rules) if rules else ruleset
        key = ruleset.fingerprint, players, *options.items()
        if key not in _TABLES:
            _TABLES[key] = find_game("common-ground").table(ruleset, players=players, **options)
        self.env = GameEnv(_TABLES[key])
        self.env.reset(seed=0)
        self.players, self.ruleset = players, ruleset
        self.state = self.env.games.states[0]
        self.public = self.state.public
        for seat in range(players):
            private = self.state.private[seat]
            private.role, private.agenda = (
                (c.BARON, NOBODY) if seat == baron_seat else (c.CITIZEN, c.SMOKESTACK)
            )
            if options.get("open_roles"):
                self.public.seats[seat].known_role = private.role
        self.set_table(narrator=0, turn=0, to_act=0)

    # Arranging.

    def set_table(self, **fields):
        for name, value in fields.items():
            self.public[name] = value
        self._edited = True
        return self

    def set_seats(self, **fields):
        """Each field takes a list with a value for each seat."""
        for name, values in fields.items():
            self.public.seats[name][: self.players] = values
        return self.set_table()

    def give(self, owner, asset, district, count=1, defended=0):
        place = self.ruleset.asset_keys.index(asset), c.DISTRICTS.index(district)
        for _ in range(count):
            board.place_from_supply(self.env.table.rules[0], self.public, owner, *place)
        board.add_defences(self.public.seats[owner], *place, defended)
        return self.set_table()

    def deal_agenda(self, seat, agenda):
        self.state.private[seat].agenda = self.ruleset.agenda_keys.index(agenda)
        return self.set_table()

    def stack(self, key):
        """Make this card the only one left in its deck."""
        index, deck = next((i, deck) for i, (deck, name, _) in enumerate(self.ruleset.cards) if name == key)
        for other, (its_deck, _, _) in enumerate(self.ruleset.cards):
            if (its_deck == "wildcards") == (deck == "wildcards"):
                self.public.undrawn[other] = self.public.deck_left[c.DECKS.index(its_deck)] = 0
        self.public.undrawn[index] = self.public.deck_left[c.DECKS.index(deck)] = 1
        return self

    def load_dice(self, total):
        """The next Collective Action rolls this total."""
        self.state.hidden.streams[c.SEIZURE_STREAM] = _stream_that_rolls(total // 2, total - total // 2)
        return self

    def skip_to(self, round_number):
        """Call the round under way by another number."""
        self.state.log.round_number = round_number
        return self.set_table(round_number=round_number, rounds_done=max(0, round_number - 1))

    # Playing.

    def play(self, *moves):
        self._catch_up()
        for move in moves:
            self.env.step(move)
        return self

    def pass_while(self, phase):
        """Everyone who is asked in this phase of this round passes. Returns who was."""
        asked, round_number = [], self.public.round_number
        while self.phase == phase and self.public.round_number == round_number:
            asked.append(self.to_act)
            self.play("pass")
        return asked

    def end_actions(self, round_number):
        """The last seat passes the last turn of this round."""
        last = (self.public.narrator - 1) % self.players
        return self.skip_to(round_number).set_table(turn=last, to_act=last).play("pass")

    def begin(self, round_number=2, card=None, die=1):
        """Play up to the first decision of a round that seat 0 narrates. Weather rolls `die`."""
        if card:
            self.stack(card)
        self.state.hidden.streams[c.WEATHER_STREAM] = _stream_that_rolls(die)
        self.set_table(narrator=self.players - 1).end_actions(round_number - 1)
        self.pass_while("suspect")
        self.pass_while("accuse")
        return self

    def seize(self, asset=PLANT, district="delta", joiners=(), roll=12):
        """Seat 0 proposes to seize an unowned asset, which this places."""
        self.give(UNOWNED, asset, district).load_dice(roll).set_table(turn=0, to_act=0, actions_left=2)
        self.play(f"seize {asset} {district} bank")
        while self.phase == "join":
            self.play("join" if self.to_act in joiners else "pass")
        return self

    def finish(self, ppm=500):
        """The result, when round 10 ends with the needle here."""
        return self.set_table(ppm=ppm).end_actions(10).env.result()

    # Reading.

    @property
    def phase(self):
        return c.PHASES[self.public.phase]

    @property
    def to_act(self):
        return int(self.public.to_act)

    @property
    def ppm(self):
        return self.view()["ppm"]

    @property
    def legal(self):
        return self.view(self.to_act)["legal"]

    @property
    def rewards(self):
        return list(self.env.rewards.values())

    def view(self, seat=0):
        self._catch_up()
        return self.env.view(f"player_{seat}")

    def each(self, field):
        return [seat[field] for seat in self.view()["seats"]]

    def assets(self, owner):
        """{"solar_farm delta": 2}."""
        tiles = self.view()["unowned"] if owner == UNOWNED else self.each("assets")[owner]
        return {f"{tile['asset']} {tile['district']}": tile["count"] for tile in tiles}

    def defended(self, owner):
        return sum(tile["defended"] for tile in self.each("assets")[owner])

    def next_world_turn(self, round_number=2):
        """How far the needle moves when that round begins."""
        before = self.ppm
        return self.begin(round_number).ppm - before

    def _catch_up(self):
        if self._edited:
            look_afresh(self.env)
            self._edited = False


def look_afresh(env):
    """The environment keeps the observation of the seat to act, which an edit of its state makes stale."""
    games, seats = env.games.waiting()
    if len(games):
        env._to_act, env.agent_selection = int(seats[0]), f"player_{seats[0]}"
        (env._observation[:],), (env._mask[:],) = env.games.look(games, seats)


@cache
def _stream_that_rolls(*faces):
    for start in count():
        streams = np.array([start], np.uint64)
        if all(below(streams, 0, 6) + 1 == face for face in faces):
            return start
