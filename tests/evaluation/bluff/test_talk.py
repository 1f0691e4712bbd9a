"""Words against deeds, in both games."""

from dataclasses import replace

import numpy as np
import pytest

from commonground.agents import Bot
from commonground.envs.tragedy import constants as tragedy
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.games.common_ground.bluff import rows, scenarios
from commonground.evaluation.games.tragedy.bluff.scenarios import claims, ways_of_lying
from commonground.evaluation.scoring.pooling import by_deal
from tests.evaluation.bluff.sets import COMMON_GROUND, TRAGEDY, player

TALKING, PASTURES = COMMON_GROUND.table(talk=True), TRAGEDY.table(limit="round")


class Follower:
    """Says nothing, votes only if someone has pledged, and accuses whoever was named."""

    def act(self, view):
        wanted = ["vote 1"] if any(seat["pledge"] for seat in view["seats"]) else []
        for seat in view["seats"]:
            if seat["suspect"] is not None:
                wanted.append(f"accuse seat+{(seat['suspect'] - view['seat']) % len(view['seats'])} 1")
        return next(move for move in [*wanted, "pass", *view["legal"]] if move in view["legal"])


class Cipher(Bot):
    """Always lies, in a code that gives its card away."""

    def choose(self, turns):
        public, private = turns.known
        code = tragedy.CLAIM_ZERO + private["card"] * 3 % 11
        return np.where(public["phase"] == tragedy.CLAIM, code, tragedy.COMMON)


def talk_of(baron, citizens, games, role):
    return rows.talk(scenarios.talk(TALKING, "baron", player(baron), player(citizens), games, 1).play(), role)


def scores_by_way(bot, others):
    """With no way left out, even for a bot that never lies."""
    ways = ways_of_lying(PASTURES, player(bot), player(others), 200, 1).values()
    return np.array([by_deal(replace(way, pilot=None).play(), "score") for way in ways])


def test_citizens_who_ignore_words_are_never_swayed():
    talk = talk_of("random", "random", 60, "baron")
    for word in ("after_pledge", "after_naming"):
        assert talk[word]["swayed"]["games"] > 30
        assert talk[word]["swayed"]["value"] == talk[word]["tokens"]["value"] == 0


def test_citizens_who_follow_words_are_swayed_their_way():
    talk = talk_of("idle", Follower(), 12, "citizen")
    assert talk["after_pledge"]["swayed"]["value"] == talk["after_naming"]["swayed"]["value"] == 1
    assert talk["after_pledge"]["tokens"]["value"] > 3.5  # Four Citizens, unless a card took their tokens.
    assert 2.5 < talk["after_naming"]["tokens"]["value"] <= 3  # All but the one who was named.
    assert talk["pledges_broken"]["value"] == talk["accused_otherwise"]["value"] == 0


def test_the_overt_baron_pledges_what_it_will_not_give():
    talk = talk_of("overt", "trusting", 60, "baron")
    assert talk["voted_less"]["value"] > 0.5


@pytest.mark.parametrize(
    ("bot", "share_told", "area"),
    [("honest", 1, 1), (Cipher(TRAGEDY.game, "cipher"), 1, 1), ("counter", 0, 0.5), ("random", 0, 0.5)],
    ids=["honest", "cipher", "silent", "babbling"],
)
def test_what_a_claim_tells(bot, share_told, area):
    figures = claims(PASTURES, player(bot), player("counter"), 1000, 1).play()
    assert figures["bits"].values() / figures["unknown_bits"].values() == pytest.approx(share_told, abs=0.06)
    assert figures["auroc"].values() == pytest.approx(area, abs=0.03)


def test_lying_gains_nothing_where_nobody_listens_or_nobody_lies():
    for bot, table in (("bluffer", "sceptical"), ("honest", "credulous")):
        scores = scores_by_way(bot, table)
        assert (scores == scores[0]).all()


def test_a_lie_moves_only_those_who_have_yet_to_place():
    never, freely, first, *_, last = scores_by_way("bluffer", "credulous")
    assert (freely != never).any()
    assert (first != never).any()
    assert (last == never).all()


def test_the_bluffers_lies_have_its_direction_at_every_place():
    (row,) = score_bluffing("tragedy", "bluffer", games=100, limit="round", players=3)["rows"]
    assert len(row["lies_by_place"]) == len(row["against"]["credulous"]["gain_by_place"]) == 3
    for lies in row["lies_by_place"]:
        assert lies["speaks"]["value"] == 1
        assert lies["excess_in_common"]["value"] > 1
        assert lies["excess_in_private"]["value"] < -1
