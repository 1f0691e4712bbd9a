"""The web table in a real browser."""

import threading
from contextlib import contextmanager
from itertools import count

import pytest

from commonground.agents.serving import server
from commonground.envs import find_game, replay
from tests.agents.serving.positions import GAMES, ruleset_of
from tests.agents.serving.test_web_table import web_app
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


def test_a_game_survives_a_double_click_a_new_deal_and_a_restart_and_a_long_absence(roster, tmp_path):
    now = [0]
    with browser_page() as page:
        with serving(web_app(roster, in_play=tmp_path, clock=lambda: now[0])) as address:
            page.goto(address)
            deal(page, "tragedy")
            first, box = page.url, page.locator('[data-move="common"]').bounding_box()
            page.clock.install()
            for _ in range(2):
                page.mouse.click(box["x"] + 20, box["y"] + 10)
                settle(page)
                page.clock.fast_forward(400)
            assert shown(page)["view"]["round"] == 2
            page.click("text=New game")
            deal(page, "common-ground")
            page.click("text=New game")
        with serving(web_app(roster, in_play=tmp_path, clock=lambda: now[0]), int(address.rsplit(":")[-1])):
            page.locator(".resume", has_text="Tragedy").get_by_text("Resume").click()
            page.wait_for_selector("#subtitle:has-text('Round 2')")
            assert page.url == first
            now[0] = 200
            page.reload()
            page.wait_for_selector("#subtitle:has-text('Round 2')")


def test_two_people_see_each_other_s_moves(roster):
    with serving(web_app(roster)) as address, browser_page() as host:
        host.goto(address)
        deal(host, "tragedy", players="2", people="2")
        link, guest = host.input_value(".invitations input"), host.context.browser.new_page()
        for _ in range(2):  # The link keeps working in the browser that took it.
            guest.goto(link)
            guest.wait_for_selector("text=Seat 1 (you)")
            guest.wait_for_url(lambda url: "join" not in url)
        mover, other = (host, guest) if shown(host)["view"]["legal"] else (guest, host)
        assert other.locator(".waiting").count() == 1
        mover.click('[data-move="common"]')
        other.wait_for_selector('[data-move="common"]')
        host.wait_for_selector(".invitations", state="detached")
