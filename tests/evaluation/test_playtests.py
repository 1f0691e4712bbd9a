from pathlib import Path

import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import InputError, find_game, tragedy_v0
from commonground.evaluation.playtests import playtests
from tests.agents.stand_ins import Stumbler
from tests.cli.running import run

RECORD = Path(__file__).parents[1] / "samples" / "tragedy_record_v1.json"
QUICK = {"bots": "cooperator", "games": 200, "seed": 1}


def test_a_score_sheet_as_people_keep_it_is_set_beside_the_bots(tmp_path):
    rows = [f"Ann;Baron wins;5;{560 + game} ppm;yes;1, 2, 3, 4, {5 + game}" for game in range(8)]
    lines = [
        "Friday group",
        "",
        "Host;Outcome;PLAYERS;Final Dial;Baron;Scores",
        *rows,
        ";;;;;",
        "Bo;the table;4;;;",
    ]
    (tmp_path / "games.csv").write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    result = playtests("common-ground", tmp_path, out=tmp_path / "report", **QUICK)
    figures = result.figures
    assert (result.noted_games, result.seats) == (9, [4, 5])
    assert (figures["table_wins"].people.value, figures["table_wins"].verdict) == (
        pytest.approx(1 / 9),
        "differ",
    )
    assert (figures["final_ppm"].people.value, figures["baron_wins"].people.games) == (563.5, 8)
    assert (
        figures["final_ppm"].bots.games < figures["table_wins"].bots.games
    )  # No Dial was noted at four seats.
    assert "people and bots differ" in (tmp_path / "report" / "report.html").read_text()


def test_every_problem_is_named_at_once_with_its_cell(tmp_path):
    (tmp_path / "games.csv").write_text(
        'seats,outcome,dial,scores\n9,table,,\n5,draw,,\n5,table,570,"1,2"\n3,baron,,'
    )
    with pytest.raises(InputError) as raised:
        playtests("common-ground", tmp_path / "games.csv", **QUICK)
    assert [line.split(":")[0].strip() for line in str(raised.value).splitlines()[1:]] == [
        f"games!{cell}" for cell in ("A2", "B3", "C4", "D4", "B5")
    ]


def test_records_count_once_and_bots_are_like_themselves(tmp_path):
    env, bot = tragedy_v0.env(players=3), load_bot("tragedy", "counter", 0)
    for seed in range(41):
        env.reset(seed=seed % 40)
        env.save(tmp_path / "unfinished.json")
        while env.games.to_act[0] >= 0:
            env.step(bot.act(env.view(env.agent_selection)))
        env.save(tmp_path / f"{seed}.json")
    result = run(
        "playtests", "tragedy", tmp_path, "--bots", "counter", "--games", 500, "--seed", 1, "--json"
    ).json()
    assert (result["recorded_games"], result["skipped_records"]) == (40, 2)
    assert result["figures"]["score"]["verdict"] == "alike"
    few = playtests("tragedy", [tmp_path / "1.json", tmp_path / "2.json"], "random", 50, 1)
    assert few.figures["score"].verdict == "too few games"


def test_many_failed_games_give_no_comparison():
    with pytest.raises(InputError, match="no verdict"):
        playtests("tragedy", RECORD, Stumbler(2), 100, workers=1)


def noted(path, game, bot, games, **options):
    played = play_games(find_game(game).table(**options), Lineup(game, bot), games, 77)
    rows = [
        {"seats": len(each["scores"]), "scores": " ".join(map(str, each["scores"]))}
        for each in played.results()
    ]
    for row, each in zip(rows, played.results(), strict=True) if game == "common-ground" else ():
        row |= {
            "outcome": each["outcome"],
            "dial": each["ppm"],
            "baron": "yes" if "baron" in each["roles"] else "no",
        }
    path.write_text("\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]))
    return path


@pytest.mark.parametrize(
    ("game", "group", "games"),
    [("common-ground", "family", 40), ("common-ground", "cutthroat", 40), ("tragedy", "family", 100)],
)
def test_players_of_a_known_group_are_told_it(tmp_path, game, group, games):
    sheet = noted(tmp_path / "games.csv", game, "champion", games, group=group)
    like = playtests(game, sheet, games=240, seed=1, workers=1).most_like
    assert (like.group, like.fits) == (group, True)
    assert like.chances[group] > 0.7


def test_few_games_are_not_sure_and_strangers_are_like_no_group(tmp_path):
    few = noted(tmp_path / "few.csv", "tragedy", "champion", 2, group="hobby")
    assert "More games would tell" in playtests("tragedy", few, games=400, seed=1, workers=1).most_like.words
    idle = noted(tmp_path / "idle.csv", "common-ground", "idle", 20)
    assert not playtests("common-ground", idle, games=100, seed=1, workers=1).most_like.fits
