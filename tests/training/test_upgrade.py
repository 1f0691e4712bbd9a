"""Configs of earlier versions."""

import warnings

import pytest

from commonground.envs import find_game
from commonground.training.config import build_config, config_values
from commonground.training.upgrade import GONE
from tests.training.quick import SAMPLES


def read(source):
    return build_config(find_game("common-ground"), config_values(source))


@pytest.mark.parametrize(
    ("old", "others"), [({"vary": False}, 0), ({"focus": 0.6}, 0.4), ({"vary": False, "focus": 0.6}, 0)]
)
def test_vary_and_focus_become_the_mix(old, others):
    assert read({"version": 2, **old}).mix.others == pytest.approx(others)


@pytest.mark.parametrize("key", GONE)
def test_a_key_that_is_gone_is_named_only_if_it_asked_for_something_else(key):
    section, name = key.split(".")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read({"seed": 1, section: {name: GONE[key][0]}}) == read({"seed": 1})
    with pytest.warns(UserWarning, match=key):
        read({section: {name: 77}})


@pytest.mark.filterwarnings("ignore:.*no more use")
@pytest.mark.parametrize("folder", sorted(SAMPLES.glob("run_*")), ids=lambda path: path.name)
def test_every_stored_config_opens(folder):
    assert read(folder / "config.toml").version == 3
