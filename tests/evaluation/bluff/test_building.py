"""The recipe of a set of opponents, at a budget that only proves that it runs, and its two training aids."""

from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

from bluff_recipe.builder import SetBuilder
from bluff_recipe.shaping import AccusationReward, SuspicionPenalty
from commonground.agents.rollout import Rollout
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.states import Games
from commonground.evaluation.bluff import Opponents
from commonground.training.decisions import Notebook
from commonground.training.learner import Learner
from tests.evaluation.bluff.sets import COMMON_GROUND, TRAGEDY


@pytest.mark.slow
@pytest.mark.parametrize("standard", [COMMON_GROUND, TRAGEDY], ids=["common-ground", "tragedy"])
def test_the_recipe_makes_a_set_like_the_standard_one_and_never_overwrites_it(standard, tmp_path):
    def builder():
        return SetBuilder(standard.game, tmp_path, standard.folder / "champion.safetensors", 1e-7, 0, print)

    import_module(f"bluff_recipe.{standard.game.package}").build(builder())
    built = Opponents(standard.game, tmp_path)
    assert built.manifest.files.keys() == standard.manifest.files.keys()
    assert built.manifest.casts.keys() == standard.manifest.casts.keys()
    assert len({built.trained(name).network.layers[0][0].tobytes() for name in built.manifest.files}) > 2
    with pytest.raises(InputError, match="frozen"):
        builder()


def changes_by(aid):
    """What the aid adds to the advantages of the champion's games, with each decision's role and action."""
    seeds = game_seeds(0, 40)
    games = Games.dealt(COMMON_GROUND.table(unmasking=True), seeds)
    notebook = Notebook(games.table.game.action_count)
    learner = Learner(COMMON_GROUND.trained("champion").network, notebook, None)
    Rollout(games, [learner], np.zeros(games.roles.shape, np.int64), seeds).play_out()
    decisions = notebook.since(0)
    aid.model = SimpleNamespace(rollout_buffer=SimpleNamespace(advantages=np.zeros(len(decisions))))
    aid.locals = {"batch": SimpleNamespace(decisions=decisions, culprits=games.culprits)}
    aid._on_step()
    return aid.model.rollout_buffer.advantages, decisions, games.roles


def test_only_the_baron_pays_for_suspicion_and_only_while_it_matters():
    changes, decisions, roles = changes_by(SuspicionPenalty(1.0, COMMON_GROUND.trained("champion").network, 3))
    late = COMMON_GROUND.game.layout.named(decisions.observations)["rounds_left"][:, :3].any(axis=1)
    charged = (roles[decisions.games, decisions.seats] == c.BARON) & ~late
    assert not changes[~charged].any()
    assert changes[charged].mean() < 0


def test_citizens_are_rewarded_for_accusing_the_baron_alone():
    changes, decisions, roles = changes_by(AccusationReward())
    accuses = (a.VERB_OF[decisions.actions] == a.DO_ACCUSE) & (
        roles[decisions.games, decisions.seats] == c.CITIZEN
    )
    right = roles[decisions.games, (decisions.seats + a.TARGET_OF[decisions.actions]) % 5] == c.BARON
    assert (accuses & right).any()
    assert (np.sign(changes) == np.where(right, 1, -1) * accuses).all()
