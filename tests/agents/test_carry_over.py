"""Trained bots at another box, and at another version of the environment."""

import json

import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.serving.answers import answer
from commonground.envs import GameEnv, InputError, find_game
from commonground.evaluation.balance import measure_balance
from commonground.training import train
from commonground.training.recurrent import Gru
from tests.envs.common_ground.scene import BOX

pytestmark = pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
V0, V1 = find_game("common-ground"), find_game("common_ground_v1")
BRIEF = {"ppo": {"games_per_batch": 16}, "evaluation_games": 0}


def moves(table, bot):
    return play_games(table, Lineup(V0, bot), 6, 1, events=True).moves.actions.tolist()


def test_a_bot_plays_the_same_games_in_either_version():
    champion = load_bot(V0, "champion_v0")
    assert moves(V1.table(), champion) == moves(V0.table(), champion)
    later = train(V1, 1, 0, config=BRIEF, start_from=champion).bot
    assert later.game is V1
    assert moves(V0.table(), later) == moves(V1.table(), later)


def test_renaming_and_reordering_every_asset_changes_no_chance():
    default = V0.ruleset.default().model_dump()
    names = {key: f"{chr(ord('z') - place)}_tile" for place, key in enumerate(default["assets"])}
    text = json.dumps({key: default[key] for key in ("assets", "setup", "scenarios")})
    for key, name in names.items():
        text = text.replace(f'"{key}": {{', f'"{name}": {{').replace(f"{key} ", f"{name} ")
    chances = []
    for table in (V0.table(), V0.table({"replace": ["assets"], **json.loads(text)})):
        env = GameEnv(table)
        env.reset(seed=2)
        told = answer(load_bot(V0, "champion_v0"), V0.read_view(env.view(env.agent_selection)), 0).probabilities
        chances.append({" ".join(names.get(word, word) for word in move.split()): told[move] for move in told})
    assert len(chances[0]) > 20
    assert chances[1] == pytest.approx(chances[0], abs=1e-5)


def test_a_v0_bot_is_a_good_start_for_the_example_box():
    table = V0.table(BOX)

    def reward(guest):
        played = play_games(table, Lineup(V0, citizen=[guest, "champion_v0"]), 300, 1)
        return played.games.rewards[played.seating == 0].mean()

    assert reward("champion_v0") > reward("random") + 0.1


def test_a_run_on_a_box_is_stored_resumed_and_played_as_v1(tmp_path):
    train(V0, 1, 0, tmp_path, config=BRIEF, ruleset=BOX, start_from="champion_v0")
    assert train(V0, 9000, out=tmp_path, resume=True).bot.info.environment == "common_ground_v1"
    assert load_bot(V0, tmp_path).game is V1
    assert all(moves(table, tmp_path) for table in (V0.table(BOX), V0.table()))
    env = GameEnv(V0.table(BOX))
    env.reset(seed=0)
    view = env.view(env.agent_selection)
    assert load_bot(V0, "champion_v0@4", 0).act(view) in view["legal"]


def test_what_cannot_be_carried_over_is_refused_with_the_cause():
    with pytest.raises(InputError, match="made for common_ground_v0"):
        moves(V0.table(BOX), train(V0, 1, 0, config=BRIEF, network=Gru).bot)


def test_the_report_names_the_box_s_own_pieces():
    size = measure_balance(V0, "cooperator", 60, 1, ruleset=BOX, players=5, workers=1).sizes[0]
    assert list(size["agenda_completed"]) == [*V0.ruleset.default().agenda_keys, "power_broker"]
