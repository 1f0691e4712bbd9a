"""Common Ground's observation as a graph. Tests hold it equal to the view reader and `observe` together."""

from typing import Any

import numpy as np

from commonground.agents.export.inputs import Encoding, Inputs, clockwise_from, places_after
from commonground.agents.export.tensors import Operand, Tensor
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.options import BARON_RECOMMENDED_FROM, CommonGroundOptions
from commonground.envs.common_ground.view.guesses import CONDUCT_TENTHS, guess_drawn
from commonground.envs.common_ground.view.observation import LAYOUT
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array

_MOST_STACKS = c.ASSET_SLOTS * c.DISTRICT_COUNT
_FAR_BEHIND = -100_000


def encode(inputs: Inputs, table: Table) -> Encoding:
    if table.game.layout is not LAYOUT:
        why = table.ruleset.beyond_v0 and f", and this ruleset has {table.ruleset.beyond_v0}"
        raise InputError(f"Only common_ground_v0 can be exported{why}. `commonground serve` answers any view.")
    encoder = _Encoder(inputs, table)
    encoder.see_the_options()
    encoder.see_the_tiles()
    encoder.see_the_dial()
    encoder.see_the_seats()
    encoder.see_the_seizure()
    encoder.see_the_cards()
    encoder.see_own_hand()
    return Encoding(encoder.sight, encoder.seen, encoder.clockwise, encoder.role, encoder.suspects())


class _Encoder:
    """Each step fills in slices, and leaves as attributes what later steps need."""

    def __init__(self, inputs: Inputs, table: Table) -> None:
        self.table, self.rules, self.graph = table, table.rules[0], inputs.graph
        self.field, self.choice = inputs.field, inputs.choice
        self.sight: dict[str, Any] = {}
        self.seen: dict[str, Tensor] = {}
        self.seat, self.players, self.round = map(inputs.field, ("seat", "seats", "round"))
        self.phase = inputs.choice("phase", names=c.PHASES)
        self.role = inputs.choice("role", names=c.ROLES)
        self.ppm = inputs.field("ppm")
        self.seated = self.players > np.arange(MAX_SEATS)
        self.me = self.seat.one_hot(MAX_SEATS)
        self.others = self.seated - self.me
        self.clockwise = clockwise_from(self.seat, self.players)

    def see_the_options(self) -> None:
        defaults, levels = CommonGroundOptions(), self.table.ruleset.difficulty.model_dump()
        standard = list(levels).index(defaults.difficulty)
        self.sight |= {
            "phase": self.phase[: c.WORLD],
            "rounds_left": (int(self.rules.setup_rounds) - self.round).at_most(9).one_hot(10),
            "players": (self.players - 2).one_hot(MAX_SEATS - 1),
            "baron_option": self.field("options.baron", default=self.players >= BARON_RECOMMENDED_FROM),
            **{name: self.field(f"options.{name}", default=0) for name in ("talk", "open_roles", "unmasking")},
            "ambition": (self.field("options.ambition", default=defaults.ambition) * 100 + 0.5) // 1,
            "difficulty": self.choice("options.difficulty", names=list(levels), default=standard)
            @ list(levels.values()),
            "spare": np.zeros(4),
            "actions_left": self.field("actions_left", default=0),
        }

    def see_the_tiles(self) -> None:
        rules, assets, keys = self.rules, self.rules.assets[: c.ASSET_SLOTS], self.table.ruleset.asset_keys
        tiles, defended = self._stacks("seats.*.assets.*")
        unowned = self._stacks("unowned.*")[0].sum()
        self.exposed, self.by_asset = tiles - defended, tiles.sum()

        held = self.choice("community.*.asset", c.V0_DIRTY_TILES, names=keys)
        self.seized_in = self.field("community.*.round", c.V0_DIRTY_TILES, default=0)
        self.seizers = (
            self.field("community.*.seizers.*", c.V0_DIRTY_TILES, MAX_SEATS).one_hot(MAX_SEATS).sum(1)
        )
        rounds_done = self.round - 1 + self.phase[c.OVER] * (self.ppm < rules.dial_collapse)
        mature = rounds_done - self.seized_in >= rules.collective_full_rounds
        awarded = mature.pick(held @ abs(assets["legacy"]), rules.collective_early_legacy) @ self.seizers
        self.legacy = self.field("seats.*.legacy", default=self.by_asset @ assets["legacy"] + awarded)

        seen = self.seen
        seen["dirty"], seen["clean"] = (self.by_asset @ (assets["heat"] == heat) for heat in (c.DIRTY, c.CLEAN))
        seen["nature"] = self.by_asset @ (assets["kind"] == c.NATURE)
        seen["shares"] = self.seizers.sum(0)
        seen["income"] = self.by_asset @ assets["income"] + seen["shares"] * rules.income_community
        seen["by_district"] = tiles.sum(1)
        unowned_dirty = unowned @ (assets["heat"] == c.DIRTY)
        self.sight |= {
            "owned": self.me @ self.by_asset,
            "defended": self.me @ defended.sum(1),
            "unowned_dirty": unowned_dirty,
            "net_heat": (seen["dirty"] - seen["clean"]).sum() + unowned_dirty,
            "supply": (self.by_asset.sum(0) + unowned + held.sum(0)) * -1 + assets["supply"],
        }

    def _stacks(self, path: str) -> tuple[Tensor, Tensor]:
        """Tiles, and defended tiles, by [owner,] asset and district."""
        asset = self.choice(f"{path}.asset", _MOST_STACKS, names=self.table.ruleset.asset_keys)
        district = self.choice(f"{path}.district", _MOST_STACKS, names=c.DISTRICTS)
        places = asset[..., None] * district[..., None, :]
        count = self.field(f"{path}.count", _MOST_STACKS, default=1)
        defended = self.field(f"{path}.defended", _MOST_STACKS, default=0)
        return (places * count[..., None, None]).sum(-3), (places * defended[..., None, None]).sum(-3)

    def see_the_dial(self) -> None:
        rules, sight, rounds = self.rules, self.sight, int(self.rules.setup_rounds)
        row = sight["baron_option"] * (sight["unmasking"] + 1)
        extra_seats = (self.players - rules.dial_free_seats).at_least(0) * rules.dial_per_extra_seat
        baselines = row.one_hot(3) @ rules.baselines + extra_seats + sight["difficulty"] + rules.dial_ice_loss
        movements = baselines + sight["net_heat"].within(-rules.dial_asset_cap, rules.dial_asset_cap)

        def passed(ppm: Tensor) -> Tensor:
            return (ppm >= [*rules.tipping_marks[: rules.tipping_count], np.inf]).sum()

        tipped = self.field("tipped", default=passed(self.ppm))
        next_movement = (self.round + 1).one_hot(c.MAX_ROUNDS + 1) @ movements
        sight["drift"] = (self.round < rounds) * (next_movement + tipped * rules.dial_per_tipping_token)
        sight["baseline"] = self.round.one_hot(c.MAX_ROUNDS + 1) @ baselines
        sight["tipped"], sight["ppm"] = tipped, self.ppm - rules.dial_danger
        ppm = self.ppm
        for number in range(2, rounds + 1):
            ppm = ppm + (self.round < number) * (movements[number] + tipped * rules.dial_per_tipping_token)
            tipped = tipped.at_least(passed(ppm))
        sight["projected"] = ppm - rules.dial_danger
        sight["projected_near"] = sight["projected"].within(-20, 20)

    def see_the_seats(self) -> None:
        field, seen, own_legacy = self.field, self.seen, self.me @ self.legacy
        role, suspect = self.choice("seats.*.role", names=c.ROLES), field("seats.*.suspect")
        to_act = field("to_act", default=self.seat)
        only_if_revealed = ~self.sight["open_roles"] * ~self.phase[c.OVER]
        accuses_me = field("seats.*.accusation.target").equals(self.seat)
        missed, rounds = seen["shares"].max() - seen["shares"], self.seated * self.round
        hints = self.graph.columns([seen["dirty"], seen["clean"], seen["shares"], missed, rounds])
        guesses = (hints @ CONDUCT_TENTHS + 5) // 10
        tallies = [
            field(f"seats.*.conduct.{name}", default=guesses[:, at]) for at, name in enumerate(c.CONDUCT)
        ]
        seen |= {
            "seated": self.seated,
            "capital": field("seats.*.capital", default=0),
            "votes": field("seats.*.votes", default=0),
            "legacy": self.legacy - self.others * own_legacy,
            "known_citizen": role[:, c.CITIZEN],
            "known_baron": role[:, c.BARON],
            "revealed": field("seats.*.revealed", default=role.sum() * only_if_revealed),
            "order": places_after(field("narrator"), self.players),
            "on_turn": field("turn", default=self.phase[c.ACTION].pick(to_act, -1)).one_hot(MAX_SEATS),
            "pledge": field("seats.*.pledge", default=-1) + 1,
            "vote": field("seats.*.vote", default=-1) + 1,
            "named": suspect.one_hot(MAX_SEATS).sum(0),
            "against_me": suspect.equals(self.seat)
            + accuses_me * field("seats.*.accusation.tokens", default=0),
            "confronted": to_act.one_hot(MAX_SEATS) * self.phase[c.CONFRONT],
            "conduct": self.graph.columns(tallies),
        }
        self.sight["legacy_lead"] = own_legacy - self.others.pick(self.legacy, _FAR_BEHIND).max()

    def see_the_seizure(self) -> None:
        rules = self.rules
        target = self.choice("seizure.asset", names=self.table.ruleset.asset_keys[: c.DIRTY_SLOTS])
        attacking, defending = (
            self.field(f"seizure.{side}.*", MAX_SEATS).one_hot(MAX_SEATS).sum(0)
            for side in ("attackers", "defenders")
        )
        needed = defending.sum() - (attacking.sum() - 1) + rules.collective_needed
        self.sight["target_asset"] = target
        self.sight["roll_needed"] = (
            needed.within(rules.collective_easiest, rules.collective_hardest) * target.sum()
        )
        self.seen["targeted"] = self.field("seizure.owner").one_hot(MAX_SEATS)
        self.seen["side"] = attacking - defending

    def see_the_cards(self) -> None:
        rules, cards = self.rules, self.rules.cards[: self.rules.card_count]
        keys = [key for _, key, _ in self.table.ruleset.cards]
        decks = cards["deck"][:, None] == np.arange(c.WILDCARD)
        guesses = [[guess_drawn(self.table, n).count(key) for key in keys] for n in range(c.MAX_ROUNDS + 1)]
        drawn = (self.field("drawn") >= 0).pick(
            self.choice("drawn.*", int(cards["copies"].sum()), names=keys).sum(0),
            self.round.one_hot(c.MAX_ROUNDS + 1) @ guesses,
        )
        card = self.choice("card", names=keys)
        voting = self.phase[c.PLEDGE] + self.phase[c.VOTE]
        initiative, weather = card * voting, card * self.phase[c.STRIKE]
        effects = cards["effects"]
        live = np.arange(c.MAX_EFFECTS) < cards["effect_count"][:, None]

        def total(operation: int, each: Any = effects["amount"]) -> Array:
            return np.asarray(((effects["operation"] == operation) * live * each).sum(axis=-1))

        per_asset = total(
            c.PER_ASSET, np.moveaxis(_bits(effects["subject"]["assets"]), -1, 0) * effects["amount"]
        ).T
        committed = (self.seen["vote"] - 1).at_least(0).sum()
        hit = (self.exposed * (weather @ _bits(cards["assets"]))[:, None]).sum(1)
        self.sight |= {
            "deck": (drawn * -1 + cards["copies"]) @ decks,
            "votes_short": (self.players + rules.vote_margin - committed) * voting,
            "initiative_dial": initiative @ (total(c.DIAL) + rules.vote_dial),
            "initiative_capital": initiative @ total(c.CAPITAL) + initiative @ per_asset @ self.sight["owned"],
            "initiative_votes": initiative @ total(c.VOTES),
            "initiative_heat": initiative @ (total(c.SPAWN, 1) + total(c.PRIVATISE, 1) - total(c.CLOSE, 1)),
            "severe": weather @ cards["severe"],
            "exposure": (self.others - self.me) @ hit,
        }

    def see_own_hand(self) -> None:
        agenda = self.choice("agenda", names=c.AGENDAS)
        gap = agenda @ self.graph.joined(self._agenda_gaps()).at_least(0)
        sealed = self.field("sealed.target").one_hot(MAX_SEATS) * self.field("sealed.tokens", default=0)
        self.sight |= {
            "is_baron": self.role[c.BARON],
            "agenda": agenda,
            "agenda_gap": gap,
            "agenda_met": gap.equals(0) * agenda.sum(),
            "sealed": (self.clockwise @ sealed)[1:],
        }

    def _agenda_gaps(self) -> list[Operand]:
        values, me, others = self.table.ruleset.agendas, self.me, self.others

        def progress(name: str, default: Operand = 0) -> Tensor:
            return me @ self.field(f"seats.*.progress.{name}", default=default)

        nature, by_district = self.seen["nature"], self.seen["by_district"]
        seizures = progress("seizures", self.seen["shares"])
        earliest = self.seizers.pick(self.seized_in[:, None], self.round).min(0)
        first = progress("first_seizure_round", earliest * (seizures > 0))
        late = ~((first > 0) * ~(first > values.commons_first_by))
        gaps = {
            "sanctuary": ((nature * others).max() + 1).at_least(values.sanctuary_assets) - me @ nature,
            "heartland": values.heartland_lead
            - (me @ by_district - (by_district * others[:, None]).max(0)).max(),
            "smokestack": values.smokestack_rounds - progress("dirty_income_rounds"),
            "unbroken": progress("lost_to_weather"),
            "bulwark": values.bulwark_assets - self.sight["defended"].max(),
            "commons": (values.commons_seizures - seizures).at_least(late),
        }
        return [gaps[name] for name in c.AGENDAS]

    def suspects(self) -> Tensor:
        known = self.seen["known_baron"].at_least(self.me * self.role[c.BARON])
        possible = self.others * ~self.seen["known_citizen"] * self.sight["baron_option"]
        return known.max().pick(self.graph.joined([known, 0]), self.graph.joined([possible, 1]))


def _bits(assets: Array) -> Array:
    """A new last axis, with the bit of each asset."""
    return assets[..., None] >> np.arange(c.ASSET_SLOTS) & 1
