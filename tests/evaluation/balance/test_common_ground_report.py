import json
from collections import Counter

import numpy as np
import pytest

from commonground.agents import Lineup, play_games
from commonground.envs.common_ground import constants as c
from commonground.envs.registry import find_game
from commonground.evaluation.balance import measure_balance
from tests.browser import browser_page
from tests.evaluation.balance.reports import PINNED, game_rows, raised, report

GAMES = 250
HOSTILE = "=<img src=x onerror=alert(1)>$\\x$"
FLAWED = PINNED.with_values(
    {
        "assets.wind_farm.cost": 2,
        "assets.wind_farm.name": HOSTILE,
        "agendas.commons_seizures": 30,
        "weather.landslide.title": "</td><script>alert(1)</script>",
    }
)
LINEUP = Lineup("common-ground", "cooperator", citizen=["free_rider", "cooperator"], baron="overt")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    out = tmp_path_factory.mktemp("sound")
    return report("common-ground", LINEUP, GAMES, out, ruleset=PINNED, players=5), out


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    out = tmp_path_factory.mktemp("flawed")
    return report("common-ground", LINEUP, GAMES, out, drawn=True, ruleset=FLAWED, players=5), out


@pytest.fixture(scope="module")
def games():
    """The same games, each as its result and its events, to count by hand."""
    table = find_game("common-ground").table(PINNED, players=5)
    played = play_games(table, LINEUP, GAMES, 1, events=True)
    events = np.split(played.events, np.flatnonzero(np.diff(played.event_rows)) + 1)
    return table, [(result, log.tolist()) for result, log in zip(played.results(), events, strict=True)]


def test_headline_figures_are_those_of_the_games(sound, games):
    size, results = sound[0]["sizes"][0], [result for result, _ in games[1]]
    with_baron = [result for result in results if "baron" in result["roles"]]
    assert size["table_wins"]["value"] == np.mean([result["outcome"] == "table" for result in results])
    assert size["baron_wins"]["value"] == np.mean([result["outcome"] == "baron" for result in with_baron])
    assert size["baron_wins"]["games"] == len(with_baron) < GAMES

    places, holders = Counter(), []
    for result, events in games[1]:
        if result["champion"] is not None:
            narrator = next(seat for kind, seat, *_ in events if kind == c.ROUND_BEGAN)
            places[(result["champion"] - narrator) % 5] += 1
            if "bulwark" in result["agendas"]:
                holders.append(result["agendas"].index("bulwark") == result["champion"])
    by_place = [estimate["value"] for estimate in size["champion_by_place"]]
    assert by_place == pytest.approx([places[place] / places.total() for place in range(5)])
    assert size["champion_by_agenda"]["bulwark"]["value"] == pytest.approx(np.mean(holders))


def test_the_last_voters_power_is_what_the_histories_show(sound, games):
    table, states, last_tokens = games[0], Counter(), 0
    for _, events in games[1]:
        for kind, seat, _, _, what, amount in events:
            if kind == c.ROUND_BEGAN:
                last, given = (seat - 1) % 5, 0
            elif kind == c.MOVED and amount == c.VOTE and seat == last:
                given = {"pass": 0, "vote 1": 1, "vote 2": 2}[table.action_names[what]]
            elif kind == c.VOTE_COUNTED:
                last_tokens += given
                states["already" if what - given >= amount else "tipped" if what >= amount else "failed"] += 1
    votes = sound[0]["sections"]["votes"]
    decides, sinks = votes["last_voter_decides"]["value"], votes["last_voter_sinks"]["value"]
    assert states["tipped"] > 0
    assert votes["passed_before_last"]["value"] == pytest.approx(states["already"] / states.total())
    assert decides * (1 - sinks) == pytest.approx(states["tipped"] / states.total())
    assert votes["by_place"]["5th"]["tokens"]["value"] == pytest.approx(last_tokens / states.total())


def test_the_dial_assets_and_cards_are_what_the_histories_show(sound, games):
    table, sections = games[0], sound[0]["sections"]
    card = next(slot for slot, (deck, _, _) in enumerate(PINNED.cards) if deck == "initiatives")
    after_five, solar_farms, wins_with_card = [], 0, []
    for result, events in games[1]:
        for kind, seat, _, round_number, what, amount in events:
            if kind == c.ROUND_BEGAN and round_number == 6:
                after_five.append(amount)
            if kind == c.MOVED and result["roles"][seat] == "citizen":
                solar_farms += table.action_names[what].startswith(("build solar_farm", "buy solar_farm"))
        if any(kind == c.CARD_DRAWN and what == card for kind, _, _, _, what, _ in events):
            wins_with_card.append(result["outcome"] == "table")
    assert sections["dial"]["quantiles"]["0.5"][5] == np.quantile(after_five, 0.5, method="inverted_cdf")
    assert sections["dial"]["called_correctly"][-1]["value"] > 0.98
    assert sections["assets"]["solar_farm"]["by_citizens"]["value"] == pytest.approx(solar_farms / GAMES)
    with_card = sections["cards"]["initiatives"][PINNED.cards[card][1]]["table_wins"]["with"]
    assert (with_card["value"], with_card["games"]) == (np.mean(wins_with_card), len(wins_with_card))


def test_the_files_hold_the_document_and_every_game(sound, games):
    document, out = sound
    assert json.loads((out / "report.json").read_text()) == document
    for row, (result, _) in zip(game_rows(out), games[1], strict=True):
        assert (row["outcome"], int(row["ppm"])) == (result["outcome"], result["ppm"])
        assert row["champion"] == ("" if result["champion"] is None else str(result["champion"]))
        assert [row[f"role_{seat}"] for seat in range(5)] == result["roles"]
        assert [row[f"agenda_{seat}"] or None for seat in range(5)] == result["agendas"]
        assert [int(row[f"legacy_{seat}"]) for seat in range(5)] == result["scores"]


def test_the_report_varies_the_options_and_the_bots(sound):
    sections = sound[0]["sections"]
    cells = {
        (cell["players"], cell["options"]["baron"]): cell for cell in sections["outcomes"]["by_baron_option"]
    }
    assert len(cells) == 10
    assert [cell for cell in cells if "provisional" in cells[cell]["labels"]] == [(2, True), (3, True)]
    easy, standard, hard = (
        cell["final_ppm"]["value"] for cell in sections["outcomes"]["by_difficulty"].values()
    )
    assert easy < standard < hard
    assert [cell["options"]["ambition"] for cell in sections["ambition"]] == [0, 0.25, 0.5, 0.75, 1]
    tables = sections["skill"]["tables"]
    assert list(tables) == ["random", "scripted", "trained", "this report's"]
    assert tables["random"]["table_wins"]["high"] < tables["scripted"]["table_wins"]["low"]
    assert {bot["exploitability"] for bot in sections["basis"]["bots"]} == {"not measured"}


def test_an_underpriced_asset_and_an_impossible_agenda_are_found(sound, flawed):
    before, after = raised(sound[0]), raised(flawed[0])
    assert "underpriced" in after["assets.wind_farm.sold_out"]["claim"]
    assert after["agendas.commons.completed"]["claim"] == "The Commons Agenda is almost never completed."
    assert not [each for key, each in before.items() if "wind_farm" in key and each["side"] == "above"]
    assert before["agendas.commons.completed"]["side"] == "above"
    sizes = [finding["size"] for finding in flawed[0]["findings"]]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.slow
def test_equal_assets_agendas_and_seats_raise_no_finding_against_each_other(tmp_path):
    values = {"setup.unowned": [], "agendas.legacy": 0, "baselines.baron_off": [0, 0, 0], "dial.asset_cap": 0}
    for key, asset in PINNED.assets.items():
        same = {"cost": 3, "yield": 1, "legacy": 1, "supply": 9 if asset.heat == "dirty" else 30}
        values |= {f"assets.{key}.{name}": value for name, value in same.items()}
    document = report("common-ground", "random", 1000, tmp_path, ruleset=PINNED.with_values(values), players=3)
    assert document["sizes"][0]["champion_by_place"][0]["games"] == 1000
    assert not [key for key in raised(document) if key.startswith(("seats", "assets")) or "champion" in key]


@pytest.mark.slow
def test_the_page_works_in_a_browser_wide_and_narrow(flawed):
    document, out = flawed
    with browser_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((out / "report.html").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [page.url]
        assert page.locator("h2").first.inner_text() == "Findings"
        assert page.locator(".findings li").count() == len(document["findings"])
        assert "variant" in page.locator("header").inner_text()

        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.locator("script, img:not(figure img)").count() == 0
        assert page.get_by_role("rowheader", name=HOSTILE, exact=True).count() == 2
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 15
        assert min(widths) > 0
        assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_basis_gives_each_member_s_stored_exploitability(tmp_path):
    document = measure_balance("common-ground", "panel", 4, 1, out=tmp_path, players=5, workers=1)
    for bot in document["sections"]["basis"]["bots"]:
        assert bot["exploitability"]["roles"][bot["role"]]["gain"]["games"] > 3_000
    assert "decisions on this ruleset" in (tmp_path / "report.html").read_text("utf-8")
