import pytest

from commonground.evaluation.what_if import restrict
from tests.agents.untrained import untrained
from tests.cli.running import run
from tests.envs.common_ground.scene import PINNED


def test_a_seat_without_its_private_pasture_pays_for_it(tmp_path):
    words = ("--bots", "random", "--games", 600, "--seed", 1, "--out", tmp_path)
    ran = run("restrict", "tragedy", "--forbid", "Private", "--forbid", "common", *words)
    assert "Doing without Private hurts a farmer." in ran.out
    assert "Where nothing else was legal" in ran.out
    assert "Doing without Private hurts" in (tmp_path / "report.html").read_text()


def test_only_the_one_seat_is_restricted_and_only_as_asked():
    forbid = ["Solar Farm", "dirty, vote"]
    result = restrict("common-ground", [*forbid, "pledge"], ruleset=PINNED, bots="random", games=90, seed=1)
    solar, both, pledge = result["restrictions"]
    assert solar["actions"] == ["build solar_farm", "buy solar_farm"]
    assert {"buy motorway", "vote"} < set(both["actions"])
    for row in (solar, both):
        assert row["frozen"]["uses"]["a"]["value"] > 0 == row["frozen"]["uses"]["b"]["value"]
    # Without talk there is no pledge to forbid, so the games are the same ones.
    assert {figure["difference"]["value"] for figure in pledge["frozen"].values()} == {0}


def test_the_baron_adapts_and_is_measured_only_where_dealt():
    small = {"games": 60, "decisions": 300, "repeats": 2, "seed": 1, "workers": 1}
    (row,) = restrict("common-ground", "build", role="Baron", bots=untrained(), **small)["restrictions"]
    assert 30 < row["adapted"]["wins"]["b"]["games"] < 60
    assert row["adapted"]["uses"]["a"]["value"] > 0 == row["adapted"]["uses"]["b"]["value"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--forbid", "solar_frm"), "Did you mean 'solar_farm'"),
        (("--forbid", ""), "no asset or action ''"),
        (("--forbid", "vote", "--role", "farmer"), "no 'farmer'"),
        (("--forbid", "vote", "--role", "baron", "--players", 3), "no 'baron'"),
        (("--forbid", "vote", "--bots", "cooperator"), "would not keep to a restriction"),
    ],
)
def test_bad_input_is_refused(words, message):
    ran = run("restrict", "common-ground", "--bots", "random", *words)
    assert ran.code == 2
    assert message in ran.err
