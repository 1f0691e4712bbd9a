import re

import numpy as np
import pytest

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.description import GAME
from commonground.envs.common_ground.render.picture import SIZE, draw_picture
from commonground.envs.common_ground.render.text import WIDTH, draw_text
from tests.envs.common_ground.scene import PINNED
from tests.envs.tables import finished, is_over, random_move, started, table_of


def moves_offered(text):
    """Reads the list back as its reader would: "build x delta (or rim)" offers two moves."""
    moves = []
    for line in text.partition("Legal moves:\n")[2].splitlines():
        if match := re.match(r"  (\S+(?: [^\s(]+)*)(?: \(or ([a-z, ]+)\))?", line):
            moves.append(match[1])
            for district in match[2].split(", ") if match[2] else []:
                moves.append(re.sub(rf"\b({'|'.join(c.DISTRICTS)})\b", district, match[1]))
    return moves


def test_every_decision_is_drawn_with_exactly_its_legal_moves():
    random, phases = np.random.default_rng(0), set()
    for seed in range(6):
        env = started(table_of(GAME, talk=True, players=6 - seed % 3), seed)
        while not is_over(env):
            view = env.view(env.agent_selection)
            if view["phase"] not in phases or random.random() < 0.1:
                text = draw_text(view, [])
                assert sorted(moves_offered(text)) == sorted(view["legal"])
                assert f"{view['ppm']} ppm" in text
                assert max(map(len, text.splitlines())) <= WIDTH
            if view["phase"] not in phases:
                assert draw_picture(view, []).size == SIZE
            phases.add(view["phase"])
            env.step(random_move(env, random))
    assert phases == set(c.PHASES[: c.WORLD])


def test_a_relative_seat_is_explained_by_its_name():
    env = started(table_of(GAME, players=4))
    view = env.view("player_3") | {"legal": ["pass", "accuse seat+2 1"]}
    text = draw_text(view, [])
    assert re.search(r"accuse seat\+2 1 +player_1;", text)
    assert re.search(r"^player_1 +seat\+2", text, re.MULTILINE)
    assert "Legal moves" not in draw_text(view | {"legal": []}, [])


def test_only_a_spectator_is_shown_other_seats_secrets():
    env = started(table_of(GAME), moves=5)
    views = [env.view(agent) for agent in env.possible_agents]
    assert draw_text(views[0], []).count("role hidden") == 4
    shown = draw_text(views[0], views)
    assert "role hidden" not in shown
    assert all(view["agenda"].title() in shown for view in views if view["agenda"])
    assert draw_picture(views[0], views) != draw_picture(views[0], [])


@pytest.mark.parametrize(
    "values",
    [
        {"setup.capital": 100, "actions.per_turn": 4, "baselines.baron_on": [-30] * 3},
        {"setup.ppm": 598, "dial.tipping_marks": [], "dial.danger": 600, "setup.unowned": []},
        {"assets.forest_reserve.name": "{0} \N{DECIDUOUS TREE} " + "W" * 70},
    ],
    ids=["crowded", "over at once", "long name"],
)
def test_the_end_is_drawn_under_odd_rulesets(values):
    view = finished(GAME.table(PINNED.with_values(values), players=6)).view("player_0")
    text = draw_text(view, [])
    assert "role hidden" not in text
    assert ("champion" in text) == (view["result"]["champion"] is not None)
    assert draw_picture(view, []).size == SIZE
