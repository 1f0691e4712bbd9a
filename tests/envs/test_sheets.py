"""A box as people really type and save it is read rightly, or refused with the cause."""

import errno
import random
import re
import warnings
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from commonground.envs import InputError, find_game
from commonground.envs.common_ground.effect_lists import read_effects, write_effects
from commonground.envs.common_ground.language.effects import parse_effect
from commonground.envs.core.cells import truth, whole_number
from commonground.envs.core.workbook import write_workbook
from tests.cli.running import run

Ruleset = find_game("common-ground").ruleset
SAMPLES = Path(__file__).parents[1] / "samples"
CARDS = "deck,title,copies,effects,kinds,severe"
ROWS = "weather,Hail,3,,energy,yes\nscenario,Boom,2,dial +3,,\nwildcard,Calm,4,none,,\n"
AGENDAS = "title,goals,legacy\nCafé – Größe,nature >= 2,4\nBank,capital > others,5\n"  # noqa: RUF001


@pytest.fixture
def load(tmp_path):
    def saved(**files):
        for name, content in files.items():
            (tmp_path / f"{name}.csv").write_text(content, "utf-8")
        return Ruleset.load(tmp_path)

    return saved


def book(file, **sheets):
    made = Workbook()
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(file)
    return file


@pytest.mark.parametrize(
    "typed",
    [
        f"Deck,Title,Qty,Effects,Kinds,Severe?\n{ROWS}",
        f"Card type,Card Name,# of copies,Effect(s),Kind,Severe (Y/N)\n{ROWS}",
        f"DECK:,Name*,No. of Copies,Effect,Hits,Is severe\n{ROWS}",
        f"{CARDS}\n{ROWS.replace('yes', 'x')}",
        f"{CARDS}\n{ROWS}Total,,9,,,\n",
        f"{CARDS}\n{ROWS},Total cards:,9\n",
        f"{CARDS}\n{ROWS},,9,,,\n",
        f"{CARDS}\n" + ROWS.replace("weather,Hail", 'Weather.,"Hail\n"'),
        f"{CARDS}\n{ROWS.replace(',3,', ',3.0000000000000004,')}",
        f"{CARDS}\n{ROWS}".replace(",", " | "),
        f"{CARDS},Copies (old),Qty\n" + ROWS.replace("\n", ",1,1\n"),
        f"#,{CARDS}\n" + "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.splitlines(), 1)),
        f'{CARDS},notes\n{ROWS.rstrip()},"Two lines,\nwith commas, and ""quotes"""\n',
        f"{CARDS}\nweather,Hail,3,,energy,yes\n\ntitle,deck,effects,qty\nBoom,scenario,dial +3,2\n"
        "Calm,wildcard,none,4",
    ],
)
def test_cards_as_people_type_them_are_the_same_cards(load, typed):
    box = load(cards=typed)
    assert [(key, card.copies) for _, key, card in box.cards] == [("hail", 3), ("boom", 2), ("calm", 4)]
    assert (box.weather["hail"].kinds, box.weather["hail"].severe) == (["energy"], True)
    assert box.scenarios["boom"].effects == ["dial +3"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (f"{CARDS.replace('copies', 'Anzahl')}\n{ROWS}", r"'copies'. Is it in column C \('Anzahl'\)"),
        (f"{CARDS.replace('copies', 'Copies (old)')}\n{ROWS}", "'copies'. Is it in column C"),
        (f"{CARDS.replace('copies', '')}\n{ROWS}", "'copies'. Is it in column C"),
        (f"{CARDS.replace('severe', 'Destroys')}\n{ROWS}", "'severe'. Is it in column F"),
        (f"{CARDS.replace('deck', 'Stapel')}\n{ROWS}", "no column is headed 'deck', among 'Stapel'"),
        (f"{CARDS.replace('copies', 'Qty')},Count\n" + ROWS.replace("\n", ",1\n"), "could each be copies"),
        (f"{CARDS},On fail\n{ROWS}initiative,Pact,1,close,,,dial +3", "'On fail'.* reads as more effects"),
        (f"{CARDS}\n{ROWS}weather,Fog,1,,farm,\u2713\nweather,Dew,1,,farm,x", "both ticks and x"),
        ("deck,title,effects\nscenario,Boom,capital +2, dial +3", "cards!D2: 'dial .3' stands beyond"),
        ("deck,title,effects,,\nscenario,Boom,capital +2, dial +3,", "cards!D2: .* beyond the header"),
        ("deck,title,effects,notes\nscenario,Boom,capital +2,dial +3", "cards!D2: .* more of the cell before"),
        (f"{CARDS},notes\n" + ROWS.replace("yes", 'yes,"big'), "row 2: a quotation mark is left open"),
        (f"{CARDS},notes\n" + ROWS.replace("yes", 'yes,"big').replace("+3,,", '+3,,,5"'), "row 2: a quotation"),
        ("", "cards: it is empty"),
        (f'{CARDS},"notes\n{ROWS}', "row 1: a quotation mark"),
    ],
)
def test_cards_that_might_be_misread_are_refused(load, typed, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(cards=typed)
    assert "each need a card" not in str(raised.value)  # That would only follow from the unread rows.


def test_the_question_can_be_answered_no(load):
    rows = "scenario,Boom,dial +3,5\nwildcard,Calm,none,2"
    with pytest.raises(InputError, match="add a blank column headed 'copies'"):
        load(cards=f"deck,title,effects,Fun\n{rows}")
    for header in ("Fun,copies", "Page", "Fun (note)"):
        assert load(cards=f"deck,title,effects,{header}\n{rows}").scenarios["boom"].copies == 1


def test_a_list_may_go_on_in_numbered_columns(load):
    box = load(
        agendas='Agenda,Goal 2,Goal 1,VP\n"Old\nGrove",nature > others,nature >= 2,6\nTotal,votes > 9,,2'
    )
    assert str(box.agenda_cards[0].goals[0]) == "nature >= 2"
    assert [(each.title, len(each.goals), each.legacy) for each in box.agenda_cards] == [
        ("Old Grove", 2, 6),
        ("Total", 1, 2),
    ]


@pytest.mark.parametrize("row", ["setup.capital,8,9", "setup.unowned,motorway rim, motorway delta"])
def test_a_value_that_runs_into_the_notes_is_refused(load, row):
    with pytest.raises(InputError, match="values!C2"):
        load(values=f"key,value,note\n{row}")


@pytest.mark.parametrize(
    ("name", "encoding", "separator"),
    [("agendas.csv", "cp1252", ";"), ("agendas.txt", "utf-16", "\t"), ("Agendas.TSV", "utf-8", "\t")],
)
def test_text_as_excel_saves_it(tmp_path, name, encoding, separator):
    (tmp_path / name).write_bytes(AGENDAS.replace(",", separator).replace("\n", "\r\n").encode(encoding))
    (tmp_path / f"._{name}").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X\x81\x98")
    for source in (tmp_path, tmp_path / name):
        titles = [each.title for each in Ruleset.load(source).agenda_cards]
        assert titles == ["Bank", AGENDAS.splitlines()[1].split(",")[0]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_toml_as_windows_saves_it(tmp_path, encoding):
    name = "\u0417\u0430\u043f\u043e\u0432\u0435\u0434\u043d\u0438\u043a"
    (tmp_path / "box.toml.txt").write_text(f'[assets.landmark]\nname = "{name}"', encoding)
    assert Ruleset.load(tmp_path / "box.toml.txt").assets["landmark"].name == name


@pytest.mark.parametrize("suffix", ["xlsx", "xlsm", "xls", "ods"])
def test_a_box_that_libreoffice_saved(suffix):
    """It has merged cells, formulas, a row of totals and a remark in the margin."""
    box = Ruleset.load(SAMPLES / "libreoffice" / f"box.{suffix}")
    weather = {key: (card.copies, card.kinds, card.severe) for key, card in box.weather.items()}
    assert weather == {
        "hail": (2, ["energy"], True),
        "frost": (2, ["farm", "nature"], True),
        "drizzle": (1, ["civic"], False),
    }
    levy = box.scenarios["cafe_levy"]
    assert (levy.copies, levy.effects) == (7, ["richest: capital -3", "richest: votes -1"])
    assert (box.wildcards["calm"].copies, box.setup.ppm) == (1, 455)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_broken_formula_is_not_a_blank(suffix):
    with pytest.raises(InputError, match="Agendas!C2: it holds an error"):
        Ruleset.load(SAMPLES / "libreoffice" / f"broken.{suffix}")


def test_a_sheet_is_known_by_its_header_too(tmp_path):
    rows, old = [["title", "goals"], ["Grove", "nature >= 2"]], [["title", "goals"], ["Old", "votes >= 2"]]
    assert Ruleset.load(book(tmp_path / "a.xlsx", Sheet1=rows, ignore=old)).agenda_keys == ("grove",)
    with pytest.raises(InputError, match="both it and Agendas"):
        Ruleset.load(book(tmp_path / "b.xlsx", Agendas=rows, Expansion=old))
    with pytest.warns(UserWarning, match="'Backup' is none of"):
        assert Ruleset.load(book(tmp_path / "agendas.xlsx", Sheet1=rows, Backup=old)).agenda_keys == ("grove",)
    with pytest.warns(UserWarning, match="Backup"):
        assert Ruleset.load(tmp_path).agenda_keys == ("grove",)
    with pytest.raises(InputError, match="Wildcards, row 1: no column is headed 'deck'"):
        Ruleset.load(book(tmp_path / "c.xlsx", Agendas=rows, Wildcards=[["title", "effects"], ["A", "close"]]))
    with pytest.raises(InputError, match="Agendas!C2: 'votes >= 1' stands beyond"):
        Ruleset.load(book(tmp_path / "c.xlsx", Agendas=[rows[0], [*rows[1], "votes >= 1"]]))


def test_a_cell_far_out_is_refused_before_room_is_made_for_it(tmp_path):
    made = Workbook()
    made.active["CA1000000"] = "x"
    made.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="row 1,000,000 and column 79"):
        Ruleset.load(tmp_path / "far.xlsx")


def test_numbers_and_marks():
    assert list(map(whole_number, (7.000000000000001, 6.999999999999999, -0.0, "4,00", "\u20133"))) == [
        7,
        7,
        0,
        4,
        -3,
    ]
    assert list(map(truth, ("X", "\u2714\ufe0f", True, 1.0, "No.", "-"))) == [True] * 4 + [False] * 2
    for cell in (7.001, "1.000", "1,000", True, datetime(2020, 1, 2)):
        with pytest.raises(ValueError, match="whole number"):
            whole_number(cell)


@pytest.mark.parametrize(
    ("cell", "carried"),
    [
        ("richest: capital -3, votes -1", "richest: votes -1"),
        ("Richest : capital -3\nvotes -1", "richest: votes -1"),
        ("richest: capital -3; dial +1; votes -1", "richest: votes -1"),
        ("on fail: dial +3, capital -2", "on fail: capital -2"),
        ("on fail: dial +3, everyone: capital -2", "on fail: capital -2"),
        ("on fail: dial +3, poorest: capital -2", "on fail: poorest: capital -2"),
        ("if dial >= 520: dial +6, votes -1", "if dial >= 520: votes -1"),
        ("if dial >= 520: dial +6, else: dial +2, votes -1", "else: votes -1"),
        ("richest: capital -3, if dirty >= 1: votes -1", "if dirty >= 1: richest: votes -1"),
    ],
)
def test_a_prefix_that_might_reach_further_is_refused_with_both_ways_to_write_it(cell, carried):
    with pytest.raises(ValueError, match="a prefix is for one effect") as raised:
        read_effects(cell)
    ways = [list(map(parse_effect, read_effects(way))) for way in re.findall("'(.+?)'", str(raised.value))]
    assert str(ways[0][-1]) == carried
    assert ways[1] == [parse_effect(each.strip()) for each in re.split("[,;\n]", cell)]


@pytest.mark.parametrize(
    "cell",
    [
        "votes -1, richest: capital -3",
        "richest: capital -3, poorest: capital +3",
        "richest: capital -3, dial +2, draw",
        "richest: capital -3, else: capital +1",
        "if dirty = 0: capital +2, if dirty = 0: votes +1",
        "drift -1 for good, on fail: dial +3",
        "on pass: dial -1, votes +1",
    ],
)
def test_a_prefix_that_cannot_reach_further_is_taken(cell):
    assert read_effects(cell) == cell.split(", ")


def test_either_way_is_not_taken_for_pass_or_fail(load):
    with pytest.raises(InputError, match="cards!D5"):
        load(cards=f"{CARDS}\n{ROWS}initiative,Pact,1,either way: capital -2,,")


def test_any_list_of_effects_is_written_so_that_it_reads_back():
    draw = random.Random(0)
    prefixes = (["on fail"], ["else"], ["if dial >= 520", "if round >= 3"], ["richest", "most dirty"])

    def effect():
        operation = draw.choice(["capital -2", "dial +1"])
        kinds = prefixes[: 3 if operation == "dial +1" else 4]
        return ": ".join([*(draw.choice(kind) for kind in kinds if draw.random() < 0.35), operation])

    for _ in range(500):
        effects = [effect() for _ in range(4)]
        assert [str(parse_effect(each)) for each in read_effects(write_effects(effects))] == effects


def test_what_follows_an_offer_is_written_apart_from_it():
    effects = ["may: capital -1", "dial +1", "richest: picks: votes -1", "votes +1"]
    assert write_effects(effects).split("; ")[1::2] == ["either way: dial +1", "everyone: votes +1"]


def test_a_workbook_of_release_1_keeps_its_meaning_until_it_is_edited(tmp_path):
    stored = Ruleset.load(file := SAMPLES / "common_ground_prefixes_v1.xlsx")
    assert stored.scenarios["levy"].effects == ["richest: capital -3", "votes -1"]
    assert stored.initiatives["leak_patrol"].effects == ["on fail: dial +3", "capital -2"]
    write_workbook(stored, tmp_path / "new.xlsx")
    assert Ruleset.load(tmp_path / "new.xlsx") == stored
    edited = load_workbook(file)
    edited.properties.created = datetime(2000, 1, 1)
    edited.save(tmp_path / "edited.xlsx")
    with pytest.raises(InputError, match="everyone: votes -1"):
        Ruleset.load(tmp_path / "edited.xlsx")


@pytest.mark.parametrize(
    ("possible", "hopeless", "cause"),
    [
        ("nature >= 7", "nature > 7", "needs nature >= 8, and the supply has 7"),
        ("wind_farm >= others +2", "wind_farm > others +2", "the supply has 2"),
        ("nature in rim >= 4 and nature in delta >= 3", "nature in rim >= 4 and nature in delta >= 4", "has 7"),
        ("energy on the board = 7", "energy on the board = 8", "the supply has 7"),
        ("shares >= 28", "shares >= 29", "28 dirty assets"),
        ("dirty_income_rounds >= 10", "dirty_income_rounds >= 11", "10 rounds"),
        ("capital >= 5 and capital <= 5", "capital > 5 and capital <= 5", "no number of capital"),
        ("legacy < 0", "dirty < 0", "no number of dirty"),
    ],
)
def test_an_agenda_that_cannot_be_met_is_told_of(possible, hopeless, cause):
    with warnings.catch_warnings(action="error"):
        Ruleset.load({"agendas": {"mine": {"title": "Mine", "goals": [possible]}}})
    with pytest.warns(UserWarning, match=f"The Agenda Mine cannot be met: .*{cause}"):
        Ruleset.load({"agendas": {"mine": {"title": "Mine", "goals": [hopeless]}}})


def test_rules_says_when_a_smaller_supply_dooms_a_printed_agenda():
    settings = ("--set", "assets.nature_park.supply=0", "--set", "assets.forest_reserve.supply=2")
    assert run("rules", "common-ground", *settings).err.count("Sanctuary cannot be met") == 1


def test_a_full_disk_is_a_message(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "no room there either"))
    ran = run("rules", "tragedy", "--xlsx", tmp_path / "box.xlsx")
    assert (ran.code, list(tmp_path.iterdir())) == (2, [])
    assert "No space left" in ran.err
