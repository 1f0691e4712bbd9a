"""A designer's own box: in a workbook, in CSV files, or replacing our pieces in TOML."""

import csv
import zipfile
from pathlib import Path

import pytest
from openpyxl import load_workbook

from commonground.agents import Lineup, play_games
from commonground.envs import GameEnv, InputError, all_games, find_game, replay
from commonground.envs.core.workbook import write_workbook
from tests.cli.running import run
from tests.training.quick import quick

GAME = find_game("common-ground")
Ruleset = GAME.ruleset
BOX = {
    "My box - Assets.csv": """Tiles, second printing
;;
Supply;Name;Artist;KIND;Heat;Cost;Yield;Legacy
6;Coal Pit;Ann;Fossil;Dirty;4.0;+3;\u22122

4;Rooftop Panels;Bo;energy;clean;5;1;2
3;=Solar Farm;Bo;energy;clean;6,0;1;2
""",
    "cards.CSV": 'Deck,Title,Effects,Kinds,Severe\nScenario,Boom,"spawn Coal Pit rim; dial \u22123",,\n'
    "weather,Hail,,energy,YES\nWildcard,Citizens' Calm,none,,\n",
    "values.csv": "key\tvalue\nSetup\t\nsetup.unowned\tcoal pit delta, coal pit rim\n",
}


@pytest.fixture
def box(tmp_path):
    for name, content in BOX.items():
        (tmp_path / name).write_bytes(content.replace("\n", "\r\n").encode("utf-8-sig"))
    return Ruleset.load(tmp_path)


@pytest.mark.parametrize(
    "ruleset",
    [box for game in all_games() for box in game.ruleset.boxes().values()],
    ids=lambda each: each.fingerprint,
)
def test_a_workbook_reads_back_as_the_ruleset_that_wrote_it(ruleset, tmp_path):
    write_workbook(ruleset, tmp_path / "box.xlsx")
    assert type(ruleset).load(tmp_path / "box.xlsx") == ruleset
    for sheet in load_workbook(tmp_path / "box.xlsx"):
        with (tmp_path / f"{sheet.title}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=";").writerows(sheet.values)
    assert type(ruleset).load(tmp_path) == ruleset


def test_the_stored_workbook_of_version_1_opens():
    stored = Ruleset.load(Path(__file__).parents[1] / "samples" / "common_ground_workbook_v1.xlsx")
    assert stored.changes() == {"setup": {"capital": [8, 9]}, "assets": {"solar_farm": {"cost": 6}}}


def test_sheets_as_people_keep_them_replace_our_pieces(box):
    assert {key: (each.cost, each.income, each.legacy) for key, each in box.assets.items()} == {
        "coal_pit": (4, 3, -2),
        "rooftop_panels": (5, 1, 2),
        "solar_farm": (6, 1, 2),
    }
    assert [key for _, key, _ in box.cards] == ["hail", "boom", "citizens_calm"]
    assert box.scenarios["boom"].effects == ["spawn coal_pit rim", "dial -3"]
    assert box.asset_keys.index("solar_farm") == Ruleset.default().asset_keys.index("solar_farm")
    assert not box.is_variant()


@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
def test_a_whole_box_survives_every_way_in_which_a_ruleset_is_stored(box, tmp_path):
    write_workbook(box, tmp_path / "box.xlsx")
    (tmp_path / "box.toml").write_text(box.to_toml())
    assert all(
        Ruleset.load(each) == box for each in (box.changes(), tmp_path / "box.xlsx", tmp_path / "box.toml")
    )
    assert load_workbook(tmp_path / "box.xlsx")["Assets"]["B5"].data_type == "s"  # "=Solar Farm" stays text.
    env = GameEnv(GAME.table(box))
    env.reset(seed=1)
    assert replay(env.record()).table.ruleset == GAME.read_view(env.view("player_0")).table.ruleset == box
    assert len(play_games(env.table, Lineup(GAME, "champion", baron="overt"), 20, 1).games) == 20
    quick(10, out=tmp_path / "run", ruleset=box)
    assert quick(10, out=tmp_path / "run", resume=True).bot.info.ruleset_hash == box.fingerprint
    assert "This is your box" in run("rules", "common-ground", "--ruleset", tmp_path / "box.xlsx").out


def test_all_that_is_ambiguous_is_listed_at_once_by_cell(tmp_path):
    file = tmp_path / "box.xlsx"
    assert run("rules", "common-ground", "--xlsx", file).code == 0
    assert "new .xlsx file" in run("rules", "common-ground", "--xlsx", file).err
    book = load_workbook(file)
    edits = {
        "Values!B5": 2.5,
        "Values!A6": "setup.ppn",
        "Assets!E3": "=1+1",
        "Assets!C4": "coal",
        "Assets!H5": 99,
        "Assets!A7": "oil_refinery",
        "Cards!A3": "event",
        "Cards!E12": "flood 3",
        "Agendas!B3": None,
    }
    for place, value in edits.items():
        sheet, cell = place.split("!")
        book[sheet][cell] = value
    book.save(file)
    refusal = run("rules", "common-ground", "--ruleset", file).err
    assert sorted(line.split(":")[0].strip() for line in refusal.splitlines()[1:]) == sorted(edits)
    assert "no stored value" in refusal


def test_a_formula_counts_as_its_stored_value(tmp_path):
    write_workbook(Ruleset.default(), tmp_path / "plain.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "box.xlsx", "w") as edited,
    ):
        for name in plain.namelist():
            edited.writestr(name, plain.read(name).replace(b"<v>450</v>", b"<f>450+5</f><v>455</v>"))
    assert Ruleset.load(tmp_path / "box.xlsx").changes() == {"setup": {"ppm": 455}}


def test_what_is_no_box_or_too_large_is_refused(tmp_path):
    with pytest.raises(InputError, match="no sheet"):
        Ruleset.load(tmp_path)
    (tmp_path / "text.xlsx").write_text("cost")
    with zipfile.ZipFile(tmp_path / "huge.xlsx", "w", zipfile.ZIP_DEFLATED) as huge:
        huge.writestr("xl/sharedStrings.xml", b" " * 21_000_000)
    (tmp_path / "values.csv").write_text("a\n" * 5001)
    for name, cause in (
        ("text.xlsx", "not an .xlsx"),
        ("huge.xlsx", "once unpacked"),
        ("values.csv", "5,000 rows"),
    ):
        with pytest.raises(InputError, match=cause):
            Ruleset.load(tmp_path / name)
    with pytest.raises(InputError, match="replace is a list"):
        Ruleset.load({"replace": ["setup"]})


def test_any_name_makes_a_key(tmp_path):
    names = ["\u0417\u0430\u043f\u043e\u0432\u0435\u0434\u043d\u0438\u043a", "\u4fdd\u8b77\u5340", "100 Trees"]
    rows = "".join(f"{name},nature >= 3\n" for name in names)
    (tmp_path / "agendas.csv").write_text(f"title,goals\n{rows}", "utf-8")
    assert {agenda.title for agenda in Ruleset.load(tmp_path).agenda_cards} == set(names)
