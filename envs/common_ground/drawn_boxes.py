"""Boxes drawn at random, as designers might write them, so that one policy can learn to read any."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.ruleset import CommonGroundRuleset

Values = dict[str, Any]
_LASTING_KINDS = ("energy", "energy", "transport", "farm", "nature", "nature")
_GROUPS = ("clean", "dirty", "nature", "energy", "fossil", "farm", "transport", "civic", "assets")

# `_Designer.fill` draws what stands in braces.
_GOALS = (
    *("{group} >= {few}", "{group} >= {few} and {group} >= 1", "{group} > others", "{group} >= others"),
    *("{group} in {district} >= {pair}", "assets in {district} >= {few}", "assets in {district} > others"),
    *("assets in {district} >= {pair} and assets in {district} >= {pair}", "{group} in one district >= {few}"),
    "assets in {district} >= 1 and assets in {district} >= 1 and {group} in {district} >= 1",
    "assets in {district} >= 1 and assets in {district} >= 1 and assets in {district} >= 1",
    *("assets in {district} = 0 and assets >= {few}", "assets in one district >= others +{pair}"),
    *("defended assets >= {few}", "defended {group} >= {pair}", "defended assets in {district} >= {pair}"),
    *(
        "{asset} >= {pair}",
        "{group} = 0",
        "dirty_acquired <= {pair}",
        "dirty_acquired >= {few}",
        "dirty >= {pair}",
    ),
    *(
        "capital >= {wealth}",
        "capital > others",
        "income >= {wealth}",
        "votes >= {many}",
        "votes_given >= {many}",
    ),
    *("seizures >= {many}", "seizures <= {few}", "shares > others", "proposals >= {few}", "joins >= {many}"),
    *("dirty_retired >= {pair}", "defences >= {pair}", "refusals <= {pair}", "accusations_made >= {few}"),
    *("dirty_income_rounds >= {many}", "lost_to_weather = 0 and assets >= {few}", "clean_acquired >= {few}"),
    *("dial <= {ppm}", "actions_passed >= {few}", "dirty on the board <= {pair} and clean >= 1"),
)
_EFFECTS = (
    *("dial {swing}", "dial {swing}", "dial {swing}", "capital {change}", "capital {change}", "votes {nudge}"),
    *("per_asset {kind} {change}", "capital {change} per {group}", "{target}: capital {change}", "close"),
    *("{target}: legacy {nudge}", "{target}: votes +{pair}", "if dial >= {ppm}: dial {swing}", "privatise"),
    *("if dirty = 0: capital +{money}", "dial {nudge} per {group} max 6", "legacy {nudge} per {group} max 3"),
    *("richest: give {money} to poorest", "destroy undefended assets in {district}", "destroy 1 {group}"),
    *("defend assets in {district}", "spawn {asset} {district}", "reckoning", "cost {group} {change} {time}"),
    *("yield {group} {nudge} {time}", "yield {group} x{factor} this round", "ban {kind} for {few} rounds"),
    *("drift {nudge} for {few} rounds", "actions {nudge} this round", "roll {nudge} {time}"),
    *("cost defend +{money} {time}", "cost seize +{money} {time}", "ban seizures this round"),
    "allow seizures this round",
)
_OFFERS = (
    *(
        "may: sell {group} for {price}",
        "may: sell dirty for {price}",
        "choose: capital -{money} or dial +{pair}",
    ),
    *(
        "{target}: picks: legacy {nudge}",
        "{target}: picks another: capital {change}",
        "narrator: picks: legacy -2",
    ),
    *("may: capital -{price} and legacy +{few}", "may: capital +{money} and dial +{pair}"),
    *("may: capital -{money} and dial -{pair}", "choose: legacy {nudge} or capital {change} or votes {nudge}"),
    *("{target}: choose: capital -{price} or dial +{many}", "choose: destroy 1 {group} or capital -{money}"),
    *(
        "choose: sell assets for {price} or legacy -1",
        "choose: capital {change} or yield {group} {nudge} {time}",
    ),
)
# Rule values that a designer might try, with their ranges. Money is on the box's scale besides.
_RULES = {
    **{
        "setup.rounds": (7, 12),
        "setup.votes": (0, 3),
        "dial.asset_cap": (6, 20),
        "dial.per_tipping_token": (0, 4),
    },
    **{
        "dial.collapse": (575, 640),
        "story.wildcard_round": (5, 11),
        "vote.margin": (-1, 3),
        "vote.dial": (-14, -4),
    },
    **{"vote.legacy": (0, 5), "vote.max_tokens": (1, 2), "income.votes": (0, 2), "income.later_votes": (1, 3)},
    **{"actions.per_turn": (1, 3), "collective.last_round": (4, 12), "collective.needed": (5, 10)},
    **{"collective.full_rounds": (0, 4), "collective.early_legacy": (0, 2), "baron.legacy": (3, 14)},
    **{"reckoning.max_tokens": (1, 2), "reckoning.legacy": (0, 4), "agendas.legacy": (0, 8)},
    **{
        "agendas.sanctuary_assets": (2, 4),
        "agendas.heartland_lead": (1, 3),
        "agendas.smokestack_rounds": (3, 8),
    },
    **{
        "agendas.bulwark_assets": (1, 4),
        "agendas.commons_seizures": (1, 9),
        "agendas.commons_first_by": (1, 7),
    },
}
_MONEY_RULES = {
    **{
        "setup.capital": (4, 16),
        "story.repair": (0, 3),
        "income.community": (0, 2),
        "actions.fundraise": (0, 4),
    },
    **{"actions.defend_cost": (0, 4), "actions.retire_cost": (0, 4), "collective.cost": (0, 3)},
    **{"baron.collapse_capital": (4, 25), "reckoning.payoff": (1, 5), "reckoning.apology": (0, 3)},
}


def draw_box(seed: int) -> CommonGroundRuleset:
    """From a few changed numbers to all new assets, Agendas and cards. Its baselines may suit it badly."""
    with warnings.catch_warnings(action="ignore"):  # Designers write hopeless Agendas too.
        return CommonGroundRuleset.default().changed(_Designer(seed).box())


class _Designer:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.default = CommonGroundRuleset.default()
        self.boldness = self.one_of((0.15, 0.4, 0.7, 1.0))
        self.scale = self.one_of((2, 3)) if self.chance(0.1) else 1  # Of all the money in the box.
        self.assets: Values = {}

    def chance(self, at_its_boldest: float) -> bool:
        return bool(self.random.random() < at_its_boldest * self.boldness)

    def one_of(self, things: Any) -> Any:
        return things[self.random.integers(len(things))]

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def about(self, value: float, spread: float) -> int:
        return int(value * self.random.lognormal(0, spread) + self.random.random())

    def box(self) -> Values:
        self.assets = self.draw_assets()
        box: Values = {"replace": ["assets", *c.DECKS, "agendas"], "assets": self.assets, **self.draw_decks()}
        box["agendas"] = self.draw_agendas()
        for key, (low, high) in (_RULES | _MONEY_RULES).items():
            section, name = key.split(".")
            value = getattr(getattr(self.default, section), name)
            value = self.between(low, high) if self.chance(0.5 if key == "agendas.legacy" else 0.2) else value
            box.setdefault(section, {})[name] = min(100, value * self.scale) if key in _MONEY_RULES else value
        if self.chance(0.1):
            box["setup"]["capital"] = [min(100, self.about(box["setup"]["capital"], 0.4)) for _ in range(6)]
        if self.chance(0.2):
            box["reckoning"]["after_rounds"] = sorted({self.between(2, 9) for _ in range(self.between(1, 3))})
        if self.chance(0.2):
            box["story"]["die"] = [self.one_of((*c.DISTRICTS, "narrator")) for _ in range(6)]
        box["rulings"] = {name: self.chance(0.1) for name in type(self.default.rulings).model_fields}
        box["setup"]["unowned"] = self.draw_unowned()
        era = 11 * 10 / box["setup"]["rounds"]  # So that a game of any length ends near the line.
        slopes = (
            (self.random.uniform(-1, 4), 0, -self.random.uniform(-1, 4)) if self.chance(0.7) else (3, 0, -2)
        )
        box["baselines"] = {
            name: [round(era - each) for each in slopes] for name in vars(self.default.baselines)
        }
        return box

    def draw_assets(self) -> Values:
        assets = [asset.model_dump() for asset in self.default.assets.values()]
        if self.chance(0.5):
            kinds = [self.one_of(c.DIRTY_KINDS) for _ in range(self.between(2, 8))]
            kinds += [self.one_of(_LASTING_KINDS) for _ in range(self.between(3, 11))]
            assets = [self.new_asset(kind) for kind in kinds + ["civic"] * self.between(0, 3)]
        assets = [asset for asset in assets if not self.chance(0.06)] or assets
        price, dirty_price, dirty_yield, income, legacy, supply = (
            np.exp(self.random.uniform(*np.log(ends))) if self.chance(0.7) else 1
            for ends in ((0.35, 1.4), (0.7, 2), (0.25, 1.2), (0.7, 2.5), (0.7, 2), (0.5, 2))
        )
        for asset in assets:
            dirty, spread = asset["heat"] == "dirty", 0.3 * self.chance(0.6) + self.chance(0.04)
            asset["cost"] = max(1, self.about(asset["cost"] * (dirty_price if dirty else price), spread))
            asset["yield"] = self.about(asset["yield"] * (dirty_yield if dirty else income), spread)
            asset["legacy"] = round(asset["legacy"] * legacy) + self.one_of((-1, 1)) * self.chance(0.25)
            asset["supply"] = min(12 if dirty else 24, max(1, self.about(asset["supply"] * supply, spread)))
        for _ in range(2):
            if self.chance(0.3):
                twin = dict(self.one_of(assets))
                assets.append(twin | {"cost": twin["cost"] + self.between(0, 3), "supply": self.between(1, 4)})
        for asset in assets:
            asset |= {
                "cost": min(100, asset["cost"] * self.scale),
                "yield": min(30, asset["yield"] * self.scale),
            }
            asset["supply"] = (
                min(asset["supply"], 9) if len(assets) > 13 and asset["heat"] == "dirty" else asset["supply"]
            )
        return {f"asset_{number}": asset for number, asset in enumerate(assets)}

    def new_asset(self, kind: str) -> Values:
        if kind in c.DIRTY_KINDS:
            cost = self.between(2, 7)
            numbers = "dirty", cost, cost + self.between(1, 6), self.between(-3, 0), self.between(2, 8)
        elif kind == "civic":
            legacy = self.between(2, 7)
            numbers = (
                "neutral",
                self.about(3.8 * legacy, 0.15),
                int(self.chance(0.2)),
                legacy,
                self.between(4, 20),
            )
        else:
            legacy, income = self.between(0, 5), self.one_of((0, 1, 1, 2, 3))
            numbers = (
                "clean",
                self.about(6 + 2.7 * legacy + 2 * income, 0.12),
                income,
                legacy,
                self.between(1, 4),
            )
        return dict(
            zip(
                ("name", "kind", "heat", "cost", "yield", "legacy", "supply"),
                (kind, kind, *numbers),
                strict=True,
            )
        )

    def draw_unowned(self) -> list[str]:
        counts = (self.between(0, 6), self.between(0, 3)) if self.chance(0.4) else (4, 2)
        places = []
        for kinds, count in zip(
            (("fossil",) if not self.chance(0.3) else c.DIRTY_KINDS, ("nature",)), counts, strict=True
        ):
            tiles = [
                key
                for key, asset in self.assets.items()
                if asset["kind"] in kinds
                for _ in range(asset["supply"])
            ]
            tiles = list(self.random.permutation(tiles)) if self.chance(0.7) else tiles
            places += [f"{key} {self.one_of(c.DISTRICTS)}" for key in tiles[:count]]
        return places

    def draw_agendas(self) -> Values:
        printed = self.default.agendas.model_dump(include=set(c.AGENDAS))
        kept = self.one_of((0, 0.5, 0.85)) if self.random.random() < 0.4 + self.boldness / 2 else 1
        agendas = {key: card for key, card in printed.items() if self.random.random() < kept}
        for number in range(0 if kept == 1 else self.between(6, 9) - len(agendas)):
            agendas[f"agenda_{number}"] = {"title": "Agenda", "goals": [self.fill(self.one_of(_GOALS))]}
        for card in agendas.values():
            card |= {"legacy": self.one_of((0, 0, 1, 2, 4, 5, 6, 8, 12))} if self.chance(0.4) else {}
        return agendas

    def draw_decks(self) -> Values:
        decks, fresh = {}, self.one_of((0.15, 0.5, 0.9)) if self.chance(0.9) else 0
        offers = self.one_of((0, 0.15, 0.4))
        for deck in c.DECKS:
            cards = {key: card.model_dump() for key, card in getattr(self.default, deck).items()}
            for card in cards.values():
                if deck == "weather" and self.random.random() < fresh:
                    card |= {
                        "kinds": list({self.one_of(c.KINDS): 0 for _ in range(3)}),
                        "severe": self.chance(0.8),
                    }
                elif deck != "weather" and self.random.random() < fresh:
                    card["effects"] = self.draw_effects(deck, offers)
                elif "spawn" in str(card.get("effects")):  # Ours names an asset that this box lacks.
                    card["effects"] = [self.fill("spawn {dirty} delta")]
                if "draw" not in card.get("effects", ()) and card is not next(iter(cards.values())):
                    card["copies"] = self.between(0, 3) if self.chance(0.2) else card["copies"]
            decks[deck] = cards
        return decks

    def draw_effects(self, deck: str, offers: float) -> list[str]:
        effects = [self.one_of(_OFFERS if self.random.random() < offers else _EFFECTS)]
        effects += [self.one_of(_EFFECTS)] * (self.random.random() < 0.3)
        if deck == "initiatives" and self.random.random() < 0.4:
            effects.append(
                self.one_of(("dial +{many}", "on fail: dial +{few}", "voters: capital +{money}", "dial +12"))
            )
        return [self.fill(effect) for effect in effects]

    def fill(self, template: str) -> str:
        dirty = [key for key, asset in self.assets.items() if asset["heat"] == "dirty"]
        draws: dict[str, Callable[[], object]] = {
            "pair": lambda: self.between(1, 2),
            "few": lambda: self.between(2, 4),
            "many": lambda: self.between(4, 9),
            "factor": lambda: self.one_of((0, 2)),
            "nudge": lambda: self.one_of(("-2", "-1", "-1", "+1", "+1", "+2")),
            "swing": lambda: f"{self.one_of((-1, 1, 1)) * self.between(1, 7):+d}",
            "money": lambda: self.between(1, 4) * self.scale,
            "change": lambda: f"{self.one_of((-1, 1)) * self.between(1, 4) * self.scale:+d}",
            "price": lambda: self.between(2, 10) * self.scale,
            "wealth": lambda: self.between(8, 25) * self.scale,
            "ppm": lambda: self.between(510, 545),
            "group": lambda: self.one_of(_GROUPS),
            "kind": lambda: self.one_of(_GROUPS[:-1]),
            "asset": lambda: self.one_of(list(self.assets)),
            "dirty": lambda: self.one_of(dirty or list(self.assets)),
            "district": lambda: self.one_of(c.DISTRICTS),
            "time": lambda: self.one_of(("this round", "for 2 rounds", "for 3 rounds", "for good")),
            "target": lambda: self.one_of(
                ("richest", "poorest", "narrator", "most dirty", "most legacy", "most clean")
            ),
        }
        return re.sub(r"{(\w+)}", lambda name: str(draws[name[1]]()), template)
