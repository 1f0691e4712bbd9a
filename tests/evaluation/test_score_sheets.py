"""Score sheets as people keep them give the games that they played, or are refused with the cause."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from commonground.agents import Lineup, play_games
from commonground.envs import InputError, find_game
from commonground.evaluation.playtests.reading import read_playtests

SAVED = Path(__file__).parents[1] / "samples" / "libreoffice"
HEADER = "seats,outcome,final dial,baron seated,scores"


def games_in(path, game="common-ground", **options):
    return read_playtests(find_game(game).table(**options), options, [path])[0]


@pytest.fixture
def read(tmp_path):
    def typed(content, *game, **options):
        (tmp_path / "games.csv").write_text(content, "utf-8")
        return games_in(tmp_path, *game, **options)

    return typed


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_cells_reach_all_their_games_on_every_sheet(suffix):
    games = games_in(SAVED / f"games.{suffix}")
    assert [(each.table.players, each.ending["ppm"], each.ending["roles"]) for each in games] == [
        *((4, ppm, ["baron"]) for ppm in (561, 538, 540, 549)),
        (5, None, []),
    ]
    assert games[0].ending["scores"] == [10, 12, 14, 16]


@pytest.mark.parametrize(
    "header",
    [
        "Red,Green,Blue",
        "P1,P2,P3",
        "Seat 1,Seat 2,Seat 3",
        "Player 1 score,Player 2 score,Player 3 score",
        "Score (red),Score (blue),Score (green)",
        "1st,2nd,3rd",
    ],
)
def test_scores_in_a_column_for_each_seat(read, header):
    games = read(f"Game,# Players,{header}\n1,3,20,25,30\n2,2p,21,22,-\nTotal,5,41,47,30", "tragedy")
    assert [each.ending["scores"] for each in games] == [[20, 25, 30], [21, 22]]


def test_names_and_columns_of_ones_own_are_passed_over(read):
    (game,) = read(
        "Date,Players,No. of players,Player 1,Player 2,Winner,Result,Dial,Fun,Notes\n"
        '2026-01-02,"Ann, Bo",2,Ann,Bo,Bo,table,n/a,4,players'
    )
    assert (game.table.players, game.ending) == (2, {"outcome": "table", "ppm": None, "roles": []})


def test_a_column_named_for_an_option_sets_it(read):
    games = read("seats,outcome,baron,Difficulty,Unmasking?\n4,failed,x,Hard,yes\n4,table,,,")
    options = [(each.table.options.difficulty, each.table.options.unmasking) for each in games]
    assert options == [("hard", True), ("standard", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("seats,outcome,CO2\n5,table,538", r"'final dial'. Is it in column C \('CO2'\)"),
        ("seats,outcome,Dial (start)\n5,table,450", "'final dial'. Is it in column C"),
        ("seats,outcome,Traitor\n5,table,yes", "'baron seated'. Is it in column C"),
        ("seats,outcome,Ann,Bo\n2,table,12,14", "head them 'score 1', 'score 2'"),
        ('seats,outcome,notes\n5,table,"close\n4,baron,\n4,table,', "row 2: a quotation mark"),
        ('seats,outcome,notes\n5,table,"\n4,baron,\n4,table,"', "row 2: a quotation mark"),
        (f"{HEADER}\n2,table,538,no,12, 14", "games!F2: '14' stands beyond"),
        (f"{HEADER}\n5,baron,5610,yes,", "C2: the Dial cannot end at 5610"),
        (f"{HEADER}\n5,baron,655,yes,", "C2: the Dial cannot end at 655"),
        (f"{HEADER}\n5,table,54,yes,", "C2: the Dial cannot end at 54"),
        (f"{HEADER}\n5,collapse,551,no,", "C2: .* from 600"),
        (f"{HEADER}\n5,failed,600,no,", "C2: .* from 550 to 599"),
        (f"{HEADER}\n5,failed,560,yes,", "B2: where the table fails, a seated Baron wins"),
        (f"{HEADER}\n5,baron,560,no,", "B2: the Baron won, yet there was none"),
        (f"{HEADER}\n3,table,540,yes,", "D2: this table has no Baron card"),
        (f"{HEADER}\n2,table,540,,12 1400", "E2: no seat can end with 1400 Legacy"),
    ],
)
def test_what_is_doubtful_or_impossible_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("seats,notes\n3,fun", "give no figure"),
        ("seats,scores\n2,20 -1", "no seat can score -1"),
        ("seats,scores\n2,20 50", "only from 0 to 49"),
        ("seats,scores\n2,35 36", "total 71, yet the pastures allow 70"),
    ],
)
def test_impossible_games_of_tragedy_are_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, "tragedy")


@pytest.mark.parametrize(
    ("game", "bot", "options"),
    [
        ("common-ground", "random", {"players": 6, "difficulty": "hard"}),
        ("common-ground", "cooperator", {"players": 2, "baron": True, "unmasking": True}),
        ("tragedy", "counter", {"players": 2}),
        ("tragedy", "random", {"players": 1, "limit": "round", "common_bonus": True, "face_cards": True}),
    ],
)
def test_every_game_that_the_rules_play_is_possible(read, game, bot, options):
    table = find_game(game).table(**options)
    endings = play_games(table, Lineup(table.game, bot), 150, 1).results()
    rows = [
        [table.players, each.get("outcome"), each.get("ppm"), "baron" in each.get("roles", ()), *each["scores"]]
        for each in endings
    ]
    header = "outcome,dial,baron" if game == "common-ground" else "note,note,note"
    lines = [f"seats,{header},p1,p2,p3,p4,p5,p6", *(",".join(map(str, row)) for row in rows)]
    games = read("\n".join(lines), game, **options)
    assert [each.ending["scores"] for each in games] == [each["scores"] for each in endings]


def test_no_sheet_of_games_is_dropped_or_counted_twice(tmp_path, read):
    book = Workbook()
    for row in (["seats", "outcome"], [4, "table"], [5, "baron"], [5, "table"]):
        book.active.append(row)
    second = book.create_sheet("Berlin")
    for row in (["Spieler", "Ergebnis"], [4, "table"]):
        second.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="Berlin: no column is headed 'seats'"):
        games_in(tmp_path)
    second.title = "Berlin (ignore)"
    book.save(tmp_path / "book.xlsx")
    (tmp_path / "._book.xlsx").write_bytes(b"\0\5\x16\7")
    assert len(games_in(tmp_path)) == 3
    with pytest.raises(InputError, match=r"its games are those of .*book\.xlsx"):
        read("seats,outcome\n4,table\n5,baron\n5,table")


def test_a_row_that_is_merged_whole_may_not_be_a_game(tmp_path):
    book = Workbook()
    for row in (["seats", "outcome", "who"], [2, "table", "Ann"], [None, None, "Bo"]):
        book.active.append(row)
    for cells in ("A2:A3", "B2:B3"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="row 3: all that we read of it is merged"):
        games_in(tmp_path)
