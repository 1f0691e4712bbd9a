"""Game records."""

import json
from pathlib import Path

import pytest

from commonground.envs import InputError, replay
from tests.envs.tables import every_game, every_table, finished, seen_by_all, started, table_of

SAMPLES = Path(__file__).parents[1] / "samples"


@every_table
def test_a_saved_game_replays_exactly(table, tmp_path):
    env = finished(table, seed=2**63 + 5)
    env.save(tmp_path / "game.json")
    again = replay(tmp_path / "game.json")
    assert again.games.states.tobytes() == env.games.states.tobytes()
    assert (again.history("player_0"), again.record()) == (env.history("player_0"), env.record())


@every_game
def test_a_game_in_progress_replays_and_a_replay_can_stop_early(game):
    table = table_of(game)
    expected = seen_by_all(started(table, moves=12))
    assert seen_by_all(replay(started(table, moves=12).record())) == expected
    assert seen_by_all(replay(finished(table).record(), moves=12)) == expected
    with pytest.raises(InputError, match="has 12 moves"):
        replay(started(table, moves=12).record(), moves=13)


@every_game
def test_a_game_dealt_without_a_seed_replays_too(game):
    env = started(table_of(game))
    env.reset()
    assert seen_by_all(replay(env.record())) == seen_by_all(env)


@every_game
def test_the_stored_sample_still_replays_to_its_result(game):
    sample = SAMPLES / f"{game.package}_record_v1.json"
    assert replay(sample).result() == json.loads(sample.read_text())["result"]


@every_game
def test_a_record_saved_with_a_bom_and_crlf_reads_the_same(game, tmp_path):
    record = finished(table_of(game)).record()
    (tmp_path / "game.json").write_text(json.dumps(record, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert replay(tmp_path / "game.json").record() == record


@every_game
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "version"),
        ({"game": "chess"}, "no game 'chess'"),
        ({"seed": -1}, "seed"),
        ({"moves": ["dance"]}, "at move 1: 'dance' is not a legal move"),
        ({"moves": []}, "the result differs"),
        ({"result": {"scores": [99]}}, "the result differs"),
        ({"options": {"players": 9}}, "players"),
        ({"ruleset": {}}, "ruleset"),
    ],
    ids=str,
)
def test_a_damaged_record_is_refused_with_the_cause(game, change, message):
    with pytest.raises(InputError, match=message):
        replay(finished(table_of(game)).record() | change)


@pytest.mark.parametrize("text", ["", '{"format": "commonground-rec', "[]"])
def test_a_file_that_is_no_record_is_refused_by_name(text, tmp_path):
    (tmp_path / "notes.json").write_text(text)
    with pytest.raises(InputError, match=r"notes\.json"):
        replay(tmp_path / "notes.json")
