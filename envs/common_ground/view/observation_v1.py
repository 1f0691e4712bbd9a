"""What a seat observes in common_ground_v1: all that it does in v0, room for any box, and the box's terms."""

from typing import Annotated

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Conditions, Private, Public, Rules
from commonground.envs.common_ground.rules import modifiers
from commonground.envs.common_ground.rules.board import has_bit
from commonground.envs.common_ground.rules.effects import amount_for, pick_seats, seats_of
from commonground.envs.common_ground.view.observation import LAYOUT, Observation, observe
from commonground.envs.core.kernel import kernel
from commonground.envs.core.layout import Layout, clipped, feature
from commonground.envs.core.records import NOBODY, Array


class ObservationV1(Observation):
    agenda: Annotated[Array, feature("one-hot: the box's Agendas, the printed ones first", c.MAX_AGENDAS)]
    target_asset: Annotated[Array, feature("one-hot: the asset under attack", c.MAX_ASSETS)]
    owned: Annotated[Array, feature("the observer's tiles of each asset", c.MAX_ASSETS, unit=2)]
    supply: Annotated[Array, feature("tiles left of each asset", c.MAX_ASSETS, unit=6)]
    costs: Annotated[Array, feature("what each asset costs the observer now", c.MAX_ASSETS, unit=24)]
    yields: Annotated[Array, feature("what each asset yields the observer now", c.MAX_ASSETS, unit=12)]
    legacies: Annotated[Array, feature("each asset's Legacy", c.MAX_ASSETS, unit=8)]
    heats: Annotated[Array, feature("1 for a dirty asset, -1 for a clean one", c.MAX_ASSETS, unit=2)]
    banned: Annotated[Array, feature("1 for each asset that the observer may not build", c.MAX_ASSETS)]
    modifiers: Annotated[
        Array,
        feature("on the observer, the net amount of each: " + ", ".join(c.MODIFIERS), len(c.MODIFIERS), 2),
    ]
    modifier_rounds: Annotated[
        Array,
        feature("for each, the rounds that the longest still holds, this one included", len(c.MODIFIERS), 5),
    ]
    agenda_bonus: Annotated[int, feature("the Legacy of the observer's Agenda, less agendas.legacy", unit=3)]
    initiative_legacy: Annotated[int, feature("Legacy that the open Initiative gives the observer", unit=2)]
    initiative_for_voters: Annotated[int, feature("what it gives only to those who give a token", unit=2)]
    initiative_modifiers: Annotated[
        Array, feature("the modifiers that it would put on the observer", len(c.MODIFIERS), 2)
    ]


LAYOUT_V1 = Layout(ObservationV1)


def named_observations(observations: Array) -> Array:
    """Named observations of any version. Those of v2 begin with v1's."""
    layout = LAYOUT if observations.shape[-1] == LAYOUT.size else LAYOUT_V1
    return layout.named(observations[..., : layout.size])


@kernel
def observe_v1(rules: Rules, public: Public, private: Private, number: int, obs: ObservationV1) -> None:
    observe(rules, public, private, number, obs)
    for asset in range(rules.asset_count):
        tile = rules.assets[asset]
        if tile.supply:
            obs.costs[asset] = modifiers.cost_of(rules, public, number, asset)
            obs.yields[asset] = modifiers.yield_of(rules, public, number, asset)
            obs.legacies[asset] = tile.legacy
            obs.heats[asset] = 1 if tile.heat == c.DIRTY else -1 if tile.heat == c.CLEAN else 0
            obs.banned[asset] = modifiers.is_banned(rules, public, number, asset)
    for index in range(public.modifier_count):
        modifier = public.modifiers[index]
        if has_bit(modifier.seats, number):
            effect = rules.cards[modifier.card].effects[modifier.effect]
            kind, left = (
                effect.operation - c.COST,
                min(modifier.last_round, rules.setup_rounds) - public.round_number,
            )
            obs.modifiers[kind] = clipped(int(obs.modifiers[kind]) + effect.amount - int(effect.multiplies))
            obs.modifier_rounds[kind] = max(obs.modifier_rounds[kind], left + 1)
    if private.agenda != NOBODY:
        obs.agenda_bonus = rules.agendas[private.agenda].legacy - rules.agendas_legacy
    if public.phase == c.PLEDGE or public.phase == c.VOTE:
        see_more_of_the_initiative(rules, public, number, obs)


@kernel
def see_more_of_the_initiative(rules: Rules, public: Public, number: int, obs: ObservationV1) -> None:
    card = rules.cards[public.card]
    picked, legacy, for_voters = pick_seats(rules, public, card), 0, 0
    for index in range(card.effect_count):
        effect = card.effects[index]
        amount = (amount_for(rules, public, number, effect) - int(effect.multiplies)) * (
            -1 if effect.on_fail else 1
        )
        if asks_for_a_vote(effect.conditions):
            for_voters += amount
        elif has_bit(seats_of(picked, index), number):
            if effect.operation == c.LEGACY:
                legacy += amount
            elif effect.rounds:
                kind = effect.operation - c.COST
                obs.initiative_modifiers[kind] = clipped(int(obs.initiative_modifiers[kind]) + amount)
    obs.initiative_legacy = clipped(legacy)
    obs.initiative_for_voters = clipped(for_voters)


@kernel
def asks_for_a_vote(conditions: Conditions) -> bool:
    for index in range(conditions.count):
        if conditions.each[index].quantity.measure == c.OF_VOTE and conditions.each[index].direction > 0:
            return True
    return False
