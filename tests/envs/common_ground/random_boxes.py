"""Seeded random boxes, drawn from the whole vocabulary and up to its limits."""

from functools import cache
from random import Random

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import NAMED_MEASURES, TABLE_MEASURES
from commonground.envs.registry import find_game

_OF_A_SEAT = [name for name in NAMED_MEASURES if name not in TABLE_MEASURES]


class _Designer(Random):
    def box(self, offers):
        count, dirty_share = self.choice([1, 9, 16, 24, 24]), self.choice([0, 0.4, 0.4, 1])
        self.assets = {f"tile_{number}": self.asset(self.random() < dirty_share) for number in range(count)}
        size = self.choice([2, 12, 39])
        decks = {deck: {f"{deck}_{n}": self.card(deck) for n in range(size)} for deck in c.DECKS}
        decks["wildcards"]["again"] = {"title": "Again", "effects": [self.effect(False), "if round > 2: draw"]}
        for deck in c.DECKS[1:] * offers:
            decks[deck] |= {f"{deck}_{size}": self.offering_card(deck)}
        return {
            "replace": ["assets", *c.DECKS, "agendas"],
            "setup": {"ppm": 100, "rounds": self.choice([6, 12]), "unowned": ["tile_0 rim"]},
            "dial": {"danger": self.choice([250, 2000]), "collapse": 2000},
            "story": {"wildcard_round": 4},
            "collective": {"last_round": 3},
            "assets": self.assets,
            "agendas": {f"aim_{n}": self.agenda() for n in range(self.choice([1, 7, 12]))},
            **decks,
        }

    def asset(self, dirty):
        kind = self.choice(c.DIRTY_KINDS if dirty else c.KINDS[len(c.DIRTY_KINDS) :])
        heat = "dirty" if dirty else self.choice(["clean", "neutral"])
        figures = {
            "cost": self.randint(0, 9),
            "yield": self.choice([0, 2, 30]),
            "legacy": self.randint(-30, 30),
        }
        return {"name": f"<{kind}>", "kind": kind, "heat": heat, "supply": self.randint(1, 4), **figures}

    def card(self, deck):
        if deck == "weather":
            return {"title": "Storm", "kinds": self.sample(c.KINDS, 4), "severe": self.random() < 0.5}
        effects = [self.effect(deck == "initiatives") for _ in range(self.choice([1, 2, 7]))]
        if effects[-1].startswith(("if", "most")):
            effects.append(f"else: {self.seat_operation()}")
        return {"title": "{Card}", "copies": self.randint(1, 12), "effects": effects}

    def offering_card(self, deck):
        sale = f"sell {self.tiles(places=c.DISTRICTS)} for {self.choice([0, 5, 30])}"
        offers = [
            f"{self.choice(['may', 'choose'])}: {sale} or {self.seat_operation()} and dial {self.amount()}",
            f"{self.choice(['picks', 'may pick another'])}: {self.seat_operation()}",
        ]
        fails = "on fail: " * (deck == "initiatives" and self.random() < 0.5)
        whom = ["", "", f"if {self.condition()}: ", f"{self.target()}: "]
        effects = [fails + self.choice(whom) + each for each in (*offers, self.seat_operation())]
        return {"title": "Offer", "copies": 12, "effects": self.sample(effects, 3)}

    def agenda(self):
        goals = [self.condition(self.random() < 0.2) for _ in range(self.randint(1, 4))]
        return {"title": "Aim", "goals": goals, "legacy": self.randint(0, 30)}

    def group(self):
        return self.choice(["assets", "assets", *c.HEATS, self.choice(c.KINDS), self.choice(list(self.assets))])

    def tiles(self, covers=c.COVERS, places=(*c.DISTRICTS, "one district")):
        return f"{self.choice(covers)} {self.group()}" + f" in {self.choice(places)}" * self.randint(0, 1)

    def quantity(self, of_the_table=False):
        if of_the_table:
            return self.choice([*TABLE_MEASURES, f"{self.tiles()} on the board", "capital on the board"])
        return self.choice([self.tiles(), "capital", self.choice(_OF_A_SEAT)])

    def condition(self, of_the_table=False):
        if not of_the_table and self.random() < 0.4:
            return f"{self.quantity()} {self.choice(['<', '<=', '>', '>='])} others {self.randint(-2, 2):+d}"
        return f"{self.quantity(of_the_table)} {self.choice(['<', '<=', '=', '>', '>='])} {self.randint(0, 4)}"

    def target(self):
        extremes = [f"{word} {self.quantity()}" for word in ("most", "least")]
        return self.choice(["richest", "poorest", "narrator", "voters", *extremes])

    def amount(self):
        return f"{self.choice([-30, -2, -1, 1, 2, 30]):+d}"

    def per(self):
        return self.choice(["", f"per {self.quantity()}", f"per 2 {self.quantity(True)} max 5"])

    def duration(self):
        return self.choice(["this round", "for 3 rounds", "for good"])

    def seat_operation(self):
        change, number = self.choice([self.amount(), f"x{self.randint(0, 4)}"]), self.choice(["", "", 1, 30])
        lasting = [
            f"cost {self.choice([self.group(), self.group(), 'defend', 'retire', 'seize'])} {change}",
            f"yield {self.group()} {change}",
            f"{self.choice(['actions', 'roll'])} {self.amount()}",
            self.choice([f"ban {self.group()}", "ban seizures", "allow seizures"]),
        ]
        return self.choice(
            [
                *(f"{name} {self.amount()} {self.per()}" for name in ("capital", "votes", "legacy")),
                f"give 3 to {self.target()}",
                f"destroy {number} {self.tiles(places=c.DISTRICTS)}",
                f"defend {number} {self.tiles([''], c.DISTRICTS)}",
                *(f"{each} {self.duration()}" for each in lasting),
            ]
        )

    def effect(self, may_fail):
        fails = "on fail: " * (may_fail and self.random() < 0.4)
        if self.random() < 0.7:
            picks = self.choice(["", "", f"if {self.condition()}: ", f"{self.target()}: "])
            return fails + picks + self.seat_operation()
        operations = [
            f"dial {self.choice([self.amount(), '-30 per round', f'+1 per {self.tiles()} max 9'])}",
            f"drift {self.amount()} {self.duration()}",
            f"spawn {self.choice(list(self.assets))} delta",
            *("close", "privatise", "reckoning"),
        ]
        return fails + self.choice(["", f"if {self.condition(True)}: "]) + self.choice(operations)


@cache
def random_table(seed):
    designer = _Designer(seed)
    switches = {name: designer.random() < 0.4 for name in ("talk", "unmasking")}
    box, group = designer.box(offers=seed % 2), "hobby" if seed % 4 == 3 else "expert"
    return find_game("common-ground").table(box, players=2 + seed % 5, baron=True, group=group, **switches)
