"""What holds in any box."""

import json

import numpy as np
import pytest

from commonground.agents.guide import guide_of
from commonground.envs import find_game, replay
from commonground.envs.common_ground import constants as c
from commonground.envs.core.states import Games
from tests.envs.common_ground.random_boxes import random_table
from tests.envs.invariants import common_ground as check_invariants
from tests.envs.tables import is_over, random_move, random_play, started

pytestmark = pytest.mark.slow  # They would take minutes without the JIT.
SEEDS = range(15)


def test_every_game_ends_with_the_invariants_kept_and_all_that_cards_can_do_is_done():
    operations, events = set(), set()
    for table in map(random_table, SEEDS):
        for step, (games, moved) in enumerate(random_play(table, 12)):
            events |= set(games.events(moved)[0]["kind"].tolist())
            if step % 8 == 0:
                check_invariants(table, games.states)
        check_invariants(table, games.states)
        operations |= {effect.operation for effect in table.ruleset.effects}
    assert operations == set(c.OPERATIONS) - {"per_asset"}
    assert events >= {c.PRICE_CHANGED, c.MODIFIED, c.DESTROYED, c.PROTECTED}


@pytest.mark.parametrize("seed", SEEDS)
def test_other_secrets_change_nothing_that_a_seat_sees_until_the_end(seed):
    """In a twin of each game the other Citizens hold other Agendas, and both play the same moves."""
    table, twins = random_table(seed), None
    for games, moved in random_play(table, 4):
        if twins is None:
            twins = Games(table, games.states.copy())
            agendas = twins.states["private"]["agenda"][:, 1:]
            agendas[agendas >= 0] = (agendas[agendas >= 0] + 1) % len(table.ruleset.agenda_keys)
        else:
            twins.play(moved, games.states["log"]["events"]["what"][moved, 0].astype(np.int64))
        going = games.waiting()[0]
        np.testing.assert_equal(twins.look(going, 0 * going), games.look(going, 0 * going))
        assert twins.states["public"][going].tobytes() == games.states["public"][going].tobytes()


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_views_records_and_files_hold_the_whole_box(seed, tmp_path):
    table, random = random_table(seed), np.random.default_rng(seed)
    env = started(table, seed)
    while not is_over(env):
        if random.random() < 0.1 or env.games.states["public"]["phase"][0] == c.CHOOSE:
            view, seen = env.view(env.agent_selection), env.observe(env.agent_selection)
            position = find_game("common-ground").read_view(json.loads(json.dumps(view)))
            observations, masks = position.table.look(
                position.public, position.private, np.array([position.seat])
            )
            np.testing.assert_equal((observations[0], masks[0]), (seen["observation"], seen["action_mask"] > 0))
            assert "Legal moves" in table.game.draw_text(view, [])
            assert guide_of(table).move(table, view, view["legal"][-1]).effect
        env.step(random_move(env, random))
    again = replay(json.loads(json.dumps(env.record())))
    assert (again.result(), again.history("player_0")) == (env.result(), env.history("player_0"))
    (tmp_path / "box.toml").write_text(table.ruleset.to_toml())
    assert table.game.ruleset.load(tmp_path / "box.toml") == table.ruleset
    assert all("(s)" not in words for rows in table.ruleset.in_words().values() for _, words in rows)
