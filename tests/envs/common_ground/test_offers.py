"""Cards that offer a choice: how they are written, worded and played."""

import json

import pytest

from commonground.agents import load_bot
from commonground.agents.guide import guide_of
from commonground.envs import InputError, find_game, replay
from commonground.envs.common_ground.effect_lists import read_effects
from commonground.envs.common_ground.language.effects import parse_effect
from commonground.envs.core.workbook import write_workbook
from tests.envs.common_ground.scene import CHOICES, PLANT, STILL, Scene
from tests.envs.playthroughs import OFFERING
from tests.envs.tables import finished

GAME = find_game("common-ground")
SELL, PAY, PICK = "may: sell dirty for 5", "choose: capital -3 or dial +2", "narrator picks: legacy -2"


def card(*effects, deck="scenarios"):
    return {f"{deck}.offer": {"title": "Offer", "copies": 0, "effects": list(effects)}}


def with_card(*effects, deck="scenarios", **options):
    return Scene(rules=card(*effects, deck=deck), **options)


def drawn(scene, round_number=2):
    return scene.begin(round_number, card="offer")


def changes(scene, field, before):
    return [now - then for now, then in zip(scene.each(field), before, strict=True)]


@pytest.mark.parametrize(
    ("spellings", "words"),
    [
        (
            [
                SELL,
                "Each player may sell one dirty asset for 5 Capital.",
                "choose: sell dirty for 5 or nothing",
            ],
            "Each seat may sell one dirty asset for 5 Capital.",
        ),
        (
            [PAY, "either capital -3 or dial +2", "Each player must choose one: capital -3 or dial +2"],
            "Each seat must choose one: (1) pay 3 Capital, or (2) raise the Dial by 2 ppm.",
        ),
        (
            [PICK, "The Narrator chooses a player: legacy -2", "narrator: picks: legacy -2"],
            "The Narrator must pick any seat, and that seat loses 2 Legacy.",
        ),
        (
            ["richest may pick another: votes -1", "richest: may choose another player: votes -1"],
            "The richest seat (all who tie) may pick another seat, and that seat loses 1 vote token.",
        ),
        (
            ["if nature >= 1: may: votes -1 and cost energy -2 this round"],
            "Each seat with 1 or more nature assets may lose 1 vote token and accept that energy assets cost 2 "
            "less for that seat this round.",
        ),
    ],
)
def test_an_offer_is_read_in_any_spelling_and_worded_back(spellings, words):
    (effect,) = {parse_effect(text) for text in spellings}
    assert parse_effect(str(effect)) == effect
    ruleset = STILL.with_values({"scenarios.offer": {"title": "Offer", "effects": spellings[:1]}})
    assert dict(ruleset.in_words()["Scenarios"])["Offer"] == words


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("capital -3 or dial +2", "start with 'choose:'"),
        ("Pay 3 Capital or raise the Dial by 2", "A choice is written 'choose: EFFECT or EFFECT'"),
        ("choose: capital -3", "2 to 4 options"),
        ("may: draw", "draw cannot be chosen"),
        ("may: sell dirty for 1 or sell clean for 2", "one sell at most"),
        ("narrator picks: dial +1", "what befalls the seat"),
        ("may: richest: capital +1", "comes last"),
    ],
)
def test_a_bad_offer_is_refused_with_advice(text, advice):
    with pytest.raises(InputError, match=advice):
        STILL.with_values(card(text))


def test_a_cell_asks_whether_the_next_effect_is_part_of_the_offer():
    with pytest.raises(ValueError, match=r"'each player may capital -2 and legacy \+1' or .*either way"):
        read_effects("each player may capital -2, legacy +1")
    assert read_effects("may: capital -2; either way: legacy +1") == ["may: capital -2", "legacy +1"]


def test_a_workbook_keeps_offers(tmp_path):
    write_workbook(CHOICES, tmp_path / "box.xlsx")
    assert GAME.ruleset.load(tmp_path / "box.xlsx") == CHOICES


def test_only_owners_are_asked_to_sell_and_the_tile_goes_back_to_the_supply():
    scene = with_card(SELL).give(1, PLANT, "rim").give(1, "solar_farm", "rim").give(2, PLANT, "delta")
    supply, capital = drawn(scene).view()["supply"][PLANT], scene.each("capital")
    assert (scene.to_act, scene.legal) == (1, ["pass", f"sell {PLANT} rim"])
    scene.play(f"sell {PLANT} rim")
    assert (scene.to_act, changes(scene, "capital", capital)) == (2, [0, 5, 0])
    scene.play("pass")
    assert (scene.assets(1), scene.assets(2)) == ({"solar_farm rim": 1}, {f"{PLANT} delta": 1})
    assert (scene.phase, scene.view()["supply"][PLANT]) == ("action", supply + 1)
    log = " ".join(scene.env.history("player_0"))
    assert "player_1 sells their Fossil Fuel Plant in the Rim. player_1 is affected by the card (+5 Cap" in log
    assert "player_2 declines the card's offer." in log


def test_seats_answer_in_turn_and_an_option_needs_all_that_it_takes():
    scene = drawn(with_card(PAY).set_seats(capital=[3, 2, 8]))
    ppm = scene.ppm
    assert (scene.to_act, scene.legal) == (0, ["choose 1", "choose 2"])
    scene.play("choose 1")
    assert (scene.to_act, scene.legal, scene.each("capital")) == (1, ["choose 2"], [0, 2, 8])
    assert scene.play("choose 2", "choose 2").ppm == ppm + 4


def test_a_seat_that_must_choose_and_can_bear_nothing_pays_what_it_has():
    scene = drawn(with_card("choose: capital -9 or votes -9").set_seats(capital=[4, 9, 9]))
    assert scene.legal == ["choose 1", "choose 2"]
    assert scene.play("choose 1").each("capital")[0] == 0


@pytest.mark.parametrize(
    ("offer", "own"), [(PICK, ["pick self"]), ("narrator may pick another: legacy -2", ["pass"])]
)
def test_what_a_pick_holds_befalls_the_seat_picked(offer, own):
    scene = drawn(with_card(offer))
    assert scene.legal == [*own, "pick seat+1", "pick seat+2"]
    assert (scene.play("pick seat+2").each("legacy"), scene.phase) == ([0, 0, -2], "action")


def test_the_rest_of_the_card_waits_but_its_seats_were_picked_before():
    scene = drawn(with_card("richest may: capital -9", "richest: legacy +1").set_seats(capital=[8, 9, 8]))
    assert scene.view()["offer"] == {"effect": 0, "seats": [1], "later": [{"effect": 2, "seats": [1]}]}
    assert scene.each("legacy") == [0, 0, 0]
    assert scene.play("choose 1").each("legacy") == [0, 1, 0]


@pytest.mark.parametrize(("vote", "legacy"), [("vote 2", 1), ("pass", -1)])
def test_an_initiative_offers_after_its_vote(vote, legacy):
    scene = drawn(with_card("narrator may: legacy +1", "on fail: narrator may: legacy -1", deck="initiatives"))
    before = scene.play(vote, vote, vote).each("legacy")
    assert (changes(scene.play("choose 1"), "legacy", before), scene.phase) == ([legacy, 0, 0], "action")


def test_an_answer_that_collapses_the_world_ends_the_game_and_is_warned_of():
    scene = drawn(with_card(PAY)).set_table(ppm=598, tipped=len(STILL.dial.tipping_marks))
    table, view = scene.env.table, scene.view()
    notes = [guide_of(table).move(table, view, move) for move in view["legal"]]
    assert [(note.effect, bool(note.warning)) for note in notes] == [
        ("Pay 3 Capital.", False),
        ("Raise the Dial by 2 ppm.", True),
    ]
    assert scene.play("choose 2").env.result()["outcome"] == "collapse"


@pytest.mark.parametrize(("last", "losing"), [([], {"choose 2"}), (["if round > 1: draw"], set())])
def test_the_last_answer_of_the_last_round_is_not_called_lost_while_a_card_is_to_come(last, losing):
    scene = drawn(with_card(f"narrator: {PAY}", *last, deck="wildcards"), 10)
    scene.set_table(ppm=548, tipped=sum(mark <= 548 for mark in STILL.dial.tipping_marks))
    assert guide_of(scene.env.table).losing(scene.env.table, scene.view()) == losing


def test_the_text_says_what_each_answer_does():
    scene = drawn(with_card("choose: sell dirty for 5 or capital -1 per dirty").give(0, PLANT, "rim"))
    text = " ".join(GAME.draw_text(scene.view(), []).split())
    assert "Now player_0 must choose one: (1) sell one dirty asset for 5 Capital, or (2) pay 1" in text
    assert "choose 2 pay 1 Capital for each dirty asset that you have" in text
    assert f"sell {PLANT} rim sell one dirty asset for 5 Capital; it yields" in text


def test_a_view_may_leave_out_the_card_s_one_offer_and_is_refused_for_a_wrong_one():
    view = drawn(with_card(PAY)).view()
    bare = GAME.read_view({key: value for key, value in view.items() if key != "offer"})
    assert (bare.filled, bare.public.tobytes()) == (("offer",), GAME.read_view(view).public.tobytes())
    for wrong, field in [
        ({"offer": {"effect": 1}}, "offer.effect"),
        ({"offer": {"effect": 0, "seats": [5]}}, "offer.seats"),
        ({"offer": {"effect": 0, "seats": [1]}}, "to_act"),
        ({"offer": {"effect": 0, "later": [{"effect": 1, "seats": []}]}}, "offer.later.0.effect"),
        ({"card": "quiet_day"}, "card"),
    ]:
        with pytest.raises(InputError, match=f"view: {field}"):
            GAME.read_view(view | wrong)


def test_a_record_replays_its_answers_and_types():
    env = finished(GAME.table(OFFERING, group="family"), seed=1)
    record = json.loads(json.dumps(env.record()))
    assert {"choose", "pick"} <= {move.split()[0] for move in record["moves"]}
    again = replay(record)
    assert (again.rewards, again.view("player_1")) == (env.rewards, env.view("player_1"))


@pytest.mark.slow
@pytest.mark.parametrize(("bot", "answer"), [("cooperator", "choose 1"), ("free_rider", "choose 2")])
def test_scripted_bots_answer_in_character(bot, answer):
    scene = drawn(with_card(PAY)).set_table(ppm=560, tipped=sum(x <= 560 for x in STILL.dial.tipping_marks))
    assert load_bot(GAME, bot).act(scene.view()) == answer
