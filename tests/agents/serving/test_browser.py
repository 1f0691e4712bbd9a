"""The web table in a real browser."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import pytest

from commonground.agents.llm import language_models
from commonground.agents.serving import server
from commonground.agents.serving.roster import Roster
from commonground.envs import find_game, replay
from tests.agents.serving.positions import GAMES, ruleset_of, save_untrained
from tests.agents.serving.test_web_table import web_app
from tests.agents.talkers import Talker
from tests.browser import accessibility_faults, browser_page

pytestmark = pytest.mark.slow


@contextmanager
def serving(app, port=0):
    with server.listen("127.0.0.1", port) as listener:
        running, address = server.make_server(app), server.address_of(listener)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join()


def settle(page):
    page.wait_for_selector('main[aria-busy="false"]', state="attached")
    assert page.locator("#error").is_hidden(), page.inner_text("#error")


def deal(page, game, **choices):
    form = page.locator(f".panel.{game}")
    form.locator("summary").click()
    form.locator("[name=seed]").fill("2")
    for name, value in choices.items():
        form.locator(f"[name={name}]").select_option(value)
    form.locator("button").click()
    page.wait_for_selector("main.table")
    settle(page)


def shown(page):
    address, key = page.url.split("#")
    return page.request.get(f"{address}tables/{key}").json()


def by_touch(page, move):
    page.clock.fast_forward(1000)  # Or it would be the second of a double tap.
    page.tap(f'[data-move="{move}"]')


def by_keyboard(page, move):
    assert page.evaluate("document.activeElement.textContent") == "Your move"
    tabs = page.evaluate(
        "move => [...document.querySelectorAll('.moves button')].findIndex(each => each.dataset.move == move)",
        move,
    )
    for key in ["Tab"] * (tabs + 1) + ["Enter"]:
        page.keyboard.press(key)


def check_the_page(page, width):
    assert accessibility_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cut_off = (
        "all => all.filter(each => each.checkVisibility() && each.scrollWidth > "
        "each.clientWidth + 1).map(each => each.ariaLabel)"
    )
    assert page.eval_on_selector_all(".scroller", cut_off) == []
    small = (
        "all => all.filter(each => each.checkVisibility() && Math.min(each.offsetWidth, "
        "each.offsetHeight) < 40).map(each => each.outerHTML)"
    )
    assert page.eval_on_selector_all("button, a, summary, select", small) == []


@pytest.mark.parametrize(("width", "press"), [(1280, by_keyboard), (360, by_touch)])
def test_a_whole_game_of_each(roster, tmp_path, width, press):
    name, requested = "<img src=x> Plant", []
    rules = ruleset_of("common-ground").with_values({"assets.fossil_fuel_plant.name": name})
    rules = rules.with_values({"setup.rounds": 4}) if press is by_keyboard else rules  # Tabbing is slow.
    app = web_app(roster, tmp_path, rules={find_game("common-ground"): rules})
    with serving(app) as address, browser_page(width, 700, touch=press is by_touch) as page:
        page.on("request", lambda request: requested.append(request.url))
        page.clock.install()
        page.goto(address)
        for game in GAMES:
            settle(page)
            check_the_page(page, width)
            deal(page, game, talk="true")
            assert page.locator(".moves h2").bounding_box()["y"] < 700
            page.click("#hint")
            settle(page)
            assert page.locator(".hinted").count() > 0
            page.click(".rules summary")
            check_the_page(page, width)
            page.reload()
            settle(page)
            for number in count():
                offered = page.eval_on_selector_all("[data-move]", "all => all.map(each => each.dataset.move)")
                assert sorted(offered) == sorted(shown(page)["view"]["legal"])
                if not offered:
                    break
                press(page, offered[number * 7 % min(len(offered), 8)])
                settle(page)
            page.wait_for_selector('.review[aria-busy="false"]', state="attached")
            table = shown(page)
            result = table["view"]["result"]
            assert page.inner_text(".verdict") == table["ending"]["headline"]
            assert page.locator(".ending tbody td:last-child").all_inner_texts() == list(
                map(str, result["scores"])
            )
            if game == "common-ground":
                assert page.locator(".ending .role").all_inner_texts() == [
                    role.title() for role in result["roles"]
                ]
                assert page.locator(".suspicions tbody tr").count() == len(table["suspicions"]) > 1
                assert page.locator(".chart").count() == 2
                assert (name in page.inner_text("main"), page.locator("main img").count()) == (True, 0)
            check_the_page(page, width)
            with page.expect_download():
                page.click("text=Download the record")
            page.click("text=Play again")
            assert page.input_value(f".panel.{game} [name=talk]") == "true"
    assert all(url.startswith((address, "data:", "blob:")) for url in requested)
    assert sorted(replay(file).table.game.name for file in tmp_path.iterdir()) == GAMES


def test_a_whole_game_in_firefox(roster):
    firefox, script = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        Path(__file__).with_name("firefox.mjs"),
    )
    if not (firefox and (script.parents[2] / "node_modules" / "puppeteer-core").exists()):
        pytest.skip("It needs Firefox on PATH, and puppeteer-core, which `make test` installs")
    with serving(web_app(roster)) as address:
        seen = json.loads(subprocess.check_output(["node", script, firefox, address], timeout=300))
        table = httpx.get(f"{address}/tables/{seen.pop('key')}", trust_env=False).json()
    verdict, scores = table["ending"]["headline"], table["view"]["result"]["scores"]
    assert seen == {"verdict": verdict, "scores": scores, "errors": []}


def double_click(page, target, then):
    """Slowly enough that the second press lands on what the first one opened, which is `then`."""
    page.clock.fast_forward(1000)
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    page.wait_for_selector(then)
    settle(page)
    page.clock.fast_forward(400)
    under_it = page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('[data-move]') != null", spot)
    page.mouse.click(*spot)
    settle(page)
    page.clock.fast_forward(1000)
    return under_it


def test_games_survive_double_clicks_and_a_server_that_is_down(roster, tmp_path):
    with browser_page(1280, 800) as page:
        page.clock.install(time=0)
        page.clock.pause_at(60)
        with serving(web_app(roster, in_play=tmp_path)) as address:
            page.goto(address)
            for players in "234":
                page.clock.fast_forward(1000)
                deal(page, "tragedy", players=players)
                assert double_click(page, page.locator('[data-move="common"]'), "text=Round 2 of")
                page.click("text=New game")
            assert len(set(page.locator(".resume > span").all_inner_texts())) == 3
            assert double_click(page, page.get_by_text("Resume").last, "main.table")
            assert (shown(page)["view"]["round"], shown(page)["view"]["options"]["players"]) == (2, 2)
            page.click("text=New game")
        page.get_by_text("Resume").first.click()
        page.wait_for_selector("#error:has-text('does not answer')")
        with serving(web_app(roster, in_play=tmp_path), int(address.rsplit(":")[-1])):
            page.get_by_text("Resume").first.click()
            page.wait_for_selector("#subtitle:has-text('Round 2')")


@pytest.mark.parametrize(
    ("width", "height", "parts"),
    [(1366, 657, [".hand", ".dial .reading", ".stories .net"]), (360, 640, [".reminder", ".moves .outcome"])],
)
def test_a_small_screen_shows_what_a_vote_turns_on(roster, width, height, parts):
    with serving(web_app(roster)) as address, browser_page(width, height) as page:
        wanted = {"game": "common-ground", "bot": "cooperator", "role": "citizen", "seed": 22}
        table = page.request.post(f"{address}/tables", data=wanted).json()
        while not (table["view"]["phase"] == "vote" and table["outcome"]):
            move = {"action": table["view"]["legal"][0]}
            table = page.request.post(f"{address}/tables/{table['id']}/moves", data=move).json()
        page.goto(f"{address}/#{table['id']}")
        settle(page)
        for part in [*parts, "[data-move]"]:
            box = page.locator(part).first.bounding_box()
            assert 0 <= box["y"] <= height - box["height"], part
        check_the_page(page, width)


@pytest.fixture
def elsewhere(tmp_path):
    """`serve --host`, on another of this computer's own addresses."""
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("This computer has no 127.0.0.2")
    command = [sys.executable, "-m", "commonground", "serve", "--host", "127.0.0.2", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as running:
        try:
            yield next(line for line in running.stderr if line.startswith("Serving")).split()[2]
        finally:
            running.terminate()


def test_a_guest_joins_by_the_host_flag_plays_and_is_told_when_the_host_gives_up(elsewhere):
    with browser_page() as host:
        host.goto(elsewhere)
        deal(host, "tragedy", players="2", people="2")
        link, own = host.input_value(".guests input"), host.url
        assert link.startswith("http://127.0.0.2:")
        assert "only on this computer" in host.inner_text(".guests")
        check_the_page(host, 1280)
        host.goto(link)  # The question whether to take the seat is declined.
        host.wait_for_url(own)
        settle(host)
        host.once("dialog", lambda question: question.accept())
        host.goto(link)
        host.wait_for_selector("text=Seat 1 (you)")
        host.goto(own)
        host.click(".guests summary")
        host.get_by_role("button", name="New link").click()
        link, guest = host.input_value(".guests input"), host.context.browser.new_page()
        for _ in range(2):  # The link keeps working in the browser that took it.
            guest.goto(link)
            guest.wait_for_selector("text=Seat 1 (you)")
            guest.wait_for_url(lambda url: "join" not in url)
        mover, other = (host, guest) if shown(host)["view"]["legal"] else (guest, host)
        assert other.locator(".waiting").count() == 1
        mover.click('[data-move="common"]')
        other.wait_for_selector('[data-move="common"]')
        host.click("text=New game")
        host.once("dialog", lambda question: question.accept())
        host.locator(".resume", has=host.locator(f"[href='#{own.split('#')[1]}']")).get_by_text(
            "Give up"
        ).click()
        guest.wait_for_selector(".notices:has-text('Seat 0 has given up')")
        while not guest.locator(".ending").count():
            guest.press('[data-move="common"]', "Enter")
            settle(guest)


@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
def test_a_card_s_offers_are_asked_and_each_answer_is_explained(roster):
    effects = ["choose: capital -1 or dial +2", "picks: legacy -2", "may: sell assets for 5"]
    cards = {f"scenarios.offer_{n}": {"title": "Offer", "copies": 12, "effects": effects} for n in range(9)}
    rules = {find_game("common-ground"): ruleset_of("common-ground").with_values(cards)}
    with serving(web_app(roster, rules=rules)) as address, browser_page(360, 700) as page:
        page.goto(address)
        settle(page)
        deal(page, "common-ground", bot='"cooperator"')
        asked = {}
        while "sell" not in asked:
            view = shown(page)["view"]
            farms = [move for move in view["legal"] if move.startswith("build solar_farm")]
            move = view["legal"][-1] if view["phase"] == "choose" else (farms or view["legal"])[0]
            if view["phase"] == "choose" and move.split()[0] not in asked:
                asked[move.split()[0]] = page.inner_text(".moves")
            page.locator(f'[data-move="{move}"]').press("Enter")
            settle(page)
    assert all(words in asked["choose"] for words in ("offers you a choice", "Raise the Dial by 2 ppm."))
    assert all(words in asked["pick"] for words in ("has you pick a seat", "Seat 1 loses 2 Legacy."))
    assert all(words in asked["sell"] for words in ("Sell Solar Farm in the", "Decline"))


def test_a_group_or_skill_brings_bots_that_play_it_and_a_hint_says_why(tmp_path):
    roster = Roster([f"typed={save_untrained('common_ground_v2', tmp_path / 'typed.safetensors')}"])
    with serving(web_app(roster)) as address, browser_page(360, 640) as page:
        page.goto(address)
        form = page.locator(".panel.common-ground")
        form.locator("[name=skill]").select_option('"casual"')
        form.locator("[name=bot]").select_option('"cooperator"')
        assert form.locator("[name=skill]").input_value() == "null"
        deal(page, "common-ground", group='"family"', skill='"first_game"')
        table = shown(page)
        assert table["bot"] in roster.playing_types(find_game("common-ground"))
        assert page.inner_text("#subtitle").endswith("family group, first game skill")
        page.click("#hint")
        settle(page)
        hint = page.request.get(f"{address}/tables/{table['id']}/hint").json()
        assert page.locator(".hint li").count() == len(hint["reasons"]) > 0
        check_the_page(page, 360)
        page.press(".hint button", "Enter")
        settle(page)
        assert len(shown(page)["history"]) > len(table["history"])


@pytest.mark.filterwarnings("ignore:The Agenda Smokestack", "ignore::commonground.agents.neural.RulesetWarning")
def test_a_discussion_is_typed_and_its_words_stay_text():
    short = {"setup.rounds": 2, "reckoning.after_rounds": [1]}
    rules = {find_game("common-ground"): ruleset_of("common-ground").with_values(short)}
    with (
        language_models(servers={"m": Talker("<b>Not I.</b>")}),
        serving(web_app(Roster(["m=llm:m"]), rules=rules)) as address,
        browser_page(360, 700) as page,
    ):
        page.goto(address)
        deal(page, "common-ground", bot='"m"', players="3", discussion="2")
        while not shown(page)["floor"]:
            page.locator('[data-move="pass"]').press("Enter")
            settle(page)
        check_the_page(page, 360)
        page.keyboard.insert_text("<img src=x> " + "o" * 150)
        page.keyboard.press("Enter")
        page.get_by_text("round 2 of 2").wait_for()
        assert all(words in page.inner_text(".discussion") for words in ("img src=x", "Not I.", "points at"))
        assert page.locator(".discussion img, .discussion b, [data-move]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_text("Say nothing").press("Enter")
        page.get_by_text("Your move").wait_for()
