"""What must be true of any array of game states, recounted from the pieces themselves."""

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import NOBODY


def common_ground(table, states):
    public, players, assets = states["public"], table.players, table.rules[0].assets
    seats, community = public["seats"], public["community"]
    tiles, defended = seats["tiles"].astype(int), seats["defended"].astype(int)
    by_asset = tiles.sum(axis=3)
    held = np.arange(c.MAX_DIRTY_TILES) < public["community_count"][:, None]
    in_community = (held[..., None] & (community["asset"][..., None] == np.arange(c.MAX_ASSETS))).sum(axis=1)

    counted = public["supply"] + by_asset.sum(axis=1) + in_community
    assert not in_community[:, assets["heat"] != c.DIRTY].any()
    assert (counted == assets["supply"]).all(), "tiles are conserved"
    for name in (
        "capital",
        "votes",
        "conduct",
        "defended",
        *["awards"] * (not table.ruleset.has_effect("legacy")),
    ):
        assert (seats[name] >= 0).all(), f"{name} is never negative"
    for name in ("supply", "undrawn", "deck_left", "actions_left"):
        assert (public[name] >= 0).all(), f"{name} is never negative"
    assert (defended <= tiles).all()
    assert not defended[:, c.BANK].any()
    assert not tiles[:, players : c.BANK].any()

    seizer = held[:, None] & (community["seizers"][:, None] >> np.arange(c.BANK + 1)[:, None] & 1 == 1)
    values = table.ruleset.collective
    mature = public["rounds_done"][:, None] - community["seized_in"] >= values.full_rounds
    award = np.where(mature, abs(assets["legacy"][community["asset"]]), values.early_legacy)
    recount = {
        "by_asset": by_asset,
        "by_district": tiles.sum(axis=2),
        "defended_by_district": defended.sum(axis=2),
        "asset_income": by_asset @ assets["income"],
        "asset_legacy": by_asset @ assets["legacy"],
        "dirty": by_asset @ (assets["heat"] == c.DIRTY),
        "clean": by_asset @ (assets["heat"] == c.CLEAN),
        "nature": by_asset @ (assets["kind"] == c.NATURE),
        "shares": seizer.sum(axis=2),
        "community_legacy": (seizer * award[:, None]).sum(axis=2),
    }
    for name, total in recount.items():
        assert np.array_equal(seats[name], total), f"{name} equals a recount"
    assert (
        public["net_heat"] == recount["dirty"].sum(axis=1) - recount["clean"][:, :players].sum(axis=1)
    ).all()
    decks = table.rules[0].cards["deck"][:, None] == np.arange(len(c.DECKS))
    assert np.array_equal(public["deck_left"], public["undrawn"].astype(int) @ decks)

    dial, over = table.ruleset.dial, public["to_act"] == NOBODY
    assert (over == (public["phase"] == c.OVER)).all()
    assert (
        over == ((public["ppm"] >= dial.collapse) | (public["rounds_done"] == table.ruleset.setup.rounds))
    ).all()
    assert (public["tipped"] >= np.searchsorted(dial.tipping_marks, public["ppm"], "right")).all()

    private = states["private"][:, :players]
    assert ((private["role"] == c.BARON).sum(axis=1) <= table.options.baron).all()
    assert ((private["agenda"] == NOBODY) == (private["role"] == c.BARON)).all()
    if len(table.ruleset.agenda_keys) >= players:
        assert np.diff(np.sort(private["agenda"])).all(), "no two seats share an Agenda"
    assert (private["agenda"] < len(table.ruleset.agenda_keys)).all()
    in_force = np.arange(c.MAX_MODIFIERS) < public["modifier_count"][:, None]
    assert (public["modifiers"]["last_round"] >= public["round_number"][:, None])[in_force].all()
    assert (private["sealed_tokens"] <= seats["votes"][:, :players]).all()
    shown = seats["revealed"][:, :players] | over[:, None] | table.options.open_roles
    assert np.array_equal(seats["known_role"][:, :players], np.where(shown, private["role"], NOBODY))


def tragedy(table, states):
    public, players, setup = states["public"], table.players, table.setup[0]
    decks = max(2, players)  # Solo, the dummy has one too.
    seats, cards = public["seats"][:, :decks], states["private"]["card"][:, :decks]
    piles, numbers = seats["piles"].astype(int), np.arange(len(setup.deck))

    assert (piles.sum(axis=2) + seats["unseen"] == setup.deck).all(), "cards are conserved"
    assert min(piles.min(), seats["unseen"].min(), seats["conduct"].min()) >= 0
    assert np.array_equal(seats["cards"], piles.sum(axis=3))
    assert np.array_equal(seats["cows"], piles @ numbers)
    assert np.array_equal(seats["unseen_cows"], seats["unseen"] @ numbers)
    rounds_done = public["round_number"] - (public["to_act"] != NOBODY)
    assert (piles.sum(axis=(2, 3)) == rounds_done[:, None]).all()
    assert ((public["to_act"] == NOBODY) == (rounds_done == setup.rounds)).all()
    assert (seats["unseen"][(*np.nonzero(cards != NOBODY), cards[cards != NOBODY])] > 0).all()

    private_cows, common_cows, _ = np.moveaxis(seats["cows"], 2, 0)
    assert (private_cows + np.where(seats["placed"] == 0, cards, 0) <= setup.private_limit).all()
    assert (public["common_cows"] == (0 if setup.round_limit else common_cows.sum(axis=1))).all()
    assert (public["common_cows"] <= setup.common_limit).all()
    assert (seats["score"] >= private_cows + common_cows)[:, :players].all()


INVARIANTS = {"common-ground": common_ground, "tragedy": tragedy}
