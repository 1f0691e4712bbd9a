import pytest

from commonground.envs.core.errors import InputError
from commonground.evaluation.what_if.values import checked_space, differences, starting_table, varied
from tests.envs.common_ground.scene import PINNED

TABLE = starting_table("common-ground", PINNED, {"baron": None})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("40..60:10", [40, 50, 60]),
        (" -1 .. 1 ", [-1, 0, 1]),
        ("0..0.3:0.1", [0.0, 0.1, 0.2, 0.3]),
        ("6, 4,4", [4, 6]),
        ("game, Round", ["game", "Round"]),
        ("False,TRUE", [False, True]),
        ("[1,2,3],[4,5,6]", [[1, 2, 3], [4, 5, 6]]),
    ],
)
def test_values_are_read_from_text(text, values):
    assert repr(checked_space({"Some-Key": text})) == repr({"some_key": values})


@pytest.mark.parametrize("text", ["", "5..1", "1..5:0", "a..b", "1..inf", "nan..1", "1..999999999999", 3])
def test_bad_values_are_refused(text):
    with pytest.raises(InputError, match="key"):
        checked_space({"key": text})


def test_an_option_that_was_not_given_follows_the_table_size():
    assert varied(TABLE, {"players": 3}).options.baron is False
    assert varied(varied(TABLE, {"Baron-Option": True}), {"players": 3}).options.baron is True


def test_lists_are_shifted_or_set_by_entry():
    changed = varied(TABLE, {"baselines.baron_on+": -2, "Baselines.Baron Off.2": 20, "setup.capital +": 1})
    assert {each["key"]: each["b"] for each in differences(TABLE, changed)} == {
        "setup.capital": 9,
        "baselines.baron_off": [11, 14, 20],
        "baselines.baron_on": [8, 11, 14],
    }


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"player": 3}, "Did you mean 'players'"),
        ({"setup.capitol": 3}, "Did you mean 'capital'"),
        ({"setup.capitol+": 3}, "Did you mean 'setup.capital'"),
        ({"story.die+": 1}, "whole number"),
        ({"baselines.baron_on.3": 1}, "has 3 entries"),
        ({"players": 9}, "players"),
    ],
)
def test_bad_changes_are_named(values, message):
    with pytest.raises(InputError, match=message):
        varied(TABLE, values)
