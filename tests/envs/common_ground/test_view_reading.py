import pytest

from commonground.envs import InputError
from commonground.envs.common_ground.view.reading import read_view
from tests.agents.serving.positions import ruleset_of, sample_views
from tests.envs.view_fuzzing import fuzz, fuzz_text

PLANT = {"asset": "fossil_fuel_plant", "district": "rim"}
SEIZURE = {**PLANT, "owner": 1, "attackers": [2]}
JOINING = {"phase": "join", "turn": 2, "actions_left": 1, "seizure": SEIZURE}
VOTING = {"phase": "vote", "actions_left": 0, "card": "leak_patrol"}
ACCUSING = {"phase": "accuse", "actions_left": 0}
CONFRONTED = {"phase": "confront", "actions_left": 0, "seats.1.accusation": {"target": 0, "tokens": 1}}


def view_with(changes):
    """Round 3 at four seats, with seat 0 to act, and dotted keys changed."""
    view = {
        "rules": ruleset_of("common-ground").changes(),
        **{"seat": 0, "role": "citizen", "agenda": "commons", "round": 3, "narrator": 3, "ppm": 505},
        **{"phase": "action", "actions_left": 2, "unowned": []},
        "seats": [{"capital": 5, "votes": 1, "assets": [dict(PLANT)] * (seat == 1)} for seat in range(4)],
        "community": [{**PLANT, "round": 2, "seizers": [0, 3]}],
    }
    for key, value in changes.items():
        *path, last = (int(step) if step.isdigit() else step for step in key.split("."))
        holder = view
        for step in path:
            holder = holder[step]
        holder[last] = value
    return view


@pytest.mark.parametrize("moment", [{}, JOINING, VOTING, ACCUSING, CONFRONTED])
def test_the_views_that_are_damaged_below_are_sound(moment):
    assert read_view(view_with(moment)).public["to_act"] == 0


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"version": 2}, "version"),
        ({"game": "tragedy"}, "game"),
        ({"pmm": 500}, "pmm is not a known key. Did you mean 'ppm'"),
        ({"options": {"players": 5}}, "seats"),
        ({"options": {"ambition": float("nan")}}, "options.ambition"),
        ({"rules": {"dial": {"collapse": "high"}}}, "rules: dial.collapse"),
        ({"seat": 4}, "seat"),
        ({"seat": True}, "seat"),
        ({"round": 11}, "round"),
        ({"ppm": 600}, "ppm"),
        ({"ppm": -5}, "ppm"),
        ({"tipped": []}, "tipped"),
        ({"tipped": [540]}, "tipped"),
        ({"agenda": None}, "agenda"),
        ({"role": "baron", "agenda": None, "options": {"baron": False}}, "role"),
        ({"role": "baron", "agenda": None, "seats.1.role": "baron"}, "seats.1.role"),
        ({"seats.0.role": "baron"}, "seats.0.role"),
        ({"seats.2.revealed": True}, "seats.2.role"),
        ({"seats.2.capital": -1}, "seats.2.capital"),
        ({"seats.2.legacy": 99}, "seats.2.legacy"),
        ({"seats.2.conduct": {"joins": 128}}, "seats.2.conduct.joins"),
        ({"seats.0.progress": {"seizures": 0}}, "seats.0.progress.seizures"),
        ({"seats.0.progress": {"first_seizure_round": 3}}, "seats.0.progress.first_seizure_round"),
        ({"seats.1.assets.0.asset": "spare5"}, "seats.1.assets.0.asset"),
        ({"seats.1.assets.0.count": 13}, "seats.1.assets.0"),
        ({"seats.1.assets.0.defended": 2}, "seats.1.assets.0.defended"),
        ({"community.0.asset": "solar_farm"}, "community.0.asset"),
        ({"community.0.round": 4}, "community.0.round"),
        ({"community.0.seizers": [5]}, "community.0.seizers"),
        ({"supply": {"fossil_fuel_plant": 12}}, "supply.fossil_fuel_plant"),
        ({"drawn": ["leak_patrol"] * 2}, "drawn.1"),
        ({"legal": ["pass"]}, "legal"),
        ({"legal": ["claim"]}, "legal"),
        ({"actions_left": 0}, "actions_left"),
        ({"turn": 1}, "turn"),
        ({"seizure": SEIZURE}, "seizure"),
        ({"phase": "over"}, "result"),
        (JOINING | {"turn": None}, "turn"),
        (JOINING | {"round": 9}, "phase"),
        (JOINING | {"seizure": SEIZURE | {"owner": 3}}, "seizure.asset"),
        (JOINING | {"seizure": SEIZURE | {"attackers": [1, 2]}}, "seizure.attackers"),
        (JOINING | {"seizure": SEIZURE | {"defenders": [3]}}, "seizure.defenders"),
        (JOINING | {"seats.0.capital": 0}, "to_act"),
        (JOINING | {"phase": "claim", "options": {"baron": False}}, "phase"),
        (VOTING | {"card": None}, "card"),
        (VOTING | {"phase": "strike"}, "card"),
        (VOTING | {"phase": "pledge"}, "phase"),
        (VOTING | {"seats.1.vote": 1}, "seats.1.vote"),
        (ACCUSING | {"round": 4}, "phase"),
        (ACCUSING | {"sealed": {"target": 1, "tokens": 1}}, "sealed"),
        (ACCUSING | {"to_act": 1, "sealed": {"target": 1, "tokens": 2}}, "sealed.tokens"),
        (CONFRONTED | {"seats.1.accusation": None}, "confronted"),
        (CONFRONTED | {"seats.0.capital": 0}, "to_act"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field(changes, field):
    with pytest.raises(InputError, match=rf"^view: {field}[:?]"):
        read_view(view_with(changes))


def test_what_is_left_out_is_worked_out_from_the_table():
    position = read_view(view_with({"seats.1.conduct": {"refusals": 4}}))
    table = position.table
    view = table.game.write_view(table, position.public[0], position.private[0], 0, [])
    assert (view["options"]["players"], view["to_act"], view["turn"], view["tipped"]) == (4, 0, 0, [500])
    assert (view["supply"]["fossil_fuel_plant"], len(view["drawn"]), view["seats"][1]["legacy"]) == (10, 3, -2)
    assert view["seats"][3]["progress"]["first_seizure_round"] == 2
    conduct = [seat["conduct"] for seat in view["seats"]]
    assert (conduct[1]["refusals"], conduct[1]["dirty_acquired"], conduct[3]["joins"]) == (4, 2, 1)
    assert {"supply", "drawn", "seats.*.conduct", "seats.*.conduct.joins"} <= set(position.filled)
    assert "seats.*.conduct.refusals" not in position.filled


def test_views_of_one_table_share_it():
    assert read_view(view_with({})).table is read_view(view_with(VOTING)).table


def test_damaged_views_index_nothing_out_of_range():
    """This folder also runs without the JIT, where NumPy checks every index."""
    assert fuzz("common-ground", sample_views("common-ground"), 120) > 10
    assert fuzz_text("common-ground", [view_with(JOINING) | {"legal": None}], 60) > 0


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"seats.1.assets.0.asset": "sölar_farm"},
            "there is no asset 'sölar_farm'. Did you mean 'solar_farm'?",
        ),
        ({"card": '{0}"'}, """the ruleset has no card '{0}"'."""),
        ({"community.0.seizers": [0, 5]}, "the seats are 0 to 3, so there is no seat 5."),
        ({"community.0.seizers": [0, 0]}, "a seat is listed twice."),
        ({"supply": {"fossil_fuel_plant": 12}}, "the tiles on the table leave 10, not 12."),
        ({"actions_left": 5}, "in the action phase it is 1 to 2, not 5."),
    ],
)
def test_a_refusal_gives_the_names_and_numbers_at_fault(changes, said):
    with pytest.raises(InputError) as refusal:
        read_view(view_with(changes))
    assert str(refusal.value).split(": ", 2)[2] == said
