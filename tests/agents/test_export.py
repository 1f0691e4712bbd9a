import json
import os
import shutil
import subprocess
from contextlib import suppress

import numpy as np
import pytest

from commonground.agents.bot import ByRole, Turns
from commonground.agents.export.model import export_bot
from commonground.agents.loading import load_bot
from commonground.agents.serving.answers import answer
from commonground.envs import InputError
from commonground.envs.registry import find_game
from tests.agents.serving.positions import (
    EXAMPLES,
    GAMES,
    decisions,
    moments,
    ruleset_of,
    sample_views,
    sparse,
    untrained,
)
from tests.cli.running import run
from tests.envs.tables import is_over, random_move, started

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnxruntime = pytest.importorskip("onnxruntime")


def encoded(description, view):
    """The description's rule, followed without the product's code."""
    numbers = np.full(description["size"], description["absent"], np.float32)

    def write(field, value, steps, index):
        if value is None:
            return
        if not steps:
            number = (
                field["names"].index(value)
                if "names" in field
                else len(value)
                if type(value) is list
                else value
            )
            numbers[field["start"] + (np.ravel_multi_index(index, field["shape"]) if index else 0)] = number
        elif steps[0] == "*":
            for place, item in enumerate(value):
                write(field, item, steps[1:], (*index, place))
        else:
            write(field, value.get(steps[0]), steps[1:], index)

    for field in description["fields"]:
        write(field, view, field["path"].split("."), ())
    return numbers


def exported(bot, variant=False, ruleset=None):
    model, description = export_bot(bot, bot.game.table(ruleset or ruleset_of(bot.game.name, variant)))
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
    assert json.loads(session.get_modelmeta().custom_metadata_map["commonground"])["actions"] == list(
        description["actions"]
    )

    def outputs(view):
        values = session.run(None, {"view": encoded(description["input"], view)})
        return dict(zip((each.name for each in session.get_outputs()), values, strict=True))

    return outputs


def assert_alike(got, expected):
    assert got["probabilities"] == pytest.approx(expected.probabilities, abs=1e-5)
    assert got["value"] == pytest.approx(expected.value, abs=1e-4)
    if expected.beliefs is None:
        assert got["beliefs"] is None
    else:
        assert got["beliefs"]["seats"] == pytest.approx(expected.beliefs.seats, abs=1e-5)
        assert got["beliefs"]["nobody"] == pytest.approx(expected.beliefs.nobody, abs=1e-5)


@pytest.mark.parametrize("variant", [False, True])
@pytest.mark.parametrize("game", GAMES)
def test_the_graph_encodes_whole_and_sparse_views_as_the_engine_does(game, variant):
    bot = untrained(game)
    outputs = exported(bot, variant)
    for number, (view, observation, _) in enumerate(moments(game, variant)[::5]):
        if number % 3 == 0:
            view = sparse(view)
            observation = Turns.at(bot.game.read_view(view), np.zeros(1, np.uint64)).observations[0]
        wrong = np.flatnonzero(outputs(view)["observation"] != observation)
        slices = bot.game.layout.slices.values()
        assert not [piece.name for place in wrong for piece in slices if 0 <= place - piece.start < piece.size]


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


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", GAMES)
def test_the_graph_and_the_engine_agree_on_random_rulesets_and_options(name, seed):
    """The graph states part of the rules a second time. This is its fence."""
    bot, random = untrained(name), np.random.default_rng(seed)
    ruleset, mix = random_ruleset(bot.game, random), bot.game.hints.option_mix
    assert sum(value.changed for value in ruleset.origins()) > 5
    bot.info = None
    outputs, checked = exported(bot, ruleset=ruleset), 0
    for deal in range(6):
        try:
            options = {option: list(values)[random.integers(len(values))] for option, values in mix.items()}
            env = started(bot.game.table(ruleset, **options), deal)
        except InputError:  # These options do not go together.
            continue
        while not is_over(env):
            agent, checked = env.agent_selection, checked + 1
            assert (
                outputs(env.view(agent))["observation"].tolist() == env.observe(agent)["observation"].tolist()
            )
            env.step(random_move(env, random))
    assert checked > 40


@pytest.mark.parametrize(
    ("name", "own"),
    [
        (
            "common-ground",
            {"setup": {"rounds": 8}, "baselines": {"baron_off": [1, 2, 3]}, "vote": {"margin": 0}},
        ),
        ("tragedy", {"deck": {"discards": 5}, "bonus": {"private_cards": 1, "private_points": 3}}),
    ],
)
def test_one_model_plays_each_table_size_under_its_own_values(name, own):
    bot, random, box = untrained(name), np.random.default_rng(1), {"by_seats": {"2": own}}
    bot.info = None
    outputs, options = exported(bot, ruleset=box), {"private_bonus": True} if name == "tragedy" else {}
    for players in (2, 3):
        env = started(bot.game.table(box, players=players, **options), 1)
        while not is_over(env):
            got, seen = outputs(env.view(env.agent_selection)), env.observe(env.agent_selection)
            assert got["observation"].tolist() == seen["observation"].tolist()
            expected = bot.action_probabilities(seen["observation"][None], seen["action_mask"][None])[0]
            assert got["probabilities"] == pytest.approx(expected, abs=1e-5)
            env.step(random_move(env, random))


def test_one_file_with_a_network_for_each_role_exports_both():
    bot = load_bot("common-ground")
    bot.info = None
    assert len(bot.network.towers) == 2
    outputs = exported(bot)
    for view in decisions("common-ground")[::15]:
        assert outputs(view)["value"][0] == pytest.approx(answer(bot, bot.game.read_view(view)).value, abs=1e-4)


def test_each_role_has_its_own_network_and_illegal_moves_get_nothing():
    game = find_game("common-ground")
    bot = ByRole(game, "pair", [untrained(game, 1), untrained(game, 2)])
    outputs, views = exported(bot), decisions(game.name)[::15]
    assert {view["role"] for view in views} == {"citizen", "baron"}
    for view in views:
        position, got = game.read_view(view), outputs(view)
        chances = zip(position.table.action_names, got["probabilities"].tolist(), strict=True)
        beliefs = got["beliefs"].tolist()
        got = {
            "probabilities": {name: chance for name, chance in chances if chance > 0},
            "value": got["value"][0],
            "beliefs": {"seats": beliefs[: len(view["seats"])], "nobody": beliefs[-1]},
        }
        assert_alike(got, answer(bot, position))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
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
