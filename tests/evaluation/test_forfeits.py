"""Wherever a bot is scored, a game that it fails in is its loss."""

from functools import partial

import pytest

from commonground.agents.llm import language_models
from commonground.agents.llm.server import Reply
from commonground.envs import InputError, find_game
from commonground.evaluation.arena import arena
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.strength import tournament, yardstick
from commonground.evaluation.what_if import compare
from tests.evaluation.bluff.sets import TRAGEDY, few_opponents, smaller_set


class Stayer:
    def act(self, view):
        return "pass" if "pass" in view["legal"] else view["legal"][0]


class Quitter(Stayer):
    """It fails in a game that looks lost."""

    def act(self, view):
        losing = view["round"] == 10 and view["ppm"] < 550 if view["role"] == "baron" else view["ppm"] >= 550
        return "resign" if losing else super().act(view)


class Broken:
    def act(self, view):
        raise KeyError


class Mute:
    def complete(self, messages, schema):
        return Reply("")


@pytest.fixture(scope="module")
def bluffing(tmp_path_factory):
    few = few_opponents(tmp_path_factory.mktemp("few"))
    return {"games": 8, "opponents": few, "unmasking": False, "talk": False}


@pytest.mark.parametrize("role", ["baron", "citizens"])
def test_quitting_a_lost_game_raises_no_rating(role, bluffing):
    quits, stays = (score_bluffing("common-ground", **{role: bot()}, **bluffing) for bot in (Quitter, Stayer))
    assert quits.failed_games > 0 == stays.failed_games
    assert quits.rows[0].rating.games == stays.rows[0].rating.games
    assert quits.rows[0].rating.value <= stays.rows[0].rating.value
    assert "which it loses" in " ".join(quits.notes)


def test_a_baron_that_fails_is_not_thereby_hidden(bluffing):
    (row,) = score_bluffing("common-ground", baron=Broken(), **bluffing).rows
    assert (row.wins.value, row.auroc, row.detectability["champion"].revealed.value) == (0, 1, 1)
    assert row.rating.value < 0
    (row,) = arena("common-ground", [Broken()], 4, role="baron").rows
    assert [row.figures[name].value for name in ("wins", "detected", "revealed")] == [0, 1, 1]


def test_the_failures_of_every_member_of_a_panel_are_told(bluffing):
    scored = score_bluffing("common-ground", baron=["idle", Broken()], **bluffing | {"games": 2})
    assert scored.failed_games >= len(scored.failures) > 0


def test_quitting_gains_nothing_in_a_tournament_and_denies_nobody_a_win():
    result, failures = tournament(find_game("common-ground").table(), [Quitter(), Stayer(), "cooperator"], 8, 1)
    assert result.failed_games == len(failures) > 0
    barons, citizens = result.wins["baron"], result.wins["citizen"]
    assert len({cell.games for row in barons for cell in row}) == 1
    for other in (1, 2):
        assert barons[0][other].value <= barons[1][other].value
        assert citizens[other][0].value <= citizens[other][1].value
        assert barons[other][0].value >= barons[other][1].value
    assert all(rated["Quitter"]["value"] <= rated["Stayer"]["value"] for rated in result.ratings.values())


def test_a_bot_cannot_hand_itself_a_win():
    result, _ = tournament(find_game("tragedy").table(), [Broken(), "random"], 8, 1)
    assert [cell.value for cell in result.wins["farmer"][0]] == [0, 0]
    assert result.wins["farmer"][1][0].value == 1
    rows = arena("tragedy", [Broken(), "random"], 8, against=Broken()).rows
    assert [(row.figures["wins"].value, row.forfeits, row.walkovers) for row in rows] == [(0, 8, 0), (1, 0, 8)]


def test_failing_where_its_lies_are_put_right_shows_no_gain_from_lying(tmp_path):
    class Sulker:
        def act(self, view):
            own = view["seats"][view["seat"]]["conduct"]
            if own["claims"] > own["lies"]:
                return "resign"
            return "claim 0" if view["phase"] == "claim" else view["legal"][0]

    few = smaller_set(tmp_path, TRAGEDY, tables=["credulous"])
    scored = score_bluffing("tragedy", Sulker(), games=4, opponents=few, limit="game", players=2)
    gain = scored.rows[0].against["credulous"].gain
    assert scored.failed_games >= 4
    assert gain.win.value == gain.score.value == 0


def test_a_model_loses_a_game_in_which_it_named_no_move(tmp_path):
    few = smaller_set(tmp_path, TRAGEDY, tables=["credulous"])
    with language_models(servers={"m": Mute()}):
        played, _ = tournament(find_game("tragedy").table(players=2), ["llm:m", "private_first"], 4, 1)
        measured, _ = yardstick("tragedy", "llm:m", 2)
        bluffed = score_bluffing("tragedy", "llm:m", games=2, opponents=few, limit="game", players=2)
    assert [cell.value for cell in played.wins["farmer"][0]] == [0, 0]
    assert measured.overall.reward.value == bluffed.rows[0].against["credulous"].wins.value == 0
    assert (played.failed_games, measured.failed_games) == (3 * 4, 5 * 2)
    assert bluffed.failed_games > 0


@pytest.mark.parametrize(
    "measure", [measure_balance, partial(compare, changes={"players": 1})], ids=["balance", "compare"]
)
def test_moves_that_were_made_for_a_model_give_no_verdict_on_the_game(measure):
    with language_models(servers={"m": Mute()}), pytest.raises(InputError, match="In 4, a language model"):
        measure("tragedy", bots="llm:m", games=4, seed=1, players=2)
