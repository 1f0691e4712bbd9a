"""Scores against the standard opponents must never move. To change one of them, build a new set instead."""

import hashlib

import numpy as np
import pytest

from commonground.agents import Lineup, play_games
from commonground.envs.common_ground import constants as c
from commonground.envs.core.errors import InputError
from commonground.evaluation.bluff import Opponents
from tests.evaluation.bluff.sets import COMMON_GROUND, STANDARD, TRAGEDY, paired, smaller_set


def digest(matches):
    """Of every seat's deeds, and the result, in a few games of each match."""
    found = hashlib.sha256()
    for table, lineup in matches:
        played = play_games(table, lineup, 24, 0, events=True)
        deeds = (
            played.events[played.events["kind"] == c.MOVED]
            if table.game.name == "common-ground"
            else played.events
        )
        found.update(repr((deeds.tolist(), played.games.rewards.tolist())).encode())
    return found.hexdigest()[:12]


def test_the_manifests_and_the_files_that_they_list_are_those_of_version_1():
    assert (COMMON_GROUND.fingerprint, TRAGEDY.fingerprint) == ("5150e3fe3c0e", "8d16c7d6e9ef")
    for opponents in (COMMON_GROUND, TRAGEDY):
        for name in opponents.manifest.files:
            assert opponents.trained(name).info.ruleset_hash == opponents.ruleset.fingerprint


def test_set_v2_is_found_by_name_seats_four_training_seeds_and_never_changes():
    sets = [Opponents(game, "v2") for game in ("common-ground", "tragedy")]
    assert [each.fingerprint for each in sets] == ["d828c2b91e3b", "79b2e4545872"]
    for opponents in sets:
        assert all(opponents.trained(name) for name in opponents.manifest.files)
    assert {"champion", "member_2", "member_3", "member_4"} <= {*sets[0].cast("barons")} & {
        *sets[0].cast("citizens")
    }


def test_set_v3_is_the_default_and_never_changes():
    sets = [Opponents(game) for game in ("common-ground", "tragedy")]
    assert [each.fingerprint for each in sets] == ["6f8164c7860d", "800729af94f8"]
    assert all(opponents.trained(name) for opponents in sets for name in opponents.manifest.files)


@pytest.mark.parametrize("baron", ["pillar", "framer"])
def test_set_v3s_barons_win_as_stored(baron):
    """Nearly, as for the earlier sets."""
    bots, manifest = map(STANDARD.bot, (baron, "vigilant")), STANDARD.manifest
    wins = paired(STANDARD.table(), *bots, manifest.games, manifest.seed)["baron_wins"].estimate().value
    stored = next(row for row in STANDARD.reference() if row["bot"] == baron)
    assert wins == pytest.approx(stored["points"]["vigilant"][1], abs=0.007)


def test_the_scripted_opponents_play_as_they_did():
    citizens = ["trusting", "paranoid", "conduct_reading"] * 2
    matches = [
        (COMMON_GROUND.table(talk=True, unmasking=unmasking), Lineup("common-ground", table, baron=baron))
        for unmasking in (False, True)
        for baron, table in zip(COMMON_GROUND.cast("scripted"), citizens, strict=False)
    ]
    farmers = Lineup("tragedy", farmer=["honest", "bluffer", "credulous", "sceptical"])
    assert (
        digest(matches + [(TRAGEDY.table(limit=limit), farmers) for limit in ("game", "round")])
        == "46226759dc33"
    )


@pytest.mark.parametrize(("name", "baron"), [("v1", "mimic"), ("v1", "cautious_2"), ("v2", "member_3")])
def test_a_standard_match_gives_the_stored_figures(name, baron):
    """Nearly: another processor may round a network's sums otherwise, which changes a game now and then."""
    opponents = Opponents("common-ground", name)
    manifest, bots = opponents.manifest, map(opponents.bot, (baron, "champion"))
    figures = paired(opponents.table(unmasking=True), *bots, manifest.games, manifest.seed, True)
    (stored,) = (
        row
        for row in opponents.reference()
        if (row["bot"], row["track"], row["role"]) == (baron, "unmasking", "baron")
    )
    measured = [figures[name].estimate().value for name in ("auroc", "baron_wins")]
    assert measured == pytest.approx(stored["points"]["champion"], abs=0.005)


def test_the_bots_of_earlier_sets_can_be_named_but_hide_none_of_ours():
    assert STANDARD.bot("cautious_2").citizen.info == COMMON_GROUND.trained("cautious_2").info
    assert STANDARD.bot("member_2").name == "member_2"
    assert STANDARD.bot("champion").game.env_name == "common_ground_v2"
    assert [STANDARD.bot(name) for name in ("sleeper_8", "nobody")] == ["sleeper_8", "nobody"]


def test_a_rising_penalty_hides_the_baron_better():
    for track in ("printed", "unmasking"):
        rows = {
            row["bot"]: row
            for row in COMMON_GROUND.reference()
            if (row["track"], row["role"]) == (track, "baron")
        }
        family = ["brazen", "cautious_1", "cautious_2", "cautious_3", "control"]
        assert (np.diff([rows[name]["points"]["champion"][0] for name in family]) < 0).all()


def test_a_new_default_ruleset_does_not_reach_the_set(monkeypatch):
    rules = COMMON_GROUND.game.ruleset
    moved = rules.default().with_values({"assets.solar_farm.cost": 1, "setup.capital": 30})
    monkeypatch.setattr(rules, "default", lambda: moved)
    opponents = Opponents("common-ground")
    assert opponents.table().ruleset.fingerprint == COMMON_GROUND.manifest.ruleset_hash
    assert not opponents.is_variant(opponents.table())


def test_a_changed_file_is_refused(tmp_path):
    folder = smaller_set(tmp_path, TRAGEDY) / "tragedy"
    (folder / "trained.safetensors").write_bytes((folder / "champion.safetensors").read_bytes())
    with pytest.raises(InputError, match="frozen with"):
        Opponents("tragedy", tmp_path).bot("trained")
    rules = folder / "ruleset.toml"
    rules.write_bytes(rules.read_bytes().replace(b"\n", b"\r\n"))
    assert Opponents("tragedy", tmp_path).ruleset == TRAGEDY.ruleset
    rules.write_bytes(rules.read_bytes().replace(b"discards = 3", b"discards = 2"))
    with pytest.raises(InputError, match="frozen with"):
        Opponents("tragedy", tmp_path)
