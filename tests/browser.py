"""A real browser for tests: the Chromium on PATH, kept from calling out."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

_AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def browser_page(width=1280, height=900, touch=False):
    """Yields a page. Any script error on it fails the test."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        try:
            page = browser.new_page(viewport={"width": width, "height": height}, has_touch=touch)
            page.on("pageerror", errors.append)
            yield page
        finally:
            browser.close()
    assert not errors


def accessibility_faults(page):
    """What axe-core finds against WCAG 2.2 at level AA."""
    if not _AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "axe-core is not installed; `make test` does that"
        )
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text("utf-8"))
    found = page.evaluate("axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']})")
    return [(each["id"], each["nodes"][0]["html"][:200]) for each in found["violations"]]
