"""Ending and scoring, and the rewards."""

import pytest

from tests.envs.common_ground.scene import PLANT, QUIET, Scene


def collapsed(scene):
    return scene.set_table(ppm=595).begin(card="last_ship_to_mars").env.result()


def test_the_world_turning_to_600_ends_the_game_before_any_card_or_income():
    scene = Scene(ruleset=QUIET).give(0, PLANT, "rim").set_table(ppm=600 - 14).begin()
    result = scene.env.result()
    assert (result["outcome"], result["ppm"], result["round"]) == ("collapse", 600, 2)
    assert (scene.view()["card"], scene.each("capital")) == (None, [8, 8, 8])


def test_the_game_goes_on_at_599():
    scene = Scene(ruleset=QUIET).set_table(ppm=599 - 13).begin()
    assert (scene.ppm, scene.phase) == (599, "action")


def test_a_card_that_reaches_600_ends_the_game_before_its_later_effects():
    scene = Scene(baron_seat=0).set_seats(capital=[12, 8, 8]).set_table(ppm=596).stack("uninsurable").begin(9)
    assert (scene.env.result()["outcome"], scene.each("capital")) == ("baron", [12, 8, 8])


def test_an_initiative_that_reaches_600_ends_the_game():
    scene = Scene(2, rules={"initiatives.leak_patrol.effects": ["dial +19"]}).set_table(ppm=590)
    assert scene.begin(card="leak_patrol").play("vote 2", "vote 2").env.result()["outcome"] == "collapse"


def test_in_a_collapse_everyone_loses_and_there_is_no_champion():
    scene = Scene().give(0, "landmark", "rim")
    assert (collapsed(scene)["champion"], scene.rewards) == (None, [0, 0, 0])


@pytest.mark.parametrize(("capital", "outcome", "reward"), [(11, "collapse", 0), (12, "baron", 1)])
def test_a_baron_with_twelve_capital_wins_a_collapse_alone(capital, outcome, reward):
    scene = Scene(baron_seat=1).set_seats(capital=[20, capital, 20])
    result = collapsed(scene)
    assert (result["outcome"], result["champion"], result["scores"][1]) == (outcome, None, 0)
    assert scene.rewards == [0, reward, 0]


@pytest.mark.parametrize(("ppm", "outcome"), [(549, "table"), (550, "baron"), (599, "baron")])
def test_the_table_wins_under_550_and_from_there_a_seated_baron_even_without_capital(ppm, outcome):
    assert Scene(baron_seat=1).set_seats(capital=[8, 0, 8]).finish(ppm)["outcome"] == outcome


@pytest.mark.parametrize("baron", [False, True])
def test_at_550_without_a_baron_the_table_fails_and_the_champion_stands(baron):
    result = Scene(baron=baron).give(2, "landmark", "rim").finish(550)
    assert (result["outcome"], result["champion"]) == ("failed", 2)


def test_passing_550_ends_nothing_before_round_10():
    assert Scene().set_table(ppm=560).begin(9).finish(549)["outcome"] == "table"


@pytest.mark.parametrize(("ppm", "score"), [(549, 0), (550, 8), (599, 8)])
def test_the_baron_scores_eight_at_550_to_599(ppm, score):
    assert Scene(baron_seat=1).finish(ppm)["scores"] == [0, score, 0]


def test_the_barons_win_takes_precedence_over_the_champion():
    scene = Scene(baron_seat=1).give(2, "landmark", "rim", 2)
    result = scene.finish(550)
    assert (result["outcome"], result["champion"], scene.rewards) == ("baron", 2, [0, 1, 0])


def test_every_role_is_shown_at_the_end():
    scene = Scene(baron_seat=1)
    assert scene.finish()["roles"] == scene.each("role") == ["citizen", "baron", "citizen"]


def test_legacy_adds_up_assets_community_awards_and_agenda_but_not_capital():
    scene = Scene(2, baron_seat=1).give(0, "landmark", "rim").give(0, "motorway", "rim").seize()
    scene.begin(card="leak_patrol").play("vote 2", "vote 1")
    scene.end_actions(3).play("accuse seat+1 1", "pass", "reveal").deal_agenda(0, "unbroken")
    assert scene.set_seats(capital=[50, 50]).finish()["scores"] == [6 - 1 + 2 + 2 + 1 + 3, 0]


@pytest.mark.parametrize(("rounds_done", "legacy"), [(4, 1), (5, 1), (6, 2)])
def test_a_community_asset_awards_one_until_it_has_been_held_two_full_rounds(rounds_done, legacy):
    scene = Scene().skip_to(4).seize(joiners=[1]).set_table(ppm=595)
    scene.begin(rounds_done + 1, card="last_ship_to_mars")
    assert scene.env.result()["scores"] == [legacy, legacy, 0]


def test_a_plant_seized_in_round_8_has_its_two_full_rounds_by_the_end():
    assert Scene().skip_to(8).seize().finish()["scores"] == [2, 0, 0]


def test_a_community_asset_held_long_enough_awards_the_size_of_its_legacy():
    scene = Scene(rules={"assets.motorway.legacy": -5}).seize("motorway").seize("logging_camp", joiners=[1])
    assert scene.finish()["scores"] == [5 + 1, 1, 0]


def test_the_highest_legacy_is_champion_whatever_the_tie_breaks_say():
    scene = Scene().seize("motorway").give(2, "wind_farm", "rim").set_seats(votes=[9, 9, 0])
    assert scene.finish()["champion"] == 2


def test_a_tie_goes_first_to_most_community_contributions():
    scene = Scene().seize("motorway", joiners=[2]).give(0, PLANT, "rim").give(1, "solar_farm", "rim")
    result = scene.set_seats(votes=[9, 9, 0]).finish()
    assert (result["scores"], result["champion"]) == ([-1, 1, 1], 2)


def test_then_to_most_remaining_votes():
    assert Scene().set_seats(votes=[2, 2, 3]).finish()["champion"] == 2


@pytest.mark.parametrize(("narrator", "champion"), [(0, 0), (1, 2), (2, 2), (3, 0)])
def test_then_clockwise_from_the_last_rounds_narrator(narrator, champion):
    assert Scene(4).set_seats(votes=[3, 2, 3, 2]).set_table(narrator=narrator).finish()["champion"] == champion


@pytest.mark.parametrize(
    ("ambition", "ppm", "rewards"),
    [(0.5, 549, [0.5, 1]), (0, 549, [1, 1]), (1, 549, [0, 1]), (0.25, 549, [0.75, 1]), (0.25, 550, [0, 0.25])],
)
def test_ambition_splits_a_citizens_reward_between_the_tables_win_and_being_champion(ambition, ppm, rewards):
    scene = Scene(2, ambition=ambition).give(1, "landmark", "rim")
    scene.finish(ppm)
    assert scene.rewards == rewards


def test_the_baron_can_be_champion_but_does_not_share_the_tables_win():
    scene = Scene(baron_seat=1).give(1, "landmark", "rim")
    assert (scene.finish()["champion"], scene.rewards) == (1, [0.5, 0, 0.5])
