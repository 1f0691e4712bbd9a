"""What holds of every game's views: they read back exactly, fit their schema, and are checked."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema_rs
import numpy as np
import pytest

from commonground.agents.serving.schemas import view_schema
from commonground.envs import InputError
from commonground.envs.registry import find_game
from tests.agents.serving.positions import EXAMPLES, GAMES, moments, sample_views, sparse
from tests.cli.running import run
from tests.envs.view_fuzzing import fuzz, fuzz_text

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.parametrize("game", GAMES)


def looked(position):
    observations, masks = position.table.look(position.public, position.private, np.array([position.seat]))
    return observations[0], masks[0]


@pytest.mark.parametrize("variant", [False, True])
def test_a_view_reads_back_to_the_same_observation_and_mask(game, variant):
    for view, observation, mask in moments(game, variant):
        position = find_game(game).read_view(view)
        assert all(map(np.array_equal, looked(position), (observation, mask)))
        assert position.filled == ()


def test_a_sparse_view_has_the_same_moves_and_names_what_was_filled_in(game):
    for view, _, mask in moments(game)[::7]:
        view = sparse(view)
        del view["legal"]
        position = find_game(game).read_view(view)
        assert np.array_equal(looked(position)[1], mask)
        assert {"legal", "seats.*.conduct"} <= set(position.filled)


def test_version_1_views_still_read_and_fit_the_schema(game):
    schema = jsonschema_rs.validator_for(view_schema(find_game(game)))
    for view in sample_views(game):
        position = find_game(game).read_view(view)
        table = position.table
        legal = table.names_of(looked(position)[1])
        written = table.game.write_view(table, position.public[0], position.private[0], position.seat, legal)
        assert {key: written[key] for key in view} == view
        schema.validate(written)
        assert not schema.is_valid(view | {"round": 0})


def test_the_example_view_reads(game):
    view = json.loads((EXAMPLES / f"views/{game}.json").read_text())
    jsonschema_rs.validate(view_schema(find_game(game)), view)
    assert looked(find_game(game).read_view(view))[1].any()


def test_the_published_schema_is_current(game):
    published = ROOT / f"docs/schemas/{game}-view-v1.json"
    assert json.loads(published.read_text()) == run("schema", game).json(), (
        f"commonground schema {game} > {published}"
    )


@pytest.mark.parametrize("view", [None, [], "view", 3])
def test_what_is_no_object_is_refused(game, view):
    with pytest.raises(InputError, match="view"):
        find_game(game).read_view(view)


def test_rules_never_name_a_file(game, tmp_path):
    (tmp_path / "rules.toml").write_text("")
    with pytest.raises(InputError, match="view: rules"):
        find_game(game).read_view(sample_views(game)[0] | {"rules": str(tmp_path / "rules.toml")})


def test_damaged_views_are_refused_by_field_or_can_be_played_on(game):
    views = [view for variant in (False, True) for view, _, _ in moments(game, variant)[::9]]
    assert 20 < fuzz(game, views, 300) < 240


def test_json_is_read_alike_however_it_is_spaced_or_ordered(game):
    for view, observation, mask in moments(game)[::40]:
        for style in ({"indent": "\t"}, {"separators": (",", ":")}, {"sort_keys": True}):
            position = find_game(game).read_json(json.dumps(view, **style).encode())
            assert all(map(np.array_equal, looked(position), (observation, mask)))


def test_damaged_json_is_read_only_if_the_libraries_would_read_it(game):
    assert 10 < fuzz_text(game, [view for view, _, _ in moments(game)[::20]], 1000) < 500


def test_threads_read_views_at_once(game):
    some = moments(game)[:200]
    with ThreadPoolExecutor(4) as threads:
        positions = threads.map(find_game(game).read_view, [view for view, _, _ in some])
    assert all(
        np.array_equal(looked(each)[0], seen) for each, (_, seen, _) in zip(positions, some, strict=True)
    )
