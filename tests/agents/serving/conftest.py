import pytest

from commonground.agents.serving.roster import Roster
from tests.agents.serving.positions import GAMES, save_untrained


@pytest.fixture(scope="session")
def roster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    return Roster([f"champion={save_untrained(game, folder / f'{game}.safetensors')}" for game in GAMES])
