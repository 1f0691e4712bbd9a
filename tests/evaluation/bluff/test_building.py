"""The recipe of a set of opponents, at a budget that only proves that it runs, and its training aids."""

from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

from bluff_recipe.builder import SetBuilder
from bluff_recipe.shaping import SuspicionPenalty, TalkReward, kept_pledges
from commonground.agents.rollout import Rollout
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.states import Games
from commonground.evaluation.bluff import Opponents
from commonground.training.decisions import Notebook
from commonground.training.learner import Learner
from tests.evaluation.bluff.sets import STANDARD


@pytest.mark.slow
@pytest.mark.parametrize("game", ["common-ground", "tragedy"])
def test_the_recipe_makes_a_set_like_the_standard_one_and_never_overwrites_it(game, tmp_path):
    standard = Opponents(game)

    def builder():
        return SetBuilder(standard.game, tmp_path, "champion", 1e-7, 0, print)

    import_module(f"bluff_recipe.{standard.game.package}").build(builder())
    built = Opponents(game, tmp_path)
    assert built.manifest.files.keys() == standard.manifest.files.keys()
    assert built.manifest.casts == standard.manifest.casts
    assert {file.stem for file in built.folder.glob("*.safetensors")} == built.manifest.files.keys()
    assert len({built.trained(name).network.layers[0][0].tobytes() for name in built.manifest.files}) > 2
    with pytest.raises(InputError, match="frozen"):
        builder()


@pytest.fixture(scope="module")
def played():
    """The champion's decisions in a few games, and those games."""
    seeds, network = game_seeds(0, 40), STANDARD.trained("champion").network
    games = Games.dealt(STANDARD.table().in_version(network.game), seeds)
    notebook = Notebook(network.game.action_count)
    Rollout(games, [Learner(network, notebook, None)], np.zeros(games.roles.shape, np.int64), seeds).play_out()
    return notebook.since(0), games


def changes_by(aid, decisions, games, progress=0.0):
    """What the aid adds to each decision's advantage."""
    buffer, config = SimpleNamespace(advantages=np.zeros(len(decisions))), SimpleNamespace(decisions=1)
    aid.model = SimpleNamespace(rollout_buffer=buffer, self_play=SimpleNamespace(config=config))
    aid.locals = {"batch": SimpleNamespace(decisions=decisions, culprits=games.culprits)}
    aid.num_timesteps = progress
    aid._on_step()
    return buffer.advantages


def test_only_moves_that_a_citizen_would_not_make_cost_suspicion(played):
    decisions, games = played
    changes = changes_by(SuspicionPenalty(1.0, STANDARD.trained("champion").network), *played)
    barons = games.roles[decisions.games, decisions.seats] == c.BARON
    assert changes[~barons] == pytest.approx(0, abs=1e-3)
    assert changes[barons].mean() < -0.1


def test_true_words_are_paid_throughout_and_deeds_only_at_first(played):
    decisions, games = played
    first, last = (changes_by(TalkReward(until=0.5), *played, progress) for progress in (0, 0.6))
    verbs, targets = a.VERBS[decisions.actions], (decisions.seats + a.TARGETS[decisions.actions]) % 5
    right = games.roles[decisions.games, targets] == c.BARON
    assert first[(verbs == a.DO_ACCUSE) & right].min() > max(0, first[(verbs == a.DO_ACCUSE) & ~right].max())
    assert ((last > 0) == (verbs == a.DO_SUSPECT) & right | kept_pledges(decisions)).all()


def test_a_pledge_is_kept_where_the_table_tallies_none_broken(played):
    decisions, games = played
    pledges = decisions.observations[:, STANDARD.game.layout.slices["phase"].start + c.PLEDGE] > 0
    broken = games.states["public"]["seats"]["conduct"][..., c.PLEDGES_BROKEN].sum()
    assert (pledges & ~kept_pledges(decisions)).sum() == broken > 0
