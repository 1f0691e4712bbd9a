"""Values by table size: each size plays its own, and whatever is stored keeps the whole box."""

import copy
import json
import pickle
import re
import warnings
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook, load_workbook

from commonground.envs import GameEnv, InputError, common_ground_v0, find_game, replay
from commonground.envs.core.workbook import write_workbook
from tests.cli.running import run
from tests.envs.tables import every_game

SAMPLES = Path(__file__).parents[1] / "samples"
FILE = SAMPLES / "common_ground_by_seats_v1.toml"
GAME = find_game("common-ground")
Ruleset = GAME.ruleset
BOX = Ruleset.load(FILE)
SMALL = {"baselines.baron_off": [10, 14, 17], "assets.solar_farm.supply": 2}
OWN = {
    2: SMALL,
    3: SMALL | {"baselines.baron_on": [4, 7, 9], "setup.rounds": 8, "setup.capital": [8, 9, 10]},
    4: {},
    5: {},
    6: {"baselines.baron_on": [9, 13, 15], "assets.solar_farm.cost": 6},
}


def plain(players):
    """A box with no such section, which plays the same at this size."""
    return Ruleset.default().with_values({"vote.legacy": 3} | OWN[players])


def own_values(box):
    return {key.removeprefix("by_seats."): value for key, value in box.flat().items() if "by_seats" in key}


def played(table, seed=1):
    env, random = GameEnv(table), np.random.default_rng(seed)
    env.reset(seed=seed)
    for _ in env.agent_iter():
        seen, _, over, _, _ = env.last()
        env.step(None if over else int(random.choice(np.flatnonzero(seen["action_mask"]))))
    return env


@pytest.mark.parametrize("players", OWN)
def test_each_size_plays_as_a_box_that_has_its_values(players):
    for taken_from in GAME.seat_counts:
        table = GAME.table(GAME.table(FILE, players=taken_from).ruleset, players=players)
        assert table.ruleset.flat() == plain(players).flat()
    twin = GAME.table(plain(players), players=players)
    assert table.rules.tobytes() == twin.rules.tobytes()
    ours, theirs = played(table), played(twin)
    assert ours.record()["result"] == theirs.record()["result"]
    assert GAME.draw_text(ours.view("player_0"), []) == GAME.draw_text(theirs.view("player_0"), [])


def test_tragedy_and_the_batch_environment_have_them_too():
    box = {"by_seats": {2: {"private": {"limit": 12}, "deck": {"discards": 5}}}}
    setups = [find_game("tragedy").table(box, players=players).setup[0] for players in (2, 3)]
    assert [(each["private_limit"], each["rounds"]) for each in setups] == [(12, 5), (20, 7)]
    seen = [
        common_ground_v0.batch(4, seed=1, ruleset=each, players=3).observe()[0]
        for each in (FILE, plain(3), None)
    ]
    assert (seen[0] == seen[1]).all()
    assert (seen[0] != seen[2]).any()


def test_whatever_stores_a_table_keeps_the_whole_box(tmp_path):
    env = GameEnv(GAME.table(FILE, players=3))
    env.reset(seed=1)
    sized = env.table.ruleset
    (tmp_path / "box.toml").write_text(sized.to_toml())
    write_workbook(sized, tmp_path / "box.xlsx")
    for stored in (sized, sized.changes(), sized.whole(), tmp_path / "box.toml", tmp_path / "box.xlsx"):
        assert Ruleset.load(stored) == BOX
    for table in (
        replay(json.loads(json.dumps(env.record()))).table,
        GAME.read_view(json.loads(json.dumps(env.view("player_0")))).table,
        pickle.loads(pickle.dumps(env.table)),  # As it goes to a worker.
    ):
        assert (table.ruleset.unsized, table.ruleset.setup.rounds) == (BOX, 8)
    assert copy.deepcopy(sized).at(6).flat() == plain(6).flat()
    assert {BOX.at(players).fingerprint for players in OWN} == {BOX.fingerprint}


def test_the_stored_samples_open():
    assert Ruleset.load(SAMPLES / "common_ground_by_seats_v1.xlsx") == BOX
    env = replay(SAMPLES / "common_ground_record_by_seats_v1.json")
    assert (env.table.ruleset.unsized.by_seats, env.table.ruleset.setup.rounds) == (BOX.by_seats, 8)


@every_game
def test_a_box_without_the_section_is_as_it_was(game):
    default = game.ruleset.default()
    assert default.fingerprint == {"common-ground": "97d97122830a", "tragedy": "ec72c025f501"}[game.name]
    assert "by_seats" not in default.model_dump()
    assert game.table(players=3).ruleset is default
    assert game.ruleset.load({"by_seats": {"3": {}}}) == default


def test_the_hash_covers_what_changes_play_at_any_size():
    same, other = (Ruleset.default().with_values({"by_seats.3.vote.margin": each}) for each in (1, 2))
    elsewhere = Ruleset.default().with_values({"by_seats.4.vote.margin": 2})
    assert same.fingerprint == Ruleset.default().fingerprint
    assert len({same.fingerprint, other.fingerprint, elsewhere.fingerprint}) == 3
    assert (same.is_variant(), other.is_variant()) == (False, True)
    assert same.with_values({"vote.margin": 0}).at(3).vote.margin == 1


@pytest.mark.parametrize(
    ("name", "sizes"), [("3", [3]), ("2-4", [2, 3, 4]), ('"5+"', [5, 6]), ('"3 Players"', [3])]
)
def test_sizes_as_people_name_them(tmp_path, name, sizes):
    (tmp_path / "box.toml").write_text(f"[By-Seats.{name}]\nVote.Margin = 0")
    assert own_values(Ruleset.load(tmp_path / "box.toml")) == {f"{size}.vote.margin": 0 for size in sizes}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("by_seats = 3", "by_seats: it holds a table of values for each table size"),
        ("by_seats.1.vote.margin = 0", "by_seats: '1' is not a table size from 2 to 6"),
        ("by_seats.vote.margin = 0", "by_seats: 'vote' is not a table size"),
        (
            "by_seats.3.vote.margin = 0\nby_seats.2-4.vote.margin = 2",
            "by_seats: a key has two values at 3 seats",
        ),
        ("by_seats.3.vote.margn = 0", "by_seats.3.vote.margn is not a known key. Did you mean 'margin'?"),
        ("by_seats.3.vote = 0", "by_seats.3.vote: Input should be"),
        ("by_seats.3.baselines.baron_on = [1, 2, 99]", "by_seats.3.baselines.baron_on.2: Input should be less"),
        ("by_seats.4.dial.danger = 440", "by_seats.4: setup.ppm must be below dial.danger"),
        ("by_seats.2.assets.forest_reserve.supply = 1", "by_seats.2.assets.forest_reserve.supply must cover"),
        (
            "by_seats.3.assets.solar_farm.kind = 'farm'",
            "by_seats.3.assets.solar_farm.kind: only a piece's numbers",
        ),
        (
            "by_seats.3.agendas.commons.goals = ['capital > 3']",
            "by_seats.3.agendas.commons.goals: only a piece's",
        ),
        (
            "by_seats.3.assets.solar_fam.cost = 3",
            "by_seats.3.assets.solar_fam.cost: the box has no such piece. Did",
        ),
        ("by_seats.3.replace = ['assets']", "by_seats.3.replace: this cannot differ"),
        ("setup.ppm = 560\nby_seats.3.vote.margin = 0", "setup.ppm must be below dial.danger"),
    ],
)
def test_every_size_is_checked_on_loading(tmp_path, text, cause):
    (tmp_path / "box.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(f"box.toml: {cause}")):
        Ruleset.load(tmp_path / "box.toml")


def test_an_agenda_that_is_hopeless_at_some_sizes_is_told_once_with_them():
    with warnings.catch_warnings(record=True, action="always") as caught:
        Ruleset.load({"by_seats": {"2-3": {"setup": {"rounds": 7}}}})
    (told,) = (str(each.message) for each in caught)
    assert re.fullmatch(r"The Agenda Smokestack cannot be met: .* 7 rounds\. This is at 2, 3 seats\.", told)


def test_one_version_of_the_environment_serves_every_size():
    box = {"by_seats": {"3": {"agendas": {"commons": {"legacy": 5}}}}}
    assert {GAME.table(box, players=players).game.env_name for players in OWN} == {"common_ground_v1"}
    with pytest.raises(InputError, match="has Agendas of its own, so it needs common_ground_v1"):
        common_ground_v0.env(ruleset=box)


def test_a_key_sets_the_value_in_play_and_leaves_other_sizes_their_own():
    def baselines(box):
        return [box.at(players).baselines.baron_on[0] for players in OWN]

    change = {"baselines.baron_on": [1, 1, 1]}
    assert baselines(BOX.at(3).with_values(change)) == [8, 1, 8, 8, 9]
    assert baselines(BOX.at(5).with_values(change)) == baselines(BOX.with_values(change)) == [1, 4, 1, 1, 9]
    assert baselines(BOX.with_values({"by_seats.3-4.baselines.baron_on": [1, 1, 1]})) == [8, 1, 1, 8, 9]
    told = run("rules", GAME.name, "--ruleset", FILE, "--set", "baselines.baron_on=[1,1,1]").err
    assert "by_seats.3.baselines.baron_on, by_seats.6.baselines.baron_on" in " ".join(told.split())


def test_rules_shows_each_size():
    out = run("rules", GAME.name, "--ruleset", FILE).out
    assert re.search(r"setup\.rounds +10 +8 +10 +10 +10", out)
    rows = {row["key"]: row for row in run("rules", GAME.name, "--ruleset", FILE, "--json").json()["values"]}
    row = rows["by_seats.3.setup.rounds"]
    assert (row["value"], row["default"], row["origin"], row["changed"]) == (8, 10, "printed", True)
    settings = [
        "--set",
        "by_seats.2.agendas.sanctuary_assets=2",
        "--set",
        "by_seats.2.scenarios.methane_burp.copies=0",
    ]
    own = run("rules", GAME.name, "--cards", *settings).out.partition("At 2 seats")[2]
    assert ("2 or more nature assets" in own, "Not in play" in own, "Heartland" in own) == (True, True, False)


def book_with(tmp_path, name, rows, merged=()):
    book = Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(tmp_path / "box.xlsx")
    return tmp_path / "box.xlsx"


def test_a_designer_fills_in_the_sheet_that_we_write(tmp_path):
    write_workbook(Ruleset.default(), tmp_path / "box.xlsx")
    book = load_workbook(tmp_path / "box.xlsx")
    sheet = book["By seats"]
    assert (sheet["A4"].value, sheet["C2"].value) == ("baselines.baron_on", "3 seats")
    sheet["C4"] = "4, 7, 9"
    sheet.append(["assets.Solar Farm.cost", None, None, None, None, 6, "dear at six"])
    book.save(tmp_path / "box.xlsx")
    assert own_values(Ruleset.load(tmp_path / "box.xlsx")) == {
        "3.baselines.baron_on": [4, 7, 9],
        "6.assets.solar_farm.cost": 6,
    }


@pytest.mark.parametrize(
    ("name", "rows", "merged"),
    [
        ("By seats", [["Key", 2, 3, 4, 5, 6], ["vote.margin", 0, 0, None, None, 2]], []),
        ("Scaling", [["Rule", "2\u20133 players", "6p", "Notes"], ["Vote.Margin", 0, 2, "why not"]], []),
        ("Players", [["key", "2p", "3p", "6+"], ["Votes"], ["vote.margin", 0, None, 2]], ["A2:D2", "B3:C3"]),
        ("Player count", [["# players", "vote.margin"], ["2 to 3", 0], [4, None], [6, 2]], []),
        ("Table sizes", [["seats", "key", "value"], ["2-3", "vote.margin", 0], [6, "vote.margin", 2]], []),
        ("Values", [["key", "value", "2-3 seats", "value (6 players)"], ["vote.margin", 1, 0, 2]], []),
        ("Values", [["key", "value"], ["by_seats.2-3.vote.margin", 0], ["by_seats.6.vote.margin", 2]], []),
        (
            "Values",
            [
                ["key", "value", "players"],
                *(["vote.margin", *each] for each in ((1, "all"), (0, "2-3"), (2, 6))),
            ],
            [],
        ),
    ],
)
def test_sheets_as_designers_lay_them_out(tmp_path, name, rows, merged):
    box = Ruleset.load(book_with(tmp_path, name, rows, merged))
    assert box.changes() == {
        "by_seats": {size: {"vote": {"margin": margin}} for size, margin in (("2", 0), ("3", 0), ("6", 2))}
    }


def test_a_last_size_that_is_the_sum_of_the_others_is_no_row_of_totals(tmp_path):
    file = book_with(tmp_path, "Seats", [["seats", "vote.margin"], [2, 1], [4, 2], [6, 3]])
    assert Ruleset.load(file).at(6).vote.margin == 3


def test_a_sheet_of_pieces_may_have_a_column_for_some_sizes(tmp_path):
    (tmp_path / "agendas.csv").write_text(
        "title,goals,legacy,Points (2-3 players)\nHoard,capital >= 9,4,2\nCalm,votes >= 2,3,\n"
    )
    assert own_values(Ruleset.load(tmp_path)) == {"2.agendas.hoard.legacy": 2, "3.agendas.hoard.legacy": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("key,3 seats,4 seats\nsetup.capital,8, 9\n", "by_seats!C2: '9' reads as more of the cell before it"),
        ("seats,vote.margin\nfew,0\n", "by_seats!A2: 'few' is not a table size"),
        ("seats,key,value\n7,vote.margin,0\n", "by_seats!A2: '7' is not a table size"),
        ("key,value\nvote.margin,0\n", "by_seats: it needs a column headed 'key' and others such as '3 seats'"),
    ],
)
def test_a_file_that_might_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "by_seats.csv").write_text(text)
    with pytest.raises(InputError, match=re.escape(cause)):
        Ruleset.load(tmp_path)


def test_a_list_of_playtesters_is_not_taken_for_table_sizes(tmp_path):
    (tmp_path / "values.csv").write_text("key,value\nvote.margin,0\n")
    (tmp_path / "players.csv").write_text("players,mail\nAnn,ann.b@example.org\n")
    with pytest.warns(UserWarning, match="is not read"):
        assert Ruleset.load(tmp_path).changes() == {"vote": {"margin": 0}}


def test_all_that_is_wrong_with_the_sheet_is_listed_by_cell(tmp_path):
    rows = [
        ["key", "3 seats", "3-4 seats", "7 seats", date(2030, 2, 3)],
        ["vote.margin", 0, 2, None, 1],
        ["vote.legacy", 99, None, 1],
        ["vote.dail", -8],
        ["baselines.baron_on", "1, 2"],
        ["assets.solar_farm.kind", None, None],
        ["setup.votes", "two"],
    ]
    with pytest.raises(InputError) as error:
        Ruleset.load(book_with(tmp_path, "By seats", rows))
    cells = [line.split(":")[0].strip().removeprefix("By seats!") for line in str(error.value).splitlines()[1:]]
    assert sorted(cells) == ["A4", "B3", "B5", "B7", "C2", "D3", "E1"]
