import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.loading import champion_file
from commonground.envs.registry import find_game
from commonground.envs.tragedy import constants as c
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.core.estimates import mean
from commonground.evaluation.scoring.exploitability import store_exploitability
from tests.evaluation.balance.reports import game_rows, raised, report

TRAGEDY = find_game("tragedy")


def test_a_symmetric_game_raises_no_findings(tmp_path):
    # Random bots ignore the order of play, and cards are shown together, so every seat is alike.
    document = report("tragedy", "random", 1000, tmp_path)
    assert document["comparisons"] > 30
    assert document["findings"] == []
    assert "None: no figure" in (tmp_path / "report.html").read_text()

    rows = game_rows(tmp_path)
    assert [int(row["players"]) for row in rows[::1000]] == [1, 2, 3, 4, 5, 6]
    assert [bool(rows[1000][f"score_{seat}"]) for seat in range(6)] == [True] * 2 + [False] * 4


def test_planted_flaws_are_found_and_figures_are_those_of_the_games(tmp_path):
    rules = {"common": {"game_limit": 280}, "bonus": {"private_cards": 8}}
    options = {"players": 3, "private_bonus": True, "talk": True}
    document = report("tragedy", "bluffer", 300, tmp_path, ruleset=rules, **options)
    found = raised(document)
    assert found["any_bust.3"]["advice"].startswith(
        "To try: set the common's limit at four seats to 168, not 280"
    )
    assert found["bonus.private"]["claim"] == "The private bonus is hardly ever earned."
    assert "variant" in document["verdict"][-1]

    played = play_games(TRAGEDY.table(rules, **options), Lineup("tragedy", "bluffer"), 300, 1, events=True)
    scores = np.array([result["scores"] for result in played.results()])
    shown, claimed = (played.events[played.events["kind"] == kind] for kind in (c.SHOWN, c.CLAIMED))
    sections = document["sections"]
    assert sections["scores"]["seats_by_score"][: scores.max() + 1] == np.bincount(scores.ravel()).tolist()
    assert sections["scores"]["ties"]["value"] == np.mean([list(row).count(row.max()) > 1 for row in scores])
    tens = shown["amount"][shown["what"] == 10]
    assert sections["common"]["by_card"]["10"]["to_common"]["value"] == pytest.approx(np.mean(tens == c.COMMON))
    lies = (claimed["what"] != shown["what"])[::3][claimed["what"][::3] >= 0]
    assert sections["claims"]["by_place"]["1st"]["false"]["value"] == pytest.approx(lies.mean())


class StarterTakesCare:
    """Only the first round's start player fills the private pasture; the others risk every cow."""

    def act(self, view):
        started = (view["start_seat"] - view["round"] + 1) % len(view["seats"]) == view["seat"]
        return "private" if started and "private" in view["legal"] else "common"


def test_an_advantage_of_seat_order_is_named_in_the_verdict():
    document = measure_balance(
        "tragedy", StarterTakesCare(), 40, 1, players=3, ruleset={"common": {"game_limit": 4}}
    )
    assert "Seat order matters. At 3 seats the 1st seat wins" in " ".join(document["verdict"])


def test_stored_exploitability_is_shown(tmp_path):
    file = tmp_path / "bot.safetensors"
    file.write_bytes(champion_file(TRAGEDY).read_bytes())
    gain = {"measure": "reward", "gain": mean([0.25, 0.25]), "stopped": "budget", "still_climbing": True}
    store_exploitability(TRAGEDY.table(), load_bot("tragedy", file), 5000, 0, {"farmer": gain})
    document = report("tragedy", file, 1, tmp_path, players=2)
    assert document["sections"]["basis"]["bots"][0]["exploitability"]["roles"] == {"farmer": gain}
    page = (tmp_path / "report.html").read_text()
    assert (
        "+0.250 (+0.250 to +0.250) of reward, after 5,000 decisions, over 2 games; it was still climbing"
        in page
    )
    assert "measured with players 4" in page


@pytest.mark.slow
def test_workers_do_not_change_the_figures():
    one, two = (measure_balance("tragedy", "counter", 2100, 1, players=3, workers=count) for count in (1, 2))
    assert one == two
