"""Groups and types, wherever bots are seated."""

import io
import json
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from commonground.agents import Lineup, bot_names, play_games
from commonground.agents.games.common_ground.of_skill import OfSkill
from commonground.agents.head import head_of
from commonground.agents.network import Network, columns_read
from commonground.agents.neural import NeuralBot
from commonground.agents.serving.stdio import answer_lines
from commonground.envs import InputError, find_game
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.evaluation.report.english import command, option_text
from commonground.evaluation.what_if.values import differences
from tests.envs.tables import started

V0, V1, V2 = find_game("common-ground").versions


@cache
def network_bot(game):
    random, weights = np.random.default_rng(0), {}
    for layer, (inputs, outputs) in enumerate(pairwise([len(columns_read(game)), 12, head_of(game).size])):
        weights[f"layers.{layer}.weight"] = random.normal(0, inputs**-0.5, (outputs, inputs))
        weights[f"layers.{layer}.bias"] = random.normal(0, 0.1, outputs)
    return NeuralBot("mine", Network(game, weights), seed=0)


class Noting(NeuralBot):
    """Keeps the skills that its network was shown."""

    def __init__(self):
        super().__init__("noting", network_bot(V2).network, seed=0)
        self.steps = set()

    def choose(self, turns):
        self.steps |= set(V2.layout.named(self.shown(turns).observations)["inexperience"].tolist())
        return super().choose(turns)


def opening(**own_type):
    env = started(V0.table())
    return env.view(env.agent_selection) | ({"type": own_type} if own_type else {})


def over_stdio(bot, *views):
    sink = io.StringIO()
    answer_lines(bot, io.BytesIO("\n".join(map(json.dumps, views)).encode()), sink, 0, 1.0)
    return [json.loads(line) for line in sink.getvalue().splitlines()]


@pytest.mark.parametrize(("group", "steps"), [("expert", {0}), ("family", {2, 3, 4}), ("cutthroat", {0, 1})])
def test_a_network_is_shown_the_skills_of_its_group(group, steps):
    play_games(V0.table(group=group), Lineup(V0, bot := Noting()), 8, 0)
    assert bot.steps == steps


@pytest.mark.parametrize("group", ["expert", "family"])
@pytest.mark.parametrize(("skill", "steps"), [("beginner", 3), ("expert", 0)])
def test_a_bot_of_one_skill_keeps_it_whatever_it_is_dealt(group, skill, steps):
    bot = OfSkill(Noting(), skill)
    play_games(V0.table(group=group), Lineup(V0, bot), 4, 0)
    bot.act(opening(skill="casual"))
    assert bot.bot.steps == {steps}
    assert bot.beliefs(opening()) == bot.bot.beliefs(opening(skill=skill))


def test_each_skill_is_a_built_in_bot():
    assert set(SKILLS) <= set(bot_names(V0))


def test_a_client_may_ask_for_any_type_at_any_table():
    types = [
        {},
        {"ambition": 0.5, "skill": "expert"},
        {"skill": "casual"},
        {"ambition": 0.9},
        {"skill": "wizard"},
    ]
    *answers, refused = over_stdio(network_bot(V2), *(opening(**each) for each in types))
    usual, spelled_out, *others = (answer["probabilities"] for answer in answers)
    assert usual == spelled_out
    assert usual not in others
    assert refused["error"].startswith("view: type.skill")


@pytest.mark.parametrize("game", [V0, V1], ids=lambda game: game.env_name)
def test_a_network_that_knows_no_skill_refuses_a_group_and_a_skill(game):
    old = network_bot(game)
    with pytest.raises(InputError, match="cannot play the hobby group"):
        play_games(V0.table(group="hobby"), Lineup(V0, old), 1, 0)
    with pytest.raises(InputError, match="cannot play as 'casual'"):
        old.act(opening(skill="casual"))
    with pytest.raises(InputError, match="cannot play as 'casual'"):
        play_games(V0.table(), Lineup(V0, OfSkill(old, "casual")), 1, 0)
    refused, rival = over_stdio(old, opening(skill="casual"), opening(ambition=1))
    assert "cannot play as 'casual'" in refused["error"]
    assert rival["probabilities"] != over_stdio(old, opening())[0]["probabilities"]


def test_reports_name_the_group_and_no_ambition_that_nobody_has():
    table = V0.table(group="family")
    assert ("group family" in option_text(table), "ambition" in option_text(table)) == (True, False)
    assert command("balance", table) == "`commonground balance common-ground --group family`"
    assert [tuple(dict(each).values()) for each in differences(V0.table(), table)] == [
        ("group", "expert", "family")
    ]
