"""Finding a bot from what a user typed."""

import sys

import pytest

from commonground.agents import bot_names, load_bot
from commonground.agents.bot import ByRole
from commonground.agents.botfile import save_bot
from commonground.envs import InputError
from commonground.envs.registry import find_game
from tests.agents.stand_ins import FirstLegal
from tests.agents.untrained import untrained
from tests.envs.common_ground.scene import STILL, Scene
from tests.envs.tables import every_game

GAME = find_game("common-ground")
MODULE = """
class Plain:
    def act(self, view):
        return "fundraise"

class Seeded(Plain):
    def __init__(self, seed=None):
        self.seed = seed

class Needy(Plain):
    def __init__(self, weights): ...

class Silent: ...
"""


@pytest.fixture
def my_module(tmp_path, monkeypatch):
    """`my_bots.py` in the current folder."""
    (tmp_path / "my_bots.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    sys.modules.pop("my_bots", None)


def write_bot(path, seed=0, frozen=None):
    bot = untrained(seed=seed)
    info = bot.info.model_copy(update={"ruleset_hash": STILL.fingerprint, "config": {"frozen": frozen or {}}})
    save_bot(path, bot.network, info)
    return path


@every_game
def test_every_built_in_name_loads(game):
    assert "random" in bot_names(game)
    for name in bot_names(game):
        assert (load_bot(game, name).name, load_bot(game, name).game.name) == (name, game.name)


def test_names_may_be_typed_loosely():
    assert load_bot("Common_Ground_v0", " Free-Rider ").name == "free_rider"


def test_an_unknown_name_is_refused_with_the_nearest_and_the_choices():
    with pytest.raises(InputError, match=r"no bot 'sleper'\. Did you mean 'sleeper'\?.* random, "):
        load_bot(GAME, "sleper")


@pytest.mark.parametrize("thing", [7, None, FirstLegal, object(), "", "x" * 5000, "a\0b"], ids=lambda _: "")
def test_what_is_no_bot_is_refused(thing):
    with pytest.raises(InputError, match=r"not a bot|no bot"):
        load_bot(GAME, thing)


def test_a_loaded_bot_is_returned_as_it_is_but_not_for_another_game():
    bot = load_bot(GAME, "random")
    assert load_bot(GAME, bot) is bot
    with pytest.raises(InputError, match="a bot for common-ground, not for tragedy"):
        load_bot("tragedy", bot)


def test_any_object_with_act_is_a_bot_named_for_its_class():
    bot = load_bot(GAME, FirstLegal())
    assert (bot.name, bot.act(Scene().view())) == ("FirstLegal", "pass")


@pytest.mark.usefixtures("my_module")
def test_a_class_in_the_current_folder_is_found_and_given_the_seed_if_it_takes_one():
    assert load_bot(GAME, "my_bots:Plain", seed=3).act(Scene().view()) == "fundraise"
    assert load_bot(GAME, "my_bots:Seeded", seed=3).actor.seed == 3


@pytest.mark.usefixtures("my_module")
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_such_module:Plain", "No module named 'no_such_module'"),
        ("my_bots:Missing", "no attribute 'Missing'"),
        ("my_bots:Needy", "weights"),
        ("my_bots:Silent", r"no act\(view\)"),
    ],
)
def test_a_class_that_cannot_be_seated_is_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        load_bot(GAME, name)


def test_a_bot_file_loads_by_path_or_text(tmp_path):
    file, view = write_bot(tmp_path / "mine.safetensors"), Scene().view()
    assert load_bot(GAME, file, seed=1).act(view) == load_bot(GAME, str(file), seed=1).act(view)
    with pytest.raises(InputError, match=r"Cannot read .*gone\.safetensors"):
        load_bot(GAME, tmp_path / "gone.safetensors")


def test_a_run_folder_plays_each_role_with_its_own_file(tmp_path):
    write_bot(tmp_path / "citizen.safetensors")
    write_bot(tmp_path / "baron.safetensors")
    assert not isinstance(load_bot(GAME, tmp_path), ByRole)  # One network for both, so search can use it.
    write_bot(tmp_path / "baron.safetensors", seed=1)
    assert [bot.path.stem for bot in load_bot(GAME, tmp_path).bots] == ["citizen", "baron"]


def test_a_run_folder_seats_its_frozen_built_in_bot_in_the_role_that_it_did_not_learn(tmp_path):
    write_bot(tmp_path / "citizen.safetensors", frozen={"baron": "overt"})
    assert load_bot(GAME, tmp_path).bots[1].name == "overt"


@pytest.mark.usefixtures("my_module")
def test_opening_a_run_folder_never_imports_a_module_that_it_names(tmp_path):
    write_bot(tmp_path / "citizen.safetensors", frozen={"baron": "my_bots:Plain"})
    with pytest.raises(InputError, match="no bot for the baron"):
        load_bot(GAME, tmp_path)
    assert "my_bots" not in sys.modules


def test_a_folder_without_bots_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no common-ground bot files"):
        load_bot(GAME, tmp_path)
