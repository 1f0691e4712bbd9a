import json
import os
import random
import shutil
import subprocess
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest

from commonground.agents.bot import ByRole
from commonground.agents.export.model import export_bot
from commonground.agents.games.tragedy import export as tragedy_export
from commonground.agents.loading import load_bot
from commonground.agents.serving.answers import answer, beliefs_at
from commonground.envs import InputError
from commonground.envs.common_ground.drawn_boxes import draw_box
from commonground.envs.common_ground.rules.players import GROUPS, SKILLS
from commonground.envs.registry import find_game
from tests.agents.onnx_client import client_of
from tests.agents.serving.positions import (
    EXAMPLES,
    GAMES,
    SAMPLES,
    decisions,
    random_options,
    ruleset_of,
    sample_views,
    sparse,
)
from tests.agents.untrained import untrained
from tests.cli.running import run
from tests.envs.tables import started

pytestmark = pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
V0, TRAGEDY = find_game("common-ground"), find_game("tragedy")
BY_SEATS = {
    "2": {"setup": {"rounds": 8}, "baselines": {"baron_off": [1, 2, 3]}, "vote": {"margin": 0}},
    "3-4": {"assets": {"solar_farm": {"cost": 3, "supply": 2}, "motorway": {"legacy": -4}}},
}


def views_at(table, typed, per_phase=14):
    """Of every size and group, whole or sparse, with types that a client asks for, and of idle seats."""
    game, luck, by_phase = table.game, random.Random(1), defaultdict(list)
    for seed in range(2 * len(game.seat_counts)):
        options = random_options(game.name, luck) | {"players": game.seat_counts[seed % len(game.seat_counts)]}
        if typed and seed % 2:
            options |= {"group": luck.choice(GROUPS), "ambition": 0.5}
        env = started(game.table(table.ruleset, **options), seed)
        while legal := (view := env.view(env.agent_selection))["legal"]:
            by_phase[view["phase"]].append(view if luck.random() < 0.9 else env.view(luck.choice(env.agents)))
            verb = luck.choice(sorted({move.split()[0] for move in legal}))
            env.step(luck.choice([move for move in legal if move.split()[0] == verb]))
        by_phase["over"].append(view)
    for views in by_phase.values():
        for number, view in enumerate(luck.sample(views, min(per_phase, len(views)))):
            if number % 4 == 1 and game is not TRAGEDY:
                view["type"] = {
                    "ambition": luck.choice([None, 0, 0.145, 0.285, 1]),
                    "skill": luck.choice(SKILLS) if typed else "expert",
                }
            yield sparse(view) if number % 3 == 0 else view


def assert_alike(got, expected):
    assert got["probabilities"] == pytest.approx(expected.probabilities, abs=1e-5)
    assert got["value"] == pytest.approx(expected.value, abs=1e-4)
    if expected.beliefs is None:
        assert got["beliefs"] is None
    else:
        assert got["beliefs"]["seats"] == pytest.approx(expected.beliefs.seats, abs=1e-5)
        assert got["beliefs"]["nobody"] == pytest.approx(expected.beliefs.nobody, abs=1e-5)


def assert_plays_as_in_python(bot, table):
    """Returns the views that it was held to."""
    outputs, description = client_of(export_bot(bot, table)[0].SerializeToString())
    version, views = find_game(description["environment"]), list(views_at(table, description["plays_skills"]))
    for view in views:
        position, got = bot.game.read_view(view), outputs(view)
        plain = version.table(table.ruleset, players=position.table.players)
        seen = plain.look(position.public, position.private, np.array([view["seat"]]))
        differs = got["observation"] != seen[0][0, : version.layout.size]
        assert not [x["name"] for x in description["observation"] if differs[x["start"] :][: x["size"]].any()]
        chances = zip(description["actions"], got["probabilities"].tolist(), strict=True)
        got["probabilities"], got["value"] = {name: x for name, x in chances if x > 0}, got["value"][0]
        beliefs = got["beliefs"].tolist() if "beliefs" in got else None
        got["beliefs"] = beliefs and {"seats": beliefs[: len(view["seats"])], "nobody": beliefs[-1]}
        if view["legal"]:
            assert_alike(got, answer(bot, position))
        elif got["beliefs"]:
            assert got["beliefs"]["seats"] == pytest.approx(beliefs_at(bot, position).seats, abs=1e-5)
    return views


def test_one_graph_plays_every_size_group_and_type_of_the_default_box():
    views = assert_plays_as_in_python(untrained("common_ground_v2"), V0.table())
    assert {len(view["seats"]) for view in views} == set(V0.seat_counts)
    assert {view.get("type", {}).get("skill") for view in views} == {None, *SKILLS}


def test_a_stored_bot_with_a_network_for_each_role_plays_lean_with_values_by_table_size():
    bot = load_bot(V0, SAMPLES / "run_v2")
    assert (bot.game, len(bot.network.towers)) == (V0, 2)
    table = V0.table(V0.ruleset.load("lean").changed({"by_seats": BY_SEATS}))
    assert {view["role"] for view in assert_plays_as_in_python(bot, table)} == set(V0.roles)


@pytest.mark.slow
def test_bots_of_two_versions_share_a_graph_at_the_example_box():
    bot = ByRole(V0, "pair", [untrained("common_ground_v2", 1), untrained("common_ground_v0", 2)])
    views = assert_plays_as_in_python(bot, V0.table(EXAMPLES / "box"))
    assert any(view.get("modifiers") for view in views)


@pytest.mark.slow
def test_a_drawn_box_with_offers_and_values_by_table_size():
    table = V0.table(
        draw_box(7).changed({"by_seats": {"2": BY_SEATS["2"], "6": {"actions": {"fundraise": 1}}}})
    )
    views = assert_plays_as_in_python(untrained("common_ground_v2"), table)
    assert {move.split()[0] for view in views for move in view["legal"]} >= {"choose", "sell", "pick"}


def random_ruleset(game, random):
    """Most numbers moved, each as far as the ruleset's own checks allow."""
    ruleset = game.ruleset.default()
    for key, value in ruleset.flat().items():
        numbers = np.array(value if isinstance(value, list) else [value])
        if numbers.dtype.kind == "i":
            moved = (numbers + random.integers(-3, 4, len(numbers))).tolist()
            with suppress(InputError):
                ruleset = ruleset.with_values({key: moved if isinstance(value, list) else moved[0]})
    return ruleset


@pytest.mark.parametrize("seed", range(2))
def test_tragedy_under_random_rulesets(seed):
    ruleset = random_ruleset(TRAGEDY, np.random.default_rng(seed))
    assert sum(value.changed for value in ruleset.origins()) > 5
    own = {"deck": {"discards": 5}, "bonus": {"private_cards": 1, "private_points": 3}}
    assert_plays_as_in_python(untrained("tragedy"), TRAGEDY.table(ruleset.changed({"by_seats": {"2": own}})))


def test_a_graph_that_would_see_otherwise_than_the_engine_is_not_written(tmp_path, monkeypatch):
    whole = tragedy_export.READER

    def read_without_claims(position):
        whole.read(position)
        position.public.seats[0].claim = -1

    monkeypatch.setattr(tragedy_export, "READER", whole._replace(read=read_without_claims))
    ran = run("export", "tragedy", "--out", tmp_path / "a.onnx")
    assert (ran.code, list(tmp_path.iterdir())) == (2, [])
    assert "would not see what tragedy_v0 shows in " in ran.err
    assert "seats.1.claim" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_node_plays_recorded_views_as_python_does(game, tmp_path):
    if not shutil.which("node") or not (EXAMPLES / "node/node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs node, and npm install in examples/node")
    bot, model, rules = load_bot(game), tmp_path / "bot.onnx", tmp_path / "rules.toml"
    rules.write_text(ruleset_of(game).to_toml())
    assert run("export", game, "--ruleset", rules, "--out", model).code == 0
    views = [view for view in sample_views(game) if view["legal"]] + decisions(game)[::20]
    views += [sparse(view) for view in views[::4]]
    lines = [*map(json.dumps, views), json.dumps(views[0] | {"rules": {"another": 1}})]
    node = subprocess.run(
        ["node", EXAMPLES / "node/play.mjs", model],
        input="\n".join(lines),
        capture_output=True,
        text=True,
        check=True,
    )
    *answers, refused = map(json.loads, node.stdout.splitlines())
    assert refused["error"].startswith("rules")
    for view, got in zip(views, answers, strict=True):
        assert got["action"] in view["legal"]
        assert_alike(got, answer(bot, bot.game.read_view(view)))


@pytest.mark.parametrize(
    ("words", "said"),
    [(["--bot", "random", "--out", "a.onnx"], "not a trained network"), (["--out", "a.safetensors"], ".onnx")],
)
def test_what_cannot_be_exported_is_refused(words, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run("export", "tragedy", *words)
    assert (ran.code, said in ran.err, list(tmp_path.iterdir())) == (2, True, [])
