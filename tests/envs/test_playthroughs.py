import pytest

from tests.envs.playthroughs import FOLDER, GAMES, playthrough


@pytest.mark.parametrize("name", GAMES)
def test_every_seat_sees_what_it_always_did_at_every_step(name):
    assert playthrough(name).splitlines() == (FOLDER / f"{name}.txt").read_text().splitlines()
